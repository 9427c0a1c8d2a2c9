"""Variable elimination for many rows at once, in logarithms so that nothing underflows."""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from islands.graphs.paths import moral_graph
from islands.networks.distribution import Distribution
from islands.networks.logs import log_sum
from islands.tables import Codes, Floats

Adjacency = dict[int, set[int]]
_CHEAP_CELLS = 5000  # per variable: a better order would save less than it takes to find
MOST_STEP_CELLS = 1 << 24  # in one step of exact inference


class Plan(NamedTuple):
    order: list[int]
    cells: int  # in all steps, for one row
    widest: int  # in one step


class Factor(NamedTuple):
    variables: tuple[int, ...]  # in the order of elimination
    values: Floats  # one axis per variable, then one for the rows (of length 1 if they are alike)


def plan_elimination(
    scopes: Sequence[Sequence[int]], arities: Sequence[int], last: Collection[int], most_cells: int
) -> Plan | None:
    """The cheaper of two greedy orders, or None if both need a table above `most_cells`."""

    def size(graph: Adjacency, variable: int) -> int:
        return arities[variable] * math.prod(arities[other] for other in graph[variable])

    def fill(graph: Adjacency, variable: int) -> int:
        around = graph[variable]
        return sum(arities[a] * arities[b] for a in around for b in around - graph[a] if a < b)

    plans = []
    for price in (size, fill):
        if plan := _greedy(moral_graph(scopes), size, price, last, most_cells):
            plans.append(plan)
            if plan.cells <= _CHEAP_CELLS * len(plan.order):
                break
    return min(plans, key=lambda plan: plan.cells, default=None)


def family_factor(
    distribution: Distribution, variable: int, cells: Codes, position: dict[int, int]
) -> Factor:
    """Over the members that have a `position` in the order, at each row's values of the others."""
    family = distribution.family(variable)
    hidden = [member for member in family if member in position]
    logs = distribution.log_factor(variable, [None if v in position else cells[v] for v in family])
    axes = sorted(range(len(hidden)), key=lambda axis: position[hidden[axis]])
    return Factor(tuple(hidden[axis] for axis in axes), logs.transpose([*axes, len(axes)]))


def eliminate(factors: Iterable[Factor], order: Sequence[int], keep_last: bool) -> Floats:
    """Sum out a connected set of variables. Returns [states of the last, or 1; rows]."""
    position = {variable: place for place, variable in enumerate(order)}
    buckets: dict[int, list[Factor]] = {variable: [] for variable in order}
    for factor in factors:
        buckets[factor.variables[0]].append(factor)
    for variable in order[:-1]:
        scope, values = multiply(buckets.pop(variable), position)
        buckets[scope[1]].append(Factor(scope[1:], log_sum(values)))
    values = multiply(buckets[order[-1]], position).values
    return values if keep_last else log_sum(values)[None]


def multiply(factors: list[Factor], position: dict[int, int]) -> Factor:
    scope = sorted({v for factor in factors for v in factor.variables}, key=position.__getitem__)
    first, *others = (
        values[tuple(slice(None) if variable in variables else np.newaxis for variable in scope)]
        for variables, values in sorted(factors, key=lambda factor: factor.values.size)
    )
    return Factor(tuple(scope), sum(others, first))


def _greedy(
    graph: Adjacency,
    size: Callable[[Adjacency, int], int],
    price: Callable[[Adjacency, int], int],
    last: Collection[int],
    most_cells: int,
) -> Plan | None:
    def key(variable: int) -> tuple[bool, float, int]:
        too_wide = size(graph, variable) > most_cells
        return variable in last, math.inf if too_wide else price(graph, variable), variable

    keys = {variable: key(variable) for variable in graph}
    queue, order, sizes = sorted(keys.values()), [], []
    while graph:
        entry = heapq.heappop(queue)
        if keys.get(variable := entry[2]) != entry:
            continue
        if (cells := size(graph, variable)) > most_cells:
            return None
        order.append(variable)
        sizes.append(cells)
        del keys[variable]
        around = graph.pop(variable)
        for other in around:
            graph[other] |= around
            graph[other] -= {other, variable}
        for other in around:
            keys[other] = key(other)
            heapq.heappush(queue, keys[other])
    return Plan(order, sum(sizes), max(sizes, default=1))
