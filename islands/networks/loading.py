"""Load a network from whatever a user names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from islands.errors import InputError, listed
from islands.networks.ensemble import Dendrogram, Ensemble
from islands.networks.formats import native
from islands.networks.formats.extensions import EXTENSIONS, format_of
from islands.networks.network import Network
from islands.networks.node import distribution_of
from islands.networks.origin import Origin
from islands.networks.voting import BayesRule
from islands.storage.folder import Folder, is_uri, split_file
from islands.storage.replacement import read_files
from islands.tables.read.decoding import DAMAGED, decode, without_codec

BUNDLED = ("asia", "insurance", "alarm")
_IN_A_RESULT = ("ensemble.json", "network.json")  # by preference
Source = str | os.PathLike[str]


def load(source: Source) -> Network | Ensemble:
    """Load a network or an ensemble from a file or a result folder, or load a bundled network.

    Parameters
    ----------
    source : path, URI or str
        A `.json`, `.bif`, `.xmlbif`, `.net` or `.xdsl` file, which may be compressed; a folder that
        holds a result; or "asia", "insurance" or "alarm", the benchmark networks that come with
        the library. A file or result folder with one of those names takes precedence.

    Returns
    -------
    Network or Ensemble
        What the file holds. A result folder gives its ensemble if it has one, and otherwise its
        network.

    Raises
    ------
    InputError
        If there is no such network, or the file is damaged or holds no probabilities.

    Examples
    --------
    >>> import islands
    >>> islands.load("asia")
    <Network of 8 variables and 8 arcs>
    """
    return _load(source, _IN_A_RESULT)


def load_best(source: Source) -> Network | Ensemble:
    """As `load`, but a result gives its best network, which is the one to take arcs from."""
    return _load(source, _IN_A_RESULT[::-1])


def _load(source: Source, in_a_result: Sequence[str]) -> Network | Ensemble:
    path, fetched = _find(source, in_a_result)
    unzipped = without_codec(path)
    read_nodes = None
    if not native.is_native(unzipped) and not (read_nodes := format_of(unzipped).read):
        raise InputError(f"{path} holds a graph without probabilities, and cannot be loaded.")
    try:
        text = decode(path, None, fetched)[0].decode()
        return Network(distribution_of(read_nodes(text))) if read_nodes else read_native(text)
    except (*DAMAGED, InputError) as error:
        raise InputError(f"Cannot load {path}. {error}") from None


def may_be_folder(source: Source) -> bool:
    return is_uri(source) or Path(source).expanduser().is_dir()


def _find(source: Source, in_a_result: Sequence[str]) -> tuple[Path, bytes | None]:
    """The file's path, with its content unless it can be read from there."""
    if is_uri(source):
        folder, name = split_file(source)
        if without_codec(Path(name)).name.lower().endswith(EXTENSIONS) and folder.has(name):
            return Path(name), folder.read(name)
    path = Path(source).expanduser()
    if may_be_folder(source):
        files = read_files(Folder(source), ("result.json", *in_a_result))
        for name in filter(files.__contains__, in_a_result):
            return Path(name) if is_uri(source) else path / name, files[name]
    if path.is_file():
        return path, None
    if str(source).lower() in BUNDLED:
        return Path(__file__).with_name("bundled") / f"{str(source).lower()}.bif", None
    raise InputError(
        f"There is no network at {source}. Give a file, a result folder, or one of "
        f"{listed(BUNDLED)}.{about_killed_run(source)}"
    )


def about_killed_run(source: Source) -> str:
    """What to add to the news that a folder has no result."""
    if not (may_be_folder(source) and Folder(source).has("resume/settings.json")):
        return ""
    return (
        f" Its run has not ended. If it was killed, `islands resume {source}` continues it, and "
        "with `time_limit=1` that writes the best network so far at once."
    )


def read_native(text: str | bytes) -> Network | Ensemble:
    fields = native.read(text)
    if fields.get("kind") not in ("network", "ensemble"):
        raise InputError("It holds no network. In a result folder, that is network.json.")
    try:
        if fields["kind"] == "network":
            return Network(native.distribution_in(fields))
        ensemble = Ensemble(
            [Network(native.distribution_in(member)) for member in fields["members"]],
            fields["dendrogram"] and Dendrogram(**fields["dendrogram"]),
            fields["rule"] and BayesRule(**fields["rule"]),
            **{key: fields[key] for key in ("resampled", "weights", "target") if key in fields},
        )
        if origin := fields.get("origin"):
            ensemble.blend = replace(ensemble.blend, origin=Origin(**origin))
        return ensemble
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The file is damaged: {error!r}.") from None
