"""What surrounds a table and is no part of it: row names, totals and footnotes."""

import re

import numpy as np

from islands.errors import InputError
from islands.tables.columns import Column, Note
from islands.tables.numbers import to_number
from islands.tables.sheet import Sheet

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_MOST_FOOTER_ROWS = 10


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


def drop_footer(sheet: Sheet) -> Sheet:
    """Drop totals and footnotes: last rows whose first cell is a text that no other row has."""
    if not sheet.columns or not isinstance(first := sheet.columns[0], Column):
        return sheet
    others, notes = sheet.columns[1:], list(sheet.notes)
    kept = np.ones(len(first.codes), bool)
    for row in np.flatnonzero(first.codes >= 0)[:0:-1][:_MOST_FOOTER_ROWS]:
        text = str(first.labels[first.codes[row]])
        alone = len(others) > 1 and all(column.gaps[row] for column in others)
        is_note = alone and " " in text and to_number(text) is None
        if not (is_note or _TOTAL.fullmatch(text)) or (first.codes == first.codes[row]).sum() > 1:
            break
        kept[row] = False
        notes.insert(0, Note(None, f"Skipped a row below the table: {text[:80]!r}."))
    if kept.all():
        return sheet
    return sheet.with_rows(kept)._replace(notes=notes)
