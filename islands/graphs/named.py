"""A graph as a user brings it: by name, and perhaps with edges that have no direction."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from islands.errors import logger
from islands.graphs.arcs import refuse_cycle
from islands.graphs.marked import MarkedGraph
from islands.tables import Names, Variable, plain

NO_NETWORK = "A graph that allows for hidden causes stands for no network."


class NamedGraph(NamedTuple):
    pairs: list[Any]  # (from, to). An edge without a direction is listed both ways
    declared: Sequence[Any] = ()  # all its variables, if it lists them
    known: Sequence[Variable] = ()  # those of its network, if it has one
    strengths: Mapping[Any, float] | None = None  # by arc, if its network has them
    undirected: list[Any] | None = None  # the arcs of a learned network that could point either way

    @property
    def variables(self) -> list[str]:
        names = (*self.declared, *(name for pair in self.pairs for name in pair))
        return list(dict.fromkeys(str(plain(name)) for name in names))

    def indexed(self, names: Names) -> MarkedGraph:
        pairs = names.arcs(self.pairs, "the arcs")
        edges = {(a, b) for a, b in pairs if a != b and (b, a) in pairs}
        refuse_cycle(names, pairs - edges, "The arcs")
        return MarkedGraph(len(names.texts), pairs - edges, edges)

    def arcs(self) -> list[Any]:
        """With a direction for each edge: one that makes no new collider, if that can be done."""
        pairs = {(str(plain(a)), str(plain(b))) for a, b in self.pairs}
        if not any(a != b and (b, a) in pairs for a, b in pairs):
            return self.pairs
        graph = self.indexed(names := Names(sorted(self.variables)))
        arcs = graph.to_dag()
        logger.warning(
            "Edges that have no direction, or are listed both ways, are given one (%s of them). %s",
            f"{len(graph.edges()):,}",
            "Any that makes no new collider describes the same distributions."
            if stands_for(graph, arcs)
            else "That makes a new collider, so the graph stands for no network as it is.",
        )
        return [(names.texts[parent], names.texts[child]) for parent, child in arcs]


def with_labels(pairs: list[tuple[str, str]], labels: dict[str, str]) -> NamedGraph:
    """A node is named by its id, unless all ids are serial numbers with labels of their own."""
    names = {name: name for name in (*labels, *(name for pair in pairs for name in pair))}
    serial = all(re.fullmatch(r"(?i)(n|node)?_?\d+", name) for name in names)
    if serial and len(set(filter(None, labels.values()))) == len(names):
        names = labels
    return NamedGraph([(names[one], names[other]) for one, other in pairs], list(names.values()))


def stands_for(graph: MarkedGraph, arcs: Iterable[tuple[int, int]]) -> bool:
    return MarkedGraph(len(graph.parents), arcs).colliders() == graph.colliders()
