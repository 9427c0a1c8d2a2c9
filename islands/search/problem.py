"""What is searched: the constraints, the table as a score sees it, and the settings."""

from typing import NamedTuple

import numpy as np

from islands.graphs.constraints import Constraints, make_constraints
from islands.graphs.equivalence import Equivalence
from islands.search.scored_tables import scored_table
from islands.settings.search import SearchSettings
from islands.tables import Table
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


class TableKind(NamedTuple):
    """All that decides which kernels a table needs."""

    variables: int
    linear: bool
    experiments: bool = False  # on a linear table

    @classmethod
    def of(cls, table: Table) -> "TableKind":
        return cls(len(table.names), table.linear, table.linear and table.forced is not None)


def make_problem(table: Table, settings: SearchSettings) -> Problem:
    constraints = make_constraints(table, settings)
    return Problem(settings, constraints, scored_table(table, settings, constraints.most_cells))


def new_stop_flag() -> Array:
    """Kernels return soon after its one element is set."""
    return np.zeros(1, bool)
