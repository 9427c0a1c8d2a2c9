"""Ancestral graphs (Richardson and Spirtes 2002), and the PAG that stands for a class of them.

An ancestral graph has arcs, and edges with two arrows that stand for hidden common causes. It has
no cycle, and no such edge joins a variable to its ancestor. As a list of pairs, it has each edge
with two arrows both ways.
"""

import graphlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations

from islands.graphs.arcs import Arc
from islands.graphs.marked import Mark, MarkedGraph
from islands.graphs.paths import in_order, parents_in, reach
from islands.graphs.rules import FORBIDDEN, REQUIRED, Rules

TAIL, ARROW, CIRCLE = Mark.TAIL, Mark.ARROW, Mark.CIRCLE


def split_pairs(pairs: Iterable[Iterable[int]]) -> tuple[list[Arc], list[Arc]]:
    """The arcs, and the edges with two arrows."""
    listed = {(int(one), int(other)) for one, other in pairs}
    arcs = sorted(pair for pair in listed if pair[::-1] not in listed)
    return arcs, sorted(pair for pair in listed if pair[::-1] in listed and pair[0] < pair[1])


def both_ways(pairs: Iterable[Arc]) -> list[Arc]:
    return [each for pair in pairs for each in (pair, pair[::-1])]


def differing_parts(ours: Iterable[Arc], theirs: Iterable[Arc]) -> Iterator[set[Arc]]:
    """The pairs that only one of two graphs lists, in connected groups."""
    one, other = ({(int(a), int(b)) for a, b in pairs} for pairs in (ours, theirs))
    differing, links = one ^ other, defaultdict[int, set[int]](set)
    for a, b in differing:
        links[a].add(b)
        links[b].add(a)
    left = set(links)
    while left:
        left -= (part := reach(links, [min(left)]))
        yield {(a, b) for a in part for b in links[a]} & differing


def is_ancestral(variables: int, pairs: Iterable[Arc]) -> bool:
    arcs, confounded = split_pairs(pairs)
    try:
        in_order(parents := parents_in(arcs, variables))
    except graphlib.CycleError:
        return False
    return not any(one in reach(parents, [other]) for one, other in both_ways(confounded))


def class_of(
    variables: int, pairs: Iterable[Iterable[int]], rules: Rules | None = None
) -> MarkedGraph:
    return pag_of(maximal(variables, *split_pairs(pairs)), rules)


def maximal(variables: int, arcs: Iterable[Arc], confounded: Iterable[Arc]) -> MarkedGraph:
    """The ancestral graph that joins just the pairs which nothing can separate in this one.

    This one may have both kinds of edge between a pair, or hide a cause of an ancestor too.
    """
    arcs, confounded = list(arcs), list(confounded)
    parents, children = (parents_in(each, variables) for each in (arcs, [a[::-1] for a in arcs]))
    spouses = parents_in(both_ways(confounded), variables)
    ancestors = cache(lambda variable: reach(parents, [variable]))

    def is_induced(one: int, other: int) -> bool:
        """By a path on which each variable is a collider, and an ancestor of one of the ends."""
        inner = (ancestors(one) | ancestors(other)) - {one, other}
        links = {each: inner.intersection(spouses[each]) for each in district & inner}
        firsts = links.keys() & {*children[one], *spouses[one]}
        return not reach(links, firsts).isdisjoint([*spouses[other], *children[other]])

    pairs, left = [*arcs, *confounded], {end for pair in confounded for end in pair}
    while left:
        left -= (district := reach(spouses, [min(left)]))
        near = district.union(*(parents[each] for each in district))
        pairs += [(a, b) for a in near for b in district if a != b and is_induced(a, b)]
    graph = MarkedGraph(variables, arcs)
    for one, other in pairs[len(arcs) :]:
        ends = (TAIL if a in ancestors(b) else ARROW for a, b in ((one, other), (other, one)))
        graph.join(one, other, *ends)
    return graph


def pag_of(mag: MarkedGraph, rules: Rules | None = None) -> MarkedGraph:
    """With a circle for each mark on which the equivalent graphs disagree (Zhang 2008).

    Equivalent graphs that break the user's `rules` do not count.
    """
    truth, pag = mag.marks, MarkedGraph(len(mag.marks))
    for one, other in ends_of(mag):
        pag.join(one, other, CIRCLE, CIRCLE)
    circles = set(ends_of(mag))
    for middle, around in enumerate(truth):
        into = [end for end in around if truth[end][middle] is ARROW]
        for ends in (pair for pair in combinations(into, 2) if not mag.adjacent(*pair)):
            circles -= {(end, middle) for end in ends}
    if rules:
        circles -= {pair for pair in circles if _is_stated(rules, *pair)}
    settled = set(ends_of(mag)) - circles
    while True:
        for near, far in settled:
            pag.join(near, far, pag.marks[far][near], truth[near][far])
        circles -= settled
        settled = {end for end in circles if _is_implied(pag, truth[end[0]][end[1]], *end)}
        if not settled:
            return pag


def ends_of(graph: MarkedGraph) -> list[Arc]:
    """Each edge both ways. A pair stands for the mark at its second variable."""
    return [(near, far) for near, around in enumerate(graph.marks) for far in sorted(around)]


def marks_at_ends(graph: MarkedGraph) -> dict[Arc, Mark]:
    return {(near, far): graph.marks[near][far] for near, far in ends_of(graph)}


