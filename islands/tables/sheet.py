"""What a source of tables gives, and what it is asked for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from islands.tables.columns import Column, Label, Note
from islands.tables.measurements import Measurements
from islands.tables.numbers import marks_of

AnyColumn = Column | Measurements


class Wanted(NamedTuple):
    choose: Callable[[Sequence[Label]], list[int]]  # from a file's names to the columns to read
    as_numbers: Callable[[Label], bool] = lambda name: False  # may it be `Measurements`?


class Sheet(NamedTuple):
    columns: list[AnyColumn]
    source: str  # for messages
    notes: list[Note]

    def decimal_mark(self) -> str | None:
        """The decimal mark that the clear columns use, to settle labels such as 1,200."""
        each = (marks_of(c.labels) if isinstance(c, Column) else [c.mark] for c in self.columns)
        shown = {marks[0] for marks in each if len(marks) == 1} - {None}
        return shown.pop() if len(shown) == 1 else None
