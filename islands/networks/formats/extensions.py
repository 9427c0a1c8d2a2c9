"""Which format a file's extension names. A new format is a module here, and a row below."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from islands.errors import InputError, listed
from islands.networks.formats import bif, dot, graphml, hugin, native, xmlbif
from islands.networks.node import FittedNode, Node


class Format(NamedTuple):
    write: Callable[[Sequence[FittedNode]], str]
    read: Callable[[str], list[Node]] | None = None  # None if the format holds the graph alone


_FORMATS = {
    ".bif": Format(bif.write, bif.read),
    **dict.fromkeys((".xmlbif", ".bifxml", ".xml"), Format(xmlbif.write, xmlbif.read)),
    ".net": Format(hugin.write, hugin.read),
    **dict.fromkeys((".dot", ".gv"), Format(dot.write)),
    ".graphml": Format(graphml.write),
}
EXTENSIONS = (native.EXTENSION, *_FORMATS)


def format_of(path: Path) -> Format:
    """The format that the extension names. Our JSON is not here, as it holds more than nodes."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            f"The name of a network file ends in one of {listed(EXTENSIONS)}; got {path}."
        )
    return _FORMATS[path.suffix.lower()]
