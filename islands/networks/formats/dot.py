"""Graphviz's DOT: the graph alone."""

import contextlib
import io
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from islands.errors import InputError
from islands.graphs.named import NO_NETWORK, NamedGraph, with_labels
from islands.networks.node import FittedNode, arcs_among

_ID = re.compile(r'"((?:[^"\\]|\\.)*)"|[^:]*', re.DOTALL)  # a port may follow it


def write(nodes: Sequence[FittedNode]) -> str:
    names = (f"  {_quoted(variable.name)}{_label(variable.name)};" for variable, *_ in nodes)
    arcs = (
        f"  {_quoted(parent)} -> {_quoted(child)}"
        + (";" if share is None else f' [strength="{share:g}", label="{share:.2f}"];')
        for parent, child, share in arcs_among(nodes)
    )
    return "\n".join(["digraph {", *names, *arcs, "}", ""])


def read(text: str) -> NamedGraph:
    import pydot  # slow to import

    with contextlib.redirect_stdout(io.StringIO()) as complaint:  # it prints what it cannot parse
        graphs = pydot.graph_from_dot_data(text)
    if not graphs or len(graphs) > 1:
        detail = complaint.getvalue().strip().rpartition("\n")[2]
        raise InputError(f"It must hold one graph in the DOT language. {detail}")
    labels: dict[str, str] = {}
    pairs: list[tuple[str, str]] = []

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
                pairs.extend(_pairs(ends[0], ends[1], usual | attributes))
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
    return with_labels(list(dict.fromkeys(pairs)), labels)


def _pairs(starts: list[str], ends: list[str], about: dict[str, str]) -> list[tuple[str, str]]:
    if "invis" in about.get("style", ""):  # it only steers the layout
        return []
    tips = about.get("arrowhead", "normal"), about.get("arrowtail", "normal")
    if "odot" in tips:
        raise InputError(f"An edge of {starts[0]!r} ends in a circle. {NO_NETWORK}")
    head = about["dir"] in ("forward", "both") and tips[0] != "none"
    tail = about["dir"] in ("back", "both") and tips[1] != "none"
    forward = list(product(starts, ends)) if head or not tail else []
    return forward + (list(product(ends, starts)) if tail or not head else [])


def _name(text: object) -> str:
    found = _ID.match(str(text))
    assert found
    return found[0] if found[1] is None else re.sub(r'\\(["\\])', r"\1", found[1])


def _quoted(name: object) -> str:
    return '"' + str(name).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _label(name: object) -> str:
    """Graphviz decodes HTML entities in labels, so a name such as R&amp;D needs an escaped one."""
    return f" [label={_quoted(str(name).replace('&', '&amp;'))}]" if "&" in str(name) else ""
