"""Whose each row is, and when it was: the columns that `subject=` and `time=` name."""

import re
from collections.abc import Sequence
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
_YEAR_AND_PART = re.compile(r"(?i)(year|yr),((month|mon)(,day)?|quarter|qtr)")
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
    subject_columns: Sequence[Column],
    time_columns: Sequence[Column],
    used: Codes,
    notation: Notation,
    calendar: Calendar | None = None,
) -> Placing:
    """Only the `used` rows. Without times, a row that is not used is a missing step."""
    labels, subjects = list[Label](), np.zeros(len(used), int)
    if subject_columns:
        labels, subjects = numbered_subjects(subject_columns, notation)
    if 0 < (blank := (subjects < 0) & used).sum() <= MOST_BLANK * used.sum():
        subjects[blank] = len(labels) + np.arange(blank.sum())  # each is a subject of its own
        labels += [""] * blank.sum()
    if subject_columns:
        _refuse_empty(subject_columns, (subjects < 0) & used)
    if time_columns:
        moments, kind, in_a_day = _moments(time_columns, subjects, notation, calendar)
        _refuse_empty(time_columns, np.isnan(moments) & used)
    else:
        moments, kind, in_a_day = 1.0 * _places_within(subjects), "", None
    if time_columns and calendar is not None and kind != calendar.kind:
        raise InputError(
            f"Column {_name(time_columns)!r} holds {kind or 'numbers'}, and the network was "
            f"learned with {calendar.kind or 'numbers'} there."
        )
    as_written = moments
    if kind == "dates" and not in_a_day:
        moments = _without_clock_changes(moments, subjects)
    order = np.flatnonzero(used)[np.lexsort((moments[used], subjects[used]))]
    seen, subjects = np.unique(subjects[order], return_inverse=True)
    labels, moments = [labels[each] for each in seen] if labels else [], moments[order]
    if time_columns and (again := (np.diff(subjects) == 0) & (np.diff(moments) == 0)).any():
        first, second = order[again.argmax() :][:2]
        cells = [column.cells()[first] for column in time_columns]
        whose = f" for {labels[subjects[again.argmax()]]!r}" if labels else ""
        advice = "" if labels else " If the table holds several series, give `subject=`."
        raise InputError(
            f"Column {_name(time_columns)!r} has {listed(cells)} twice{whose}, in data rows "
            f"{first + 1} and {second + 1}. A series has one row for each time. If two columns "
            f'make the time, give both, as in `time="day,beep"`.{advice}'
        )
    if calendar is None and in_a_day:
        calendar = Calendar(kind, "", float(moments.min()), 1.0, True, *in_a_day)
    elif calendar is None:
        calendar = Calendar.of(moments, subjects, kind) if time_columns else Calendar()
    steps = calendar.steps(moments, subjects)
    return Placing(order, subjects, steps, labels, as_written[order], calendar)


def _name(columns: Sequence[Column]) -> Label:
    return columns[0].name if len(columns) == 1 else ",".join(str(each.name) for each in columns)


def _refuse_empty(columns: Sequence[Column], lacking: Codes) -> None:
    if lacking.any():
        raise InputError(
            f"Column {_name(columns)!r} places each row, and is empty in data row "
            f"{lacking.argmax() + 1}. Fill it in, or take that row out."
        )


def _places_within(groups: Codes, keys: Floats | None = None) -> Codes:
    """Of each row in its group, from 0: by the `keys`, or else in the order of the rows."""
    order = groups.argsort(kind="stable") if keys is None else np.lexsort((keys, groups))
    places, ranked = np.zeros(len(groups), int), groups[order]
    places[order] = np.arange(len(groups)) - np.searchsorted(ranked, ranked)
    return places


