"""A graph alone, as a list of arcs, a matrix, or bnlearn's model string."""

import re
from collections.abc import Sequence

from islands.graphs.named import NamedGraph, refuse_feedback
from islands.networks.formats import dagitty, dot, tetrad
from islands.networks.formats.dot_syntax import kind_of_graph
from islands.networks.formats.renaming import portable_names
from islands.networks.node import FittedNode, arcs_among
from islands.tables.writing import format_rows

_FAMILY = re.compile(r"\[([^][|]+)(?:\|([^][|]+))?\]")
_MODEL = re.compile(rf"""\s*(?:\[1\] +(?="))?["']?(?P<all>(?:{_FAMILY.pattern}\s*)+)["']?\s*""")


def write_arcs(nodes: Sequence[FittedNode]) -> str:
    width = 3 if any(node.strengths for node in nodes) else 2
    return format_rows(("from", "to", "strength")[:width], (a[:width] for a in arcs_among(nodes)))


def write_matrix(nodes: Sequence[FittedNode]) -> str:
    names, parents = [node.variable.name for node in nodes], [{*node.parents} for node in nodes]
    return format_rows(["", *names], ([n, *(int(n in some) for some in parents)] for n in names))


def write_model_string(nodes: Sequence[FittedNode]) -> str:
    names = portable_names(nodes, r"[^][|:\n]+")
    families = ((names[n.variable.name], ":".join(names[p] for p in n.parents)) for n in nodes)
    texts = (f"[{child}|{given}]" if given else f"[{child}]" for child, given in families)
    return "".join(texts) + "\n"


def write_dagitty(nodes: Sequence[FittedNode]) -> str:
    arcs = [arc[:2] for arc in arcs_among(nodes)]
    return dagitty.write(NamedGraph(arcs, [node.variable.name for node in nodes]))


def read_graph_text(text: str) -> NamedGraph | None:
    """By its content. None if it is no model string, nor DOT, nor the text of Tetrad or dagitty."""
    if model := _MODEL.fullmatch(text):
        families = _FAMILY.findall(model["all"])
        pairs = [(p, child) for child, parents in families for p in parents.split(":") if p]
        refuse_feedback((parent, "-->", child) for parent, child in pairs)
        return NamedGraph(pairs, [child for child, _ in families])
    if tetrad.is_tetrad(text):
        return tetrad.read(text)
    is_name = "\n" not in text and not text.rstrip("; ").endswith("}")  # such as graph {1}.csv
    return dot.read(text) if kind_of_graph(text) and not is_name else None
