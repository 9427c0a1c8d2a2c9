"""Read the columns of a file, a frame or an array."""

import csv
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.errors import InputError, suggestion
from islands.settings.tables import FileSettings
from islands.tables.columns import Column, Label, Note, check_names, plain
from islands.tables.header import find_header
from islands.tables.limits import MAX_TEXT_BYTES, check_cells, check_limit
from islands.tables.measurements import Measurements, clearly_measured
from islands.tables.sheet import AnyColumn, Sheet, Wanted
from islands.tables.text import read_text
from islands.tables.variable import without_labels

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "pd.DataFrame | NDArray[Any] | pa.Table | str | os.PathLike[str]"
_ARROW = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arrow": "ipc",
    ".feather": "ipc",
    ".ipc": "ipc",
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_sheet(data: Data, settings: FileSettings, wanted: Wanted) -> Sheet:
    source = str(data) if isinstance(data, str | os.PathLike) else "the frame"

    def check_and_choose(names: Any) -> list[int]:
        check_names(names, source)
        return wanted.choose(names)

    checked = wanted._replace(choose=check_and_choose)
    if isinstance(data, str | os.PathLike):
        sheet = _from_file(Path(data).expanduser(), settings, checked)
    else:
        sheet = _from_frame(data, source, checked)
    return sheet._replace(columns=[without_labels(column, settings.na) for column in sheet.columns])


def _from_file(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    suffix = path.suffix.lower()
    try:
        if suffix in _ARROW:
            return _from_arrow(path, _ARROW[suffix], wanted)
        return (_from_workbook if suffix in _WORKBOOKS else read_text)(path, settings, wanted)
    except (OSError, csv.Error, pa.ArrowException, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}") from None


def _from_arrow(path: Path, kind: str, wanted: Wanted) -> Sheet:
    import pyarrow.dataset

    file = pyarrow.dataset.dataset(path, format=kind)
    index = (file.schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in file.schema.names if name not in index]
    chosen = [names[place] for place in wanted.choose([plain(name) for name in names])]
    check_cells(file.count_rows(), len(chosen), str(path))
    frame = file.to_table(columns=chosen).to_pandas(ignore_metadata=True)
    return _from_frame(frame, str(path), wanted._replace(choose=lambda names: [*range(len(names))]))


def _from_workbook(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    import python_calamine

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_limit(size, MAX_TEXT_BYTES, "bytes, unpacked", str(path), "Save it as CSV.")
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            sheets = book.sheet_names
            if settings.sheet and settings.sheet not in sheets:
                hint = suggestion(settings.sheet, sheets)
                raise InputError(f"{path} has no sheet {settings.sheet!r}. {hint}")
            for name in [settings.sheet] if settings.sheet else sheets:
                if cells := book.get_sheet_by_name(name).to_python():
                    break
    except python_calamine.CalamineError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    header = find_header([[plain(cell) for cell in row] for row in cells[:60]], str(path))
    notes, body = list(header.notes), cells[header.row + 1 :]
    if len(sheets) > 1 and not settings.sheet:
        notes.append(
            Note(None, f"Read the sheet {name!r}, of {len(sheets)}. `sheet=` picks another.")
        )
    columns: list[AnyColumn] = [
        Column.of(header.names[i], (row[i] for row in body)) for i in wanted.choose(header.names)
    ]
    return Sheet(columns, str(path), notes)


def _from_frame(data: Any, source: str, wanted: Wanted) -> Sheet:
    import pandas as pd  # slow to import, and a CSV file does not need it

    if isinstance(data, np.ndarray) and data.ndim == 2 - bool(data.dtype.names):
        data = pd.DataFrame(data)
    elif hasattr(data, "to_pandas"):  # Arrow, Polars
        data = data.to_pandas()
    if not isinstance(data, pd.DataFrame):
        hint = " Make a DataFrame of it." if isinstance(data, Mapping | list) else ""
        raise InputError(
            f"The data must be a DataFrame, a 2-D array or a path; got {type(data).__name__}.{hint}"
        )

    def column(name: Label, values: "pd.Series[Any]") -> AnyColumn:
        if wanted.as_numbers(name) and pd.api.types.is_float_dtype(values):
            numbers = values.to_numpy(float, na_value=np.nan)
            if clearly_measured(numbers):
                return Measurements(name, numbers)
        declared = isinstance(values.dtype, pd.CategoricalDtype)
        try:
            codes, labels = (
                (values.cat.codes, values.cat.categories) if declared else pd.factorize(values)
            )
        except (TypeError, NotImplementedError):
            raise InputError(f"Column {name!r} of {source} holds lists, not labels.") from None
        return Column(name, [], np.asarray(codes), declared).relabelled(map(plain, labels))

    names = [plain(name) for name in data.columns]
    chosen = wanted.choose(names)
    check_cells(len(data), len(chosen), source)
    return Sheet([column(names[i], data.iloc[:, i]) for i in chosen], source, [])
