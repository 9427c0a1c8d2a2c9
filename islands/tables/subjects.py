"""The columns whose names say whose each row is, and when it was. No cell's value is weighed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from islands.errors import InputError
from islands.settings.tables import TableSettings
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.times import is_time
from islands.tables.columns import Codes, Column, Note
from islands.tables.encode.identifiers import is_identifier, is_yes_or_no, words_of
from islands.tables.encode.looks import has_only_numbers
from islands.tables.encode.special_columns import columns_in
from islands.tables.notices import ColumnNote
from islands.tables.placing import MOST_BLANK, numbered_subjects, place
from islands.tables.typed_sheet import Expected, TypedSheet

# These match one word of a name.
_TIME = re.compile(
    r"t|time(stamp)?|date(time)?|(day|week|month|year|hour)s?|quarter|step|visit|wave|period"
)
_CENTRE = re.compile("site|cent(re|er)|clinic|hospital|school|study|cohort")
_UNIT = re.compile(  # which is a subject if it has one row at each time
    f"{_CENTRE.pattern}|firm|company|country|nation|state|county|city|province|district|village"
    "|store|household|family|litter|farm|plot|unit|tree|plant|class|cluster|team"
)
_SHARED = re.compile("(first|last|given|family|sur)name|initials")  # by people who are not the same
_LEAST_REPEATS = 0.1  # a share of the rows. With fewer, the design effect is about 1.2 at most
_LEAST_TIMES = 3  # or groups. Two make a pair, such as before and after, and no series
_MOST_CANDIDATES = 20  # columns that are tried as a panel's units, which bounds the cost


class Roles(NamedTuple):
    subject: str | None = None
    series: dict[str, Any] | None = None  # the settings that would put the rows in order of time
    doubts: Sequence[ColumnNote] = ()  # about columns that may be subjects, and stay variables


def named_roles(typed: TypedSheet, given: TableSettings, expected: Expected) -> Roles:
    """For what the user has not `given`. Of the columns that a setting names, only ids have one."""
    used = ~np.all([column.gaps for column in typed.columns], axis=0)
    free = [
        _as_sampled(column)
        for column in sorted(typed.columns, key=lambda column: str(column.name))
        if isinstance(column, Column) and str(column.name) not in given.named_columns
    ]
    if not (free and used.any()):
        return Roles()
    unneeded = [column for column in free if str(column.name) not in expected.needed]
    unmentioned = [column for column in unneeded if str(column.name) not in expected.mentioned]
    subject = None if given.subject else _named_subject(unneeded, free, typed)
    if given.time and not (given.subject or subject):
        return Roles(_named_unit(unmentioned, columns_in(given.time, typed.written), used, typed))
    if given.wanted_lags is not None:
        return Roles(subject)
    times = [
        typed.written[str(c.name)] for c in unmentioned if _is_a_time(typed.written[str(c.name)])
    ]
    if known := given.subject or subject:
        time = _time_of(
            [typed.written[n] for n in columns_in(known, typed.written)], times, used, typed
        )
        series: dict[str, Any] = {"subject": subject} if subject else {}
        return Roles(subject, series | {"time": time, "lags": 0} if time else None)
    if time := _time_of([], times, used, typed):
        return Roles(series={"time": time, "lags": 0})
    groups = [column for column in unmentioned if _has_groups(column)]
    for unit, time in _panels(groups, times, used, typed):
        if names_a_unit(unit.name):
            series = {"subject": str(unit.name), "time": time, "lags": 0}
            return Roles(None, series, [_doubt(unit, time)])
        return Roles(doubts=[_doubt(unit, time)])
    clusters = (c for c in groups if names_a_unit(c.name) or _has_many_words(c))
    return Roles(
        doubts=[_doubt(column) for column in clusters if len(column.labels) > _LEAST_TIMES]
    )


def _as_sampled(column: Column) -> Column:
    """Without the labels that no row has, or only the other rows of a tall table."""
    return column._replace(elsewhere=None, declared=False).take(np.arange(len(column.codes)))


def _named_subject(
    candidates: Sequence[Column], others: Sequence[Column], typed: TypedSheet
) -> str | None:
    """The id that has the most values, of those that repeat. They may restart in each centre."""
    centres = [c for c in others if _has_word(c.name, _CENTRE) and _has_groups(c, least=2)]
    centres = [c for c in centres if not is_yes_or_no(c)]
    identifiers = [c for c in candidates if is_identifier(c) and c.gaps.mean() <= MOST_BLANK]
    identifiers = [c for c in identifiers if not _SHARED.fullmatch("".join(words_of(c.name)))]
    for column in sorted(identifiers, key=lambda column: -len(column.labels)):
        columns = [column]
        for centre in (centre for centre in centres if centre is not column):
            pairs = len(numbered_subjects([centre, column], typed.notation)[0])
            if pairs >= 1.5 * len(column.labels) and not centre.gaps.any():  # most are in several
                columns = [centre, column]
                break
        labels, subjects = numbered_subjects(columns, typed.notation)
        if 2 <= len(labels) <= (1 - _LEAST_REPEATS) * (subjects >= 0).sum():
            return ",".join(str(each.name) for each in columns)
    return None


def _named_unit(
    candidates: Sequence[Column], time: Sequence[str], used: Codes, typed: TypedSheet
) -> str | None:
    """The column such as firm that tells the rows apart, where the user's time alone does not."""

    def places_rows(*units: Column) -> bool:
        with suppress(InputError):
            place(units, [typed.written[name] for name in time], used, typed.notation)
            return True
        return False

    units = [str(c.name) for c in candidates if names_a_unit(c.name) and _has_groups(c, least=2)]
    if not units or places_rows():
        return None
    return next((name for name in units if places_rows(typed.written[name])), None)


