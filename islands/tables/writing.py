"""Write tables in which a user's text stays text, even in a spreadsheet."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from islands.errors import InputError
from islands.slow import pd
from islands.storage.folder import write_file
from islands.tables.cells.amounts import split_unit

# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"(?![-+]?[\d.]*\Z|-->\Z)'*[-+=@]")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# The headers of the kinds of table that we write.
ARCS = rb'(\xef\xbb\xbf)?"?from"?,"?to"?(,"?strength"?)?\r?\n'
MATRIX = rb'(\xef\xbb\xbf)?("")?,(?s:.*)\n("[^"]*"|[^,\n]*)(,[01])+\r?\n\Z'
IN_A_RESULT = re.compile(
    rb"(from,(mark,)?to(,strength,[a-z_,]+)?|generation,seconds,best_score,island)\r?\n"
)


def escape(cell: object) -> object:
    """A spreadsheet takes -1e-05 and -5% for the numbers that they are."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not split_unit(cell)
    return f"'{cell}" if is_formula else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


class _Rows(io.StringIO):
    """`csv` quotes a carriage return only if its rows end in one, so that is taken off here."""

    def write(self, row: str) -> int:
        return super().write(row.removesuffix("\r\n") + "\n")


def format_rows(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := _Rows()).writerows(map(escape, row) for row in (header, *rows))
    return text.getvalue()


def is_parquet(path: str | os.PathLike[str]) -> bool:
    return Path(path).name.lower().endswith(".parquet")


def write_frame(
    frame: "pd.DataFrame", path: str | os.PathLike[str], as_read_with: str | None = None
) -> None:
    """As CSV or TSV, gzipped or not, or as Parquet. It replaces any file that is there.

    Cells that are `as_read_with` a separator are written as they are. A CSV file keeps semicolons,
    which go with decimal commas.
    """
    name = Path(path).name.lower()
    if is_parquet(name):
        kinds = {n: pd.api.types.infer_dtype(cells) for n, cells in frame.items()}
        mixed = [n for n in kinds if "mixed" in kinds[n] and str in map(type, frame[n])]
        typed = frame.astype(dict.fromkeys(mixed, "string"))  # a column there has one type
        content = typed.rename(columns=str).to_parquet(index=False)
    elif separator := _SEPARATORS.get(Path(name.removesuffix(".gz")).suffix):
        safe, text = frame.rename(columns=escape), _Rows()
        for place, kind in enumerate(() if as_read_with else frame.dtypes):
            if kind.kind == "O":
                cells = frame.iloc[:, place].to_numpy(object)
                safe.isetitem(place, np.frompyfunc(escape, 1, 1)(cells))
        separator = ";" if (separator, as_read_with) == (",", ";") else separator
        safe.to_csv(text, index=False, sep=separator, lineterminator="\r\n")
        content = text.getvalue().encode()
        content = pa.compress(content, "gzip", asbytes=True) if name.endswith(".gz") else content
    else:
        raise InputError(
            f"The name of a table ends in .csv, .tsv, .csv.gz or .parquet; got {path}."
        )
    write_file(path, content)
