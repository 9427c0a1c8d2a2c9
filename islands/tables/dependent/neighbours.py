"""Whether rows are like their neighbours as in a series, or only because they were sorted."""

import math
from collections.abc import Container, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from islands.tables.cells.measurements import Measurements
from islands.tables.cells.sheet import AnyColumn
from islands.tables.columns import Codes, Column, Floats
from islands.tables.dependent.sums import less_means, standardised
from islands.tables.encode.looks import has_only_numbers
from islands.tables.ranks import normal_scores

_LEAST_LIKENESS, _LEAST_HARM = 0.38, 0.4  # a correlation, and a sum of such squared, over all lags
_LIKENESS_IF_SORTED = 0.6  # since sorting leaves some, which cannot all be taken out
_CHANCE, _FURTHEST = 0.002, 12  # of a false alarm; and the longest lag that is looked at
_SHORT, _FEW_VALUES = 100, 5  # rows, and values of a column
_ROWS_PER_KEY, _LEAST_LEFT, _UNSORTED = 8, 2e-4, 0.03  # the last is a share of a key's steps
_MOST_RISING, _LONGEST_CYCLE = 100, 64  # columns that are compared, and rows
_NEARBY, _BATCH, _SHARP = 25, 50, 15  # rows, rows, and times the usual change between batches
_ONE_WAY, _APART = 0.4, 0.4  # the mean sign of a column's steps, and a correlation of those


def are_series(
    columns: Sequence[AnyColumn], rows: Codes, subjects: Codes, times: Container[str], timed: bool
) -> bool:
    """Whether two columns are, in these `rows`. One alone makes no false arc."""
    if len(columns) < 2:
        return False
    left, least = _unsorted(columns, rows, subjects, times, timed)
    return _are_like_neighbours(left, least, subjects) or _rise_apart(columns, rows, subjects)


def _is_numeric(column: AnyColumn) -> bool:
    return isinstance(column, Measurements) or has_only_numbers(column)


def numbers_of(column: AnyColumn, rows: Codes) -> Floats:
    """NaN for a gap. A label counts as its place in the alphabet."""
    if isinstance(column, Measurements):
        return column.values[rows]
    labels: Any = column.labels
    numbers = labels if has_only_numbers(column) else np.argsort(np.argsort(list(map(str, labels))))
    return np.append(np.array(numbers, float), np.nan)[column.codes[rows]]


def scores_of(column: AnyColumn, rows: Codes) -> Floats:
    """Its ranks, or whether it has its commonest label, with variance 1. A gap is 0."""
    values, scores = numbers_of(column, rows), np.zeros(len(rows))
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
    scores = np.array([scores_of(column, rows) for column in columns]).reshape(-1, len(rows))
    if not placed and (cycle := _cycle_in(scores)) > 1:
        scores = less_means(scores, np.arange(len(rows)) % cycle).round(9)
    free, smooth, is_sorted = np.asarray(scores.any(axis=1)), list[Floats](), False
    numbers = [] if timed else [numbers_of(column, rows) for column in columns]
    for _ in numbers:
        rest = np.flatnonzero(free).tolist()
        keys = [index for index in rest if _is_sorted(columns[index], numbers[index], groups)]
        if not (keys := keys or ([] if is_sorted or placed else _lone_lasting(scores))):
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
    tied = sum(isinstance(c, Column) and _ROWS_PER_KEY * len(c.labels) < len(rows) for c in columns)
    if groups.any() and not placed and 2 * tied > len(columns):
        return scores[:0], 1  # a sort keeps like rows together, in an order of its own
    left = less_means(scores[free], groups)
    if smooth:
        basis = np.linalg.qr(less_means(np.array(smooth), groups).T)[0]
        left -= left @ basis @ basis.T
    few_valued = sum(
        (isinstance(c, Column) and len(c.labels) <= _FEW_VALUES) or not _is_numeric(c)
        for c in columns
    )
    if not placed and (is_sorted or 2 * few_valued > len(columns) or _come_in_batches(left)):
        left -= _moving_means(left, _NEARBY)
    least = _LIKENESS_IF_SORTED if is_sorted and not placed else _LEAST_LIKENESS
    return left[(left**2).mean(axis=1) > _LEAST_LEFT], least


