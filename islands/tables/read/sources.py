"""Read the columns of a file, a frame or an array."""

import csv
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.errors import InputError, suggestion
from islands.settings.tables import FileSettings
from islands.slow import pd
from islands.storage.folder import is_uri
from islands.tables.cells.measurements import Measurements, clearly_measured
from islands.tables.cells.sheet import EVERY_COLUMN, AnyColumn, Sheet, Wanted, without_labels
from islands.tables.columns import Column, Label, Note, check_names, plain
from islands.tables.limits import MAX_TEXT_BYTES, check_cells, check_limit
from islands.tables.read.arff import read_arff
from islands.tables.read.batches import Batches, FrameBatches, TextBatches, unreadable
from islands.tables.read.decoding import DAMAGED, inner_name
from islands.tables.read.header import find_header
from islands.tables.read.layout import transposed
from islands.tables.read.parts import ARROW, Choose, batches_at, open_dataset, text_parts
from islands.tables.read.pieces import Piece, TextPiece
from islands.tables.read.statistics_files import READERS, read_statistics
from islands.tables.read.text import read_text

_Own: TypeAlias = Batches | Piece
Data: TypeAlias = "pd.DataFrame | NDArray[Any] | pa.Table | str | os.PathLike[str] | _Own"
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NOT_TEXT = *ARROW, *READERS, *_WORKBOOKS
_EXACT = {"integer_object_nulls": True}  # as floats, large integers beside a gap would be rounded


def read_sheet(data: Data, settings: FileSettings, wanted: Wanted) -> Sheet:
    if _is_in_parts(data):
        data = batches_at(str(data), settings, EVERY_COLUMN.choose)
    data = data.gathered() if isinstance(data, Batches) else data
    source = str(data) if isinstance(data, str | os.PathLike) else "the frame"
    source = data.source if isinstance(data, Piece) else source

    def choose_and_check(names: Any) -> list[int]:
        if not any(map(str, names)):
            raise InputError(f"{source} has no columns.")
        check_names(names, chosen := wanted.choose(names), source)
        return chosen

    checked = wanted._replace(choose=choose_and_check)
    own = EVERY_COLUMN if settings.transpose else checked
    if isinstance(data, str | os.PathLike):
        sheet = _from_file(Path(data).expanduser(), settings, own)
    elif isinstance(data, TextPiece):
        sheet = _from_text(data, settings, own)
    else:
        frame = _as_frame(data.content if isinstance(data, Piece) else data, settings.transpose)
        sheet = _by_settings(_from_frame(frame, source, own), settings)
    sheet = transposed(sheet, checked) if settings.transpose else sheet
    if wanted.verbatim:
        return sheet
    return sheet._replace(columns=[without_labels(column, settings.na) for column in sheet.columns])


def typed_frame(data: Data) -> "pd.DataFrame | None":
    """The whole table, if its columns have types of their own, as in a frame or a Parquet file."""
    if not isinstance(data, str | os.PathLike):
        return _as_frame(data, names_first=False).copy()
    path = Path(data).expanduser()
    typed = (path.is_dir() or path.suffix.lower() in ARROW) and not _is_in_parts(data)
    return _arrow_frame(path, EVERY_COLUMN._replace(verbatim=True)) if typed else None


def batches_of(data: Data, settings: FileSettings, choose: Choose) -> Batches | None:
    """None for a kind of file that can only be read whole."""
    if isinstance(data, Batches | Piece):
        return data if isinstance(data, Batches) else None
    if not isinstance(data, str | os.PathLike):
        return FrameBatches(_as_frame(data, names_first=False))
    path = Path(data).expanduser()
    if is_uri(data) or path.is_dir() or (path.suffix.lower() in ARROW and path.exists()):
        return batches_at(str(data), settings, choose)
    with suppress(*DAMAGED):
        if inner_name(path, settings.sheet).suffix.lower() not in (*_NOT_TEXT, ".arff"):
            return TextBatches.of_file(path, settings)
    return None


def _is_in_parts(data: Data) -> bool:
    """Whether it is at a URI, or is a folder of text files."""
    if not isinstance(data, str | os.PathLike):
        return False
    return is_uri(data) or (Path(data).expanduser().is_dir() and bool(text_parts(str(data))))


