"""Measurements that are not plain numbers: amounts, times, and those with a stray word."""

from collections.abc import Sequence
from typing import NamedTuple

from islands.tables.cells.amounts import as_amounts, split_unit, strays_among_amounts
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.numbers import is_gap_among_numbers
from islands.tables.cells.times import as_times, is_time
from islands.tables.columns import Column, Label

_MOST_STRAYS, _STRAY_SHARE = 3, 0.02  # labels, and of the cells


class Quantity(NamedTuple):
    column: Column  # of numbers
    unit: str  # "dates", "times", a sign such as "%", or none
    strays: list[Label]  # the labels that became gaps


def is_quantity(label: Label) -> bool:
    return bool(split_unit(label)) or is_time(label)


def as_quantity(column: Column, notation: Notation) -> Quantity | None:
    column = column.without(is_gap_among_numbers)
    first = column.labels[: 4 * _MOST_STRAYS]  # most columns of words end here
    if 2 * sum(map(is_time, first)) > len(first):
        read, kind = as_times(column, notation.dates)
        strays = strays_among_times(column.labels, read)
        if _are_few(column, strays):
            return Quantity(read.without(set(strays).__contains__), kind, strays)
    elif 2 * sum(bool(split_unit(label)) for label in first) > len(first):
        strays = strays_among_amounts(column.labels, notation.mark)
        is_code = any(str(label).isdigit() for label in strays)  # as 007 shows
        if not is_code and _are_few(column, strays):
            amounts = as_amounts(column.without(set(strays).__contains__), notation.mark)
            return amounts and Quantity(*amounts, strays)
    return None


def strays_among_times(labels: Sequence[Label], read: Column) -> list[Label]:
    """The numbers, such as a code of -99, and the words that were not `read` as times."""
    numbers = [label for label in labels if not isinstance(label, str)]
    return [*numbers, *(label for label in read.labels if isinstance(label, str))]


def _are_few(column: Column, strays: Sequence[Label]) -> bool:
    if len(strays) > _MOST_STRAYS:
        return False
    cells = column.frequencies()
    stray_cells = sum(cells[column.labels.index(label)] for label in strays)
    return bool(stray_cells <= max(_STRAY_SHARE * cells.sum(), 1))
