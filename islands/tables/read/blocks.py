"""A label that is written only in the first row of its block, as merged cells are saved as text."""

import numpy as np

from islands.tables.cells.numbers import is_number
from islands.tables.cells.sheet import Sheet, Wanted
from islands.tables.columns import Column, Note

_LEAST_ROWS = 3  # of a block
_FILLED = "it is written only in the first of every {} rows, and is taken to hold for them all."
_DOUBTED = (
    "it may be written only in the first row of each block, as merged cells are. If so, fill it "
    "down in the file, since its empty cells are now gaps."
)


def with_blocks_filled(sheet: Sheet, wanted: Wanted) -> Sheet:
    """Blocks of one length are no chance. Others might be, so they get only a notice."""
    columns, notes = list(sheet.columns), list(sheet.notes)
    for place, column in enumerate(() if wanted.verbatim else sheet.columns):
        if isinstance(column, Column) and (lengths := _block_lengths(column)):
            if len(set(lengths)) == 1:
                columns[place] = column._replace(codes=column.codes[~column.gaps].repeat(lengths))
            text = _FILLED.format(lengths[0]) if len(set(lengths)) == 1 else _DOUBTED
            notes.append(Note(None, f"Column {column.name!r}: {text}"))
    return sheet._replace(columns=columns, notes=notes)


def _block_lengths(column: Column) -> list[int]:
    """A number in every third row is more likely measured only there, so numbers have none."""
    if len(column.labels) < 2 or column.codes[0] < 0 or (column.codes[1:_LEAST_ROWS] >= 0).any():
        return []
    lengths = np.diff(np.flatnonzero(~column.gaps), append=len(column.codes))
    is_blocks = lengths.min() >= _LEAST_ROWS and not all(map(is_number, column.labels))
    return lengths.tolist() if is_blocks else []
