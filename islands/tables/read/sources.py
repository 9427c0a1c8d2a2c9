"""Read the columns of a file, a frame or an array."""

import csv
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.slow import pd
from islands.storage.folder import is_uri
from islands.tables.cells.sheet import EVERY_COLUMN, Sheet, Wanted, without_labels
from islands.tables.columns import Note, check_names
from islands.tables.read.arff import read_arff
from islands.tables.read.batches import Batches, FrameBatches, TextBatches, unreadable
from islands.tables.read.blocks import with_blocks_filled
from islands.tables.read.decoding import DAMAGED, inner_name
from islands.tables.read.frames import arrow_frame, as_frame, from_frame
from islands.tables.read.layout import transposed
from islands.tables.read.parts import ARROW, Choose, batches_at, text_parts
from islands.tables.read.pieces import Piece, TextPiece
from islands.tables.read.statistics_files import READERS, read_statistics
from islands.tables.read.text import read_text
from islands.tables.read.workbooks import WORKBOOKS, read_workbook

_Own: TypeAlias = Batches | Piece
Data: TypeAlias = "pd.DataFrame | NDArray[Any] | pa.Table | str | os.PathLike[str] | _Own"
_NOT_TEXT = *ARROW, *READERS, *WORKBOOKS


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
        frame = as_frame(data.content if isinstance(data, Piece) else data, settings.transpose)
        sheet = _by_settings(from_frame(frame, source, own), settings)
    sheet = transposed(sheet, checked) if settings.transpose else sheet
    if wanted.verbatim:
        return sheet
    return sheet._replace(columns=[without_labels(column, settings.na) for column in sheet.columns])


def typed_frame(data: Data) -> "pd.DataFrame | None":
    """The whole table, if its columns have types of their own, as in a frame or a Parquet file."""
    if not isinstance(data, str | os.PathLike):
        return as_frame(data, names_first=False).copy()
    path = Path(data).expanduser()
    typed = (path.is_dir() or path.suffix.lower() in ARROW) and not _is_in_parts(data)
    return arrow_frame(path, EVERY_COLUMN._replace(verbatim=True)) if typed else None


def batches_of(data: Data, settings: FileSettings, choose: Choose) -> Batches | None:
    """None for a kind of file that can only be read whole."""
    if isinstance(data, Batches | Piece):
        return data if isinstance(data, Batches) else None
    if not isinstance(data, str | os.PathLike):
        return FrameBatches(as_frame(data, names_first=False))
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
            return with_blocks_filled(read_text(path, settings, wanted), wanted)
        if inner != path:
            raise InputError(f"{path} holds {inner.name}, which is not text. Unpack it first.")
        if suffix in WORKBOOKS:
            return with_blocks_filled(read_workbook(path, settings, wanted), wanted)
        if suffix in ARROW:
            frame, notes = arrow_frame(path, wanted), list[Note]()
        else:
            frame, notes = read_statistics(path, settings, wanted)
    except (*DAMAGED, csv.Error) as error:
        raise unreadable(path, error) from None
    sheet = from_frame(frame, str(path), wanted._replace(choose=EVERY_COLUMN.choose))
    return _by_settings(sheet._replace(notes=notes), settings)


def _by_settings(sheet: Sheet, settings: FileSettings) -> Sheet:
    """For a table that has its names apart from its rows. They count as row 1."""
    if settings.no_header or 1 in settings.skip_rows:
        raise InputError(f"The columns of {sheet.source} have names of their own, which must stay.")
    if not any(settings.skip_rows) or not sheet.columns:
        return sheet
    return sheet.with_rows(~np.isin(np.arange(len(sheet.columns[0].gaps)) + 2, settings.skip_rows))