def _moments(
    columns: Sequence[Column], subjects: Codes, notation: Notation, calendar: Calendar | None
) -> tuple[Floats, str, tuple[int, int] | None]:
    """With their kind and, for days and beeps, the last two fields of their `Calendar`."""
    (days, kind), *others = (moments_in(column, notation) for column in columns)
    if not others:
        return days, kind, None
    if _YEAR_AND_PART.fullmatch(str(_name(columns))):
        months = 12 * (days - 1970) + (others[0][0] - 1) * (
            3 if "q" in str(columns[1].name).lower() else 1
        )
        firsts = np.nan_to_num(months).astype("M8[M]").astype("M8[D]").astype(float)
        return firsts + 0 * months + (others[1][0] - 1 if others[1:] else 0), "dates", None
    if others[1:] or (days % 1 > 0).any():
        raise InputError(
            f"{_name(columns)!r} makes no time. Give whole days and the beeps within them, or a "
            "year, a month and perhaps a day."
        )
    beeps, beep_kind = others[0]
    if beep_kind or (beeps % 1 > 0).any():  # a time of day counts by its place in that day
        each_day = np.unique([subjects, np.nan_to_num(days)], axis=1, return_inverse=True)[
            1
        ].ravel()
        beeps = 1 + _places_within(each_day, beeps) + 0 * beeps
    first = calendar.first_beep if calendar else int(np.nanmin(beeps, initial=1))
    # Each day has one step more than it has beeps. No row has that step, so no lag crosses it.
    length = (
        calendar.steps_in_a_day if calendar else int(np.nanmax(beeps, initial=first)) - first + 2
    )
    if ((beeps < first) | (beeps > first + length - 2)).any():
        raise InputError(f"Column {columns[1].name!r} has beeps that the network's days did not.")
    return days * length + beeps - first, kind, (first, length)


def _without_clock_changes(moments: Floats, subjects: Codes) -> Floats:
    """Local times, as if the clocks had not gone back. The rows' own order shows where they did."""
    order = subjects.argsort(kind="stable")
    days, same = moments[order], np.diff(subjects[order]) == 0
    minutes = (np.diff(days) * 1440).round(3)
    # Clocks go back by an hour, in the night of a Sunday. Day 3 after the epoch was one.
    at_night = (days[1:] - 3 + 1 / 24 + 1e-9) % 7 < 5 / 24
    back = same & at_night & (minutes > -60) & (minutes <= 0) & np.any(days % 1 > 0)
    if not back.any() or (minutes[same & ~back] <= 0).any():
        return moments
    changes = np.append(0, back.cumsum())
    changes -= changes[np.searchsorted(subjects[order], subjects[order])]
    return moments + changes[order.argsort()] / 24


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


def numbered_subjects(columns: Sequence[Column], notation: Notation) -> tuple[list[Label], Codes]:
    """Their labels, and each row's number or -1."""
    each = [_numbered(column, notation) for column in columns]
    if len(each) == 1:
        return each[0]
    codes = np.array([numbers for _, numbers in each])
    known, subjects = (codes >= 0).all(axis=0), np.full(codes.shape[1], -1)
    combinations, numbers = np.unique(codes[:, known], axis=1, return_inverse=True)
    subjects[known] = numbers.ravel()
    parts = [
        [str(labels[code]) for code in own]
        for (labels, _), own in zip(each, combinations, strict=True)
    ]
    return [",".join(words) for words in zip(*parts, strict=True)], subjects


def _numbered(column: Column, notation: Notation) -> tuple[list[Label], Codes]:
    """In the order of the labels, so that the order of the rows changes nothing."""
    numbers = as_numbers(column, notation.mark, False)
    if numbers and list(map(str, numbers.labels)) == list(map(str, column.labels)):
        column = numbers  # but 007 and 1.10 stay as they are written
    labels = sorted(column.labels, key=lambda label: (isinstance(label, str), label))
    number_of = {label: number for number, label in enumerate(labels)}
    return labels, np.array([*map(number_of.get, column.labels), -1])[column.codes]
