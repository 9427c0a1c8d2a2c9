"""From a graph with names to what is drawn of it."""

from collections.abc import Iterable, Mapping, Sequence

from islands.drawing.graph import Diagram
from islands.drawing.strokes import FIXED, REVERSIBLE, Assumptions, by_direction
from islands.graphs.arcs import ArcPairs, NamedArc
from islands.graphs.equivalence import Equivalence
from islands.tables.columns import Label, Names


def network_diagram(
    variables: Sequence[Label],
    arcs: ArcPairs,
    continuous: Iterable[Label] = (),
    strengths: Mapping[NamedArc, float] | None = None,
    undirected: ArcPairs | None = None,
    assumed: Assumptions | None = None,
) -> Diagram:
    """A learned network alone knows which directions are `undirected`, but not what was assumed."""
    names, assumed = Names(variables), assumed or Assumptions(Equivalence(len(variables)))
    shares = {
        frozenset(names.index(end, "the arcs") for end in arc): share
        for arc, share in (strengths or {}).items()
    }
    strokes = by_direction(names.arcs(arcs, "the arcs"), assumed, shares or None)
    if undirected is not None:
        open_pairs = set(map(frozenset, names.arcs(undirected, "the arcs")))
        directed = {frozenset(stroke[:2]) for stroke in strokes} - open_pairs
        if any(s.style is REVERSIBLE and frozenset(s[:2]) in directed for s in strokes):
            strokes = [
                s._replace(style=FIXED) if frozenset(s[:2]) in directed else s for s in strokes
            ]
    rounded = {names.index(name, "the network") for name in continuous}
    return Diagram(variables, strokes, assumed.tiers, rounded)
