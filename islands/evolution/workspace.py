"""What the islands in one process share while they search a problem."""

import threading
from functools import cached_property

import numpy as np

from islands.graphs.trees import spanning_tree
from islands.search.problem import Problem
from islands.settings.search import IslandSettings
from scoring.cache import new_cache
from scoring.information import fill_information
from scoring.jit import Array
from scoring.scorer import Scorer


class Workspace:
    """Holds nothing that steers the search, so results do not depend on who shares one."""

    def __init__(self, problem: Problem, islands: int, stop: Array) -> None:
        """`islands` is how many of the search's islands live in this process."""
        assert isinstance(problem.settings, IslandSettings)
        self.problem, self.settings, self.stop = problem, problem.settings, stop
        variables = problem.scored.variables
        share = (self.settings.memory_mb << 20) * islands // self.settings.islands
        self._cache = new_cache(min(share // 8, 1 << 14 << 2 * variables.bit_length()))
        self._lock = threading.Lock()
        self._tree: Array | None = None

    @cached_property
    def information(self) -> Array:
        """Of each pair of variables, for the papers' methods, as `rules` is."""
        return np.zeros((self.problem.scored.variables,) * 2, np.float32)

    @cached_property
    def rules(self) -> Array:
        return self.problem.constraints.rules.matrix()

    def new_scorer(self) -> Scorer:
        return self.problem.scored.new_scorer(self._cache)

    def tree(self) -> Array | None:
        """Fill in `information` and return its spanning tree, once; None if stopped first."""
        with self._lock:
            scored, rules = self.problem.scored, self.rules
            if self._tree is None and fill_information(scored, self.information, self.stop):
                self._tree = spanning_tree(self.information, rules)
            return self._tree
