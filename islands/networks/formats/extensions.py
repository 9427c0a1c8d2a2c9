"""Which format a file's extension names. A new format is a module here, and a row below."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from islands.errors import InputError, listed
from islands.graphs.named import NamedGraph
from islands.networks.formats import (
    bif,
    dagitty,
    dot,
    graph_texts,
    graphml,
    hugin,
    native,
    tetrad,
    xdsl,
    xmlbif,
)
from islands.networks.node import FittedNode, Node
from islands.storage.outputs import Kind
from islands.tables.writing import ARCS, MATRIX


class Format(NamedTuple):
    mark: bytes  # a pattern that its files match from their start, and files of other kinds do not
    write: Callable[[Sequence[FittedNode]], str]
    read: Callable[[str], list[Node]] | None = None  # None if the format holds the graph alone
    read_graph: Callable[[str], NamedGraph] | None = None  # unless the content tells its format
    write_marked: Callable[[NamedGraph], str] | None = None  # for a graph that hides causes


_XMLBIF = Format(rb"(?s).*<BIF\b", xmlbif.write, xmlbif.read)
_DOT = Format(rb"(?si).*\b(di)?graph\b[^{]{0,200}\{", dot.write, None, dot.read, dot.write_marked)
_FORMATS = {
    ".bif": Format(rb"(?s).*\bprobability\s*\(", bif.write, bif.read),
    **dict.fromkeys((".xmlbif", ".bifxml", ".xml"), _XMLBIF),
    ".net": Format(rb"(?s).*\bpotential\s*\(", hugin.write, hugin.read),
    ".agrum.xdsl": Format(rb"(?s).*<smile\b", xdsl.write_for_pyagrum, xdsl.read),
    ".xdsl": Format(rb"(?s).*<smile\b", xdsl.write, xdsl.read),
    **dict.fromkeys((".dot", ".gv"), _DOT),
    ".graphml": Format(rb"(?s).*<graphml\b", graphml.write, read_graph=graphml.read),
    ".matrix.csv": Format(MATRIX, graph_texts.write_matrix),
    ".csv": Format(ARCS, graph_texts.write_arcs),
    ".model.txt": Format(rb"\W*\[", graph_texts.write_model_string),
    ".tetrad.txt": Format(rb"\W*Graph Nodes:", tetrad.write, write_marked=tetrad.write_marked),
    ".dagitty.txt": Format(
        rb"\W*[dmp]ag\b", graph_texts.write_dagitty, None, dagitty.read, dagitty.write
    ),
}
EXTENSIONS = (native.EXTENSION, *_FORMATS)


def known_format(path: Path) -> Format | None:
    """The format that the extension names. Our JSON is not here, as it holds more than nodes."""
    name = f".{path.name.lower()}"
    return next((kind for end, kind in _FORMATS.items() if name.endswith(end)), None)


def kind_of(path: Path) -> Kind:
    if native.is_native(path):
        return Kind("a network", re.compile(native.MARK).match)
    known = format_of(path)
    what = "a network" if known.read else "a graph"
    return Kind(f"{what} in that format", re.compile(known.mark).match)


def format_of(path: Path) -> Format:
    if not (kind := known_format(path)):
        raise InputError(
            f"The name of a network file ends in one of {listed(EXTENSIONS)}; got {path}."
        )
    return kind


def marked_text(graph: NamedGraph, path: Path) -> str:
    if not (write := getattr(known_format(path), "write_marked", None)):
        able = [end for end, kind in _FORMATS.items() if kind.write_marked]
        raise InputError(f"{path} cannot hold hidden causes. Choose one of {listed(able)}.")
    return str(write(graph))
