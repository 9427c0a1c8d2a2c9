"""A matrix of correlations, covariances or distances is no table of cases."""

from collections.abc import Sequence

import numpy as np

from islands.errors import InputError
from islands.tables.cells.numbers import to_number
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.columns import Column, Floats

_LEAST, _MOST_BESIDE = 3, 6  # variables; and rows or columns of their names, means and the like
_MESSAGE = (
    "{} is a matrix with a figure for each pair of variables, such as their correlations or "
    "covariances. A network is learned from the cases themselves: give a table with a row for each."
)


def refuse_matrix(sheet: Sheet) -> None:
    """Its rows are named as its columns are, or else its numbers mirror each other."""
    rows, columns = len(sheet.columns[0].gaps) if sheet.columns else 0, sheet.columns
    if rows < _LEAST or abs(len(columns) - rows) > _MOST_BESIDE:
        return
    labels = columns[0].labels if isinstance(columns[0], Column) else []
    words = {label for label in labels if to_number(label) is None}
    named = sum(column.name in words for column in columns)
    is_named = len(labels) == rows and named >= max(_LEAST, rows / 2)
    if is_named or any(_is_mirrored(columns[start : start + rows]) for start in (0, 1)):
        raise InputError(_MESSAGE.format(sheet.source))


def _is_mirrored(columns: Sequence[AnyColumn]) -> bool:
    """Or else has only one triangle."""
    if (count := len(columns)) < _LEAST:
        return False
    figures = np.array([_numbers(column)[:count] for column in columns])
    lower, upper = (each[np.tril_indices(count, -1)] for each in (figures, figures.T))
    halves = [half for half in (lower, upper) if not np.isnan(half).all()]
    return bool(halves and np.allclose(halves[0], halves[-1], 1e-3) and (halves[0] % 1).any())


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