def _from_text(piece: TextPiece, settings: FileSettings, wanted: Wanted) -> Sheet:
    path = Path(piece.source.removesuffix(".zip"))
    settings = settings.model_copy(update={"separator": piece.separator})
    try:
        return read_text(path, settings, wanted, piece.head + piece.content)
    except (*DAMAGED, csv.Error) as error:
        raise unreadable(path, error) from None


def _from_file(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    try:
        inner = path if path.is_dir() else inner_name(path, settings.sheet)
        suffix = ".parquet" if path.is_dir() else inner.suffix.lower()
        if suffix == ".arff":
            return _by_settings(read_arff(path, settings, wanted), settings)
        if suffix not in _NOT_TEXT:
            return read_text(path, settings, wanted)
        if inner != path:
            raise InputError(f"{path} holds {inner.name}, which is not text. Unpack it first.")
        if suffix in _WORKBOOKS:
            return _from_workbook(path, settings, wanted)
        if suffix in ARROW:
            frame, notes = _arrow_frame(path, wanted), list[Note]()
        else:
            frame, notes = read_statistics(path, settings, wanted)
    except (*DAMAGED, csv.Error) as error:
        raise unreadable(path, error) from None
    sheet = _from_frame(frame, str(path), wanted._replace(choose=EVERY_COLUMN.choose))
    return _by_settings(sheet._replace(notes=notes), settings)


def _by_settings(sheet: Sheet, settings: FileSettings) -> Sheet:
    """For a table that has its names apart from its rows. They count as row 1."""
    if settings.no_header or 1 in settings.skip_rows:
        raise InputError(f"The columns of {sheet.source} have names of their own, which must stay.")
    if not any(settings.skip_rows) or not sheet.columns:
        return sheet
    return sheet.with_rows(~np.isin(np.arange(len(sheet.columns[0].gaps)) + 2, settings.skip_rows))


def _arrow_frame(path: Path, wanted: Wanted) -> "pd.DataFrame":
    dataset, names = open_dataset(str(path), wanted.verbatim)
    chosen = [names[place] for place in wanted.choose([plain(name) for name in names])]
    check_cells(dataset.count_rows(), len(chosen), str(path))
    frame: pd.DataFrame = dataset.to_table(columns=chosen).to_pandas(ignore_metadata=True, **_EXACT)
    return frame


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
                if cells := (page := book.get_sheet_by_name(name)).to_python():
                    break
    except python_calamine.CalamineError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    numbered = enumerate(cells, (page.start or (0, 0))[0] + 1 if cells else 1)
    cells = [row for number, row in numbered if number not in settings.skip_rows]
    first = [[plain(cell) for cell in row] for row in cells[:60]]
    header = find_header(first, str(path), settings.no_header)
    notes, body = list(header.notes), cells[header.body :]
    if len(sheets) > 1 and not settings.sheet:
        text = f"Read the sheet {name!r}, of {len(sheets)}. `sheet=` picks another."
        notes.append(Note(None, text))
    chosen = wanted.choose(header.names)
    columns: list[AnyColumn] = [Column.of(header.names[i], (r[i] for r in body)) for i in chosen]
    return Sheet(columns, str(path), notes)


def _as_frame(data: Any, names_first: bool) -> "pd.DataFrame":
    """With `names_first`, whatever names its rows is its first column."""
    if is_array := isinstance(data, np.ndarray) and data.ndim == 2 - bool(data.dtype.names):
        data = pd.DataFrame(data)
    elif isinstance(data, pa.Table):
        data = data.to_pandas(**_EXACT)
    elif hasattr(data, "to_pandas"):  # Polars
        data = data.to_pandas()
    if not isinstance(data, pd.DataFrame):
        hint = " Make a DataFrame of it." if isinstance(data, Mapping | list) else ""
        raise InputError(
            f"The data must be a DataFrame, a 2-D array or a path; got {type(data).__name__}.{hint}"
        )
    if names_first and (is_array or not pd.api.types.is_integer_dtype(data.index)):
        return data.reset_index(allow_duplicates=True)
    return data


def _from_frame(data: "pd.DataFrame", source: str, wanted: Wanted) -> Sheet:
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
        ordered = declared and bool(values.cat.ordered)
        return Column(name, [], np.asarray(codes), declared, ordered).relabelled(map(plain, labels))

    names = [plain(name) for name in data.columns]
    chosen = wanted.choose(names)
    check_cells(len(data), len(chosen), source)
    return Sheet([column(names[i], data.iloc[:, i]) for i in chosen], source, [])
