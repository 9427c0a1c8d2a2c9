"""Parquet and Arrow files, as one of Arrow's datasets."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from islands.errors import InputError
from islands.tables.read.parts import Parts, partition_of

_IPC = ".arrow", ".arrows", ".feather", ".ipc"
ARROW = ".parquet", ".pq", *_IPC


def is_parquet(parts: Parts) -> bool:
    """Hive gives its parts no ending, so Parquet is whatever is nothing else."""
    return not parts.are_text and Path(parts.names[0]).suffix.lower() not in _IPC


def open_dataset(parts: Parts, with_named_index: bool = False) -> tuple[Any, list[str]]:
    """With the names of its columns. Those of a frame's index are none."""
    import pyarrow.dataset

    if parts.is_file and not is_parquet(parts) and _is_stream(parts):
        with parts.folder.stream(parts.names[0]) as stream:
            dataset = pyarrow.dataset.dataset(pyarrow.ipc.open_stream(stream).read_all())
    else:
        dataset = _of_files(parts)
    index = (dataset.schema.pandas_metadata or {}).get("index_columns", [])
    index = [n for n in index if not with_named_index or str(n).startswith("__index_level_")]
    return dataset, [name for name in dataset.schema.names if name not in index]


def _is_stream(parts: Parts) -> bool:
    """Arrow's stream has the same endings as its file, and begins with this marker."""
    with parts.folder.stream(parts.names[0]) as stream:
        return bool(stream.read(4) == b"\xff" * 4)


def _of_files(parts: Parts) -> Any:
    import pyarrow.dataset

    file_format = pyarrow.dataset.IpcFileFormat()
    if is_parquet(parts):  # with buffering, it would hold a whole group of rows at once
        options = pyarrow.dataset.ParquetFragmentScanOptions(pre_buffer=False)
        file_format = pyarrow.dataset.ParquetFileFormat(default_fragment_scan_options=options)
    (folder, files), partitions = parts.folder.for_arrow(), _partitions(parts)
    fragments = []
    for place, name in enumerate(parts.names):
        holds = pyarrow.dataset.scalar(True)
        for key, cells in partitions.items():
            column, cell = pyarrow.dataset.field(key), cells[place]
            holds &= column == cell if cell.is_valid else column.is_null()
        fragments.append(file_format.make_fragment(f"{folder}/{name}", files, holds))
    schema = _common_schema(parts, fragments)
    for key in (key for key in partitions if key not in schema.names):
        schema = schema.append(pa.field(key, partitions[key].type))
    return pyarrow.dataset.FileSystemDataset(fragments, schema, file_format, files)


def _partitions(parts: Parts) -> dict[str, pa.Array]:
    """For each key of the folders' names, its value in each part."""
    partitions, columns = list(map(partition_of, parts.names)), {}
    for key in partitions[0]:
        texts = [partition[key] or None for partition in partitions]
        is_whole = all(_is_whole_number(text) for text in texts if text)
        columns[key] = pa.array(texts, pa.string()).cast(pa.int64() if is_whole else pa.string())
    return columns


def _is_whole_number(text: str) -> bool:
    """007 is a code, and stays text."""
    return text.removeprefix("-").isdecimal() and len(text) < 18 and str(int(text)) == text


def _common_schema(parts: Parts, fragments: Sequence[Any]) -> pa.Schema:
    advice = "must hold Parquet files, all with the same columns, or only CSV files."
    schemas = []
    for name, fragment in zip(parts.names, fragments, strict=True):
        try:
            schemas.append(fragment.physical_schema)
        except pa.ArrowInvalid:
            if parts.is_file:
                raise
            raise InputError(f"{parts.source} {advice} Cannot read {name} as Parquet.") from None
    if all(schema.equals(schemas[0]) for schema in schemas):
        return schemas[0]
    if len({frozenset(schema.names) for schema in schemas}) > 1:
        raise InputError(f"{parts.source} {advice}")
    fields = [_common_field(name, fragments, parts.source) for name in schemas[0].names]
    return pa.schema(fields, schemas[0].metadata)


def _common_field(name: str, fragments: Sequence[Any], source: str) -> pa.Field:
    """A part in which a column has only whole numbers, or is empty, gives it another type."""

    def common(some: Sequence[Any]) -> pa.Field:
        schemas = [pa.schema([fragment.physical_schema.field(name)]) for fragment in some]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0)

    def has_values(fragment: Any) -> bool:
        cells = fragment.to_table(columns=[name])[name]
        return bool(cells.null_count < len(cells))

    with suppress(pa.ArrowException):
        return common(fragments)
    try:
        field = common(list(filter(has_values, fragments)) or fragments[:1])
    except pa.ArrowException as error:
        raise InputError(f"The parts of {source} disagree on column {name!r}: {error}") from None
    # Arrow can cast empty numbers to text, but not to a dictionary of it.
    return field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
