"""From a graph with names to what is drawn of it."""

from collections.abc import Sequence
from itertools import zip_longest

from islands.drawing.graph import Diagram
from islands.drawing.strokes import (
    BY_MARKS,
    FIXED,
    LAGGED,
    REVERSIBLE,
    Assumptions,
    Stroke,
    by_direction,
    by_verdict,
)
from islands.graphs.arcs import Arc
from islands.graphs.equivalence import Equivalence
from islands.graphs.named import NamedGraph
from islands.tables import Names, Variable


def network_diagram(
    graph: NamedGraph, assumed: Assumptions | None = None, judged: bool = False
) -> Diagram:
    """A learned network alone knows which directions are open, but not what was `assumed`.

    If it is `judged`, only a given or stable direction has a head.
    """
    names, undirected = Names(graph.variables), None if assumed else graph.undirected
    assumed = assumed or Assumptions(Equivalence(len(names.texts)))
    strengths = (graph.strengths or {}).items()
    shares = {frozenset(names.index(end, "the arcs") for end in arc): x for arc, x in strengths}
    strokes = by_direction(names.arcs(graph.pairs, "the arcs"), assumed, shares or None)
    if judged:
        places, verdicts = {name: i for i, name in enumerate(graph.declared)}, graph.verdicts or {}
        by_arc = {(places[parent], places[child]): v for (parent, child), v in verdicts.items()}
        strokes = by_verdict(strokes, by_arc, assumed.equivalence)
    elif undirected is not None:
        open_pairs = set(map(frozenset, names.arcs(undirected, "the arcs")))
        directed = {frozenset(stroke[:2]) for stroke in strokes} - open_pairs
        if any(s.style is REVERSIBLE and frozenset(s[:2]) in directed for s in strokes):
            strokes = [s._replace(style=FIXED) if {*s[:2]} in directed else s for s in strokes]
    rounded = {
        names.index(name, "the network") for name in [v.name for v in graph.known if v.continuous]
    }
    diagram = Diagram(names.texts, strokes, assumed.tiers, rounded)
    return _by_step(diagram, graph.known) if any(v.lag for v in graph.known) else diagram


def _by_step(diagram: Diagram, variables: Sequence[Variable]) -> Diagram:
    """A dynamic network, unrolled: with a band for each step."""
    bands: dict[str, list[int]] = {"Fit only": [], "Fixed": []}
    for index in sorted(range(len(variables)), key=lambda index: -variables[index].lag):
        own = variables[index]
        step = f"t-{own.lag}" if own.lag else "t"
        title = "Fit only" if own.leaned_on else step if own.series else "Fixed"
        bands.setdefault(title, []).append(index)
    strokes = [s._replace(style=LAGGED) if variables[s.parent].lag else s for s in diagram.strokes]
    return diagram._replace(strokes=strokes, tiers=[*bands.values()], titles=[*bands])


def summary_of(diagram: Diagram, variables: Sequence[Variable]) -> Diagram:
    """A dynamic network with one box for each series, and the lags on its arcs."""
    present = {v.series: index for index, v in enumerate(variables) if not v.role}
    joined: dict[Arc, list[Stroke]] = {}
    for stroke in sorted(diagram.strokes, key=lambda stroke: variables[stroke.parent].lag):
        parent = present.get(variables[stroke.parent].series, stroke.parent)
        joined.setdefault((parent, stroke.child), []).append(stroke)
    own, strokes = {}, []
    for (parent, child), some in joined.items():
        lags = ", ".join(str(variables[stroke.parent].lag) for stroke in some)
        if parent == child:
            own[child] = f"own past: {lags}"
        else:
            share = max((s.share for s in some if s.share is not None), default=None)
            style = some[-1].style
            strokes.append(Stroke(parent, child, style, share, lags * (not variables[parent].role)))
    summary = diagram._replace(footnotes=own, strokes=strokes, tiers=(), titles=())
    return summary.only([index for index, v in enumerate(variables) if not v.is_given])


def marked_diagram(graph: NamedGraph, shares: Sequence[float] = ()) -> Diagram:
    """Of a graph that allows for hidden causes. `shares` are those of its edges, if it has any."""
    names = Names(graph.variables)
    strokes = [
        Stroke(names.index(a, "the edges"), names.index(b, "the edges"), BY_MARKS[mark], share)
        for (a, mark, b), share in zip_longest(graph.edges(), shares)
    ]
    latent = {names.index(name, "the graph") for name in graph.latent}
    return Diagram(
        [f"({text})" if i in latent else text for i, text in enumerate(names.texts)], strokes
    )
