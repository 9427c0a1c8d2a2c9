"""A graph alone, as a list of arcs, a matrix, bnlearn's model string, or Tetrad's text."""

import re
from collections.abc import Sequence

from islands.errors import InputError
from islands.graphs.named import NO_NETWORK, NamedGraph
from islands.networks.formats.renaming import portable_names
from islands.networks.node import FittedNode, arcs_among
from islands.tables.writing import format_rows

_FAMILY = re.compile(r"\[([^][|]+)(?:\|([^][|]+))?\]")
_MODEL = re.compile(rf"""\s*(?:\[1\] +(?="))?["']?(?P<all>(?:{_FAMILY.pattern}\s*)+)["']?\s*""")
_TETRAD = re.compile(r"\s*Graph Nodes:(.*?)Graph Edges:(.*?)(?:^[A-Z][^\n]*:\s*$.*)?", re.S | re.M)
_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)\s+([-<o]-[->o])\s+(\S+).*")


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


def write_tetrad(nodes: Sequence[FittedNode]) -> str:
    names = portable_names(nodes, r"[^\s;,]+")
    arcs = enumerate(arcs_among(nodes), 1)
    edges = (f"{number}. {names[parent]} --> {names[child]}" for number, (parent, child, _) in arcs)
    return "\n".join(["Graph Nodes:", ";".join(names.values()), "", "Graph Edges:", *edges, ""])


def read_graph_text(text: str) -> NamedGraph | None:
    """None if it is neither a model string nor Tetrad's text."""
    if model := _MODEL.fullmatch(text):
        families = _FAMILY.findall(model["all"])
        pairs = [(p, child) for child, parents in families for p in parents.split(":") if p]
        return NamedGraph(pairs, [child for child, _ in families])
    if not (tetrad := _TETRAD.fullmatch(text)):
        return None
    pairs = []
    for line in filter(None, map(str.strip, tetrad[2].splitlines())):
        if not (edge := _EDGE.fullmatch(line)) or edge[2] not in ("-->", "<--", "---"):
            raise InputError(
                f"The edge {line[:60]!r} is neither an arc (-->) nor undirected (---). "
                + NO_NETWORK
            )
        pairs += [] if edge[2] == "<--" else [(edge[1], edge[3])]
        pairs += [] if edge[2] == "-->" else [(edge[3], edge[1])]
    return NamedGraph(pairs, [name for name in re.split(r"[;,\s]+", tetrad[1]) if name])
