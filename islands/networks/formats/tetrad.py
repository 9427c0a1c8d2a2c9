"""Tetrad's text: a list of nodes, a list of edges, and perhaps further sections."""

import re
from collections.abc import Collection, Sequence

from islands.errors import InputError
from islands.graphs.named import Edge, NamedGraph, refuse_feedback, with_marks
from islands.networks.formats.renaming import portable_names
from islands.networks.formats.roles import selection_error
from islands.networks.node import FittedNode, arcs_among

_TITLE = re.compile(
    r"^[ \t]*(Graph Nodes|Graph Edges|Graph (?:Node )?Attributes"
    r"|(?:Ambiguous|Underline|Dotted underline) triples)(?: \([^)]*\))?:",
    re.MULTILINE,
)
_OTHER_TITLE = re.compile(r"[A-Z][^<>]*:")
_NO_EDGE = "..."  # after a bootstrap: a pair that only some resamples joined
_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)\s+([-<o]-[->o]|\.\.\.)\s+(.+)")
_PROBABILITY = r"\[.*?\]:\s*[\d.,]+;?"
_PROPERTY = r"\b(?:dd|pd|nl|pl)\b"  # whether an arc of a PAG is direct, and free of hidden causes
_REMARKS = re.compile(rf"(?:\s*(?>{_PROBABILITY}|{_PROPERTY}))*")
_IS_PAG = "Kind: PAG"  # our own attribute, for a PAG whose edges alone would pass for a DAG's
_UNMODELLED = {
    "Ambiguous triples": "It lists ambiguous triples, which may or may not be colliders. That is "
    "not modelled. Direct their edges, or delete that section to take them as no colliders.",
    "Dotted underline triples": "It lists dotted underline triples, which belong to a graph with "
    "cycles. Cycles are not modelled, so give a graph without them.",
}


def write(nodes: Sequence[FittedNode]) -> str:
    names = portable_names(nodes, r"(?!\(.*\)\Z|\[.*\]\Z)[^\s;,]+")
    edges = [f"{names[parent]} --> {names[child]}" for parent, child, _ in arcs_among(nodes)]
    return _text(list(names.values()), edges)


def write_marked(graph: NamedGraph) -> str:
    """In any graph but a PAG, each hidden cause becomes a latent variable."""
    names = {name: re.sub(r"[\s;,()]+|^\[", "_", name) for name in graph.variables}
    causes = [f"{'L' * max(map(len, names))}{number}" for number in range(len(graph.confounded))]
    if len(set(names.values())) < len(names):
        raise InputError("Some names differ only in signs that Tetrad's text cannot hold.")
    edges = []
    for one, mark, other in graph._replace(confounded=()).edges():
        edges.append(f"{names[str(one)]} {mark} {names[str(other)]}")
    for cause, pair in zip(causes, graph.confounded, strict=True):
        edges += [f"{cause} --> {names[str(end)]}" for end in pair]
    text = _text([*names.values(), *(f"({cause})" for cause in causes)], edges)
    return text if graph.marked is None else f"{text}\nGraph Attributes:\n{_IS_PAG}\n"


def _text(nodes: list[str], edges: list[str]) -> str:
    lines = (f"{number}. {edge}" for number, edge in enumerate(edges, 1))
    return "\n".join(["Graph Nodes:", ";".join(nodes), "", "Graph Edges:", *lines, ""])


def is_tetrad(text: str) -> bool:
    return "Graph Nodes:" in text and "Graph Edges" in _TITLE.findall(text)


def read(text: str) -> NamedGraph:
    sections = _sections(text)
    for title, message in _UNMODELLED.items():
        if sections.get(title):
            raise InputError(message)
    entries = _node_entries(sections.get("Graph Nodes", ""))
    declared = {*entries, *(entry[1:-1] for entry in entries if entry[0] in "([")}
    is_pag = _IS_PAG in sections.get("Graph Attributes", "")
    edges, mentioned = list[Edge](), set[str]()
    for line in filter(None, map(str.strip, sections["Graph Edges"].splitlines())):
        if _OTHER_TITLE.fullmatch(line) and not _EDGE.fullmatch(line):
            break
        (one, mark, other), remarks = _edge(line, declared)
        mentioned |= {one, other}
        if mark != _NO_EDGE:
            edges.append((one, mark, other))
            is_pag |= bool(re.search(_PROPERTY, re.sub(_PROBABILITY, "", remarks)))
    names, latent = _variables(entries, mentioned)
    refuse_feedback(edges)
    # Tetrad's searches write <-> only in a PAG, which has no latent node and one edge for a pair.
    is_simple = len({frozenset(edge[::2]) for edge in edges}) == len(set(edges))
    is_pag |= is_simple and any(mark == "<->" for _, mark, _ in edges)
    has_circles = any("o" in mark for _, mark, _ in edges)
    return with_marks(edges, names, latent, has_circles or (is_pag and not latent))


def _sections(text: str) -> dict[str, str]:
    """By title. Tetrad skips whatever comes before the first, such as the settings of a search."""
    _, *parts = _TITLE.split(text)
    titles = parts[::2]
    if titles.count("Graph Edges") > 1:
        raise InputError(f"It must hold one graph, and has {titles.count('Graph Edges')}.")
    return {title: body.strip() for title, body in zip(titles, parts[1::2], strict=True)}


def _node_entries(text: str) -> list[str]:
    """Tetrad parts them by semicolons. Its older versions used commas, or spaces."""
    separator = next((sign for sign in ";," if sign in text), r"\s")
    entries = map(str.strip, re.split(rf"[{separator}\n]", text))
    return [entry for entry in entries if entry]


def _variables(entries: list[str], mentioned: Collection[str]) -> tuple[list[str], list[str]]:
    """All of them, and the latent ones. Brackets that the edges repeat are part of a name."""
    names, latent = [], []
    for entry in entries:
        brackets, inner = entry[0] + entry[-1], entry[1:-1]
        if entry not in mentioned and brackets == "()":
            names.append(inner)
            latent.append(inner)
        elif entry not in mentioned and brackets == "[]" and inner in mentioned:
            raise selection_error(inner)
        else:
            names.append(entry)
    return names, latent


def _edge(line: str, declared: Collection[str]) -> tuple[Edge, str]:
    """An edge, and the properties and probabilities that follow it."""
    if found := _EDGE.fullmatch(line):
        one, mark, rest = found.groups()
        unnumbered = re.sub(r"^\d+\.", "", one)  # Tetrad needs no space after a line's number
        if one not in declared and unnumbered in declared:
            one = unnumbered
        other = _leading_name(rest, declared)
        remarks = rest.removeprefix(other)
        if (one in declared or len(one.split()) == 1) and _REMARKS.fullmatch(remarks):
            return (one, mark, other), remarks
    raise InputError(f"The line {line[:60]!r} is no edge, such as a --> b.")


def _leading_name(text: str, declared: Collection[str]) -> str:
    """The longest declared name that the text starts with, or else its first word."""
    starts = [text[: word.end()] for word in re.finditer(r"\S+", text)]
    return next((start for start in reversed(starts) if start in declared), starts[0])
