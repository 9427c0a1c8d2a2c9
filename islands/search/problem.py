"""What is searched: the constraints, the table as a score sees it, and the settings."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from islands.graphs.arcs import Arc
from islands.graphs.constraints import Constraints, make_constraints
from islands.graphs.dag import dag_from_arcs
from islands.graphs.equivalence import Equivalence
from islands.search.scored_tables import counts_labels, scored_table
from islands.settings.search import SearchSettings
from islands.tables import Table
from scoring.jit import Array, frozen
from scoring.scorer import ScoredTable


class Problem(NamedTuple):
    """Read-only, and free of the table's labels. On Ray it is put in the object store once."""

    settings: SearchSettings
    constraints: Constraints
    scored: ScoredTable

    @property
    def equivalence(self) -> Equivalence:
        return self.constraints.equivalence

    def starting_from(self, arcs: Iterable[Arc]) -> "Problem":
        constraints = self.constraints
        start = frozen(dag_from_arcs(arcs, self.scored.variables, constraints.most_parents))
        return self._replace(constraints=constraints._replace(start=start))


class TableKind(NamedTuple):
    """All that decides which kernels a table needs."""

    variables: int
    linear: bool
    experiments: bool = False  # on a linear table
    mixed: bool = False  # whether a linear table's labels are counted

    @classmethod
    def of(cls, table: Table, settings: SearchSettings) -> "TableKind":
        experiments = table.linear and table.forced is not None
        return cls(len(table.names), table.linear, experiments, counts_labels(table, settings))


def make_problem(table: Table, settings: SearchSettings) -> Problem:
    constraints = make_constraints(table, settings)
    return Problem(settings, constraints, scored_table(table, settings, constraints))


def new_stop_flag() -> Array:
    """Kernels return soon after its one element is set."""
    return np.zeros(1, bool)
