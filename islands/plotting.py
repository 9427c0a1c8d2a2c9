"""`plot`: a figure of a result, a network or any graph."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from islands.drawing.graph import Diagram, draw
from islands.drawing.picture import Picture
from islands.drawing.strokes import REVERSED, SAME, UNDIRECTED, as_cpdag, by_difference
from islands.errors import InputError, suggestion
from islands.graphs.arcs import refuse_cycle
from islands.networks.diagrams import marked_diagram, network_diagram, summary_of
from islands.networks.given_graphs import Graph, graph_in
from islands.networks.network import Network
from islands.result import Result, stored_result
from islands.result.report.pictures import pag_diagram, result_diagram
from islands.tables import Label, Names

_SHOWN = "network", "consensus", "cpdag", "unrolled", "pag"


def plot(
    graph: Graph | Result,
    reference: Graph | None = None,
    *,
    show: Literal["network", "consensus", "cpdag", "unrolled", "pag"] = "network",
    around: Label | None = None,
    tiers: Iterable[Iterable[Label]] | None = None,
    names: Mapping[Any, str] | None = None,
    legend: bool = True,
) -> Picture:
    """Draw a graph, or its differences from another.

    Variables are arranged in layers, with parents above their children. In the picture of a result,
    an arc shows its strength, and has a head only if its direction is given or stable. In that of
    any other graph, its style says whether every equivalent graph has the same direction.

    Parameters
    ----------
    graph : graph
        The graph to draw, in any form that `compare` takes.
    reference : graph, optional
        A graph to compare with. Each arc is then marked as the same, added, reversed or missing
        instead.
    show : str, default "network"
        "consensus" draws the consensus of a result's resamples, in place of its best network.
        "cpdag" ignores the verdicts, and has a head wherever all equivalent graphs agree. A
        dynamic network has one box for each series and the lags on its arcs, unless it is
        "unrolled", with a box for each series at each step. "pag" draws the PAG of a result
        that used the `hidden_causes` setting.
    around : label, optional
        Draw only this variable, its parents, its children and their other parents.
    tiers : list of list, optional
        Groups of variables, each to be drawn in a band of its own, from the top. The default is the
        `tiers` setting of a result, and an empty list draws no bands.
    names : dict, optional
        The text to show for a variable, by its name.
    legend : bool, default True
        Whether to explain the styles below the graph.

    Returns
    -------
    Picture
        The text of an SVG file. It draws itself in Jupyter, and `save` writes SVG, PDF or PNG.

    Raises
    ------
    InputError
        If there are no variables to draw, a name is unknown, or a graph has a cycle.

    Examples
    --------
    >>> import islands
    >>> islands.plot([("smoke", "lung")], reference="asia").startswith("<svg")
    True
    >>> islands.plot("asia", around="lung", names={"lung": "Lung cancer"}).save("lung.svg")
    """
    if isinstance(graph, str | os.PathLike):
        graph = stored_result(graph) or graph
    diagram = _diagram(graph, reference, show)
    variables = graph_in(graph).known if diagram.titles else ()
    if show == "unrolled" and not variables:
        raise InputError("Only a dynamic network can be unrolled, and not beside a reference.")
    if variables:
        shown = [index for index, variable in enumerate(variables) if not variable.leaned_on]
        diagram = diagram.only(shown) if show == "unrolled" else summary_of(diagram, variables)
    known = Names(diagram.names, "The graph has no variable")
    if show == "cpdag":
        diagram = diagram._replace(strokes=as_cpdag(diagram.strokes))
    if tiers is not None:
        diagram = diagram._replace(tiers=_indexed(tiers, known), titles=())
    texts = {known.index(name, "names"): text for name, text in (names or {}).items()}
    diagram = diagram._replace(names=[texts.get(*each) for each in enumerate(known.texts)])
    if around is not None:
        diagram = diagram.around(known.index(around, "around"))
    return Picture(draw(diagram, legend))


def _diagram(graph: Any, reference: Graph | None, show: str) -> Diagram:
    if show not in _SHOWN:
        raise InputError(f"There is no {show!r} to show. {suggestion(str(show), _SHOWN)}")
    if show == "cpdag" and reference is not None:
        raise InputError('`reference=` compares arcs as they are, so not with `show="cpdag"`.')
    result = graph if isinstance(graph, Result) else None
    if show == "consensus":
        if not (result and result.confidence):
            raise InputError(
                "Only the result of a run with resamples has a consensus: see `bootstrap=`."
            )
        graph = result.confidence.consensus
    if show == "pag":
        if not (result and result.pag and reference is None):
            raise InputError("Only a result with `hidden_causes=True` has a PAG to draw, alone.")
        return pag_diagram(result, result.pag)
    if result and reference is None:
        network = graph if isinstance(graph, Network) else result.network
        return result_diagram(result, network, as_class=show == "cpdag")
    given = [graph_in(each, reference is None) for each in (graph, reference) if each is not None]
    if given[0].hides_causes:
        return marked_diagram(given[0])
    if not (variables := list(dict.fromkeys(name for each in given for name in each.variables))):
        raise InputError("The graph has no variables to draw.")
    names, directed = Names(variables), [each.arcs() for each in given]
    indexed = [names.arcs(arcs, "the arcs") for arcs in directed]
    for arcs in indexed:
        refuse_cycle(names, arcs, "The arcs")
    edges = [each.open_edges(names) for each in given]
    open_pairs = {frozenset(edge) for some in edges for edge in some}
    if reference is not None:
        tiers = _indexed(result.config["tiers"], names) if result else []
        strokes = [  # as in `compare`, an edge without a direction agrees with either one
            s._replace(style=SAME) if s.style is REVERSED and {*s[:2]} in open_pairs else s
            for s in by_difference(*indexed)
        ]
        return Diagram(variables, strokes, tiers)
    own = given[0]._replace(pairs=directed[0], declared=variables)
    diagram = network_diagram(own, judged=bool(own.verdicts) and show != "cpdag")
    strokes = [
        s._replace(style=UNDIRECTED) if {*s[:2]} in open_pairs else s for s in diagram.strokes
    ]
    return diagram._replace(strokes=strokes)


def _indexed(tiers: Iterable[Iterable[Label]], known: Names) -> list[list[int]]:
    groups = [[tier] if isinstance(tier, str) else tier for tier in tiers]
    indices = [[known.index(name, "tiers") for name in tier] for tier in groups]
    if len(every := [index for tier in indices for index in tier]) > len(set(every)):
        raise InputError("A variable can be in only one tier.")
    return indices