def _time_of(
    subject: Sequence[Column], times: Sequence[Column], used: Codes, typed: TypedSheet
) -> str | None:
    """The first that tells a subject's rows apart, with even steps or as dates in order."""
    for time in (each for each in times if not any(each is own for own in subject)):
        with suppress(InputError):  # then it has repeats, gaps or words
            timed = place(subject, [time], used, typed.notation)
            as_filed = place(subject, [], used, typed.notation).order
            are_dates_in_order = timed.calendar.kind and np.array_equal(timed.order, as_filed)
            is_long = np.bincount(timed.subjects).max() >= _LEAST_TIMES
            if is_long and (timed.calendar.even or are_dates_in_order):
                return str(time.name)
    return None


def _panels(
    groups: Sequence[Column], times: Sequence[Column], used: Codes, typed: TypedSheet
) -> Iterator[tuple[Column, str]]:
    """Each column that has one row at most of the times, with the name of that time."""
    for unit in sorted(groups, key=lambda column: not names_a_unit(column.name))[:_MOST_CANDIDATES]:
        filled = [t for t in times if len(t.labels) * len(unit.labels) < 2 * used.sum()]
        if time := _time_of([typed.written[str(unit.name)]], filled, used, typed):
            yield unit, time


def _has_groups(column: Column, least: int = _LEAST_TIMES) -> bool:
    """A measurement has none, nor has a time."""
    is_whole = not any(isinstance(label, float) for label in column.labels)
    return (
        is_whole and least <= len(column.labels) <= len(column.codes) / 2 and not _is_a_time(column)
    )


def _has_many_words(column: Column) -> bool:
    return len(column.labels) > MOST_STATES and not has_only_numbers(column)


def names_a_unit(name: object) -> bool:
    return _has_word(name, _UNIT)


def names_a_time(name: object) -> bool:
    return any(map(_TIME.fullmatch, words_of(name)))


def _has_word(name: object, pattern: re.Pattern[str]) -> bool:
    """Alone, or with a word such as "name". A class's size is no class."""
    words = [w for w in words_of(name) if w not in ("id", "name", "code", "no", "number")]
    return len(words) == 1 and bool(pattern.fullmatch(words[0]))


def _is_a_time(column: object) -> bool:
    if not isinstance(column, Column) or not column.labels:
        return False
    return names_a_time(column.name) or is_time(column.labels[0])


def _doubt(column: Column, time: str | None = None) -> ColumnNote:
    flags = f'`subject="{column.name}"`' + (f' and perhaps `time="{time}"`' if time else "")
    text = (
        f"it is taken as a variable. If it says whose each row is, or which cluster it is in, give "
        f"{flags}, so that the rows of each of its {len(column.labels):,} groups count together."
    )
    of_many = (
        "are taken as variables. If one says whose each row is, or which cluster it is in, give it "
        "as `subject=`."
    )
    return ColumnNote(Note(column.name, text), of_many)
