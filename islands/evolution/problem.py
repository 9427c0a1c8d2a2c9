"""What is searched, and what the islands in one process share while they search it."""

import threading
from typing import NamedTuple

import numpy as np

from islands.config import IslandSettings
from islands.graphs.constraints import Constraints, make_constraints
from islands.graphs.trees import spanning_tree
from islands.tables.table import Table
from scoring.cache import new_cache
from scoring.families import Scorer, new_scorer
from scoring.information import fill_information
from scoring.jit import Array
from scoring.onehot import OneHot, new_onehot
from scoring.rows import Rows, merge_rows


class Problem(NamedTuple):
    """Read-only, and free of labels. On Ray it is put in the object store once."""

    settings: IslandSettings
    constraints: Constraints
    rows: Rows
    onehot: OneHot


def make_problem(table: Table, settings: IslandSettings) -> Problem:
    rows = merge_rows(table.codes, table.arities, table.counts)
    return Problem(settings, make_constraints(table, settings), rows, new_onehot(rows))


def new_stop_flag() -> Array:
    """Kernels return soon after its one element is set."""
    return np.zeros(1, bool)


class Workspace:
    """Holds nothing that steers the search, so results do not depend on who shares one."""

    def __init__(self, problem: Problem, islands: int, stop: Array) -> None:
        self.problem, self.stop = problem, stop
        settings, variables = problem.settings, len(problem.rows.arities)
        share = (settings.memory_mb << 20) * islands // settings.islands
        self._cache = new_cache(min(share // 8, 1 << 14 << 2 * variables.bit_length()))
        self.information = np.zeros((variables, variables), np.float32)
        self._lock = threading.Lock()
        self._tree: Array | None = None

    def new_scorer(self) -> Scorer:
        settings, constraints, rows, _ = self.problem
        return new_scorer(
            rows, settings.score, settings.sample_size, self._cache, constraints.most_cells
        )

    def tree(self) -> Array | None:
        """Fill in `information` and return its spanning tree, once; None if stopped first."""
        with self._lock:
            _, constraints, rows, onehot = self.problem
            if self._tree is None and fill_information(rows, onehot, self.information, self.stop):
                self._tree = spanning_tree(self.information, constraints.rules)
            return self._tree
