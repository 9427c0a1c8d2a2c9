"""Which format a file's extension names. A new format is a module here, and a row below."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from islands.errors import InputError, listed
from islands.graphs.named import NamedGraph
from islands.networks.formats import bif, dot, graph_texts, graphml, hugin, native, xdsl, xmlbif
from islands.networks.node import FittedNode, Node


class Format(NamedTuple):
    write: Callable[[Sequence[FittedNode]], str]
    read: Callable[[str], list[Node]] | None = None  # None if the format holds the graph alone
    read_graph: Callable[[str], NamedGraph] | None = None  # unless the content tells its format


_FORMATS = {
    ".bif": Format(bif.write, bif.read),
    **dict.fromkeys((".xmlbif", ".bifxml", ".xml"), Format(xmlbif.write, xmlbif.read)),
    ".net": Format(hugin.write, hugin.read),
    ".agrum.xdsl": Format(xdsl.write_for_pyagrum, xdsl.read),
    ".xdsl": Format(xdsl.write, xdsl.read),
    **dict.fromkeys((".dot", ".gv"), Format(dot.write, read_graph=dot.read)),
    ".graphml": Format(graphml.write, read_graph=graphml.read),
    ".matrix.csv": Format(graph_texts.write_matrix),
    ".csv": Format(graph_texts.write_arcs),
    ".model.txt": Format(graph_texts.write_model_string),
    ".tetrad.txt": Format(graph_texts.write_tetrad),
}
EXTENSIONS = (native.EXTENSION, *_FORMATS)


def known_format(path: Path) -> Format | None:
    """The format that the extension names. Our JSON is not here, as it holds more than nodes."""
    name = f".{path.name.lower()}"
    return next((kind for end, kind in _FORMATS.items() if name.endswith(end)), None)


def format_of(path: Path) -> Format:
    if not (kind := known_format(path)):
        raise InputError(
            f"The name of a network file ends in one of {listed(EXTENSIONS)}; got {path}."
        )
    return kind
