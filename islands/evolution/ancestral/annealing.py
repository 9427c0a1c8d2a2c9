"""Two random walks among ancestral graphs: one seeks the best, and one draws a likely one."""

import math

import numpy as np

from islands.evolution.ancestral.changes import (
    APART,
    BACKWARD,
    FORWARD,
    REFUSED,
    Changer,
    Graph,
    attempt,
    edge_between,
    rough_error,
    swap_edge,
)
from islands.graphs.rules import FORBIDDEN, REQUIRED, Rules, rule
from scoring.jit import Array, helper, inline, int64, kernel
from scoring.random_streams import below, uniform

_MOST_PAIRS = 3  # that one step changes
_FURTHER, _STRANGER = 0.3, 0.03  # the chances of a neighbour's neighbour, and of any variable
_COLDEST, _LEAST_GAIN = 0.3, 0.01  # nats; the latter is above the error of a district's fit


def new_journal(steps: int) -> Array:
    return np.empty((_MOST_PAIRS * steps, 3), np.int64)


@kernel
def anneal(
    changer: Changer, rules: Rules, stream: Array, region: Array, heat: float, journal: Array
) -> int:
    """Anneal the edges around one variable, keep the best graph that comes up, and return its gain.

    `region` and `journal` are scratch, whose lengths set the effort.
    """
    graph, unit, steps = changer.graph, changer.scorer.unit, len(journal) // _MOST_PAIRS
    region[0] = below(stream, len(graph.parents))
    for place in range(1, len(region)):
        region[place] = _near(graph, stream, region[below(stream, place)])
    gain = best = done = kept = 0
    for step in range(steps):
        changes = journal[done : done + 1 + below(stream, _MOST_PAIRS)]
        if _propose(graph, graph, rules, stream, region[below(stream, len(region))], changes):
            temperature = heat * (_COLDEST / heat) ** (step / steps)
            change = attempt(
                changer, changes, int(temperature * unit * math.log1p(-uniform(stream)))
            )
            if change != REFUSED:
                gain, done = gain + change, done + len(changes)
                if gain > best + _LEAST_GAIN * unit:
                    best, kept = gain, done
    for place in range(done - 1, kept - 1, -1):
        swap_edge(graph, journal[place])
    return best


@kernel
def metropolis(
    changer: Changer, guide: Graph, rules: Rules, stream: Array, steps: int, scratch: Array
) -> int:
    """Take steps of a chain that visits each graph in proportion to exp(score). Returns the gain.

    The `guide` must be a graph that never changes. A step and its reverse are then proposed equally
    often, so the Hastings ratio is 1.
    """
    graph, gain = changer.graph, 0
    for _ in range(steps):
        changes = scratch[: 1 + below(stream, _MOST_PAIRS)]
        if _propose(graph, guide, rules, stream, below(stream, len(graph.parents)), changes):
            least = int(changer.scorer.unit * math.log1p(-uniform(stream)))
            # `attempt` also holds the new graph's rough score to `least`. With the old graph's held
            # to it too, the flow each way is exp(the lowest of the four scores): detailed balance.
            if rough_error(changer, changes) >= least:
                change = attempt(changer, changes, least)
                gain += 0 if change == REFUSED else change
    return gain


@helper
def _propose(
    graph: Graph, guide: Graph, rules: Rules, stream: Array, one: int, changes: Array
) -> bool:
    """New edges for some pairs that are near in `guide`. Each shares a variable with the last."""
    for row in range(len(changes)):
        if row:
            one = changes[row - 1, below(stream, 2)]
        other = _near(guide, stream, one)
        if row == 2 and uniform(stream) < 0.5:  # which may close a triangle
            other = changes[0, below(stream, 2)]
        old = edge_between(graph, one, other)
        new = (old + 1 + below(stream, 3)) % 4
        if not _is_allowed(rules, one, other, new):
            return False
        for earlier in range(row):
            first, second = changes[earlier, 0], changes[earlier, 1]
            if min(first, second) == min(one, other) and max(first, second) == max(one, other):
                return False
        changes[row, 0], changes[row, 1], changes[row, 2] = one, other, new
    return True


@inline
def _is_allowed(rules: Rules, one: int, other: int, edge: int) -> bool:
    """A pair may share a hidden cause, unless an arc between them is forbidden both ways."""
    forward, backward = rule(rules, other, one), rule(rules, one, other)
    if one == other or forward == REQUIRED or backward == REQUIRED:
        return False
    if edge in (FORWARD, BACKWARD):
        return (forward if edge == FORWARD else backward) != FORBIDDEN
    return edge == APART or forward != FORBIDDEN or backward != FORBIDDEN


@helper
def _near(graph: Graph, stream: Array, variable: int) -> int:
    if uniform(stream) < _STRANGER:
        return below(stream, len(graph.parents))
    other = _neighbour(graph, stream, variable)
    return _neighbour(graph, stream, other) if uniform(stream) < _FURTHER else other


@helper
def _neighbour(graph: Graph, stream: Array, variable: int) -> int:
    """Any variable, if it has none."""
    parents, children = int64(graph.parents[variable, 0]), int64(graph.children[variable, 0])
    count = parents + children + int64(graph.spouses[variable, 0])
    if not count:
        return below(stream, len(graph.parents))
    place = below(stream, count)
    if place < parents:
        return int64(graph.parents[variable, 1 + place])
    if place < parents + children:
        return int64(graph.children[variable, 1 + place - parents])
    return int64(graph.spouses[variable, 1 + place - parents - children])
