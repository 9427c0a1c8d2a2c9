"""What is searched: the constraints, the table as a score sees it, and the settings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from islands.errors import InputError
from islands.graphs.arcs import Arc, parents_by_child
from islands.graphs.constraints import Constraints, make_constraints
from islands.graphs.equivalence import Equivalence
from islands.settings.search import ScoreSettings, SearchSettings
from islands.tables.columns import Label
from islands.tables.table import Table
from scoring.discrete.formulas import SCORABLE_CELLS
from scoring.discrete.rows import merge_rows
from scoring.discrete.table import DiscreteTable
from scoring.jit import Array
from scoring.scorer import ScoredTable


class Problem(NamedTuple):
    """Read-only, and free of the table's labels. On Ray it is put in the object store once."""

    settings: SearchSettings
    constraints: Constraints
    scored: ScoredTable

    @property
    def equivalence(self) -> Equivalence:
        return self.constraints.equivalence


def make_problem(table: Table, settings: SearchSettings) -> Problem:
    constraints = make_constraints(table, settings)
    return Problem(settings, constraints, scored_table(table, settings, constraints.most_cells))


def scored_table(
    table: Table, settings: ScoreSettings, most_cells: float = SCORABLE_CELLS
) -> ScoredTable:
    """The one place that chooses a kind of score for a table, which must have no gaps."""
    rows = merge_rows(table.codes, table.arities, table.counts)
    return DiscreteTable.scored_by(rows, settings.score, settings.sample_size, most_cells)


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
