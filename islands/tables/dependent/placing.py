"""Whose each row is, and when it was: the columns that `subject=` and `time=` name."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np

from islands.errors import InputError, listed
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.numbers import as_numbers, is_gap_among_numbers
from islands.tables.cells.quantities import as_quantity
from islands.tables.cells.sheet import as_measurements
from islands.tables.cells.times import as_times, is_time
from islands.tables.clock import Calendar
from islands.tables.columns import Codes, Column, Floats, Label

MOST_BLANK = 0.05  # the share of the rows that may lack their subject
_COMPACT = re.compile(r"((?:1[89]|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
_QUARTER = re.compile(r"(?i)(\d{4})[-:/ ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4})")
_MONTH, _WEEK = re.compile(r"(?i)(\d{4})[-:]?M(\d\d?)"), re.compile(r"(?i)(\d{4})-?W(\d\d?)")
_NUMBERED = re.compile(r"([^\d]+?)(?:\s+(?=-)|\s*(?!-))(-?\d+)")
_MONTH_FIRST, _YEAR_FIRST = re.compile(r"(\d\d?)[-/](\d{4})"), re.compile(r"(\d{4})/(\d\d)")
_NAMED_MONTH = re.compile(r"([A-Za-z]{3})-(\d\d)")


class Placing(NamedTuple):
    """The rows in order of subject and time. All arrays but the first are in that order."""

    order: Codes  # the places of the rows
    subjects: Codes  # numbered from 0
    steps: Codes
    labels: list[Label]  # of the subjects
    moments: Floats
    calendar: Calendar


def place(
    subject: Column | None,
    time: Column | None,
    used: Codes,
    notation: Notation,
    calendar: Calendar | None = None,
) -> Placing:
    """Only the `used` rows. Without times, a row that is not used is a missing step."""
    labels, subjects = (
        ([], np.zeros(len(used), int)) if subject is None else _numbered(subject, notation)
    )
    if 0 < (blank := (subjects < 0) & used).sum() <= MOST_BLANK * used.sum():
        subjects[blank] = len(labels) + np.arange(blank.sum())  # each is a subject of its own
        labels += [""] * blank.sum()
    if time is None:
        by_subject = subjects.argsort(kind="stable")
        moments, kind = np.zeros(len(used)), ""
        ranked = subjects[by_subject]
        moments[by_subject] = np.arange(len(used)) - np.searchsorted(ranked, ranked)
    else:
        moments, kind = moments_in(time, notation)
    if time is not None and calendar is not None and kind != calendar.kind:
        raise InputError(
            f"Column {time.name!r} holds {kind or 'numbers'}, and the network was learned with "
            f"{calendar.kind or 'numbers'} there."
        )
    for column, lacking in (subject, subjects < 0), (time, np.isnan(moments)):
        if column is not None and (lacking & used).any():
            raise InputError(
                f"Column {column.name!r} places each row, and is empty in data row "
                f"{(lacking & used).argmax() + 1}. Fill it in, or take that row out."
            )
    order = np.flatnonzero(used)[np.lexsort((moments[used], subjects[used]))]
    seen, subjects = np.unique(subjects[order], return_inverse=True)
    labels, moments = [labels[each] for each in seen] if labels else [], moments[order]
    if time is not None and (again := (np.diff(subjects) == 0) & (np.diff(moments) == 0)).any():
        first, second = order[again.argmax() :][:2]
        whose = f" for {labels[subjects[again.argmax()]]!r}" if labels else ""
        advice = "" if labels else " If the table holds several series, give `subject=`."
        raise InputError(
            f"Column {time.name!r} has {time.cells()[first]!r} twice{whose}, in data rows "
            f"{first + 1} and {second + 1}. A series has one row for each time.{advice}"
        )
    calendar = calendar or (Calendar() if time is None else Calendar.of(moments, subjects, kind))
    return Placing(order, subjects, calendar.steps(moments, subjects), labels, moments, calendar)


def moments_in(column: Column, notation: Notation) -> tuple[Floats, str]:
    """Each row's time as a number, and their kind, as `Variable.time` has it."""
    column = column.without(is_gap_among_numbers)
    texts = list(map(str, column.labels))
    seasons = list(map(_YEAR_FIRST.fullmatch, texts))
    if texts and all(each and (int(each[1]) + 1) % 100 == int(each[2]) for each in seasons):
        column = column.relabelled(int(text[:4]) for text in texts)  # such as 2005/06
    elif texts and all(dates := list(map(_as_date, texts))):
        column = column.relabelled(dates)
    if any(map(is_time, column.labels[:9])):
        read, kind = as_times(column, notation.dates)
    else:
        quantity = as_quantity(column, notation)
        numbers = as_numbers(column, notation.mark, True) or (quantity and quantity.column)
        read, kind = numbers or _counted(column), ""
    if words := [label for label in read.labels if isinstance(label, str)]:
        raise InputError(
            f"Column {column.name!r} holds {listed(words, 3)}, which tells no time. Give numbers "
            "or dates there, or leave `time=` out to take the rows in their own order."
        )
    return as_measurements(read).finite(), kind


def _as_date(text: str) -> str:
    """For 202403, 20240331, 2024Q1, 2024M3, 03/2024, Mar-24 and 2024-W09, and otherwise empty."""
    if found := _COMPACT.fullmatch(text):
        return f"{found[1]}-{found[2]}-{found[3] or '01'}"
    if found := _QUARTER.fullmatch(text):
        return f"{found[1] or found[4]}-{3 * int(found[2] or found[3]) - 2:02}-01"
    if found := _MONTH_FIRST.fullmatch(text):
        return f"{found[2]}-{int(found[1]):02}-01"
    if found := _NAMED_MONTH.fullmatch(text):
        with suppress(ValueError):
            return f"{datetime.strptime(text, '%b-%y'):%Y-%m-%d}"
    if found := _MONTH.fullmatch(text) or _YEAR_FIRST.fullmatch(text):
        return f"{found[1]}-{int(found[2]):02}-01"
    if found := _WEEK.fullmatch(text):
        first = np.busday_offset(f"{found[1]}-01-04", 0, "backward", weekmask="Mon")
        return str(first + 7 * (int(found[2]) - 1))
    return ""


def _counted(column: Column) -> Column:
    """With numbers for labels such as wave 1 and wave 2, or for those in a declared order."""
    parts = [_NUMBERED.fullmatch(str(label)) for label in column.labels]
    if all(parts) and len({part[1].casefold() for part in parts if part}) == 1:
        return column.relabelled(int(part[2]) for part in parts if part)
    return column.relabelled(range(len(parts))) if column.ordered else column


def _numbered(column: Column, notation: Notation) -> tuple[list[Label], Codes]:
    """In the order of the labels, so that the order of the rows changes nothing."""
    numbers = as_numbers(column, notation.mark, False)
    if numbers and list(map(str, numbers.labels)) == list(map(str, column.labels)):
        column = numbers  # but 007 and 1.10 stay as they are written
    labels = sorted(column.labels, key=lambda label: (isinstance(label, str), label))
    number_of = {label: number for number, label in enumerate(labels)}
    return labels, np.array([*map(number_of.get, column.labels), -1])[column.codes]
