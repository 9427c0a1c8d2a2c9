"""Change some edges of an ancestral graph, if that keeps it ancestral and gains enough.

A district is a group of variables that edges with two arrows join. The graph's score is that of its
families, plus a gain for each district. So a change is scored by the few of each that it touches.
"""

from typing import Any, NamedTuple

import numpy as np

from islands.graphs.dag import add_parent, has_parent, has_room, parents_of, remove_parent
from scoring.bundles import bundle
from scoring.cache import MISS, new_cache, recall, remember
from scoring.jit import Array, Record, helper, inline, int64, kernel, new_record
from scoring.primitives import family_key, mix
from scoring.scorer import Scorer, district_gain, family_score

APART, FORWARD, BACKWARD, HIDDEN = range(4)  # the edge from one variable to another
REFUSED = -(2**62)
_MOST_MEMBERS, _CACHE_BYTES = 16, 1 << 23


@bundle
class Graph(NamedTuple):
    """Each has the form of a DAG's genes."""

    parents: Array
    children: Array
    spouses: Array


@bundle
class Changer(NamedTuple):
    graph: Graph
    scorer: Scorer
    space: Any  # for `district_gain`
    gains: Array  # a cache of those
    toll: int  # on each edge with two arrows, so that arcs win where the two fit about as well
    seen: Array  # int64[variables]: the `clock` when each was last visited
    queue: Array  # int64[variables]
    state: Record


def new_changer(graph: Graph, scorer: Scorer, space: Any, toll: int) -> Changer:
    seen, queue = np.zeros((2, len(graph.parents)), np.int64)
    cache = new_cache(_CACHE_BYTES)
    return Changer(graph, scorer, space, cache, toll, seen, queue, new_record(clock=0))


@helper
def edge_between(graph: Graph, one: int, other: int) -> int:
    if has_parent(graph.children[one], other):
        return FORWARD
    if has_parent(graph.parents[one], other):
        return BACKWARD
    return HIDDEN if has_parent(graph.spouses[one], other) else APART


@helper
def swap_edge(graph: Graph, change: Array) -> bool:
    """`change` is two variables and their new edge, for which it gets the old. False if full."""
    one, other, new = change[0], change[1], change[2]
    old = edge_between(graph, one, other)
    at_one = graph.spouses, graph.children, graph.parents, graph.spouses
    at_other = graph.spouses, graph.parents, graph.children, graph.spouses
    if new != APART and not (has_room(at_one[new][one]) and has_room(at_other[new][other])):
        return False
    if old != APART:
        remove_parent(at_one[old][one], other)
        remove_parent(at_other[old][other], one)
    if new != APART:
        add_parent(at_one[new][one], other)
        add_parent(at_other[new][other], one)
    change[2] = old
    return True


@helper
def attempt(changer: Changer, changes: Array, least: int) -> int:
    """Returns the gain and leaves in `changes` what would undo them, or else returns REFUSED."""
    graph, before, done = changer.graph, _score_around(changer, changes, False), 0
    while done < len(changes) and swap_edge(graph, changes[done]):
        done += 1
    legal = done == len(changes)
    for place in range(done):
        legal = legal and _is_ancestral(changer, changes[place, 0], changes[place, 1])
    if legal and _score_around(changer, changes, True) - before >= least:
        gain = _score_around(changer, changes, False) - before
        if gain >= least:
            return gain
    for place in range(done - 1, -1, -1):
        swap_edge(graph, changes[place])
    return REFUSED


@helper
def rough_error(changer: Changer, changes: Array) -> int:
    """The rough score less the exact one, around the pairs as they are now."""
    return _score_around(changer, changes, True) - _score_around(changer, changes, False)


@kernel
def attempt_once(changer: Changer, changes: Array, least: int) -> int:
    return attempt(changer, changes, least)


@kernel
def whole_score(changer: Changer, everyone: Array) -> int:
    """`everyone` has a row for each variable, which names it twice."""
    return _score_around(changer, everyone, False)


@helper
def _score_around(changer: Changer, changes: Array, rough: bool) -> int:
    """Of the families and the districts of the variables that they name."""
    graph, seen, total = changer.graph, changer.seen, 0
    changer.state["clock"] += 2
    in_district = changer.state["clock"] - 1  # and a variable's family is counted at the next
    for row in range(len(changes)):
        for side in range(2):
            variable = changes[row, side]
            if seen[variable] < in_district and graph.spouses[variable, 0]:
                total += _district_score(changer, variable, in_district, rough)
            if seen[variable] <= in_district:
                seen[variable] = in_district + 1
                total += family_score(changer.scorer, variable, parents_of(graph.parents[variable]))
    return total


@inline
def _district_score(changer: Changer, variable: int, clock: int, rough: bool) -> int:
    graph, members = changer.graph, changer.queue
    count = _visit(changer, graph.spouses, variable, clock)
    key = ends = 0
    for place in range(count):  # an insertion sort
        member = members[place]
        while place and members[place - 1] > member:
            members[place], place = members[place - 1], place - 1
        members[place], ends = member, ends + int64(graph.spouses[member, 0])
        own = family_key(member, parents_of(graph.parents[member]))
        key ^= mix(own ^ mix(family_key(member, parents_of(graph.spouses[member]))))
    if count > _MOST_MEMBERS:
        return REFUSED // len(members)
    gain = recall(changer.gains, key ^ rough)
    if gain == MISS:
        known = members[:count], graph.parents, graph.spouses
        gain = district_gain(changer.scorer.own, changer.space, *known, rough)
        remember(changer.gains, key ^ rough, gain)
    return gain - ends // 2 * changer.toll


@helper
def _visit(changer: Changer, links: Array, start: int, clock: int) -> int:
    """Put it in the queue, with all that the links lead to, and mark them. Returns their number."""
    queue, seen, head, tail = changer.queue, changer.seen, 0, 1
    queue[0], seen[start] = start, clock
    while head < tail:
        for other in parents_of(links[queue[head]]):
            if seen[other] < clock:
                queue[tail], seen[other], tail = other, clock, tail + 1
        head += 1
    return tail


@helper
def _is_ancestral(changer: Changer, one: int, other: int) -> bool:
    """Whether the edge between them closes no cycle, not even with one edge that has two arrows."""
    graph, edge = changer.graph, edge_between(changer.graph, one, other)
    if edge == APART:
        return True
    if edge == HIDDEN:
        return not (_is_above(changer, one, other) or _is_above(changer, other, one))
    parent, child = (one, other) if edge == FORWARD else (other, one)
    if _is_above(changer, child, parent):
        return False
    above = changer.state["clock"]  # as the parent and its ancestors are now marked
    changer.state["clock"] += 1
    for below in changer.queue[: _visit(changer, graph.children, child, above + 1)]:
        for spouse in parents_of(graph.spouses[below]):
            if changer.seen[spouse] == above:
                return False
    return True


@inline
def _is_above(changer: Changer, one: int, other: int) -> bool:
    changer.state["clock"] += 1
    _visit(changer, changer.graph.parents, other, changer.state["clock"])
    return changer.seen[one] == changer.state["clock"]
