"""Graphviz's DOT: the graph alone."""

import contextlib
import io
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from islands.errors import InputError
from islands.graphs.named import NamedGraph, with_labels
from islands.networks.formats import dagitty
from islands.networks.formats.dagitty import quoted
from islands.networks.node import FittedNode, arcs_among

_ID = re.compile(r'"((?:[^"\\]|\\.)*)"|[^:]*', re.DOTALL)  # a port may follow it


def write(nodes: Sequence[FittedNode]) -> str:
    names = (f"  {quoted(variable.name)}{_label(variable.name)};" for variable, *_ in nodes)
    arcs = (
        f"  {quoted(parent)} -> {quoted(child)}"
        + (";" if share is None else f' [strength="{share:g}", label="{share:.2f}"];')
        for parent, child, share in arcs_among(nodes)
    )
    return "\n".join(["digraph {", *names, *arcs, "}", ""])


def write_marked(graph: NamedGraph) -> str:
    tips = {"-": "none", "<": "normal", ">": "normal", "o": "odot"}
    names = (f"  {quoted(name)}{_label(name)};" for name in graph.variables)
    edges = (
        f"  {quoted(a)} -> {quoted(b)} [dir=both, arrowtail={tips[m[0]]}, arrowhead={tips[m[2]]}];"
        for a, m, b in graph.edges()
    )
    return "\n".join(["digraph {", *names, *edges, "}", ""])


def read(text: str) -> NamedGraph:
    if graph := dagitty.read(text):
        return graph
    import pydot  # slow to import

    with contextlib.redirect_stdout(io.StringIO()) as complaint:  # it prints what it cannot parse
        graphs = pydot.graph_from_dot_data(text)
    if not graphs or len(graphs) > 1:
        detail = complaint.getvalue().strip().rpartition("\n")[2]
        raise InputError(f"It must hold one graph in the DOT language. {detail}")
    labels: dict[str, str] = {}
    edges: list[tuple[str, str, str]] = []

    def walk(graph: Any, usual: dict[str, Any]) -> list[str]:
        """Take the statements in order, since some set defaults. Returns the nodes."""
        lists = (own for kind in ("nodes", "edges", "subgraphs") for own in graph[kind].values())
        met = []
        for each in sorted((x for own in lists for x in own), key=lambda x: x["sequence"]):
            attributes = {key: _name(value or "") for key, value in each["attributes"].items()}
            if each["type"] == "edge":
                ends = [
                    walk(x, usual) if isinstance(x, dict) else [_name(x)] for x in each["points"]
                ]
                edges.extend(_edges(ends[0], ends[1], usual | attributes))
                met += ends[0] + ends[1]
            elif each["type"] != "node":
                met += walk(each, usual)
            elif each["name"] == "edge":
                usual = usual | attributes
            elif each["name"] not in ("node", "graph"):
                met.append(name := _name(each["name"]))
                labels[name] = attributes.get("label", labels.get(name, ""))
        return met

    walk(graphs[0].obj_dict, {"dir": "forward" if graphs[0].get_type() == "digraph" else "none"})
    return with_labels(edges, labels)


def _edges(starts: list[str], ends: list[str], about: dict[str, str]) -> list[tuple[str, str, str]]:
    if "invis" in about.get("style", ""):  # it only steers the layout
        return []
    tail = about.get("arrowtail", "normal") if about["dir"] in ("back", "both") else "none"
    head = about.get("arrowhead", "normal") if about["dir"] in ("forward", "both") else "none"
    marks = {"none": "-", "odot": "o"}
    mark = f"{marks.get(tail, '<')}-{marks.get(head, '>')}"
    return [(start, mark, end) for start, end in product(starts, ends)]


def _name(text: object) -> str:
    found = _ID.match(str(text))
    assert found
    return found[0] if found[1] is None else re.sub(r'\\(["\\])', r"\1", found[1])


def _label(name: object) -> str:
    """Graphviz decodes HTML entities in labels, so a name such as R&amp;D needs an escaped one."""
    return f" [label={quoted(str(name).replace('&', '&amp;'))}]" if "&" in str(name) else ""
