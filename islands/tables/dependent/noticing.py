"""With no setting that says so, notice rows that come in groups or depend on their neighbours."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import scipy

from islands.errors import InputError
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn
from islands.tables.cells.times import is_time
from islands.tables.columns import Codes, Column, Floats
from islands.tables.dependent.placing import place
from islands.tables.dependent.sums import less_means
from islands.tables.encode.looks import has_only_numbers, is_named_as_id, useless_kind
from islands.tables.limits import MAX_LINEAR_STATES
from islands.tables.ranks import normal_scores

_SUBJECT = re.compile(r"(?i)subj|patient|participant|person|individual|animal|^(pt|p|s|u)id$")
_TIME = re.compile(
    r"(?i)(^|[\W_])(t|time(stamp)?|date|day|week|month|quarter|year|step|visit|wave|period)($|[\W_])"
)
_MOST_CELLS, _MOST_ROWS, _LEAST_ROWS = 3_000_000, 20_000, 20  # that are looked at
_MOST_CANDIDATES, _MOST_WITNESSES, _SMALL_GROUP = 20, 100, 25
_LEAST_SHARE, _LEAST_LIKENESS = 0.08, 0.38  # of a variance, and a correlation. Less does no harm
_LIKENESS_IF_SORTED = 0.6  # since sorting leaves some, which cannot all be taken out
_CHANCE, _FURTHEST = 0.002, 12  # of a false alarm; and the longest lag that is looked at
_ROWS_PER_KEY, _LEAST_LEFT = 8, 2e-4
_NEARBY, _BATCH, _SHARP = 25, 50, 15  # rows, rows, and times the usual change between batches


def noticed(
    columns: Sequence[AnyColumn],
    written: Mapping[str, Any],
    subject: str | None,
    needed: Container[str],
    notation: Notation,
) -> dict[str, Any]:
    """The settings that would say what the rows show: `subject`, and `lags` of 0 with any `time`.

    `columns` have their numbers as numbers, and `written` has every column as it was read. One that
    is `needed` stays a variable.
    """
    columns = sorted(columns, key=lambda column: str(column.name))
    used = np.asarray(sum(column.gaps.astype(np.int16) for column in columns) < len(columns))
    if used.sum() < _LEAST_ROWS:
        return {}
    found = {} if subject else _subject_among(columns, used, needed)
    subject = subject or found.get("subject")
    columns = [column for column in columns if str(column.name) != subject]
    owner = written[subject] if subject else None
    placing, ones = place(owner, None, used, notation), np.ones(len(used), int)
    for name in (str(c.name) for c in columns if _may_be_time(written[str(c.name)])):
        with suppress(InputError):  # then it has repeats, gaps or words
            timed = place(owner, written[name], used, notation)
            if timed.calendar.even or (timed.order == placing.order).all():
                placing, found = timed, found | ({} if name in needed else {"time": name})
                break
    rows = placing.order[: min(max(_MOST_CELLS // len(columns), 500), _MOST_ROWS)]
    times = {str(c.name) for c in columns if _may_be_time(written[str(c.name)])}
    columns = [c for c in columns if str(c.name) != found.get("time") and _is_used(c, ones)]
    subjects = placing.subjects[: len(rows)]
    if _are_like_neighbours(*_unsorted(columns, rows, subjects, times, "time" in found), subjects):
        return found | {"lags": 0}
    return {"subject": found["subject"]} if "subject" in found else {}


def _subject_among(
    columns: Sequence[AnyColumn], used: Codes, needed: Container[str]
) -> dict[str, Any]:
    """The column whose groups differ most, in two other columns at least."""
    free = (c for c in columns if isinstance(c, Column) and str(c.name) not in needed)
    if not (candidates := [c for c in free if _may_be_subject(c, used)][:_MOST_CANDIDATES]):
        return {}
    rows, best = np.flatnonzero(used), list[tuple[float, int, str]]()
    witnesses = columns[:: math.ceil(len(columns) / _MOST_WITNESSES)]
    values = np.array([_scores(column, rows) for column in witnesses])
    for column in candidates:
        groups = np.unique(_numbers(column, rows), return_inverse=True)[1]
        shares = _shares_between(values, groups)[[each is not column for each in witnesses]]
        if (shares > _LEAST_SHARE).sum() > 1:
            best.append((round(shares.sum(), 1), len(column.labels), str(column.name)))
    return {"subject": max(best)[2]} if best else {}


def _may_be_subject(column: Column, used: Codes) -> bool:
    """By its name, or by having too many small groups to be a cause like any other."""
    groups, rows, name = len(column.labels), int(used.sum()), str(column.name)
    if not MOST_STATES < groups < rows or column.gaps[used].any() or _TIME.search(name):
        return False
    if is_named_as_id(name) or _SUBJECT.search(name):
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
    steps, within = (np.diff(means) ** 2 / noise).mean(axis=1), (within / freedom).clip(1e-12)
    beyond = scipy.special.fdtrc(len(sizes) / 3, freedom, steps / within) < _CHANCE
    return np.asarray(beyond * (steps - within) / (2 / noise).mean())


def _may_be_time(column: AnyColumn) -> bool:
    if not isinstance(column, Column) or not column.labels:
        return False
    return bool(_TIME.search(str(column.name))) or is_time(column.labels[0])


def _is_used(column: AnyColumn, counts: Codes) -> bool:
    return isinstance(column, Measurements) or not useless_kind(column, counts)


def _is_numeric(column: AnyColumn) -> bool:
    return isinstance(column, Measurements) or has_only_numbers(column)


def _numbers(column: AnyColumn, rows: Codes) -> Floats:
    """NaN for a gap. A label counts as its place in the alphabet."""
    if isinstance(column, Measurements):
        return column.values[rows]
    labels: Any = column.labels
    numbers = labels if has_only_numbers(column) else np.argsort(np.argsort(list(map(str, labels))))
    return np.append(np.array(numbers, float), np.nan)[column.codes[rows]]


def _scores(column: AnyColumn, rows: Codes) -> Floats:
    """Its ranks, or whether it has its commonest label, with variance 1. A gap is 0."""
    values, scores = _numbers(column, rows), np.zeros(len(rows))
    if len(values := values[seen := ~np.isnan(values)]):
        if not _is_numeric(column):
            values = 1.0 * (values == np.bincount(values.astype(np.intp)).argmax())
        elif isinstance(column, Measurements) or len(column.labels) > 2:
            values = normal_scores(values, np.ones(len(values)))
        scores[seen] = (values - values.mean()) / max(values.std(), 1e-9)
    return scores


def _unsorted(
    columns: Sequence[AnyColumn], rows: Codes, groups: Codes, times: Container[str], timed: bool
) -> tuple[Floats, float]:
    """The columns' scores, less all that they owe to any columns by which the rows are sorted.

    That may be one which the table lacks, so slow changes go too, unless they look like a series'.
    It comes with the least likeness that counts in them.
    """
    placed = timed or bool(groups.any())
    scores = np.array([_scores(column, rows) for column in columns]).reshape(-1, len(rows))
    free, smooth, is_sorted = np.asarray(scores.any(axis=1)), list[Floats](), False
    numbers = [] if timed else [_numbers(column, rows) for column in columns]
    for _ in numbers:
        rest = np.flatnonzero(free).tolist()
        if not (keys := [i for i in rest if _is_sorted(columns[i], numbers[i], groups)]):
            break
        free[keys], is_sorted = False, True
        runs = np.diff(np.nan_to_num([groups, *(numbers[key] for key in keys)], nan=0.5))
        finer = np.append(0, runs.any(axis=0).cumsum())
        if any(str(columns[key].name) in times for key in keys) and groups.any():
            placed = True  # so each group is a series
            break
        if finer[-1] < len(rows) / _ROWS_PER_KEY:
            groups = finer
        elif groups.any() and groups[-1] >= len(rows) / _ROWS_PER_KEY**2:
            return scores[:0], 1  # sorted by one column after another, which leaves nothing
        else:
            smooth = [each for key in keys for each in (scores[key], np.nan_to_num(numbers[key]))]
            break
    left = less_means(scores[free], groups)
    if smooth:
        basis = np.linalg.qr(less_means(np.array(smooth), groups).T)[0]
        left -= left @ basis @ basis.T
    few_valued = sum(isinstance(c, Column) and len(c.labels) <= MOST_STATES for c in columns)
    if not placed and (is_sorted or 2 * few_valued > len(columns) or _come_in_batches(left)):
        left -= scipy.ndimage.uniform_filter1d(left, _NEARBY)
    least = _LIKENESS_IF_SORTED if is_sorted and not placed else _LEAST_LIKENESS
    return left[(left**2).mean(axis=1) > _LEAST_LEFT], least


def _come_in_batches(scores: Floats) -> bool:
    """Whether they change by a few jumps, as from one experiment to the next."""
    if scores.shape[1] < 10 * _BATCH:
        return False
    means = scipy.ndimage.uniform_filter1d(scores, _BATCH)
    jumps = ((means[:, _BATCH:] - means[:, :-_BATCH]) ** 2).sum(axis=0)
    return bool(jumps.max() > _SHARP * np.median(jumps))


def _is_sorted(column: AnyColumn, numbers: Floats, groups: Codes) -> bool:
    """Within each group. Where there are few values, they may come in any order."""
    seen = ~np.isnan(numbers)
    steps = np.diff(numbers[seen])[np.diff(groups[seen]) == 0]
    if steps.min(initial=0) == 0 or steps.max(initial=0) == 0:
        return bool(steps.any())
    values = 0 if isinstance(column, Measurements) else len(column.labels)
    if (changes := np.count_nonzero(steps)) > values * (groups[-1] + 1) or 2 * changes > len(steps):
        return False
    pairs = np.unique(groups[seen] + 1j * numbers[seen])
    return bool(changes == len(pairs) - len(np.unique(groups[seen])))


def _are_like_neighbours(left: Floats, least: float, subjects: Codes) -> bool:
    """Whether two columns are. One alone makes no false arc."""
    alike, sizes = np.zeros(len(left), bool), (left**2).mean(axis=1)
    for lag in range(1, min(_FURTHEST, len(subjects) // 10) + 1):
        same = subjects[lag:] == subjects[:-lag]
        sums = np.einsum("cr,cr,r->c", left[:, lag:], left[:, :-lag], same)
        close = np.flatnonzero(sums > least * sizes * same.sum())
        spread = (left[close, lag:] * left[close, :-lag]) ** 2 @ same
        chance = _CHANCE / max(len(left), 1) / (_FURTHEST if lag > 1 else 1)
        alike[close] |= sums[close] ** 2 > scipy.special.ndtri(chance) ** 2 * spread
    return bool(alike.sum() > 1)
