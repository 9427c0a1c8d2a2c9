"""Several tables in one file, one below another, as when files are joined end to end."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, counted
from islands.tables.cells.numbers import is_gap_among_numbers
from islands.tables.cells.quantities import is_quantity
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.columns import Column, Label, Note, plain

_EXAMPLES = 30  # columns that are looked at, which bounds the cost
_LEAST_COLUMNS = 3  # with fewer, a case may well have only words of its own
_MARGIN = 10  # rows at each end, where titles and footers are dealt with
_MANY_WORDS = 5  # that one row each has, from which a column is free text
_SEVERAL = "several tables, one below another"


def repeated_headers(sheet: Sheet, rows_above: int = 0) -> list[int]:
    """Their rows. Tables in another order, or with titles or units of their own, are refused."""
    columns = [column for column in sheet.columns if column.name != ""]
    rows = _rows_of_names(columns[:_EXAMPLES], {str(column.name) for column in columns})
    labelled = [column for column in columns[:_EXAMPLES] if rows and isinstance(column, Column)]
    rare = [(column, column.frequencies() <= len(rows) + 1) for column in labelled]
    for row in rows:
        beside = {row - 1, row + 1} - {-1, len(columns[0].gaps), *rows}
        is_same = all(_cell(column, row) == str(column.name) for column in columns)
        if not is_same or any(_is_remark(rare, each) for each in beside):
            fault = "a title or a remark beside it" if is_same else "other columns or another order"
            raise InputError(
                f"{sheet.source} holds {_SEVERAL}: data row {rows_above + row + 1} is a header, "
                f"with {fault}. Join them under one header, with a column that tells them apart if "
                "that matters."
            )
    return rows


def about_repeats(count: int) -> list[Note]:
    return [Note(None, f"Skipped {counted(count, 'repeat')} of the header.")] if count else []


def doubts_about_stacking(sheet: Sheet) -> list[Note]:
    """A row far from both ends, whose every cell is a word that no other has."""
    columns = sheet.columns[:_EXAMPLES]
    if len(columns) < _LEAST_COLUMNS or not (rows := _with_lone_words(columns[0])):
        return []
    rows = rows.intersection(*map(_with_lone_words, columns[1:]))
    text = "Data row {} looks like a header. If the file holds {}, give each a file of its own."
    return [
        Note(None, text.format(row + 1, _SEVERAL))
        for row in sorted(rows)
        if _MARGIN <= row < len(columns[0].gaps) - _MARGIN
        and len({_cell(column, row) for column in columns}) == len(columns)
    ]


def _rows_of_names(columns: list[AnyColumn], names: set[str]) -> list[int]:
    """Tick boxes and rankings hold names too, but in ordinary rows as well, or nothing else."""
    places = []
    for column in columns:
        if isinstance(column, Column):
            codes = [code for code, label in enumerate(column.labels) if _bare(label) in names]
            places += [np.isin(column.codes, codes)] if 0 < len(codes) < len(column.labels) else []
    if len(places) <= max(len(columns) / 2, 1):
        return []
    rows: NDArray[np.bool_] = 2 * np.sum(places, axis=0) > len(columns)
    alone = sum(not (each & ~rows).any() for each in places)
    is_stacked = 2 * alone > len(columns) and 2 * rows.sum() < len(rows)
    return np.flatnonzero(rows).tolist() if is_stacked else []


def _is_remark(rare: list[tuple[Column, NDArray[np.bool_]]], row: int) -> bool:
    """Whether it has only words that are `rare`: in no more rows than there are tables."""
    cells = [
        is_rare[code] and _is_word(column.labels[code])
        for column, is_rare in rare
        if (code := column.codes[row]) >= 0
    ]
    return bool(cells) and all(cells)


def _with_lone_words(column: AnyColumn) -> set[int]:
    """The rows that alone have their word. There are none if many do, as in free text."""
    if not isinstance(column, Column):
        return set()
    lone = np.flatnonzero(column.frequencies() == 1).tolist()
    words = list(islice((code for code in lone if _is_word(column.labels[code])), _MANY_WORDS))
    return {int(np.argmax(column.codes == code)) for code in words if len(words) < _MANY_WORDS}


def _is_word(label: Label) -> bool:
    return not (is_gap_among_numbers(label) or is_quantity(label))


def _cell(column: AnyColumn, row: int) -> str:
    if not isinstance(column, Column):
        return str(plain(column.values[row]))
    return _bare(column.labels[column.codes[row]]) if column.codes[row] >= 0 else ""


def _bare(label: Label) -> str:
    """A joined file keeps each part's byte-order mark, which also hides a quote after it."""
    text = str(label)
    return text[1:].strip('"') if text.startswith("\ufeff") else text
