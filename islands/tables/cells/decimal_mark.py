"""Which decimal mark a table has. It settles labels such as 1,200, and the user is told so."""

from collections.abc import Container
from typing import NamedTuple

from islands.errors import listed
from islands.settings.tables import FileSettings
from islands.tables.cells.amounts import mark_of_amounts
from islands.tables.cells.numbers import MOST_STATES, has_hundreds, in_doubt, marks_of
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.cells.times import is_time, order_of_dates
from islands.tables.columns import Column, Note


class Notation(NamedTuple):
    """How a table writes its numbers and dates, where that is known."""

    mark: str | None = None
    dates: str | None = None


def find_notation(
    sheet: Sheet, settings: FileSettings, labelled: Container[str]
) -> tuple[Notation, list[Note]]:
    """The `labelled` columns have states whatever they hold, so they have no say."""
    if settings.decimal:
        return Notation(settings.decimal, settings.dates), []
    showing, doubtful = _evidence(sheet, labelled)
    mark = next(iter(showing)) if len(showing) == 1 else None
    if mark == "," and any(_has_thousands_commas(column) for column in doubtful):
        mark = None  # the column says otherwise itself, so the user is asked
    notes = []
    for shown, names in showing.items():
        settled = [column.name for column in doubtful] if shown == mark else []
        if shown == "," or settled:
            also = f", and so also in {listed(settled, 3)}" if settled else ""
            text = f"The decimal mark is taken to be {shown!r} in {listed(names, 3)}{also}."
            notes.append(Note(None, f"{text} `decimal=` changes that."))
    return Notation(mark, settings.dates), notes


def notation_of(column: AnyColumn, usual: Notation) -> Notation:
    """Of a column of numbers or dates, so that some of its rows are read as all of them are."""
    if not isinstance(column, Column):
        return usual._replace(mark=column.mark or usual.mark)
    column = column.narrowed()
    if 2 * sum(map(is_time, column.labels)) > len(column.labels):
        return usual._replace(dates=usual.dates or order_of_dates(column))
    marks = marks_of(column.labels) or [mark_of_amounts(column.labels, usual.mark)]
    return usual if usual.mark in marks else usual._replace(mark=marks[0])


def _evidence(
    sheet: Sheet, labelled: Container[str]
) -> tuple[dict[str, list[object]], list[Column]]:
    """The names of the columns that show each mark, and the columns that could have either."""
    showing: dict[str, list[object]] = {}
    doubtful = []
    for column in (column for column in sheet.columns if str(column.name) not in labelled):
        if not isinstance(column, Column):
            marks = [column.mark] if column.mark else []
        elif len(marks := marks_of(column.labels)) > 1 and in_doubt(column.labels):
            doubtful.append(column)
        elif marks == [","] and len(column.labels) <= MOST_STATES and not sheet.spares_commas:
            continue  # these may well be lists of answers
        if len(marks) == 1:
            showing.setdefault(marks[0], []).append(column.name)
    return showing, doubtful


def _has_thousands_commas(column: Column) -> bool:
    return has_hundreds(column.labels) and any("," in str(label) for label in column.labels)
