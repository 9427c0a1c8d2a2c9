"""Markov equivalence classes: from a DAG to its CPDAG, and back."""

import numpy as np

from islands.graphs.dag import Walk, arcs_of, has_parent, new_walk, parents_of, sort_topologically
from scoring.jit import Array, helper, inline, int64, kernel
from scoring.primitives import fill, mix


def cpdag_of(dag: Array) -> tuple[Array, Array]:
    """The compelled arcs and the undirected edges (lower end first), each in a canonical order."""
    compelled = np.zeros((len(dag), dag.shape[1] - 1), bool)
    _label_compelled(np.array(dag), compelled, np.arange(len(dag)), new_walk(len(dag)))
    edges = np.sort(arcs_of(dag, ~compelled), axis=1)
    return arcs_of(dag, compelled), edges[np.lexsort(edges.T)]


def class_key(dag: Array) -> bytes:
    """The CPDAG as bytes: equal exactly for equivalent DAGs."""
    arcs, edges = cpdag_of(dag)
    return arcs.tobytes() + b"\xff\xff" + edges.tobytes()


def extend_to_dag(arcs: Array, edges: Array, variables: int) -> Array | None:
    """The arcs of a DAG that directs `edges` without a new v-structure, if there is one."""
    graph = np.zeros((variables, variables), bool)
    graph[arcs[:, 0], arcs[:, 1]] = True
    graph[edges[:, 0], edges[:, 1]] = graph[edges[:, 1], edges[:, 0]] = True
    found = _direct_edges(graph, np.ones(variables, bool), np.empty(variables, np.int64))
    return np.argwhere(graph) if found else None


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
def _label_compelled(dag: Array, compelled: Array, position: Array, walk: Walk) -> None:
    """Chickering (1995). `position` comes in as 0, 1, 2, ..."""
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


@kernel
def _direct_edges(graph: Array, remaining: Array, adjacent: Array) -> bool:
    """Dor and Tarsi (1992): peel off possible sinks. `graph[a, b]` is a -> b; an edge, both."""
    left, progressed = len(graph), True
    while left and progressed:
        progressed = False
        for sink in range(len(graph)):
            if remaining[sink] and _can_be_sink(graph, remaining, sink, adjacent):
                for other in range(len(graph)):
                    graph[sink, other] &= not remaining[other]
                remaining[sink], left, progressed = False, left - 1, True
    return left == 0


@inline
def _can_be_sink(graph: Array, remaining: Array, sink: int, adjacent: Array) -> bool:
    count = 0
    for other in range(len(graph)):
        if remaining[other] and graph[other, sink]:
            adjacent[count] = other
            count += 1
        elif remaining[other] and graph[sink, other]:
            return False
    for neighbour in adjacent[:count]:
        if graph[sink, neighbour]:
            for other in adjacent[:count]:
                if other != neighbour and not (graph[other, neighbour] or graph[neighbour, other]):
                    return False
    return True
