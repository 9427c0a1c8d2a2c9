"""What surrounds a table and is no part of it: row names, totals and footnotes."""

import re

import numpy as np

from islands.errors import InputError
from islands.tables.cells.numbers import MOST_STATES, is_number, to_number
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.columns import Column, Note, quoting

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_STATISTIC = re.compile(r"(?i)(mean|average|median|sd|std\.? ?(dev\w*)?|n|count|min|max):?")
_MOST_FOOTER_ROWS = 10  # enough for every usual statistic, and a note or two


def drop_unnamed(sheet: Sheet) -> Sheet:
    """Drop a nameless first column of row names, and the empty one after a trailing separator."""
    notes = list(sheet.notes)
    for place, column in enumerate(sheet.columns):
        if column.name == "" and isinstance(column, Column) and column.labels:
            if place or 2 * len(column.labels) <= (column.codes >= 0).sum():
                raise InputError(
                    f"Column {place + 1} of {sheet.source} has no name. Name or delete it."
                )
            notes.append(Note(None, "The first column has no name: left out, as row names."))
    return sheet._replace(columns=[each for each in sheet.columns if each.name != ""], notes=notes)


def drop_footer(sheet: Sheet) -> tuple[Sheet, list[int]]:
    """Drop totals, means and notes: last rows whose first cell is a text that no other row has.

    With the places of those rows.
    """
    if not sheet.columns or not isinstance(first := sheet.columns[0], Column):
        return sheet, []
    others, notes = sheet.columns[1:], list(sheet.notes)
    kept = np.ones(len(first.codes), bool)
    blanks = np.flatnonzero(first.codes < 0)[-_MOST_FOOTER_ROWS:]
    blanks = blanks[np.all([column.take(blanks).gaps for column in sheet.columns], axis=0)]
    last_blank = max(blanks[blanks >= len(kept) - _MOST_FOOTER_ROWS], default=len(kept))
    for row in np.flatnonzero(first.codes >= 0)[:0:-1][:_MOST_FOOTER_ROWS]:
        text = str(first.labels[first.codes[row]])
        lacking = [column.gaps[row] for column in others]
        alone = (len(others) > 1 and all(lacking)) or (row > last_blank and any(lacking))
        is_note = alone and (" " in text or text[-1] in ":=") and to_number(text) is None
        is_statistic = _STATISTIC.fullmatch(text) and _has_figures(others, row)
        is_sum = _TOTAL.fullmatch(text) or is_statistic
        if not (is_note or is_sum) or (first.codes == first.codes[row]).sum() > 1:
            break
        kept[row] = False
        notes.insert(0, Note(None, quoting("Skipped a row below the table.", [text[:80]])))
    last = [str(first.labels[code]).lower() for code in first.codes[~kept]]
    if last in ([], ["n"], ["max"], ["min"]):  # alone, these may be a name or a state
        return sheet, []
    return sheet.with_rows(kept)._replace(notes=notes), np.flatnonzero(~kept).tolist()


def _has_figures(columns: list[AnyColumn], row: int) -> bool:
    """Whether the row has only numbers, which are measurements or else no other row's."""
    filled = [column for column in columns if not column.take(np.array([row])).gaps[0]]
    labelled = [column for column in filled if isinstance(column, Column)]
    lone = [(column.codes == column.codes[row]).sum() == 1 for column in labelled]
    measured = len(labelled) < len(filled) or any(len(c.labels) > MOST_STATES for c in labelled)
    measured |= sum(lone) > max(len(lone) / 2, 1) and len(columns[0].gaps) > MOST_STATES
    return measured and all(is_number(column.labels[column.codes[row]]) for column in labelled)
