"""Whose each row is, and when it was: the columns that `subject=` and `time=` name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from islands.errors import InputError, listed
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.numbers import as_numbers
from islands.tables.clock import Calendar
from islands.tables.columns import Codes, Column, Floats, Label
from islands.tables.moments import moments_of, name_of, places_within, without_clock_changes

MOST_BLANK = 0.05  # the share of the rows that may lack their subject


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
        moments, kind, in_a_day = moments_of(time_columns, subjects, notation, calendar)
        _refuse_empty(time_columns, np.isnan(moments) & used)
    else:
        moments, kind, in_a_day = 1.0 * places_within(subjects), "", None
    if time_columns and calendar is not None and kind != calendar.kind:
        raise InputError(
            f"Column {name_of(time_columns)!r} holds {kind or 'numbers'}, and the network was "
            f"learned with {calendar.kind or 'numbers'} there."
        )
    as_written = moments
    if kind == "dates" and not in_a_day:
        moments = without_clock_changes(moments, subjects)
    order = np.flatnonzero(used)[np.lexsort((moments[used], subjects[used]))]
    seen, subjects = np.unique(subjects[order], return_inverse=True)
    labels, moments = [labels[each] for each in seen] if labels else [], moments[order]
    if time_columns and (again := (np.diff(subjects) == 0) & (np.diff(moments) == 0)).any():
        first, second = order[again.argmax() :][:2]
        cells = [column.cells()[first] for column in time_columns]
        whose = f" for {labels[subjects[again.argmax()]]!r}" if labels else ""
        advice = "" if labels else " If the table holds several series, give `subject=`."
        raise InputError(
            f"Column {name_of(time_columns)!r} has {listed(cells)} twice{whose}, in data rows "
            f"{first + 1} and {second + 1}. A series has one row for each time. If two columns "
            f'make the time, give both, as in `time="day,beep"`.{advice}'
        )
    if calendar is None and in_a_day:
        calendar = Calendar(kind, "", float(moments.min()), 1.0, True, *in_a_day)
    elif calendar is None:
        calendar = Calendar.of(moments, subjects, kind) if time_columns else Calendar()
    steps = calendar.steps(moments, subjects)
    return Placing(order, subjects, steps, labels, as_written[order], calendar)


def _refuse_empty(columns: Sequence[Column], lacking: Codes) -> None:
    if lacking.any():
        raise InputError(
            f"Column {name_of(columns)!r} places each row, and is empty in data row "
            f"{lacking.argmax() + 1}. Fill it in, or take that row out."
        )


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
