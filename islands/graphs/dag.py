"""The DAG as kernels hold it: uint16[variables, 1 + most parents], one gene per row.

A gene is a variable's parent set: the number of parents, the parents in ascending order, zeros.
Wherever a comment says uint16 of a variable's number, the widest tables have uint32 (`index_type`).
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.jit import Array, helper, inline, int64, view
from scoring.units import index_type


@bundle
class Walk(NamedTuple):
    """Scratch space for searching a graph; all int64[variables]."""

    queue: Array
    via: Array  # -1 between calls
    path: Array  # the answer


def new_walk(variables: int) -> Walk:
    queue, path = np.empty(variables, np.int64), np.empty(variables, np.int64)
    return Walk(queue, np.full(variables, -1), path)


def dag_from_arcs(arcs: Iterable[Iterable[int]], variables: int, room: int | None = None) -> Array:
    """`room` is the most parents that a gene can hold; by default, just enough."""
    pairs = np.array(arcs if isinstance(arcs, np.ndarray) else list(arcs), np.int64).reshape(-1, 2)
    parents, children = pairs[np.lexsort(pairs.T)].T
    counts = np.bincount(children, minlength=variables)
    width = 1 + (counts.max(initial=0) if room is None else room)
    dag = np.zeros((variables, width), index_type(variables))
    dag[:, 0] = counts
    dag[children, 1 + np.arange(len(pairs)) - (counts.cumsum() - counts)[children]] = parents
    return dag


def arcs_of(dag: Array, chosen: Array | bool = True) -> Array:
    """uint16[arcs, 2] of (parent, child), by child; `chosen` is a mask shaped like dag[:, 1:]."""
    children, places = np.nonzero((np.arange(dag.shape[1] - 1) < dag[:, :1]) & chosen)
    arcs = np.empty((len(children), 2), dag.dtype)
    arcs[:, 0], arcs[:, 1] = dag[children, places + 1], children
    return arcs


@view
def parents_of(gene: Array) -> Array:
    return gene[1 : 1 + gene[0]]


@inline
def has_parent(gene: Array, parent: int) -> bool:
    for place in range(1, 1 + gene[0]):  # noqa: SIM110 (numba has no generator expressions)
        if gene[place] == parent:
            return True
    return False


@inline
def has_room(gene: Array) -> bool:
    return gene[0] < len(gene) - 1


@inline
def same_gene(one: Array, other: Array) -> bool:
    for place in range(1 + one[0]):  # noqa: SIM110
        if one[place] != other[place]:
            return False
    return True


@inline
def add_parent(gene: Array, parent: int) -> None:
    place = gene[0] + 1
    while place > 1 and gene[place - 1] > parent:
        gene[place] = gene[place - 1]
        place -= 1
    gene[place] = parent
    gene[0] += 1


@inline
def remove_parent(gene: Array, parent: int) -> None:
    for place in range(1, gene[0]):
        if gene[place] >= parent:
            gene[place] = gene[place + 1]
    gene[gene[0]] = 0
    gene[0] -= 1


@inline
def shortest_cycle(dag: Array, variable: int, walk: Walk) -> int:
    """The length of a shortest cycle through `variable`, or 0 if there is none.

    The cycle is left in `walk.path`: each entry is a parent of the next, and the last of the first.
    """
    return shortest_path(dag, int64(variable), int64(variable), walk)


@helper
def shortest_path(dag: Array, source: int, target: int, walk: Walk) -> int:
    """The arcs on a shortest directed path, or 0 if there is none.

    The variables after `source` are left in `walk.path`.
    """
    queue, via, path = walk.queue, walk.via, walk.path
    queue[0], via[target] = target, target
    head, tail, length = 0, 1, 0
    while head < tail and not length:
        child = queue[head]
        head += 1
        for parent in parents_of(dag[child]):
            if parent == source:
                path[0], length = child, 1
            elif via[parent] < 0:
                queue[tail], via[parent] = parent, child
                tail += 1
    while length and path[length - 1] != target:
        path[length] = via[path[length - 1]]
        length += 1
    for place in range(tail):
        via[queue[place]] = -1
    return length


@helper
def reaches_cycle(dag: Array, roots: Array, walk: Walk) -> bool:
    """Whether there is a cycle among `roots` and their ancestors."""
    stack, parents_done, seen = walk.queue, walk.via, walk.path
    count, finished, found = 0, len(dag), False
    for root in roots:
        if found or parents_done[root] >= 0:
            continue
        stack[0], parents_done[root], seen[count] = root, 0, root
        depth, count = 1, count + 1
        while depth and not found:
            child = stack[depth - 1]
            if parents_done[child] == dag[child, 0]:
                parents_done[child], depth = finished, depth - 1
                continue
            parents_done[child] += 1
            parent = dag[child, parents_done[child]]
            found = 0 <= parents_done[parent] < finished
            if parents_done[parent] < 0:
                stack[depth], parents_done[parent], seen[count] = parent, 0, parent
                depth, count = depth + 1, count + 1
    for variable in seen[:count]:
        parents_done[variable] = -1
    return found


@helper
def sort_topologically(dag: Array, roots: Array, walk: Walk) -> int:
    """Leave `roots` and their ancestors in `walk.path`, and return their number.

    Parents come first, and otherwise the order is that of `roots`.
    """
    stack, parents_done, order = walk.queue, walk.via, walk.path
    placed = 0
    for root in roots:
        if parents_done[root] >= 0:
            continue
        stack[0], parents_done[root], depth = root, 0, 1
        while depth:
            child = stack[depth - 1]
            if parents_done[child] == dag[child, 0]:
                order[placed] = child
                placed, depth = placed + 1, depth - 1
                continue
            parents_done[child] += 1
            parent = dag[child, parents_done[child]]
            if parents_done[parent] < 0:
                stack[depth], parents_done[parent] = parent, 0
                depth += 1
    for variable in order[:placed]:
        parents_done[variable] = -1
    return placed


@helper
def count_differences(one: Array, other: Array) -> int:
    """How many arcs are added, missing or reversed between two DAGs."""
    count = 0
    for child in range(len(one)):
        count += other[child, 0]
        for parent in parents_of(one[child]):
            if has_parent(other[child], parent):
                count -= 1
            elif not has_parent(other[parent], child):
                count += 1
    return count
