"""Read the columns of a file, a frame or an array."""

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
from islands.tables.cells.sheet import EVERY_COLUMN, Choose, Sheet, Wanted, without_labels
from islands.tables.columns import check_names
from islands.tables.read.arff import read_arff
from islands.tables.read.arrow_files import ARROW
from islands.tables.read.batches import ArrowBatches, Batches, FrameBatches
from islands.tables.read.blocks import with_blocks_filled
from islands.tables.read.decoding import DAMAGED, inner_name, readably
from islands.tables.read.frames import arrow_frame, as_frame, from_frame
from islands.tables.read.layout import transposed
from islands.tables.read.parts import Parts, parts_at
from islands.tables.read.pieces import Piece, TextPiece
from islands.tables.read.statistics_files import READERS, read_statistics
from islands.tables.read.text import read_text
from islands.tables.read.text_batches import TextBatches
from islands.tables.read.workbooks import WORKBOOKS, read_workbook

_Own: TypeAlias = Batches | Piece | Parts
Data: TypeAlias = "pd.DataFrame | NDArray[Any] | pa.Table | str | os.PathLike[str] | _Own"
_NOT_TEXT = *ARROW, *READERS, *WORKBOOKS


def read_sheet(data: Data, settings: FileSettings, wanted: Wanted) -> Sheet:
    data = in_parts(data) or data
    source = str(data) if isinstance(data, str | os.PathLike) else "the frame"
    source = data.source if isinstance(data, _Own) else source

    def choose_and_check(names: Any) -> list[int]:
        if not any(map(str, names)):
            raise InputError(f"{source} has no columns.")
        check_names(names, chosen := wanted.choose(names), source)
        return chosen

    checked = wanted._replace(choose=choose_and_check)
    own = EVERY_COLUMN if settings.transpose else checked
    if isinstance(data, str | os.PathLike):
        sheet = _from_file(Path(data).expanduser(), settings, own)
    elif isinstance(data, Parts):
        sheet = _from_parts(data, settings, own)
    elif isinstance(data, Batches | Piece):
        piece = data.gathered() if isinstance(data, Batches) else data
        sheet = piece.sheet(own)
        sheet = sheet if isinstance(piece, TextPiece) else _by_settings(sheet, settings)
    else:
        sheet = _by_settings(from_frame(as_frame(data, settings.transpose), source, own), settings)
    sheet = transposed(sheet, checked) if settings.transpose else sheet
    if wanted.verbatim:
        return sheet
    return sheet._replace(columns=[without_labels(column, settings.na) for column in sheet.columns])


def in_parts(data: Data) -> Parts | None:
    """The files of a folder, a URI, or a file of Parquet or Arrow."""
    if not isinstance(data, str | os.PathLike):
        return data if isinstance(data, Parts) else None
    if is_uri(data):
        return parts_at(str(data))
    path = Path(data).expanduser()
    is_arrow = path.suffix.lower() in ARROW and path.exists()
    return parts_at(str(path)) if is_arrow or path.is_dir() else None


def typed_frame(data: Data) -> "pd.DataFrame | None":
    """The whole table, if its columns have types of their own, as in a frame or a Parquet file."""
    if not isinstance(data, str | os.PathLike):
        return as_frame(data, names_first=False).copy()
    if (parts := in_parts(data)) and not parts.are_text:
        return arrow_frame(parts, EVERY_COLUMN._replace(verbatim=True))
    return None


def batches_of(data: Data, settings: FileSettings, choose: Choose) -> Batches | None:
    """None for a kind of file that can only be read whole."""
    if isinstance(data, Batches | Piece):
        return data if isinstance(data, Batches) else None
    if parts := in_parts(data):
        return TextBatches(parts, settings) if parts.are_text else ArrowBatches(parts, choose)
    if not isinstance(data, str | os.PathLike):
        return FrameBatches(as_frame(data, names_first=False))
    path = Path(data).expanduser()
    with suppress(*DAMAGED):
        if inner_name(path, settings.sheet).suffix.lower() not in (*_NOT_TEXT, ".arff"):
            return TextBatches(Parts.of_file(str(path)), settings)
    return None


def _from_parts(parts: Parts, settings: FileSettings, wanted: Wanted) -> Sheet:
    if parts.are_text:
        return TextBatches(parts, settings, wanted.verbatim).gathered().sheet(wanted)
    with readably(parts.source):
        frame = arrow_frame(parts, wanted)
    sheet = from_frame(frame, parts.source, wanted._replace(choose=EVERY_COLUMN.choose))
    return _by_settings(sheet, settings)


def _from_file(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    with readably(path):
        inner = inner_name(path, settings.sheet)
        suffix = inner.suffix.lower()
        if suffix == ".arff":
            return _by_settings(read_arff(path, settings, wanted), settings)
        if suffix not in _NOT_TEXT:
            return with_blocks_filled(read_text(path, settings, wanted), wanted)
        if inner != path:
            raise InputError(f"{path} holds {inner.name}, which is not text. Unpack it first.")
        if suffix in WORKBOOKS:
            return with_blocks_filled(read_workbook(path, settings, wanted), wanted)
        frame, notes = read_statistics(path, settings, wanted)
    sheet = from_frame(frame, str(path), wanted._replace(choose=EVERY_COLUMN.choose))
    return _by_settings(sheet._replace(notes=notes), settings)


def _by_settings(sheet: Sheet, settings: FileSettings) -> Sheet:
    """For a table that has its names apart from its rows. They count as row 1."""
    if settings.no_header or 1 in settings.skip_rows:
        raise InputError(f"The columns of {sheet.source} have names of their own, which must stay.")
    if not any(settings.skip_rows) or not sheet.columns:
        return sheet
    return sheet.with_rows(~np.isin(np.arange(len(sheet.columns[0].gaps)) + 2, settings.skip_rows))