def _is_stated(rules: Rules, near: int, far: int) -> bool:
    onward, back = rules.on(near, far), rules.on(far, near)
    return back == FORBIDDEN or REQUIRED in (onward, back)


def _is_implied(pag: MarkedGraph, mark: Mark, near: int, far: int) -> bool:
    """Whether Zhang's rules replace the circle at `far`, where the graph has this `mark`."""
    marks = pag.marks
    if any(_discriminating_paths(pag, far, near)):  # rule 4
        return True
    if mark is TAIL:
        return _has_arrow_from_afar(pag, far, near) or (
            marks[far][near] is ARROW and _must_be_ancestor(pag, far, near)
        )
    common = [each for each in marks[near] if each in marks[far]]
    into_far = [each for each in common if marks[each][far] is ARROW]
    flanking = [each for each in into_far if marks[each][near] is CIRCLE]
    return (
        marks[far][near] is TAIL  # the other half of rules 1 and 4
        or any(  # rule 2
            marks[near][each] is ARROW and TAIL in (marks[each][near], marks[far][each])
            for each in into_far
        )
        or not pag.is_clique(flanking)  # rule 3
    )


def _has_arrow_from_afar(pag: MarkedGraph, middle: int, end: int) -> bool:
    """Rule 1: an arrow at `middle` would make a new collider."""
    others = (each for each in pag.marks[middle] if each != end and not pag.adjacent(each, end))
    return any(pag.marks[each][middle] is ARROW for each in others)


def _discriminating_paths(pag: MarkedGraph, middle: int, end: int) -> Iterator[bool]:
    """They come from a variable that is not joined to `end`, by colliders that are its parents."""
    marks, parents = pag.marks, pag.parents[end]
    seen = {each for each in marks[middle] if each in parents and marks[middle][each] is ARROW}
    waiting = deque(seen)
    while waiting:
        for each in marks[collider := waiting.popleft()]:
            if each in seen or each in (middle, end) or marks[each][collider] is not ARROW:
                continue
            if not pag.adjacent(each, end):
                yield True
            elif each in parents and marks[collider][each] is ARROW:
                seen.add(each)
                waiting.append(each)


def _must_be_ancestor(pag: MarkedGraph, start: int, end: int) -> bool:
    """Rules 8 to 10."""
    if pag.children[start] & pag.parents[end]:
        return True
    firsts = [each for each in pag.marks[start] if each != end and may_lead(pag, start, each)]
    apart = (first for first in firsts if not pag.adjacent(first, end))
    if any(end in _uncovered_from(pag, start, first) for first in apart):
        return True
    if len(parents := pag.parents[end]) < 2:
        return False
    above = {first: parents.intersection(_uncovered_from(pag, start, first)) for first in firsts}
    return any(
        above[one] and above[other] and len(above[one] | above[other]) > 1
        for one, other in permutations(above, 2)
        if not pag.adjacent(one, other)
    )


def may_lead(pag: MarkedGraph, near: int, far: int) -> bool:
    """Whether the edge between them may be an arc from `near`."""
    return pag.marks[far][near] is not ARROW and pag.marks[near][far] is not TAIL


def _uncovered_from(pag: MarkedGraph, start: int, first: int) -> Iterator[int]:
    """The ends of the paths that may be directed, and on which no edge skips a variable."""
    seen = {(start, first)}
    waiting = deque(seen)
    while waiting:
        before, last = waiting.popleft()
        yield last
        for each in pag.marks[last]:
            is_new = each not in (start, before) and (last, each) not in seen
            if is_new and may_lead(pag, last, each) and not pag.adjacent(before, each):
                seen.add((last, each))
                waiting.append((last, each))


def one_member(pag: MarkedGraph) -> tuple[list[Arc], list[Arc]]:
    """The arcs, and the edges with two arrows, of a graph in the class (Zhang 2008, Theorem 2)."""
    by_marks: dict[tuple[Mark, Mark], list[Arc]] = {}
    for near, far in ends_of(pag):
        by_marks.setdefault((pag.marks[far][near], pag.marks[near][far]), []).append((near, far))
    arcs = [*by_marks.get((TAIL, ARROW), ()), *by_marks.get((CIRCLE, ARROW), ())]
    open_edges = MarkedGraph(len(pag.marks), (), by_marks.get((CIRCLE, CIRCLE), ()))
    confounded = [pair for pair in by_marks.get((ARROW, ARROW), ()) if pair[0] < pair[1]]
    return sorted([*arcs, *open_edges.to_dag()]), confounded


def shared_causes(pag: MarkedGraph) -> list[list[int]]:
    """Groups of three or more that one hidden cause could explain.

    No edge within one has a tail, and each member has an edge with two arrows to another.
    """
    marks, groups = pag.marks, list[set[int]]()

    for pair in (pair for pair in ends_of(pag) if pag.has_two_arrows(*pair)):
        group = set(pair)
        for each in sorted(marks[pair[0]].keys() - group):
            ends = ((marks[each].get(member), marks[member].get(each)) for member in group)
            fits = all({TAIL, None}.isdisjoint(both) for both in ends)
            if fits and any(pag.has_two_arrows(each, member) for member in group):
                group.add(each)
        if len(group) > 2 and not any(group <= other for other in groups):
            groups = [*(other for other in groups if not other < group), group]
    return sorted(map(sorted, groups))
