"""The files that make up a table, in their order. Whoever reads them, this is the one list."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from islands.errors import InputError, listed
from islands.storage.folder import Folder, is_uri, split_file, without_secrets
from islands.tables.read.decoding import opened, without_codec

_TEXT = ".csv", ".tsv", ".txt"
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_LOGS = {
    "a Delta Lake table": "_delta_log",
    "an Iceberg table": "metadata/*.metadata.json",
    "a Hudi table": ".hoodie",
    "the output of a Spark stream": "_spark_metadata",
}


class Parts(NamedTuple):
    source: str  # for messages
    folder: Folder
    sizes: dict[str, int]  # in bytes, by each part's name within the folder
    is_file: bool  # whether the user named one file, and not a folder

    @classmethod
    def of_file(cls, location: str) -> "Parts":
        folder, name = split_file(location)
        return cls(without_secrets(location), folder, {name: 1}, is_file=True)

    @property
    def names(self) -> list[str]:
        return list(self.sizes)

    @property
    def are_text(self) -> bool:
        return all(without_codec(Path(name)).suffix.lower() in _TEXT for name in self.sizes)

    def source_of(self, name: str) -> str:
        return self.source if self.is_file else f"{name} in {self.source}"

    def open(self, name: str, member: str | None = None) -> Any:
        """Unpacked, if its name says that it is packed."""
        return opened(Path(name), self.folder.stream(name), member)

    def by_letter(self) -> "Parts":
        """With part.10 before part.2, as the runs of earlier formats had them."""
        return self._replace(sizes=dict(sorted(self.sizes.items())))


def parts_at(location: str) -> Parts:
    """A file, or those in a folder. Hidden and empty ones, and those like _SUCCESS, are none."""
    folder, name = split_file(location)
    if folder.has(name):
        return Parts.of_file(location)
    _refuse_logged_parts(location)
    source, folder = without_secrets(location), Folder(location)
    sizes = {name: size for name, size in folder.sizes().items() if size and not _is_hidden(name)}
    if not sizes:
        raise InputError(f"There is no table in {source}.")
    if len(keys := {tuple(partition_of(name)) for name in sizes}) > 1:
        raise InputError(f"The parts of {source} are not all partitioned alike: {listed(keys, 3)}.")
    in_order = sorted(sizes, key=_natural_order)
    return Parts(source, folder, {name: sizes[name] for name in in_order}, is_file=False)


def partition_of(name: str) -> dict[str, str]:
    """The cells that a part's folders give all its rows, as Hive's year=2024/part-0.csv does."""
    pairs = (folder.partition("=") for folder in name.split("/")[:-1] if "=" in folder)
    return {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, _, value in pairs}


def _is_hidden(name: str) -> bool:
    return any(step.startswith(("_", ".")) and "=" not in step for step in name.split("/"))


def _natural_order(name: str) -> tuple[list[Any], str]:
    """So that part.2 comes before part.10."""
    words_and_numbers = enumerate(re.split(r"([0-9]+)", name))
    return [int(text) if place % 2 else text for place, text in words_and_numbers], name


def _refuse_logged_parts(location: str) -> None:
    """These formats keep removed rows on disk, and only their logs say which parts count."""
    if is_uri(location):
        names = Folder(location).names()
        found = [(location, kind) for kind, log in _LOGS.items() if Path(log).parts[0] in names]
    else:
        path = Path(location).expanduser().resolve()
        partitions = takewhile(lambda p: "=" in p.name or p.name == "data", (path, *path.parents))
        folders = path, *(each.parent for each in partitions)
        found = [(str(f), kind) for f in folders for kind, log in _LOGS.items() if any(f.glob(log))]
    for folder, kind in found:
        raise InputError(
            f"{without_secrets(folder)} is {kind}, whose files may hold rows that were removed. "
            "Export its current rows as Parquet or CSV, or pass them as a DataFrame."
        )
