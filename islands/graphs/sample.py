"""A sample of plausible graphs, and how often they agree.

The networks of resamples are one, and so are the rivals of a PAG. Each graph counts by its class,
so that a direction which no table could show carries no weight.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from islands.graphs.ancestral import marks_at_ends
from islands.graphs.arcs import Arc
from islands.graphs.equivalence import Equivalence
from islands.graphs.marked import Mark, MarkedGraph

Marks = dict[Arc, Mark]  # by (near, far): the mark at the far end of their edge


class Support(NamedTuple):
    """How some CPDAGs join a pair of variables, which is given in its commoner direction."""

    parent: int
    child: int
    strength: float  # the share of the graphs that join them
    direction: float  # of those, the share that point this way; an undirected edge counts half
    directed: bool  # whether this way is more frequent than undirected


class GraphSample:
    def __init__(self, classes: Sequence[Marks]) -> None:
        self.classes = classes
        self._joined = Counter(end for own in classes for end in own)
        self._marked = Counter(each for own in classes for each in own.items())

    @classmethod
    def of_dags(cls, dags: Iterable[Iterable[Arc]], equivalence: Equivalence) -> Self:
        classes = []
        for dag in dags:
            arcs, edges = equivalence.directions(dag)
            marks = dict.fromkeys(arcs, Mark.ARROW) | dict.fromkeys(edges, Mark.TAIL)
            classes.append(marks | {(far, near): Mark.TAIL for near, far in marks})
        return cls(classes)

    @classmethod
    def of_pags(cls, pags: Iterable[MarkedGraph]) -> Self:
        return cls([marks_at_ends(pag) for pag in pags])

    @property
    def ends(self) -> Iterable[Arc]:
        """Each pair that any graph joins, both ways."""
        return self._joined.keys()

    def votes(self, end: Arc, mark: Mark | None) -> int:
        """How many have this mark at the second variable; or with None, do not join the two."""
        return len(self.classes) - self._joined[end] if mark is None else self._marked[end, mark]

    def share(self, end: Arc, mark: Mark) -> float:
        return self.votes(end, mark) / len(self.classes)

    def strength(self, pair: Arc) -> float:
        return self._joined[pair] / len(self.classes)

    def supports(self) -> list[Support]:
        """Of CPDAGs: that of each pair, strongest first."""
        supports = []
        for pair in sorted(end for end in self.ends if end[0] < end[1]):
            arc = max(pair, pair[::-1], key=lambda end: self.votes(end, Mark.ARROW))
            onward, back = self.votes(arc, Mark.ARROW), self.votes(arc[::-1], Mark.ARROW)
            undirected = self._joined[arc] - onward - back
            direction = (onward + undirected / 2) / self._joined[arc]
            is_directed = onward > max(back, undirected)
            supports.append(Support(*arc, self.strength(arc), direction, is_directed))
        return sorted(supports, key=lambda support: (-support.strength, -support.direction))
