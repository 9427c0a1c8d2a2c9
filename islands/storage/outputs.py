"""What a user asks us to write must harm no input, no table, and no file of another kind."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from islands.errors import InputError
from islands.storage.folder import Location, is_uri, split_file, without_secrets

_TABLES = ".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet"


class Kind(NamedTuple):
    """A kind of file. Its extension is not enough: a .csv may hold a table, or a graph."""

    name: str
    recognises: Callable[[bytes], object]


def write_output(location: Location, content: bytes, kind: Kind) -> None:
    folder, name = split_file(location)
    if folder.has(name) and (earlier := folder.read(name)) and not kind.recognises(earlier):
        raise InputError(
            f"{location} exists, and does not hold {kind.name}. Choose another file, or delete it."
        )
    folder.write(name, content)


def spare_table(location: Location) -> None:
    """Refuse to replace a table. Nothing in one shows whether we wrote it, or the user did."""
    folder, name = split_file(location)
    if name.lower().endswith(_TABLES) and folder.has(name):
        raise InputError(
            f"{without_secrets(str(location))} exists. Choose another file, or replace it with "
            "`overwrite=True`."
        )


def spare_inputs(out: Location, *inputs: object, names: Collection[str] = ()) -> None:
    """Refuse to write over any of the `inputs` that is a path, or into one that is a table's parts.

    With `names`, the output is a folder, in which those files will be replaced.
    """
    if not (target := _on_disk(out)):
        return
    written = [target / name for name in names] or [target]
    for given in inputs:
        if not (path := _on_disk(given)) or not path.exists():
            continue
        in_parts = path.is_dir() and path.resolve() in (target.resolve(), *target.resolve().parents)
        if in_parts or any(each.exists() and each.samefile(path) for each in written):
            raise InputError(f"Writing {out} would change an input, {given}. Choose another name.")


def _on_disk(location: object) -> Path | None:
    if not isinstance(location, str | os.PathLike) or not os.fspath(location):
        return None
    if not is_uri(location):
        return Path(location).expanduser()
    folder, name = split_file(location)
    return folder.local_path and folder.local_path / name
