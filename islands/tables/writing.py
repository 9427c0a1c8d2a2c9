"""Write tables in which a user's text stays text, even in a spreadsheet."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from islands.errors import InputError
from islands.storage.folder import write_file

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"(?![-+]?[\d.]*\Z)'*[-+=@]")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def format_rows(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(escape, row) for row in (header, *rows))
    return text.getvalue()


def write_frame(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """As CSV or TSV, gzipped or not, or as Parquet."""
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if name.endswith(".parquet"):
        import pandas as pd

        mixed = [n for n, cells in frame.items() if "mixed" in pd.api.types.infer_dtype(cells)]
        typed = frame.astype(dict.fromkeys(mixed, "string"))  # a column there has one type
        content = typed.rename(columns=str).to_parquet(index=False)
    elif suffix in _SEPARATORS:
        texts = frame.select_dtypes(exclude="number").columns
        safe = frame.copy()
        for column in texts:
            safe[column] = frame[column].map(escape)
        content = safe.rename(columns=escape).to_csv(index=False, sep=_SEPARATORS[suffix]).encode()
    else:
        raise InputError(
            f"The name of a table ends in .csv, .tsv, .csv.gz or .parquet; got {path}."
        )
    write_file(
        path, pa.compress(content, "gzip", asbytes=True) if name.endswith(".gz") else content
    )
