"""What every baseline works with: remembered scores, the constraints, and the spanning tree."""

from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from islands.graphs.arcs import Arc
from islands.graphs.dag import arcs_of, new_walk
from islands.graphs.paths import parents_in
from islands.graphs.rules import FORBIDDEN, FREE
from islands.graphs.trees import plant_trees, spanning_tree
from islands.search.problem import Problem
from scoring.information import fill_information
from scoring.jit import Array
from scoring.random_streams import seeded_permutation
from scoring.scorer import extend_one_family, score_one_family

Family = frozenset[int]  # a variable's parents
Families = list[Family]  # a DAG
Steps = Iterator[Families]


class StoppedError(Exception):
    """The stop flag is set. The last DAG that the method yielded stands."""


class Workbench:
    def __init__(self, problem: Problem, stop: Array) -> None:
        self.settings, self.constraints = problem.settings, problem.constraints
        self.scored, self.equivalence, self._stop = problem.scored, problem.equivalence, stop
        self.variables, self.unit = self.scored.variables, self.scored.unit
        self.rules = self.constraints.rules.matrix()
        self._scorer, self._extender = self.scored.new_scorer(), self.scored.new_extender()
        self.required = self.families(self.constraints.required)
        self.start = self.families(self.constraints.start)
        memory = self.settings.memory_mb << 20
        self.score = lru_cache(memory // 2 // 1000)(self._score)
        self.additions = lru_cache(memory // 2 // (1000 + 30 * self.variables))(self._additions)

    def check_stop(self) -> None:
        if self._stop[0]:
            raise StoppedError

    def families(self, graph: Array | list[Arc]) -> Families:
        arcs = graph if isinstance(graph, list) else arcs_of(graph).tolist()
        return list(map(frozenset, parents_in(arcs, self.variables)))

    def total(self, families: Families) -> int:
        return sum(self.score(child, parents) for child, parents in enumerate(families))

    def allows(self, child: int, parents: Collection[int]) -> bool:
        if any(self.rules[child, parent] == FORBIDDEN for parent in parents):
            return False
        return self.required[child] <= {*parents} and self.constraints.has_room_for(child, parents)

    def information(self) -> Array:
        information = np.zeros((self.variables, self.variables), np.float32)
        fill_information(self.scored, information, self._stop)
        self.check_stop()
        return information

    def tree(self) -> Families:
        """The spanning tree of Chow and Liu, directed away from a root that the seed picks."""
        links, dag = spanning_tree(self.information(), self.rules), self.constraints.required.copy()
        roots = seeded_permutation(self.variables, self.settings.seed)[:1]
        plant_trees(dag[None], links, roots, self.rules, new_walk(self.variables))
        tree = self.families(dag)  # required arcs can leave a family too large
        return [some if self.allows(v, some) else self.required[v] for v, some in enumerate(tree)]

    def _score(self, child: int, parents: Family) -> int:
        return score_one_family(self._scorer, child, np.array(sorted(parents), np.uint16))

    def _additions(self, child: int, parents: Family) -> list[tuple[int, int]]:
        """(gain, parent) for each parent that may be added and raises the score, best first."""
        self.check_stop()
        if len(parents) >= self.constraints.most_parents:
            return []
        wanted, given = self._extender.wanted, np.array(sorted(parents), np.uint16)
        wanted[:] = self.rules[child] == FREE
        wanted[given] = False
        base = extend_one_family(self._scorer, self._extender, child, given)
        [better] = np.nonzero(wanted & (self._extender.scores > base))
        gains = (self._extender.scores[better] - base).tolist()
        return sorted(zip(gains, better.tolist(), strict=True), reverse=True)
