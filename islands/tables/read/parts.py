"""Find the files of a table in Parquet or text: one, or the parts in a folder, here or at a URI."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.storage.folder import Folder, is_uri, split_file, without_secrets
from islands.tables.columns import Label, plain
from islands.tables.read.batches import ArrowBatches, Batches, TextBatches, unreadable
from islands.tables.read.decoding import DAMAGED, without_codec

Choose = Callable[[Sequence[Label]], list[int]]
ARROW = {".parquet": "parquet", ".pq": "parquet"}
ARROW |= dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "ipc")
_TEXT = ".csv", ".tsv", ".txt"
_LOGS = {
    "a Delta Lake table": "_delta_log",
    "an Iceberg table": "metadata/*.metadata.json",
    "a Hudi table": ".hoodie",
    "the output of a Spark stream": "_spark_metadata",
}


def batches_at(location: str, settings: FileSettings, choose: Choose) -> Batches:
    """For a folder, a URI, or a file of Parquet or Arrow."""
    source = without_secrets(location)
    try:
        if files := text_parts(location):
            return TextBatches(source, files, settings)
        dataset, names = open_dataset(location)
        used = [names[place] for place in choose([plain(name) for name in names])]
        return ArrowBatches(source, dataset, names, used)
    except DAMAGED as error:
        raise unreadable(source, error) from None


def text_parts(location: str) -> dict[str, Callable[[], Any]]:
    """A way to open each, by name. There are none unless all the parts are text."""
    folder, name = split_file(location)
    folder, names = (folder, [name]) if folder.has(name) else (own := Folder(location), own.names())
    names = [name for name in names if not name.startswith(("_", "."))]
    if not all(without_codec(Path(name)).suffix.lower() in _TEXT for name in names):
        return {}
    return {name: partial(folder.stream, name) for name in names}


def open_dataset(location: str, with_named_index: bool = False) -> tuple[Any, list[str]]:
    """Arrow's, with the names of its columns. Those of a frame's index are none."""
    import pyarrow.dataset

    folder, name = split_file(location)
    if not (is_file := folder.has(name)):
        _refuse_logged_parts(location)
    kind = ARROW.get(Path(name).suffix.lower(), "parquet") if is_file else "parquet"
    if kind == "parquet":  # or it would hold a whole group of rows at once
        options = pyarrow.dataset.ParquetFragmentScanOptions(pre_buffer=False)
        kind = pyarrow.dataset.ParquetFileFormat(default_fragment_scan_options=options)
    path, files = Folder(location).for_arrow()
    if kind == "ipc" and _is_stream(folder, name):
        with folder.stream(name) as stream:
            dataset = pyarrow.dataset.dataset(pyarrow.ipc.open_stream(stream).read_all())
    else:
        dataset = pyarrow.dataset.dataset(path, None, kind, files, None if is_file else "hive")
        dataset = dataset if is_file else _with_common_types(dataset, location)
    index = (dataset.schema.pandas_metadata or {}).get("index_columns", [])
    index = [n for n in index if not with_named_index or str(n).startswith("__index_level_")]
    return dataset, [name for name in dataset.schema.names if name not in index]


def _is_stream(folder: Folder, name: str) -> bool:
    """Arrow's stream has the same endings as its file, and begins with this marker."""
    with folder.stream(name) as stream:
        return bool(stream.read(4) == b"\xff" * 4)


def _with_common_types(dataset: Any, location: str) -> Any:
    """A part in which a column is empty, or has only whole numbers, gives it a narrower type."""
    import pyarrow.dataset

    schemas = [part.physical_schema for part in dataset.get_fragments()]
    if len({frozenset(schema.names) for schema in schemas}) != 1:
        raise InputError(
            f"{without_secrets(location)} must hold Parquet files, all with the same columns, "
            "or only CSV files."
        )
    if all(schema.equals(schemas[0]) for schema in schemas):
        return dataset
    schema = pyarrow.unify_schemas([dataset.schema, *schemas], promote_options="permissive")
    parts = list(dataset.get_fragments())
    return pyarrow.dataset.FileSystemDataset(parts, schema, dataset.format, dataset.filesystem)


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
