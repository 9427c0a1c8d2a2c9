"""Rows under the header that are no cases: a survey's wording, units, counts, or the header again.

Each cell of the first few rows gets the chance that a real case would have it, judged by the rows
below. A row is extra if few of its cells are ordinary, and the rest are very unlikely together.
"""

import math
from collections.abc import Callable

import numpy as np

from islands.settings.tables import FileSettings
from islands.tables.cells.numbers import is_gap_among_numbers, to_number
from islands.tables.cells.quantities import is_quantity
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.columns import Column, Note
from islands.tables.read.stacking import about_repeats, repeated_headers

_MOST_ROWS = 5  # under the header. Survey programs write up to three
_SAMPLE = 2000  # rows below them, by which they are judged
_EXAMPLES = 30  # columns or labels, which are enough to show their kind
# Chances of a cell among cases: of a word among measurements, and the most that is a surprise.
_WORD, _SURPRISING, _SURPRISING_ROW = 1e-4, 0.25, 3e-3
_ORDINARY = 1.0
_MOST_ORDINARY = 0.2  # of a row's cells
_LEAST_RARE = 3  # labels, that are enough to skip a row


def drop_extra_rows(
    sheet: Sheet, settings: FileSettings, is_case: Callable[[int], bool] = lambda row: False
) -> tuple[Sheet, list[int]]:
    """With the places of the rows that it dropped. A caller may know that a row `is_case`."""
    if 0 in settings.skip_rows:
        return sheet, []
    rows = len(sheet.columns[0].gaps) if sheet.columns else 0
    top, extra, chances = min(_MOST_ROWS, rows // 3), [], []
    repeats = repeated_headers(sheet)
    for row in sorted({*range(top)} - {*repeats}):
        if (surprises := _surprises(sheet.columns, row, top)) and not is_case(row):
            extra.append(row)
            chances += surprises
        elif not all(column.take(np.array([row])).gaps[0] for column in sheet.columns[:_EXAMPLES]):
            break
    sure = _WORD in chances or len(chances) >= _LEAST_RARE  # two rare answers may be a real case
    notes = [*sheet.notes, *about_repeats(len(repeats))]
    for row in extra:  # without its cells, since it may be a case and notes are stored
        about = f"a row under the header ({row + 1} below it) that is unlike the rest."
        advice = "`skip_rows=0` keeps it." if sure else "If it is no case, give `skip_rows=`."
        notes.append(Note(None, f"{'Skipped' if sure else 'Kept'} {about} {advice}"))
    dropped = sorted({*repeats, *(extra if sure else ())})
    kept = sheet.with_rows(~np.isin(np.arange(rows), dropped)) if dropped else sheet
    return kept._replace(notes=notes), dropped


def _surprises(columns: list[AnyColumn], row: int, top: int) -> list[float]:
    """The chances of its unusual cells. There are none unless the row is unlike the rest."""
    surprises, ordinary = [], 0
    for column in columns:
        if (chance := _chance(column, row, top)) == _ORDINARY:
            if (ordinary := ordinary + 1) > _MOST_ORDINARY * len(columns):
                return []
        elif chance is not None:
            surprises.append(chance)
    mostly = ordinary <= _MOST_ORDINARY * (ordinary + len(surprises))
    telling = len(surprises) > 1 or surprises == [_WORD]
    return surprises if mostly and telling and math.prod(surprises) < _SURPRISING_ROW else []


def _chance(column: AnyColumn, row: int, top: int) -> float | None:
    """That a case would have this cell, by the rows from `top` on. None if they cannot tell."""
    if not isinstance(column, Column):
        return None if np.isnan(column.values[row]) else _ORDINARY
    code, body = column.codes[row], column.codes[top : top + _SAMPLE]
    if code < 0 or is_gap_among_numbers(label := column.labels[code]):
        return None
    if (body == code).any():  # but a tick box is headed by the one answer that it can have
        return None if {*np.unique(body)} == {-1, code} else _ORDINARY
    seen, counts = np.unique(body[body >= 0], return_counts=True)
    others = [x for c in seen[:_EXAMPLES] if not is_gap_among_numbers(x := column.labels[c])]
    if others and sum(map(is_quantity, others)) >= 0.9 * len(others):
        if not is_quantity(label):
            return _WORD
        own, numbers = to_number(label), [x for x in map(to_number, others) if x is not None]
        if own == len(seen) > 1 and {*numbers} == {*range(len(seen))} and len(body) > _EXAMPLES:
            return _WORD  # the number of its states, which are coded from 0
        if own is None or not numbers or own <= 3 * max(numbers) - 2 * min(numbers) + 10:
            return _ORDINARY  # otherwise it may be a count
    unseen = float(((counts == 1).sum() + 1) / (counts.sum() + 1))  # by Good and Turing
    return unseen if unseen <= _SURPRISING else None
