"""What a source of tables gives, and what it is asked for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import to_number
from islands.tables.columns import Column, Floats, Label, Note, narrowed

AnyColumn = Column | Measurements
Choose = Callable[[Sequence[Label]], list[int]]  # from a file's names to the columns to read
C = TypeVar("C", bound=AnyColumn)


class Wanted(NamedTuple):
    choose: Choose
    as_numbers: Callable[[Label], bool] = lambda name: False  # may it be `Measurements`?
    as_codes: Callable[[Label], bool] = lambda name: False  # without a file's value labels?
    is_measured: Callable[[Label], bool] = lambda name: False  # is it known to be continuous?
    verbatim: bool = False  # are the cells to stay as they are written, spaces and gap codes too?


EVERY_COLUMN = Wanted(lambda names: list(range(len(names))))


class Sheet(NamedTuple):
    columns: list[AnyColumn]
    source: str  # for messages
    notes: list[Note]
    separator: str | None = None  # if it is text
    weights: Floats | None = None  # of its rows, if the format has those

    @property
    def spares_commas(self) -> bool:
        """Whether it is text with another separator, as for decimal commas."""
        return self.separator not in (None, ",")

    def with_rows(self, kept: NDArray[np.bool_]) -> "Sheet":
        weights = None if self.weights is None else self.weights[kept]
        return self._replace(columns=[each.take(kept) for each in self.columns], weights=weights)


def without_labels(column: C, gap_labels: Sequence[str]) -> C:
    """Turn `gap_labels` into gaps. Numbers match by value, so -99 also matches -99.0."""
    if not gap_labels:
        return column
    numbers = [number for label in gap_labels if (number := to_number(label)) is not None]
    if isinstance(column, Measurements):
        written = (to_number(label, column.mark or ".") for label in gap_labels)
        return cast(C, column.without(numbers + [x for x in written if x is not None]))

    def is_gap(label: Label) -> bool:
        text = str(label)
        return text in gap_labels or narrowed(text) in gap_labels or to_number(label) in numbers

    return cast(C, column.without(is_gap))


def as_measurements(column: AnyColumn) -> Measurements:
    """Of a column whose cells are all numbers."""
    return column if isinstance(column, Measurements) else Measurements.of(column)
