"""With no setting that says so, notice rows that come in groups or depend on their neighbours."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import scipy

from islands.errors import InputError
from islands.settings.tables import SeriesSettings
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn
from islands.tables.cells.times import is_time
from islands.tables.columns import Codes, Column, Floats
from islands.tables.dependent.neighbours import are_series, numbers_of, scores_of
from islands.tables.dependent.placing import MOST_BLANK, Placing, place
from islands.tables.dependent.sums import less_means
from islands.tables.encode.identifiers import is_identifier
from islands.tables.encode.looks import useless_kind
from islands.tables.limits import MAX_LINEAR_STATES

_SUBJECT = re.compile(r"(?i)subj|patient|participant|person|individual|animal|^(pt|p|s|u)id$")
_TIME = re.compile(
    r"(?i)(^|[\W_])(t|time(stamp)?|date|day|week|month|quarter|year|step|visit|wave|period)($|[\W_])"
)
_MOST_CELLS, _MOST_ROWS, _LEAST_ROWS = 3_000_000, 20_000, 12  # that are looked at
_MOST_CANDIDATES, _MOST_WITNESSES, _SMALL_GROUP = 20, 100, 25
_LEAST_SHARE, _CHANCE = 0.08, 0.002  # of a variance, since less does no harm; and of a false alarm


def noticed(
    columns: Sequence[AnyColumn],
    written: Mapping[str, Any],
    given: SeriesSettings,
    needed: Container[str],
    notation: Notation,
) -> dict[str, Any]:
    """The settings that would say what the rows show: `subject`, and `lags` of 0 with any `time`.

    `columns` have their numbers as numbers, and `written` has every column as it was read. One that
    is `needed` stays a variable.
    """
    columns = sorted(map(_as_sampled, columns), key=lambda column: str(column.name))
    written = {name: _as_sampled(column) for name, column in written.items()}
    used = np.asarray(sum(column.gaps.astype(np.int16) for column in columns) < len(columns))
    if used.sum() < _LEAST_ROWS:
        return {}
    grouped = {} if given.subject else _subject_among(columns, used, needed)
    if given.lags is not None:
        return grouped
    subject = given.subject or grouped.get("subject")
    times = [str(c.name) for c in columns if _may_be_time(written[str(c.name)])]
    others = [] if subject else [str(c.name) for c in columns if str(c.name) not in needed]
    subject, time, placing = _placed(written, subject, others, times, used, notation)
    ones = np.ones(len(used), int)
    columns = [c for c in columns if str(c.name) not in (subject, time) and _is_used(c, ones)]
    rows = placing.order[: min(max(_MOST_CELLS // max(len(columns), 1), 500), _MOST_ROWS)]
    if not are_series(columns, rows, placing.subjects[: len(rows)], times, bool(time)):
        return grouped
    found = {"subject": not given.subject and subject, "time": time not in needed and time}
    return {setting: name for setting, name in found.items() if name} | {"lags": 0}


def _as_sampled(column: AnyColumn) -> AnyColumn:
    """Without the labels that only the other rows of a tall table have."""
    if not isinstance(column, Column) or column.elsewhere is None:
        return column
    return column._replace(elsewhere=None).take(np.arange(len(column.codes)))


def _placed(
    written: Mapping[str, Any],
    subject: str | None,
    others: Sequence[str],
    times: Sequence[str],
    used: Codes,
    notation: Notation,
) -> tuple[str | None, str | None, Placing]:
    """With the first of the `times` that tells the rows apart, perhaps with one of the `others`."""
    owners = [subject, *(name for name in others if isinstance(written[name], Column))]
    for time, owner in product(times, owners):
        own = written[owner] if owner else None
        # Where one column has a value for nearly every row, any other would seem to complete it.
        pairs = len(written[time].labels) * (len(own.labels) if owner != subject and own else 1)
        if owner == subject or (owner != time and used.sum() <= pairs <= 1.9 * used.sum()):
            with suppress(InputError):  # then it has repeats, gaps or words
                timed = place(own, written[time], used, notation)
                if (
                    timed.calendar.even
                    or (timed.order == place(own, None, used, notation).order).all()
                ):
                    return owner, time, timed
    return subject, None, place(written[subject] if subject else None, None, used, notation)


def _subject_among(
    columns: Sequence[AnyColumn], used: Codes, needed: Container[str]
) -> dict[str, Any]:
    """The column whose groups differ most, in two other columns at least."""
    free = [c for c in columns if isinstance(c, Column) and str(c.name) not in needed]
    if repeated := [c for c in free if is_identifier(c) and _has_several_rows_each(c, used)]:
        return {"subject": str(max(repeated, key=lambda column: len(column.labels)).name)}
    if not (candidates := [c for c in free if _may_be_subject(c, used)][:_MOST_CANDIDATES]):
        return {}
    rows, best = np.flatnonzero(used), list[tuple[float, int, str]]()
    witnesses = columns[:: math.ceil(len(columns) / _MOST_WITNESSES)]
    values = np.array([scores_of(column, rows) for column in witnesses])
    for column in candidates:
        groups = np.unique(numbers_of(column, rows), return_inverse=True)[1]
        shares = _shares_between(values, groups)[[each is not column for each in witnesses]]
        if (shares > _LEAST_SHARE).sum() > 1:
            best.append((round(shares.sum(), 1), len(column.labels), str(column.name)))
    return {"subject": max(best)[2]} if best else {}


def _has_several_rows_each(column: Column, used: Codes) -> bool:
    groups = np.count_nonzero(column.frequencies())
    return bool(2 <= groups <= used.sum() / 2 and column.gaps[used].mean() <= MOST_BLANK)


def _may_be_subject(column: Column, used: Codes) -> bool:
    """By its name, or by having too many small groups to be a cause like any other."""
    groups, rows, name = len(column.labels), int(used.sum()), str(column.name)
    if (
        not MOST_STATES < groups < rows
        or column.gaps[used].mean() > MOST_BLANK
        or _TIME.search(name)
    ):
        return False
    if is_identifier(column) or _SUBJECT.search(name):
        return True
    small = groups**2 >= 2 * rows and (rows <= _SMALL_GROUP * groups or groups > MAX_LINEAR_STATES)
    whole = not any(isinstance(label, float) for label in column.labels)
    return small and whole and (column.frequencies() == 1).sum() < 0.1 * rows


def _shares_between(values: Floats, groups: Codes) -> Floats:
    """Of each column's variance, where it is beyond chance.

    Only steps from one group to the next count, so a number such as age, on which others depend
    smoothly, has none.
    """
    sizes, within = np.bincount(groups), (less_means(values, groups) ** 2).sum(axis=1)
    means = np.array([np.bincount(groups, column) for column in values]) / sizes
    noise, freedom = 1 / sizes[1:] + 1 / sizes[:-1], len(groups) - len(sizes)
    if not freedom:
        return np.zeros(len(values))
    steps, within = (np.diff(means) ** 2 / noise).mean(axis=1), (within / freedom).clip(1e-12)
    beyond = scipy.special.fdtrc(len(sizes) / 3, freedom, steps / within) < _CHANCE
    return np.asarray(beyond * (steps - within) / (2 / noise).mean())


def _may_be_time(column: AnyColumn) -> bool:
    if not isinstance(column, Column) or not column.labels:
        return False
    return bool(_TIME.search(str(column.name))) or is_time(column.labels[0])


def _is_used(column: AnyColumn, counts: Codes) -> bool:
    return isinstance(column, Measurements) or not useless_kind(column, counts)
