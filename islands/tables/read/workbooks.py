"""Excel and OpenDocument files."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from islands.errors import InputError, suggestion
from islands.settings.tables import FileSettings
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Column, Note, plain
from islands.tables.limits import MAX_TEXT_BYTES, check_limit
from islands.tables.read.header import find_header
from islands.tables.read.margins import about_preamble, rows_above

WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_MOST_ABOVE = 1000  # rows above the header


def read_workbook(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    page, cells, sheets = _open(path, settings.sheet)
    top = page.start[0] + 1 if cells else 1
    places = [place for place in range(len(cells)) if top + place not in settings.skip_rows]
    first = [[plain(cell) for cell in cells[place]] for place in places[:_MOST_ABOVE]]
    above = 0 if settings.no_header or 0 in settings.skip_rows else rows_above(first)
    header = find_header(first[above : above + 60], str(path), settings.no_header)
    notes, body = [*about_preamble(above), *header.notes], places[above + header.body :]
    if body:
        _spread_merged(cells, page, body[0])
    if sheets > 1 and not settings.sheet:
        text = f"Read the sheet {page.name!r}, of {sheets}. `sheet=` picks another."
        notes.append(Note(None, text))
    columns: list[AnyColumn] = [
        Column.of(header.names[index], (cells[place][index] for place in body))
        for index in wanted.choose(header.names)
    ]
    return Sheet(columns, str(path), notes)


def _open(path: Path, name: str | None) -> tuple[Any, list[list[Any]], int]:
    """The named sheet, or else the first visible one with cells; those; and how many there are."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_limit(size, MAX_TEXT_BYTES, "bytes, unpacked", str(path), "Save it as CSV.")
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = book.sheet_names
            if name and name not in sheets:
                raise InputError(f"{path} has no sheet {name!r}. {suggestion(name, sheets)}")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            for each in [name] if name else shown or sheets:
                if cells := (page := book.get_sheet_by_name(each)).to_python():
                    break
    except CalamineError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    return page, cells, len(sheets)


def _spread_merged(cells: list[list[Any]], page: Any, first: int) -> None:
    """A merged cell's value belongs to all that it covers, unless it is a note across a row."""
    for corners in page.merged_cell_ranges or ():
        (top, left), (bottom, right) = np.subtract(corners, page.start).tolist()
        if not (first <= top < len(cells) and 0 <= left < len(cells[top])):
            continue
        value, is_alone = cells[top][left], sum(cell != "" for cell in cells[top]) == 1
        for row in () if is_alone and right > left else cells[top : bottom + 1]:
            row[left : right + 1] = [value] * len(row[left : right + 1])
