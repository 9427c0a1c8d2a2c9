"""What is searched: the constraints, the table as a score sees it, and the settings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from islands.errors import InputError, listed
from islands.graphs.arcs import Arc, parents_by_child
from islands.graphs.constraints import Constraints, make_constraints, most_columns
from islands.graphs.equivalence import Equivalence
from islands.settings.search import ScoreSettings, SearchSettings
from islands.tables.columns import Label
from islands.tables.ranks import normal_scores
from islands.tables.table import Table
from scoring.discrete.formulas import SCORABLE_CELLS
from scoring.discrete.rows import merge_rows
from scoring.discrete.table import DiscreteTable
from scoring.gaussian.moments import measure
from scoring.gaussian.table import GaussianTable
from scoring.jit import Array
from scoring.scorer import ScoredTable
from scoring.scores import SCORES
from scoring.units import fixed_point_unit, linear_unit


class Problem(NamedTuple):
    """Read-only, and free of the table's labels. On Ray it is put in the object store once."""

    settings: SearchSettings
    constraints: Constraints
    scored: ScoredTable

    @property
    def equivalence(self) -> Equivalence:
        return self.constraints.equivalence


class Shape(NamedTuple):
    """All that decides which kernels a table needs."""

    variables: int
    linear: bool

    @classmethod
    def of(cls, table: Table) -> "Shape":
        return cls(len(table.names), table.linear)


def make_problem(table: Table, settings: SearchSettings) -> Problem:
    constraints = make_constraints(table, settings)
    return Problem(settings, constraints, scored_table(table, settings, constraints.most_cells))


def scored_table(
    table: Table, settings: ScoreSettings, most_cells: int | None = None
) -> ScoredTable:
    """The one place that chooses a kind of score for a table, which must have no gaps."""
    name, size = settings.score, settings.sample_size
    if not table.linear:
        rows = merge_rows(table.codes, table.arities, table.counts)
        most = most_cells or SCORABLE_CELLS
        return DiscreteTable.scored_by(rows, name, size, most, settings.penalty)
    ranked = [index for index, variable in enumerate(table.variables) if variable.knots]
    cells = table.codes.copy() if ranked else table.codes
    for index in ranked:
        cells[index] = normal_scores(cells[index], table.counts)
    moments, score = measure(cells, table.arities, table.counts), SCORES[name]
    return GaussianTable.scored_by(
        moments,
        table.arities,
        table.row_count,
        score.times(settings.penalty),
        size,
        most_cells or most_columns(table),
    )


def score_unit(table: Table) -> float:
    """That of its `scored_table`."""
    if table.linear:
        return linear_unit(table.arities.tolist(), table.row_count)
    return fixed_point_unit(len(table.names), table.row_count)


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


def new_stop_flag() -> Array:
    """Kernels return soon after its one element is set."""
    return np.zeros(1, bool)
