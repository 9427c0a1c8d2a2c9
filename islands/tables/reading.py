"""Read a table from a CSV or Parquet file, or from a DataFrame."""

import csv
import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.csv

from islands.errors import InputError
from islands.tables.table import Column, Table, check_names, encode

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"
_BLOCK_BYTES = 1 << 22


def read_table(data: Data) -> Table:
    if not isinstance(data, str | os.PathLike):
        return _from_frame(data, "the frame")
    path = Path(data).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        return (
            _from_parquet(path) if path.suffix.lower() in (".parquet", ".pq") else _from_csv(path)
        )
    except (OSError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None


def _from_frame(frame: "pd.DataFrame", source: str) -> Table:
    import pandas as pd  # slow to import, and a CSV file does not need it

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be a DataFrame or a path; got {type(frame).__name__}.")
    check_names(frame.columns, source)

    def column(name: object, values: pd.Series) -> Column:
        if isinstance(values.dtype, pd.CategoricalDtype):
            return Column(name, list(values.cat.categories), values.cat.codes.to_numpy(), True)
        try:
            codes, labels = pd.factorize(values)
        except (TypeError, NotImplementedError):
            raise InputError(f"Column {name!r} of {source} holds lists, not labels.") from None
        return Column(name, list(labels), codes)

    return encode((column(name, values) for name, values in frame.items()), source)


def _from_parquet(path: Path) -> Table:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        return _from_frame(file.read().to_pandas(), str(path))


def _from_csv(path: Path) -> Table:
    """Every cell is read as text, so that `None`, `NA` and `007` stay the labels they are."""
    with pa.input_stream(path) as stream:
        lines = stream.read(_BLOCK_BYTES).lstrip(b"\r\n").splitlines(keepends=True)
    if not lines or not lines[0].decode("utf-8-sig").strip():
        raise InputError(f"{path} is empty, or its first line is.")
    delimiter = max(",;\t", key=lines[0].decode().count)
    names = next(csv.reader((line.decode("utf-8-sig") for line in lines), delimiter=delimiter))
    check_names(names, str(path))
    if len(lines) == 1:
        raise InputError(f"{path} has column names but no rows.")
    ragged = []

    def refuse(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "error"

    try:
        table = pyarrow.csv.read_csv(
            path,
            # On one thread the reader knows the number of a ragged row.
            pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=refuse
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"Row {ragged[0].number} of {path} (the header is row 1) has "
            f"{ragged[0].actual_columns} cells, but the header has {len(names)}."
        ) from None
    if table.num_rows and table.columns[-1][-1].as_py().endswith(("\n", "\r")):
        raise InputError(f"Row {table.num_rows + 1} of {path} opens a quote that never closes.")
    return encode(map(_from_text, names, table.columns), str(path))


def _from_text(name: str, cells: pa.ChunkedArray) -> Column:
    merged = cells.unify_dictionaries().combine_chunks()
    return Column(name, merged.dictionary.to_pylist(), np.from_dlpack(merged.indices))
