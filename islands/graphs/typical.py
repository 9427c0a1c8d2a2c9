"""The ancestral graph that a sample of them is closest to. It errs less than the best-scoring."""

from collections.abc import Collection, Iterable, Sequence

from islands.graphs.ancestral import (
    both_ways,
    class_of,
    differing_parts,
    is_ancestral,
    marks_at_ends,
    one_member,
)
from islands.graphs.arcs import Arc
from islands.graphs.marked import MarkedGraph
from islands.graphs.sample import GraphSample, Marks


def typical(pags: Sequence[MarkedGraph]) -> list[Arc]:
    """As pairs. The most usual graph takes from the others each part that has more votes."""
    variables = len(pags[0].marks)
    sample, members = GraphSample.of_pags(pags), [*map(_member, pags)]
    marks = sample.classes

    def support(own: Marks, ends: Iterable[Arc] = sample.ends) -> int:
        return sum(sample.votes(end, own.get(end)) for end in ends)

    first = max(range(len(pags)), key=lambda place: support(marks[place]))
    pairs, chosen = members[first], marks[first]
    for member, own in zip(members, marks, strict=True):
        differing = {end for end, _ in own.items() ^ chosen.items()} | (member ^ pairs)
        for part in differing_parts(both_ways(differing), ()):
            gains = support(own, part) > support(chosen, part)
            if gains and is_ancestral(variables, changed := (pairs - part) | (member & part)):
                pairs, chosen = changed, _only(chosen, chosen.keys() - part) | _only(own, part)
    pieced = marks_at_ends(class_of(variables, pairs))  # whose marks may have changed elsewhere too
    whole = marks_at_ends(class_of(variables, members[first]))
    return sorted(pairs if support(pieced) >= support(whole) else members[first])


def _member(pag: MarkedGraph) -> set[Arc]:
    arcs, confounded = one_member(pag)
    return {*arcs, *both_ways(confounded)}


def _only(marks: Marks, ends: Collection[Arc]) -> Marks:
    return {end: marks[end] for end in ends if end in marks}
