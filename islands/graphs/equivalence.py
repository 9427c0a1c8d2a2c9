"""Which DAGs are equivalent. Niching, CPDAGs, the consensus, GES and the pictures all ask here.

Two DAGs are equivalent if they state the same independences, so that no table can tell them apart.
They then have the same skeleton (the arcs without their directions) and the same v-structures
(a -> c <- b, where a and b are not joined). A class of equivalent DAGs is drawn as its CPDAG, in
which an arc keeps its direction only if it has that direction in all of them.

Experiments make classes smaller: they also show the direction of each arc of which one end was set
without the other (Hauser and Bühlmann 2012).
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from islands.graphs.arcs import Arc
from islands.graphs.dag import (
    Walk,
    arcs_of,
    dag_from_arcs,
    has_parent,
    new_walk,
    parents_of,
    sort_topologically,
)
from islands.graphs.marked import MarkedGraph
from islands.graphs.rules import Rules
from scoring.jit import Array, helper, int64, kernel
from scoring.primitives import fill, mix


class Equivalence(NamedTuple):
    """The classes of the DAGs on some variables."""

    variables: int
    rules: Rules | None = None
    experiments: Array | None = None  # as `Table.experiments`

    def key(self, arcs: Iterable[Arc]) -> bytes:
        """The CPDAG by the data alone, as bytes, which are equal exactly for equivalent DAGs."""
        compelled, edges = self._split(arcs)
        shown = self._shown_by_experiments(edges)
        edges = np.sort(edges, axis=1)
        key = compelled.tobytes() + b"\xff\xff" + edges[np.lexsort(edges.T)].tobytes()
        return key + b"\xff\xff" + shown.tobytes() if len(shown) else key

    def signature(self, dag: Array) -> int:
        """A 64-bit hash of the class without experiments, as kernels get from `class_signature`.

        Niching pairs it with the score, which tells apart the classes that experiments split.
        """
        return _signature(dag)

    def cpdag(self, arcs: Iterable[Arc]) -> MarkedGraph:
        """The class of a DAG, with any further directions that follow from the rules."""
        compelled, edges = self._split(arcs)
        pdag = MarkedGraph(self.variables, compelled.tolist(), edges.tolist())
        for parent, child in (shown := self._shown_by_experiments(edges).tolist()):
            pdag.direct(parent, child)
        if (self.rules is not None and pdag.direct_by_rules(self.rules)) or shown:
            pdag.apply_meek_rules()
        return pdag

    def directions(self, arcs: Iterable[Arc]) -> tuple[list[Arc], list[Arc]]:
        """The arcs and edges of the `cpdag`, which is built only if knowledge directs an edge."""
        compelled, edges = (list(map(tuple, some.tolist())) for some in self._split(arcs))
        if any(self.fixes(one, other) or self.fixes(other, one) for one, other in edges):
            pdag = self.cpdag([*compelled, *edges])
            return pdag.arcs(), pdag.edges()
        return compelled, edges

    def fixes(self, parent: int, child: int) -> bool:
        """Whether the rules or an experiment give the direction of this arc, if there is one."""
        if self.experiments is not None and self.experiments[parent] != self.experiments[child]:
            return True
        return self.rules is not None and self.rules.directs(parent, child)

    def _shown_by_experiments(self, arcs: Array) -> Array:
        if self.experiments is None:
            return arcs[:0]
        return arcs[self.experiments[arcs[:, 0]] != self.experiments[arcs[:, 1]]]

    def _split(self, arcs: Iterable[Arc]) -> tuple[Array, Array]:
        """The arcs that the independences compel, and the others, in a canonical order."""
        dag = dag_from_arcs(arcs, self.variables)
        compelled = np.zeros((len(dag), dag.shape[1] - 1), bool)
        _label_compelled(dag, compelled, np.arange(len(dag)), new_walk(len(dag)))
        return arcs_of(dag, compelled), arcs_of(dag, ~compelled)


@helper
def class_signature(dag: Array) -> int:
    """A hash of the skeleton and the v-structures, which identify the class (Verma and Pearl)."""
    signature = 0
    for child in range(len(dag)):
        parents = parents_of(dag[child])
        for place in range(len(parents)):
            one = int64(parents[place])
            signature ^= mix(min(one, child) << 16 | max(one, child))
            for other in parents[:place]:
                if not (has_parent(dag[one], other) or has_parent(dag[other], one)):
                    signature ^= mix((child + 1) << 32 | one << 16 | other)
    return signature


@kernel
def _signature(dag: Array) -> int:
    return class_signature(dag)


@kernel
def _label_compelled(dag: Array, compelled: Array, position: Array, walk: Walk) -> None:
    """Mark the arcs that have the same direction in every equivalent DAG (Chickering 1995).

    `position` is scratch, and must come in as 0, 1, 2 and so on.
    """
    sort_topologically(dag, position, walk)
    for place, variable in enumerate(walk.path):
        position[variable] = place
    for child in walk.path:
        parents = parents_of(dag[child])
        if len(parents) == 0:
            continue
        last = parents[0]
        for parent in parents:
            if position[parent] > position[last]:
                last = parent
        all_compelled = False
        for place, grandparent in enumerate(parents_of(dag[last])):
            if compelled[last, place]:
                all_compelled |= not has_parent(dag[child], grandparent)
                for own_place, parent in enumerate(parents):
                    compelled[child, own_place] |= parent == grandparent
        for parent in parents:
            all_compelled |= parent != last and not has_parent(dag[last], parent)
        if all_compelled:
            fill(compelled[child], True)
