"""A graph alone, as a list of arcs, a matrix, bnlearn's model string, or Tetrad's text."""

import re
from collections.abc import Sequence

from islands.errors import InputError
from islands.graphs.named import NamedGraph, with_marks
from islands.networks.formats import dagitty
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


def write_marked_tetrad(graph: NamedGraph) -> str:
    """In any graph but a PAG, each hidden cause becomes a latent variable."""
    names, edges = {name: re.sub(r"[\s;,()]+", "_", name) for name in graph.variables}, []
    causes = [f"{'L' * max(map(len, names))}{number}" for number in range(len(graph.confounded))]
    if len(set(names.values())) < len(names):
        raise InputError("Some names differ only in signs that Tetrad's text cannot hold.")
    for one, mark, other in graph._replace(confounded=()).edges():
        edges.append(f"{names[str(one)]} {mark} {names[str(other)]}")
    for cause, pair in zip(causes, graph.confounded, strict=True):
        edges += [f"{cause} --> {names[str(end)]}" for end in pair]
    nodes = ";".join([*names.values(), *(f"({cause})" for cause in causes)])
    lines = (f"{number}. {edge}" for number, edge in enumerate(edges, 1))
    return "\n".join(["Graph Nodes:", nodes, "", "Graph Edges:", *lines, ""])


def write_dagitty(nodes: Sequence[FittedNode]) -> str:
    arcs = [arc[:2] for arc in arcs_among(nodes)]
    return dagitty.write(NamedGraph(arcs, [node.variable.name for node in nodes]))


def read_graph_text(text: str) -> NamedGraph | None:
    """None if it is neither a model string nor the text of Tetrad or of dagitty."""
    if model := _MODEL.fullmatch(text):
        families = _FAMILY.findall(model["all"])
        pairs = [(p, child) for child, parents in families for p in parents.split(":") if p]
        return NamedGraph(pairs, [child for child, _ in families])
    if not (tetrad := _TETRAD.fullmatch(text)):
        return dagitty.read(text)
    edges = []
    for line in filter(None, map(str.strip, tetrad[2].splitlines())):
        if not (edge := _EDGE.fullmatch(line)):
            raise InputError(f"The line {line[:60]!r} is no edge, such as a --> b.")
        edges.append((edge[1], edge[2], edge[3]))
    listed = [name for name in re.split(r"[;,\s]+", tetrad[1]) if name]
    used = {name for edge in edges for name in edge[::2]}
    names = [name if name in used else re.sub(r"^\((.+)\)$", r"\1", name) for name in listed]
    latent = [name for name, written in zip(names, listed, strict=True) if name != written]
    # Tetrad's searches write an edge with two arrows only in a PAG.
    return with_marks(edges, names, latent, not latent and any(m == "<->" for _, m, _ in edges))
