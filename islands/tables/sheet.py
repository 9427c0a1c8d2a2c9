"""What a source of tables gives, and what it is asked for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from islands.tables.columns import Column, Label, Note
from islands.tables.measurements import Measurements

AnyColumn = Column | Measurements


class Wanted(NamedTuple):
    choose: Callable[[Sequence[Label]], list[int]]  # from a file's names to the columns to read
    as_numbers: Callable[[Label], bool] = lambda name: False  # may it be `Measurements`?
    as_codes: Callable[[Label], bool] = lambda name: False  # without a file's value labels?
    verbatim: bool = False  # are the cells to stay as they are written, spaces and gap codes too?


EVERY_COLUMN = Wanted(lambda names: list(range(len(names))))


class Sheet(NamedTuple):
    columns: list[AnyColumn]
    source: str  # for messages
    notes: list[Note]
    separator: str | None = None  # if it is text

    @property
    def spares_commas(self) -> bool:
        """Whether it is text with another separator, as for decimal commas."""
        return self.separator not in (None, ",")

    def with_rows(self, kept: NDArray[np.bool_]) -> "Sheet":
        return self._replace(columns=[column.take(kept) for column in self.columns])
