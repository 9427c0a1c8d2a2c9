"""A graph with a mark at each end of every edge. It holds a DAG, or a class of them."""

import heapq
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import combinations, product

from islands.graphs.arcs import Arc
from islands.graphs.paths import reach
from islands.graphs.rules import Rules


class Mark(Enum):
    TAIL, ARROW, CIRCLE = "-", ">", "o"  # a circle stands for either of the others

    __hash__ = object.__hash__  # Enum's own is in Python, and a sample of graphs counts many marks


class MarkedGraph:
    """An arc has a tail and an arrow. An edge without a direction has two tails.

    Those two kinds are listed in `parents`, `children` and `neighbours`, which only it may change.
    """

    def __init__(self, variables: int, arcs: Iterable[Arc] = (), edges: Iterable[Arc] = ()) -> None:
        self.marks: list[dict[int, Mark]] = [{} for _ in range(variables)]  # at each edge's far end
        self.parents: list[set[int]] = [set() for _ in range(variables)]
        self.children: list[set[int]] = [set() for _ in range(variables)]
        self.neighbours: list[set[int]] = [set() for _ in range(variables)]
        self.onward: list[set[int]] = [set() for _ in range(variables)]  # children and neighbours
        for one, other in edges:
            self.join(one, other)
        for parent, child in arcs:
            self.direct(parent, child)

    def join(
        self, one: int, other: int, at_one: Mark = Mark.TAIL, at_other: Mark = Mark.TAIL
    ) -> None:
        """In place of any edge between them."""
        if self.adjacent(one, other):
            self.remove(one, other)
        self.marks[one][other], self.marks[other][one] = at_other, at_one
        for near, far in (one, other), (other, one):
            if self.marks[far][near] is Mark.TAIL and self.marks[near][far] is not Mark.CIRCLE:
                self.onward[near].add(far)
                arc = self.marks[near][far] is Mark.ARROW
                (self.children if arc else self.neighbours)[near].add(far)
                (self.parents if arc else self.neighbours)[far].add(near)

    def arcs(self) -> list[Arc]:
        return [(p, child) for child, parents in enumerate(self.parents) for p in sorted(parents)]

    def edges(self) -> list[Arc]:
        return [(a, b) for a, some in enumerate(self.neighbours) for b in sorted(some) if a < b]

    def adjacent(self, one: int, other: int) -> bool:
        return other in self.marks[one]

    def has_two_arrows(self, one: int, other: int) -> bool:
        return self.marks[one][other] is self.marks[other][one] is Mark.ARROW

    def written(self) -> list[tuple[int, str, int]]:
        """Each edge once, as in 0 o-> 1, with any lone arrow at its second variable."""
        return [
            (one, f"{near.value.replace('>', '<')}-{far.value}", other)
            for one, around in enumerate(self.marks)
            for other, far in sorted(around.items())
            if (one < other if (near := self.marks[other][one]) is far else far is Mark.ARROW)
        ]

    def is_clique(self, variables: Iterable[int]) -> bool:
        return all(self.adjacent(*pair) for pair in combinations(variables, 2))

    def cliques(
        self, among: Iterable[int], chosen: frozenset[int] = frozenset()
    ) -> Iterator[frozenset[int]]:
        yield chosen
        rest = sorted(among)
        while rest:
            variable = rest.pop()
            joined = [other for other in rest if self.adjacent(other, variable)]
            yield from self.cliques(joined, chosen | {variable})

    def remove(self, one: int, other: int) -> None:
        for near, far in (one, other), (other, one):
            self.marks[near].pop(far, None)
            for links in (self.parents, self.children, self.neighbours, self.onward):
                links[near].discard(far)

    def direct(self, parent: int, child: int) -> None:
        self.join(parent, child, Mark.TAIL, Mark.ARROW)

    def leads_to(self, start: int, end: int, avoiding: Iterable[int] | None = None) -> bool:
        """Whether a path of arcs leads from `start` to `end`.

        With `avoiding`, the path may use undirected edges too, but none of those variables.
        """
        onward = self.children if avoiding is None else self.onward
        return end != start and end in reach(onward, [start], {*(avoiding or ())})

    def colliders(self) -> set[tuple[int, int, int]]:
        """The v-structures: two parents that are not joined, and their child."""
        return {
            (one, other, child)
            for child, parents in enumerate(self.parents)
            for one, other in combinations(sorted(parents), 2)
            if not self.adjacent(one, other)
        }

    def direct_by_rules(self, rules: Rules) -> bool:
        """Direct the edges that may go one way only. Returns whether there were any."""
        settled = [arc for arc in self._both_ways() if rules.directs(*arc)]
        for arc in settled:
            self.direct(*arc)
        return bool(settled)

    def apply_meek_rules(self) -> None:
        """Direct each edge that the arcs imply (Meek 1995), unless that would close a cycle."""
        while implied := [arc for arc in self._both_ways() if self._is_implied(*arc)]:
            before = len(self.edges())
            for parent, child in implied:
                if child in self.neighbours[parent] and not self.leads_to(child, parent):
                    self.direct(parent, child)
            if len(self.edges()) == before:
                return

    def to_dag(self) -> list[Arc]:
        """Direct every edge, by Dor and Tarsi (1992). The arcs must have no cycle.

        There is no new v-structure if that is possible; otherwise each step makes the fewest.
        """
        left = MarkedGraph(len(self.parents), self.arcs(), self.edges())
        queue, arcs = [(0, -variable) for variable in range(len(self.parents))][::-1], []
        while queue:
            expected, negated = heapq.heappop(queue)
            around = left.parents[sink := -negated] | left.neighbours[sink]
            if left.children[sink]:
                continue  # it is queued again when a child goes
            pairs = product(left.neighbours[sink], around)
            colliders = sum(other != end and not left.adjacent(end, other) for end, other in pairs)
            if colliders > expected:
                heapq.heappush(queue, (colliders, negated))
                continue
            for parent in around:
                arcs.append((parent, sink))
                left.remove(parent, sink)
                heapq.heappush(queue, (0, -parent))
        return sorted(arcs)

    def _both_ways(self) -> list[Arc]:
        return [arc for edge in self.edges() for arc in (edge, edge[::-1])]

    def _is_implied(self, a: int, b: int) -> bool:
        """Whether the edge between them must be a -> b."""
        beside = self.neighbours[a]
        chains = (
            c for d in self.parents[b] if self.adjacent(a, d) for c in self.parents[d] & beside
        )
        return (
            any(not self.adjacent(c, b) for c in self.parents[a])
            or bool(self.children[a] & self.parents[b])
            or not self.is_clique(beside & self.parents[b])
            or any(c != b and not self.adjacent(c, b) for c in chains)
        )