def _cycle_in(scores: Floats) -> int:
    """The rows after which some columns repeat exactly, as the conditions of an experiment do."""
    cycle, open_ = 1, np.asarray(scores.any(axis=1))
    for period in range(2, min(scores.shape[1] // 3, _LONGEST_CYCLE) + 1):
        start = scores[:, : 3 * _LONGEST_CYCLE]
        likely = np.flatnonzero(open_ & (start[:, period:] == start[:, :-period]).all(axis=1))
        exact = likely[(scores[likely, period:] == scores[likely, :-period]).all(axis=1)]
        if len(exact) and 3 * math.lcm(cycle, period) <= scores.shape[1]:
            cycle, open_[exact] = math.lcm(cycle, period), False
    return cycle


def _moving_means(columns: Floats, rows: int) -> Floats:
    """Every table is looked at, and scipy's filters would take longer to import than to run."""
    sums = np.pad(columns, ((0, 0), (rows // 2 + 1, (rows - 1) // 2)), "symmetric").cumsum(axis=1)
    return (sums[:, rows:] - sums[:, :-rows]) / rows


def _lone_lasting(scores: Floats) -> list[int]:
    """A column that comes in long runs, as a survey's regions do, if no other does."""
    changes = np.count_nonzero(np.diff(scores), axis=1)
    common = abs(scores).max(axis=1) < 3  # a rare state has long runs of its absence
    lasting = np.flatnonzero((changes > 0) & (_NEARBY * changes < scores.shape[1]) & common)
    return lasting.tolist() if len(lasting) == 1 else []


def _come_in_batches(scores: Floats) -> bool:
    """Whether they change by a few jumps, as from one experiment to the next."""
    if scores.shape[1] < 10 * _BATCH:
        return False
    means = _moving_means(scores, _BATCH)
    jumps = ((means[:, _BATCH:] - means[:, :-_BATCH]) ** 2).sum(axis=0)
    return bool(jumps.max() > _SHARP * np.median(jumps))


def _is_sorted(column: AnyColumn, numbers: Floats, groups: Codes) -> bool:
    """Within each group. Where there are few values, they may come in any order."""
    seen = ~np.isnan(numbers)
    steps = np.diff(numbers[seen])[np.diff(groups[seen]) == 0]
    against, along = sorted((np.sum(steps < 0), np.sum(steps > 0)))
    if against <= _UNSORTED * len(steps) and (against == 0 or 3 * against < along):
        return bool(along)
    values = 0 if isinstance(column, Measurements) else len(column.labels)
    if (changes := np.count_nonzero(steps)) > values * (groups[-1] + 1) or 2 * changes > len(steps):
        return False
    pairs = np.unique(groups[seen] + 1j * numbers[seen])
    return bool(changes == len(pairs) - len(np.unique(groups[seen])))


def _are_like_neighbours(left: Floats, least: float, subjects: Codes) -> bool:
    alike, harm, sizes = np.zeros(len(left), bool), np.zeros(len(left)), (left**2).mean(axis=1)
    for lag in range(1, min(_FURTHEST, len(subjects) // 10) + 1):
        same = subjects[lag:] == subjects[:-lag]
        sums = np.einsum("cr,cr,r->c", left[:, lag:], left[:, :-lag], same)
        likeness = sums / sizes / max(same.sum(), 1)
        if lag == 1 and len(subjects) < _SHORT and (likeness > max(least, 0.5)).sum() > 1:
            # No column alone has enough rows to show it, so all count together.
            units = standardised(left)
            spread = np.linalg.norm(units.T @ units) / len(subjects) / np.sqrt(same.sum())
            alike |= likeness.sum() > -NormalDist().inv_cdf(_CHANCE) * spread
        close = np.flatnonzero(likeness > least / 2)
        spread = (left[close, lag:] * left[close, :-lag]) ** 2 @ same
        chance = _CHANCE / max(len(left), 1) / (_FURTHEST if lag > 1 else 1)
        sure = close[sums[close] ** 2 > NormalDist().inv_cdf(chance) ** 2 * spread]
        alike[sure] |= likeness[sure] > least
        harm[sure] += likeness[sure] ** 2 * (least == _LEAST_LIKENESS)
    return bool((alike | (harm > _LEAST_HARM)).sum() > 1)


def _rise_apart(columns: Sequence[AnyColumn], rows: Codes, subjects: Codes) -> bool:
    """Whether two go mostly one way, by steps of their own. A key and its copies have the same."""
    same, ranks = np.diff(subjects) == 0, list[Floats]()
    least = max(_ONE_WAY * same.sum(), 3.5 * np.sqrt(same.sum()))
    for column in filter(_is_numeric, columns):
        steps = np.nan_to_num(np.diff(numbers_of(column, rows))[same])
        rises = abs(np.sign(steps).sum()) > least and np.mean(steps == 0) < 0.2
        if rises and np.ptp(steps) > abs(steps[0]) / 4 and len(ranks) < _MOST_RISING:
            ranks.append(normal_scores(steps, np.ones(len(steps))))
    return len(ranks) > 1 and bool(np.abs(np.corrcoef(ranks)).min() < _APART)
