"""Put a graph's variables in layers, and order each layer so that few arcs cross.

This is the method of Sugiyama, Tagawa and Toda (1981). An arc that spans several layers gets a bend
in each one between its ends, which takes its place in the order like a variable.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from islands.graphs.arcs import Arc, parents_by_child
from islands.graphs.marked import MarkedGraph

Node = int | tuple[Arc, int]  # a variable, or an arc's bend in some layer
_SWEEPS = 8


class Layers(NamedTuple):
    rows: list[list[Node]]  # from the top, each from the left
    above: dict[Node, list[Node]]  # what each is joined to in earlier rows
    below: dict[Node, list[Node]]


def make_layers(
    arcs: Sequence[Arc], depths: dict[int, int], with_bends: bool, swapping: bool = True
) -> Layers:
    """Every arc must lead to a greater depth. `swapping` is slow, and saves some crossings."""
    layers = Layers([[] for _ in set(depths.values())], defaultdict(list), defaultdict(list))
    for variable, depth in depths.items():
        layers.rows[depth].append(variable)
    for parent, child in arcs:
        between = range(depths[parent] + 1, depths[child]) if with_bends else ()
        bends: list[Node] = [((parent, child), depth) for depth in between]
        for depth, bend in zip(between, bends, strict=True):
            layers.rows[depth].append(bend)
        for upper, lower in pairwise([parent, *bends, child]):
            layers.above[lower].append(upper)
            layers.below[upper].append(lower)
    _untangle(layers, swapping and with_bends)
    return layers


def downward(arcs: Sequence[Arc]) -> list[Arc]:
    """With any that would close a cycle turned round, as where several graphs are drawn as one."""
    with suppress(CycleError):
        TopologicalSorter(parents_by_child(arcs)).prepare()
        return list(arcs)
    graph = MarkedGraph(1 + max(map(max, arcs)))
    for parent, child in arcs:
        graph.direct(*(child, parent) if graph.leads_to(child, parent) else (parent, child))
    return graph.arcs()


def depths_by_tier(arcs: Sequence[Arc], tiers: Iterable[Sequence[int]]) -> dict[int, int]:
    """Each tier has layers of its own, below those of the tier before."""
    depths: dict[int, int] = {}
    for tier in map(set, tiers):
        own = depths_of([arc for arc in arcs if arc[0] in tier and arc[1] in tier])
        first = max(depths.values(), default=-1) + 1
        depths |= {variable: first + own.get(variable, 0) for variable in sorted(tier)}
    return depths


def depths_of(arcs: Sequence[Arc]) -> dict[int, int]:
    """As high as possible, and then lower wherever that shortens more arcs than it lengthens."""
    parents, children = parents_by_child(arcs), parents_by_child(arc[::-1] for arc in arcs)
    depths: dict[int, int] = {}
    for variable in TopologicalSorter(parents).static_order():
        depths[variable] = max((depths[p] + 1 for p in parents.get(variable, ())), default=0)
    for variable in reversed(depths):
        if len(children.get(variable, ())) >= len(parents.get(variable, ())):
            depths[variable] = min(depths[child] for child in children[variable]) - 1
    used = {depth: row for row, depth in enumerate(sorted(set(depths.values())))}
    return {variable: used[depth] for variable, depth in depths.items()}


def in_shorter_rows(arcs: Sequence[Arc], depths: dict[int, int], most: int) -> dict[int, int]:
    """Each layer becomes as many as it needs. Those with more children go lower, nearer them."""
    surplus = Counter(parent for parent, _ in arcs)
    surplus.subtract(child for _, child in arcs)
    in_order = sorted(depths, key=lambda variable: (depths[variable], surplus[variable]))
    rows: list[list[int]] = []
    for _, layer in groupby(in_order, depths.__getitem__):
        own = list(layer)
        rows += (own[start : start + most] for start in range(0, len(own), most))
    return {variable: depth for depth, row in enumerate(rows) for variable in row}


def _untangle(layers: Layers, swapping: bool) -> None:
    """Sweep down and up, moving each node to the middle of its neighbours in the rows just done."""
    places = {node: place for row in layers.rows for node, place in _spread(row)}
    fewest, best = None, layers.rows
    for sweep in range(_SWEEPS):
        rows = layers.rows[::-1] if sweep % 2 else layers.rows
        links = layers.below if sweep % 2 else layers.above
        for row in rows:
            row.sort(key=lambda node: fmean(places[other] for other in links[node] or [node]))
            places.update(_spread(row))
        if swapping:
            for row in (*rows, *rows):
                _swap_neighbours(row, layers, places)
            crossings = sum(_crossings_below(row, layers, places) for row in rows)
            if fewest is None or crossings < fewest:
                fewest, best = crossings, [list(row) for row in layers.rows]
    layers.rows[:] = best


def _spread(row: list[Node]) -> Iterable[tuple[Node, float]]:
    return ((node, (place + 0.5) / len(row)) for place, node in enumerate(row))


def _swap_neighbours(row: list[Node], layers: Layers, places: dict[Node, float]) -> None:
    sides = layers.above, layers.below

    def crossings(left: Node, right: Node) -> int:
        return sum(_crossings(side[left], side[right], places) for side in sides)

    for place in range(len(row) - 1):
        left, right = row[place : place + 2]
        if crossings(right, left) < crossings(left, right):
            row[place : place + 2] = right, left
            places[left], places[right] = places[right], places[left]


def _crossings_below(row: list[Node], layers: Layers, places: dict[Node, float]) -> int:
    total, earlier = 0, list[Node]()
    for node in row:
        total += _crossings(earlier, layers.below[node], places)
        earlier += layers.below[node]
    return total


def _crossings(lefts: list[Node], rights: list[Node], places: dict[Node, float]) -> int:
    return sum(places[left] > places[right] for left in lefts for right in rights)
