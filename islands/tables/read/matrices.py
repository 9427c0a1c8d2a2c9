"""A matrix of correlations, covariances or distances is no table of cases."""

from collections.abc import Sequence

import numpy as np

from islands.errors import InputError
from islands.tables.cells.numbers import to_number
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.columns import Column, Floats

_LEAST = 3  # variables
_MESSAGE = (
    "{} is a matrix with a figure for each pair of variables, such as their correlations or "
    "covariances. A network is learned from the cases themselves: give a table with a row for each."
)


def refuse_matrix(sheet: Sheet) -> None:
    """Its rows are named as its columns are, or else its numbers mirror each other."""
    rows = len(sheet.columns[0].gaps) if sheet.columns else 0
    if rows < _LEAST or len(sheet.columns) - rows not in (0, 1):
        return
    first, square = sheet.columns[0], sheet.columns[-rows:]
    names = {str(column.name) for column in square}
    is_named = isinstance(first, Column) and set(map(str, first.labels)) == names
    figures = np.array(list(map(_numbers, square)))
    lower, upper = (each[np.tril_indices(rows, -1)] for each in (figures, figures.T))
    halves = [half for half in (lower, upper) if not np.isnan(half).all()]
    mirrored = halves and np.allclose(halves[0], halves[-1], 1e-3) and (halves[0] % 1).any()
    if mirrored or (is_named and len(sheet.columns) > rows):
        raise InputError(_MESSAGE.format(sheet.source))


def refuse_triangle(cells: Sequence[int], source: str) -> None:
    """As Tetrad writes one. `cells` is the number in each of the first rows."""
    for place, width in enumerate(cells[:4]):
        below = list(cells[place + 1 :])
        is_whole = len(below) == width or 50 < len(below) < width
        if width >= _LEAST and is_whole and below == list(range(1, len(below) + 1)):
            raise InputError(_MESSAGE.format(source))


def _numbers(column: AnyColumn) -> Floats:
    if not isinstance(column, Column):
        return column.values
    numbers = [to_number(str(label).replace(",", ".").rstrip("*")) for label in column.labels]
    return np.array([*numbers, None], float)[column.codes]
