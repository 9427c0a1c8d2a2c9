"""Load and save networks, in the format that a file's extension names."""

import importlib
import os
from collections.abc import Iterable, Sized
from pathlib import Path
from types import ModuleType
from typing import Any

from islands.errors import InputError, listed
from islands.graphs.arcs import NamedArcs, read_arcs
from islands.networks.ensemble import Ensemble
from islands.networks.model import Model
from islands.networks.network import Network
from islands.storage import write_file
from islands.tables.text import decode

BUNDLED = ("asia", "insurance", "alarm")
_FORMATS = {
    ".json": "native",
    ".bif": "bif",
    ".xmlbif": "xmlbif",
    ".bifxml": "xmlbif",
    ".xml": "xmlbif",
    ".net": "hugin",
    ".dot": "dot",
    ".gv": "dot",
    ".graphml": "graphml",
}
Source = str | os.PathLike[str]
Graph = NamedArcs | Network | Ensemble | Source


def load(source: Source) -> Network | Ensemble:
    """A network or ensemble file, a result folder, or the name asia, insurance or alarm.

    A result folder gives its ensemble if it has one, and otherwise its network.
    """
    path = Path(source).expanduser()
    if (path / "network.json").is_file():
        path /= "ensemble.json" if (path / "ensemble.json").is_file() else "network.json"
    elif str(source).lower() in BUNDLED and not path.is_file():
        path = Path(__file__).with_name("bundled") / f"{str(source).lower()}.bif"
    if not path.is_file():
        raise InputError(
            f"There is no network at {source}. Give a file, a result folder, or one of "
            f"{listed(BUNDLED)}."
        )
    module = _format(path.with_suffix("") if path.suffix.lower() == ".gz" else path)
    if not hasattr(module, "read"):
        raise InputError(f"{path} holds a graph without probabilities, and cannot be loaded.")
    try:
        return module.read(decode(path, None)[0].decode())
    except (OSError, InputError) as error:
        raise InputError(f"Cannot load {path}. {error}") from None


def save(model: Model, target: Source) -> None:
    path = Path(target)
    module = _format(path)
    if isinstance(model, Ensemble) and path.suffix.lower() != ".json":
        raise InputError(
            "Only JSON holds an ensemble. Convert one network: a result's network.json, "
            "or one of `ensemble.members`."
        )
    write_file(path, module.write(model).encode())


def graph_in(source: Graph) -> tuple[list[Any], list[Any]]:
    """The variables and arcs of pairs, an arcs file, a network, a result, or what `load` takes."""
    if isinstance(source, str | os.PathLike):
        suffixes = {suffix.lower() for suffix in Path(source).suffixes[-2:]}
        is_network = (
            Path(source).is_dir() or str(source).lower() in BUNDLED or suffixes & _FORMATS.keys()
        )
        source = load(source) if is_network else read_arcs(source)
    if isinstance(source, Ensemble):
        source = source.members[0]
    pairs = getattr(source, "arcs", getattr(source, "edges", source))  # networkx has edges
    arcs: list[Any] = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    if any(isinstance(arc, str) or not isinstance(arc, Sized) or len(arc) != 2 for arc in arcs):
        raise InputError("Arcs should be a list of (from, to) pairs.")
    return getattr(source, "variables", [name for arc in arcs for name in arc]), arcs


def _format(path: Path) -> ModuleType:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            f"The name of a network file ends in one of {listed(_FORMATS)}; got {path}."
        )
    return importlib.import_module(f"islands.networks.formats.{_FORMATS[path.suffix.lower()]}")
