"""`plot`: any graph that the user names, as SVG."""

import os
from pathlib import Path

from islands.drawing.graph import draw_differences, draw_network
from islands.drawing.report import draw_result
from islands.errors import InputError
from islands.graphs.arcs import refuse_cycle
from islands.networks.files import Graph, graph_in
from islands.result import Result
from islands.tables.columns import Names


def plot(graph: Graph | Result, reference: Graph | None = None) -> str:
    """The graph in layers or, with a `reference`, how it differs from that one."""
    if isinstance(graph, str | os.PathLike) and Path(graph, "result.json").is_file():
        graph = Result.load(graph)
    if isinstance(graph, Result) and reference is None:
        return draw_result(graph, graph.arcs)
    drawn = [graph_in(each) for each in (graph, reference) if each is not None]  # type: ignore[arg-type]
    variables = list(dict.fromkeys(str(name) for names, _ in drawn for name in names))
    if not variables:
        raise InputError("The graph has no variables to draw.")
    for _, arcs in drawn:
        refuse_cycle(Names(variables), Names(variables).arcs(arcs, "the arcs"), "The arcs")
    if reference is None:
        return draw_network(variables, drawn[0][1])
    return draw_differences(variables, drawn[0][1], drawn[1][1])
