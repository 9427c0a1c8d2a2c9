"""From a table to a score of it. This is the one place that chooses a kind of score."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from islands.errors import InputError, listed
from islands.graphs.arcs import Arc, parents_by_child
from islands.graphs.constraints import most_columns
from islands.preparation.columns import score_columns
from islands.preparation.polychoric import towards_polychoric
from islands.settings.aims import very_wide
from islands.settings.search import ScoreSettings
from islands.tables import Codes, Floats, Label, Table
from scoring.discrete.formulas import SCORABLE_CELLS
from scoring.discrete.rows import merge_rows
from scoring.discrete.table import DiscreteTable
from scoring.gaussian.experiments import ExperimentTable
from scoring.gaussian.moments import Moments, from_covariances, measure
from scoring.gaussian.table import GaussianTable
from scoring.jit import frozen
from scoring.scorer import ScoredTable
from scoring.scores import SCORES
from scoring.units import fixed_point_unit, linear_unit


def scored_table(
    table: Table, settings: ScoreSettings, most_cells: int | None = None
) -> ScoredTable:
    """The table must have no gaps, unless it has `totals`."""
    size, prices = settings.sample_size, (settings.penalty, settings.arc_price(len(table.names)))
    if not table.linear:
        merged = merge_rows(table.codes, table.arities, table.mass, table.forced)
        most = most_cells or SCORABLE_CELLS
        return DiscreteTable.scored_by(merged, settings.score, size, most, *prices)
    rows, totals, lean = table.scored_rows, table.totals, very_wide(len(table.names))
    table = table.without_gaps() if totals else table
    cells, arities, firsts = score_columns(_without_lone_labels(table))
    if totals:
        each = from_covariances(totals.covariances, totals.widths)
    else:
        each = measure(cells, arities, table.mass, lean)
    as_they_are = table.forced is None and table.structure.whitened is None and not lean
    each = _sharpened(each, table, cells, firsts, rows) if as_they_are else each
    each = _with_labels_counted(each, table, firsts) if table.structure.whitened is None else each
    score, most = SCORES[settings.score].priced(*prices), most_cells or most_columns(table)
    whole = GaussianTable.scored_by(each.grouped(firsts), abs(table.sizes), rows, score, size, most)
    if table.structure.price_factors is not None:
        whole = whole.with_prices(table.structure.price_factors)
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
    for index in (index for index, variable in enumerate(table.variables) if variable.counted):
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
    for index in (index for index, variable in enumerate(table.variables) if variable.counted):
        shares = np.bincount(table.codes[index].astype(np.intp), table.mass) / table.mass.sum()
        entropy = -sum(share * math.log(share) for share in shares[shares > 0])
        columns = moments.starts[firsts[index] + 1] - moments.starts[firsts[index]]
        log_scales[firsts[index]] = entropy - columns * math.log(2 * math.pi * math.e) / 2
    return moments._replace(log_scales=frozen(log_scales))


def _sharpened(moments: Moments, table: Table, cells: Floats, firsts: Codes, rows: int) -> Moments:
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
