"""A column of many different numbers. As labels, each of its cells would be a Python object."""

import re
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.errors import InputError
from islands.tables.cells.numbers import GAP_WORDS, MOST_STATES, marks_of
from islands.tables.columns import Column, Label

_LARGEST = 1e100  # so that squares, and ratios of them, stay finite
_GAP = f"^(|{'|'.join(map(re.escape, sorted(GAP_WORDS)))})$"
_FIRST_ROWS = 200  # which must show what kind of column it is


class Measurements(NamedTuple):
    name: Label
    values: NDArray[np.float64]  # NaN is a gap
    mark: str | None = None  # the decimal mark, if they were read from text

    @classmethod
    def of(cls, column: Column) -> Self:
        """From a column whose labels are all numbers."""
        return cls(column.name, np.array([*column.labels, np.nan], float)[column.codes])

    @property
    def gaps(self) -> NDArray[np.bool_]:
        return np.isnan(self.values)

    def take(self, rows: NDArray[Any]) -> Self:
        return self._replace(values=self.values[rows])

    def without(self, numbers: list[float]) -> Self:
        return self._replace(values=np.where(np.isin(self.values, numbers), np.nan, self.values))

    def finite(self) -> NDArray[np.float64]:
        """The values, unless one is too large to compute with."""
        if (huge := abs(self.values) > _LARGEST).any():
            value = self.values[huge.argmax()]
            raise InputError(
                f"Column {self.name!r} holds {value:g}, and a continuous variable must stay within "
                f'±{_LARGEST:g}. Mend the value, or make it a gap with `na=["{value:g}"]`.'
            )
        return self.values


def clearly_measured(values: NDArray[Any]) -> bool:
    """Whether the first rows alone show that these numbers are no states and no identifiers."""
    distinct = np.unique(values[:_FIRST_ROWS])
    distinct = distinct[np.isfinite(distinct)]
    return len(distinct) > MOST_STATES and bool((distinct % 1).any())


def parse_measurements(name: Label, cells: pa.ChunkedArray) -> Measurements | None:
    """None unless every cell is plainly a number or a gap. They must then be read as labels."""
    first = [cell.strip() for cell in cells[:MOST_STATES].to_pylist() if cell and cell.strip()]
    if len(marks := marks_of(first)) != 1:
        return None
    import pyarrow.compute as pc  # slow to import

    # A leading zero makes a code, and the other mark may part thousands.
    doubtful = r"^\s*[-+]?0\d" + (r"|\." if marks == [","] else "")
    if pc.any(pc.match_substring_regex(cells, doubtful)).as_py():
        return None
    if marks == [","]:
        cells = pc.replace_substring(cells, ",", ".")
    if (values := _floats(cells)) is None:
        cells = pc.ascii_lower(pc.ascii_trim_whitespace(cells))
        values = _floats(pc.replace_substring_regex(cells, _GAP, "nan"))
    if values is None or not clearly_measured(values):
        return None
    return Measurements(name, values, marks[0])


def _floats(cells: pa.ChunkedArray) -> NDArray[np.float64] | None:
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    if numbers.null_count:
        return numbers.to_numpy()  # which imports pandas
    return np.concatenate(list(map(np.from_dlpack, numbers.chunks)))
