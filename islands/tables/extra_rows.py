"""Rows under the header that are no cases: a survey's wording, units, types or counts."""

import math

import numpy as np

from islands.tables.columns import Column, Note
from islands.tables.numbers import is_gap_among_numbers, to_number
from islands.tables.quantities import is_quantity
from islands.tables.sheet import AnyColumn, Sheet

_MOST_ROWS, _SAMPLE, _EXAMPLES = 5, 2000, 30
# Chances of a cell among cases: of a word among measurements, and the most that is a surprise.
_WORD, _SURPRISING, _SURPRISING_ROW = 1e-3, 0.25, 3e-3
_MOST_ORDINARY = 0.2  # of a row's cells


def drop_extra_rows(sheet: Sheet) -> Sheet:
    rows = len(sheet.columns[0].gaps) if sheet.columns else 0
    top, extra = min(_MOST_ROWS, rows // 3), []
    for row in range(top):
        if _is_unlike_the_rest(sheet.columns, row, top):
            extra.append(row)
        elif not all(column.take(np.array([row])).gaps[0] for column in sheet.columns[:_EXAMPLES]):
            break
    if not extra:
        return sheet
    notes = []
    for row in extra:
        labelled = (c for c in sheet.columns if isinstance(c, Column) and c.codes[row] >= 0)
        cells = ", ".join(str(column.labels[column.codes[row]]) for column in labelled)
        text = f"Skipped a row under the header that is unlike the rest: {cells[:80]!r}."
        notes.append(Note(None, f"{text} `skip_rows=0` keeps it."))
    return sheet.with_rows(~np.isin(np.arange(rows), extra))._replace(notes=sheet.notes + notes)


def _is_unlike_the_rest(columns: list[AnyColumn], row: int, top: int) -> bool:
    surprises, ordinary = [], 0
    for column in columns:
        if (chance := _chance(column, row, top)) == 1:
            if (ordinary := ordinary + 1) > _MOST_ORDINARY * len(columns):
                return False
        elif chance is not None:
            surprises.append(chance)
    mostly = ordinary <= _MOST_ORDINARY * (ordinary + len(surprises))
    telling = len(surprises) > 1 or surprises == [_WORD]
    return mostly and telling and math.prod(surprises) < _SURPRISING_ROW


def _chance(column: AnyColumn, row: int, top: int) -> float | None:
    """That a case would have this cell, by the rows from `top` on. None if they cannot tell."""
    if not isinstance(column, Column):
        return None if np.isnan(column.values[row]) else 1
    code, body = column.codes[row], column.codes[top : top + _SAMPLE]
    if code < 0 or is_gap_among_numbers(label := column.labels[code]):
        return None
    if (body == code).any():
        return 1
    seen, counts = np.unique(body[body >= 0], return_counts=True)
    others = [x for c in seen[:_EXAMPLES] if not is_gap_among_numbers(x := column.labels[c])]
    if others and sum(map(is_quantity, others)) >= 0.9 * len(others):
        if not is_quantity(label):
            return _WORD
        own, numbers = to_number(label), [x for x in map(to_number, others) if x is not None]
        if own is None or not numbers or own <= 3 * max(numbers) - 2 * min(numbers) + 10:
            return 1  # otherwise it may be a count
    unseen = float(((counts == 1).sum() + 1) / (counts.sum() + 1))  # by Good and Turing
    return unseen if unseen <= _SURPRISING else None
