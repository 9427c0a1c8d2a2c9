"""What every baseline works with: remembered scores, the constraints, and the spanning tree."""

import math
from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from islands.chance import seeded_permutation
from islands.config import Settings
from islands.graphs.arcs import Arc
from islands.graphs.constraints import FORBIDDEN, FREE, make_constraints
from islands.graphs.dag import Walk, arcs_of, new_walk
from islands.graphs.trees import add_tree, spanning_tree
from islands.tables.table import Table
from scoring.extensions import extend_one_family, new_extender
from scoring.families import new_scorer, score_one_family
from scoring.information import fill_information
from scoring.jit import Array, kernel
from scoring.onehot import new_onehot
from scoring.rows import merge_rows

Family = frozenset[int]  # a variable's parents
Families = list[Family]  # a DAG
Steps = Iterator[Families]


class StoppedError(Exception):
    """The stop flag is set. The last DAG that the method yielded stands."""


class Workbench:
    def __init__(self, table: Table, settings: Settings, stop: Array) -> None:
        self.settings, self.variables, self._stop = settings, len(table.names), stop
        self.constraints = make_constraints(table, settings)
        self.rules, self.arities = self.constraints.rules, table.arities
        self.rows = merge_rows(table.codes, table.arities, table.counts)
        cells = self.constraints.most_cells
        self._scorer = new_scorer(self.rows, settings.score, settings.sample_size, None, cells)
        self._extender = new_extender(new_onehot(self.rows))
        self.unit = self._scorer.formula.unit
        self.required, self.start = map(self.families, self.constraints[1:3])
        memory = settings.memory_mb << 20
        self.score = lru_cache(memory // 2 // 1000)(self._score)
        self.additions = lru_cache(memory // 2 // (1000 + 30 * self.variables))(self._additions)

    def check_stop(self) -> None:
        if self._stop[0]:
            raise StoppedError

    def families(self, graph: Array | list[Arc]) -> Families:
        parents: list[set[int]] = [set() for _ in range(self.variables)]
        for parent, child in graph if isinstance(graph, list) else arcs_of(graph).tolist():
            parents[child].add(parent)
        return list(map(frozenset, parents))

    def total(self, families: Families) -> int:
        return sum(self.score(child, parents) for child, parents in enumerate(families))

    def allows(self, child: int, parents: Collection[int]) -> bool:
        return (
            self.required[child].issubset(parents)
            and len(parents) < self.constraints.start.shape[1]
            and all(self.rules[child, parent] != FORBIDDEN for parent in parents)
            and math.prod(self.arities[[child, *parents]].tolist()) <= self.constraints.most_cells
        )

    def information(self) -> Array:
        information = np.zeros((self.variables, self.variables), np.float32)
        fill_information(self.rows, self._extender.onehot, information, self._stop)
        self.check_stop()
        return information

    def tree(self) -> Families:
        """Chow and Liu's, directed away from a root that the seed picks."""
        links, dag = spanning_tree(self.information(), self.rules), self.constraints.required.copy()
        root = int(seeded_permutation(self.variables, self.settings.seed)[0])
        _plant(dag, links, root, self.rules, new_walk(self.variables))
        tree = self.families(dag)  # required arcs can leave a family too large
        return [some if self.allows(v, some) else self.required[v] for v, some in enumerate(tree)]

    def _score(self, child: int, parents: Family) -> int:
        return score_one_family(self._scorer, child, np.array(sorted(parents), np.uint16))

    def _additions(self, child: int, parents: Family) -> list[tuple[int, int]]:
        """Gain and parent, for each one that may be added and would gain; best first."""
        self.check_stop()
        if len(parents) + 1 >= self.constraints.start.shape[1]:
            return []
        wanted, given = self._extender.wanted, np.array(sorted(parents), np.uint16)
        wanted[:] = self.rules[child] == FREE
        wanted[given] = False
        base = extend_one_family(self._scorer, self._extender, child, given)
        [better] = np.nonzero(wanted & (self._extender.scores > base))
        gains = (self._extender.scores[better] - base).tolist()
        return sorted(zip(gains, better.tolist(), strict=True), reverse=True)


def arcs_in(families: Families) -> list[Arc]:
    return [(parent, child) for child, parents in enumerate(families) for parent in sorted(parents)]


@kernel
def _plant(dag: Array, links: Array, root: int, rules: Array, walk: Walk) -> None:
    add_tree(dag, links, root, rules, walk)
