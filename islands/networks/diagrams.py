"""From a graph with names to what is drawn of it."""

from islands.drawing.graph import Diagram
from islands.drawing.strokes import FIXED, REVERSIBLE, Assumptions, by_direction
from islands.graphs.equivalence import Equivalence
from islands.graphs.named import NamedGraph
from islands.tables import Names


def network_diagram(graph: NamedGraph, assumed: Assumptions | None = None) -> Diagram:
    """A learned network alone knows which directions are open, but not what was `assumed`."""
    names, undirected = Names(graph.variables), None if assumed else graph.undirected
    assumed = assumed or Assumptions(Equivalence(len(names.texts)))
    strengths = (graph.strengths or {}).items()
    shares = {frozenset(names.index(end, "the arcs") for end in arc): x for arc, x in strengths}
    strokes = by_direction(names.arcs(graph.pairs, "the arcs"), assumed, shares or None)
    if undirected is not None:
        open_pairs = set(map(frozenset, names.arcs(undirected, "the arcs")))
        directed = {frozenset(stroke[:2]) for stroke in strokes} - open_pairs
        if any(s.style is REVERSIBLE and frozenset(s[:2]) in directed for s in strokes):
            strokes = [s._replace(style=FIXED) if {*s[:2]} in directed else s for s in strokes]
    rounded = {
        names.index(name, "the network") for name in [v.name for v in graph.known if v.continuous]
    }
    return Diagram(names.texts, strokes, assumed.tiers, rounded)
