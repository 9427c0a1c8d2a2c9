"""From a table to a score of it. This is the one place that chooses a kind of score."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from islands.errors import InputError, listed
from islands.graphs.arcs import Arc, parents_by_child
from islands.graphs.constraints import Constraints, counted_cell_limit, most_columns
from islands.preparation.columns import score_columns
from islands.preparation.polychoric import towards_polychoric
from islands.search.leak_prices import leak_prices
from islands.settings.aims import label_arc_price, regression_arc_price, very_wide
from islands.settings.search import AncestralSettings, ScoreSettings
from islands.stats.arrays import standardised
from islands.tables import Codes, Floats, Label, Table
from scoring.discrete.formulas import SCORABLE_CELLS
from scoring.discrete.rows import Rows, merge_rows
from scoring.discrete.table import DiscreteTable
from scoring.gaussian.experiments import ExperimentTable
from scoring.gaussian.moments import Moments, from_covariances, measure
from scoring.gaussian.table import GaussianTable
from scoring.jit import frozen
from scoring.mixed.discriminant import Cases
from scoring.mixed.table import MixedTable
from scoring.scorer import ScoredTable
from scoring.scores import MIXED, SCORES
from scoring.units import fixed_point_unit, linear_unit

Columns = tuple[Floats, Codes, Codes]  # as `score_columns` returns them


def scored_table(
    table: Table, settings: ScoreSettings, constraints: Constraints | None = None
) -> ScoredTable:
    """The table must have no gaps, unless it has `totals`.

    A family that is too large for the `constraints` scores the floor.
    """
    most_cells = constraints.most_cells if constraints else None
    if not table.linear:
        return _counts(table, table.codes, table.arities, settings, most_cells)
    scored = table.without_gaps() if table.totals else table
    columns = score_columns(_without_lone_labels(scored) if settings.score == MIXED else scored)
    regressions = _regressions(table, scored, columns, settings, most_cells)
    if not counts_labels(table, settings):
        return regressions
    cases = _cases(scored, columns, table.scored_rows)
    limit = counted_cell_limit(table, constraints.start) if constraints else None
    codes, arities = cases.labels.codes, cases.labels.arities
    counts = _counts(scored, codes, arities, settings, limit, regressions.unit)
    return MixedTable(regressions, counts, cases, table.labels)


def _cases(table: Table, columns: Columns, rows: int) -> Cases:
    """The rows of a sample count for all the `rows` that it stands for."""
    (cells, arities, firsts), labels = columns, table.labels
    codes = np.zeros(table.codes.shape, np.uint16)
    codes[labels] = table.codes[labels]
    forced = np.zeros((len(codes), 0), bool) if table.forced is None else table.forced.copy()
    weights, sizes = np.ones(len(table.counts), np.int32), np.where(labels, table.arities, 1)
    states = Rows(frozen(codes), frozen(weights), frozen(sizes), frozen(forced))
    numbers = np.empty(((arities == 0).sum(), len(table.counts)), np.float32)
    for place, column in enumerate(np.flatnonzero(arities == 0)):
        numbers[place] = standardised(cells[[column]] - cells[column, 0])
    starts = np.append(0, np.add.reduceat(1 * (arities == 0), firsts).cumsum())
    mass = table.mass * (rows / table.effective_rows)
    return Cases(states, frozen(numbers), frozen(starts), frozen(mass))


def counts_labels(table: Table, settings: ScoreSettings) -> bool:
    """Whether it is scored as a `MixedTable`.

    Hidden causes are sought by regressions alone, and so are the arcs of a very wide table.
    """
    is_mixed = settings.score == MIXED and not isinstance(settings, AncestralSettings)
    has_both = table.linear and bool(table.labels.any())
    return is_mixed and has_both and not very_wide(len(table.names))


def _counts(
    table: Table,
    codes: Codes,
    arities: Codes,
    settings: ScoreSettings,
    most_cells: int | None,
    unit: float | None = None,
) -> DiscreteTable:
    score, price = settings.score, settings.arc_price(len(arities))
    if score == MIXED:
        score = "adaptive"
        if settings.arc_penalty == "auto":
            price = label_arc_price(int(table.labels.sum()), table.scored_rows)
    rows = merge_rows(codes, arities, table.mass, table.forced)
    most = min(most_cells or SCORABLE_CELLS, SCORABLE_CELLS)
    size, penalty = settings.sample_size, settings.penalty
    return DiscreteTable.scored_by(rows, score, size, most, penalty, price, unit)


def _regressions(
    table: Table, scored: Table, columns: Columns, settings: ScoreSettings, most: int | None
) -> GaussianTable | ExperimentTable:
    """The `columns` are those of `scored`, which is the table without any rows that have gaps."""
    is_mixed, price = settings.score == MIXED, settings.arc_price(len(table.names))
    if is_mixed and settings.arc_penalty == "auto":
        price = regression_arc_price(table.shape.variables)
    rows, totals, lean = table.scored_rows, table.totals, very_wide(len(table.names))
    table, (cells, arities, firsts) = scored, columns
    if totals:
        each = from_covariances(totals.covariances, totals.widths)
    else:
        each = measure(cells, arities, table.mass, lean)
    if is_mixed:
        each = _with_labels_counted(each, table, firsts)
    elif table.forced is None and table.structure.whitened is None and not lean:
        each = _polychoric(each, table, cells, firsts, rows)
    moments, score = each.grouped(firsts), SCORES[settings.score].priced(settings.penalty, price)
    size, most = settings.sample_size, most or most_columns(table)
    whole = GaussianTable.scored_by(moments, abs(table.sizes), rows, score, size, most)
    leaks = None
    if is_mixed and not lean:
        blurs = np.array([variable.blur for variable in table.variables])
        correlations = moments.correlations.reshape(-1, moments.stride)
        leaks = leak_prices(correlations, moments.starts, blurs, rows, whole.usual_prices)
    whole = whole.with_prices(table.structure.price_factors, leaks)
    if table.forced is None:
        return whole
    parts = []
    for variable in np.unique(table.experiments, return_index=True)[1]:
        own = ~table.forced[variable]
        moments = each.on_rows(cells[:, own], arities, table.mass[own]).grouped(firsts)
        parts.append(whole.on_rows(moments, table.mass[own].sum(), most_columns(table, variable)))
    return ExperimentTable(parts, table.experiments)


def _without_lone_labels(table: Table) -> Table:
    """A label that one row has can show no tie, so a regression takes it as the commonest."""
    codes = table.codes
    for index in np.flatnonzero(table.labels):
        states = codes[index].astype(np.intp)
        rows = np.bincount(states, table.counts)
        if (is_lone := rows[states] == 1).any() and rows.max() > 1:
            codes = codes.copy() if codes is table.codes else codes
            codes[index, is_lone] = rows.argmax()
    return replace(table, codes=codes)


def _with_labels_counted(moments: Moments, table: Table, firsts: Codes) -> Moments:
    """A constant for each variable, which changes no arc.

    As columns of 0 and 1, a label that one row has would look like a very exact measurement.
    """
    log_scales = moments.log_scales.copy()
    for index in np.flatnonzero(table.labels):
        shares = np.bincount(table.codes[index].astype(np.intp), table.mass) / table.mass.sum()
        entropy = -sum(share * math.log(share) for share in shares[shares > 0])
        columns = moments.starts[firsts[index] + 1] - moments.starts[firsts[index]]
        log_scales[firsts[index]] = entropy - columns * math.log(2 * math.pi * math.e) / 2
    return moments._replace(log_scales=frozen(log_scales))


def _polychoric(moments: Moments, table: Table, cells: Floats, firsts: Codes, rows: int) -> Moments:
    """For the named scores, which have no prices for leaks."""
    tied = ((each.ordered or each.piled) and not each.curves for each in table.variables)
    coarse = {moments.starts[i]: cells[i] for i in compress(firsts, tied) if np.ptp(cells[i])}
    if not coarse:
        return moments
    matrix = moments.correlations.reshape(-1, moments.stride).copy()
    matrix[:, : len(matrix)] = towards_polychoric(
        matrix[:, : len(matrix)], coarse, table.counts, rows
    )
    return moments._replace(correlations=frozen(matrix.reshape(-1)))


def score_unit(table: Table) -> float:
    """That of its `scored_table`."""
    if table.linear:
        return linear_unit(abs(table.sizes).tolist(), table.scored_rows)
    return fixed_point_unit(len(table.names), table.effective_rows)


def check_score(table: Table, settings: ScoreSettings) -> None:
    """Refuse settings that are meant for another kind of table."""
    usable = [name for name, s in SCORES.items() if (s.linear if table.linear else s.discrete)]
    if settings.score not in usable:
        kind = (
            "a continuous variable" if table.linear else "no continuous variable (see `numbers=`)"
        )
        raise InputError(
            f"The table has {kind}, so it cannot be scored by {settings.score}. "
            f"Choose from {listed(usable)}."
        )
    if table.linear and getattr(settings, "max_cells", None):
        raise InputError("`max_cells=` is for discrete tables. Here, give `max_parents=`.")


def network_score(scored: ScoredTable, names: Sequence[Label], arcs: Iterable[Arc]) -> float:
    """The exact score of any DAG, in nats, however large its families are."""
    parents, total = parents_by_child(arcs), 0
    for child, name in enumerate(names):
        try:
            total += scored.exact_score(child, parents.get(child, []))
        except OverflowError as error:
            raise InputError(f"{name!r} has too many parents: {error}.") from None
    return total / int(scored.unit)


def is_stepwise(table: Table, settings: ScoreSettings) -> bool:
    """As its `scored_table` is."""
    return table.linear and not counts_labels(table, settings)
