"""Columns of times, as people record them, as one number for each row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from islands.errors import InputError, listed
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.numbers import as_numbers, is_gap_among_numbers
from islands.tables.cells.quantities import as_quantity
from islands.tables.cells.sheet import as_measurements
from islands.tables.cells.times import as_times, is_time
from islands.tables.clock import Calendar
from islands.tables.columns import Codes, Column, Floats, Label

_COMPACT = re.compile(r"((?:1[89]|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
_QUARTER = re.compile(r"(?i)(\d{4})[-:/ ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4})")
_MONTH, _WEEK = re.compile(r"(?i)(\d{4})[-:]?M(\d\d?)"), re.compile(r"(?i)(\d{4})-?W(\d\d?)")
_NUMBERED = re.compile(r"([^\d]+?)(?:\s+(?=-)|\s*(?!-))(-?\d+)")
_MONTH_FIRST, _YEAR_FIRST = re.compile(r"(\d\d?)[-/](\d{4})"), re.compile(r"(\d{4})/(\d\d)")
_YEAR_AND_PART = re.compile(r"(?i)(year|yr),((month|mon)(,day)?|quarter|qtr)")
_NAMED_MONTH = re.compile(r"([A-Za-z]{3})-(\d\d)")


def moments_of(
    columns: Sequence[Column], subjects: Codes, notation: Notation, calendar: Calendar | None
) -> tuple[Floats, str, tuple[int, int] | None]:
    """With their kind and, for days and beeps, the last two fields of their `Calendar`."""
    (days, kind), *others = (moments_in(column, notation) for column in columns)
    if not others:
        return days, kind, None
    if _YEAR_AND_PART.fullmatch(str(name_of(columns))):
        months = 12 * (days - 1970) + (others[0][0] - 1) * (
            3 if "q" in str(columns[1].name).lower() else 1
        )
        firsts = np.nan_to_num(months).astype("M8[M]").astype("M8[D]").astype(float)
        return firsts + 0 * months + (others[1][0] - 1 if others[1:] else 0), "dates", None
    if others[1:] or (days % 1 > 0).any():
        raise InputError(
            f"{name_of(columns)!r} makes no time. Give whole days and the beeps within them, or a "
            "year, a month and perhaps a day."
        )
    beeps, beep_kind = others[0]
    if beep_kind or (beeps % 1 > 0).any():  # a time of day counts by its place in that day
        each_day = np.unique([subjects, np.nan_to_num(days)], axis=1, return_inverse=True)[
            1
        ].ravel()
        beeps = 1 + places_within(each_day, beeps) + 0 * beeps
    first = calendar.first_beep if calendar else int(np.nanmin(beeps, initial=1))
    # Each day has one step more than it has beeps. No row has that step, so no lag crosses it.
    length = (
        calendar.steps_in_a_day if calendar else int(np.nanmax(beeps, initial=first)) - first + 2
    )
    if ((beeps < first) | (beeps > first + length - 2)).any():
        raise InputError(f"Column {columns[1].name!r} has beeps that the network's days did not.")
    return days * length + beeps - first, kind, (first, length)


def without_clock_changes(moments: Floats, subjects: Codes) -> Floats:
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


def places_within(groups: Codes, keys: Floats | None = None) -> Codes:
    """Of each row in its group, from 0: by the `keys`, or else in the order of the rows."""
    order = groups.argsort(kind="stable") if keys is None else np.lexsort((keys, groups))
    places, ranked = np.zeros(len(groups), int), groups[order]
    places[order] = np.arange(len(groups)) - np.searchsorted(ranked, ranked)
    return places


def name_of(columns: Sequence[Column]) -> Label:
    return columns[0].name if len(columns) == 1 else ",".join(str(each.name) for each in columns)
