"""Add up the products of a tall table's columns, a batch at a time. It loads numba.

Each column is rounded to whole numbers, so the sums are exact, however the rows are split up.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from islands.cores import one_blas_thread
from islands.preparation.columns import score_columns
from islands.stats.ranks import evenly_spread, normal_scores
from islands.tables.columns import Codes, Floats
from islands.tables.table import Table, Totals
from scoring.bundles import bundle
from scoring.jit import Array, frozen, kernel, vectorised
from scoring.primitives import fill

_MOST_KNOTS = 129  # of a column, so that seven steps of a binary search find a cell's line
_LARGEST = 1 << 20  # a column's greatest height, so that a product is at most 2 ** 40
_ROWS_AT_ONCE = 1000  # a float holds the sum of so many such products exactly


@bundle
class Rulers(NamedTuple):
    """Each column as straight lines through some knots of its variable, as a sample has them."""

    owners: Array  # int64[columns]: the variable
    starts: Array  # int64[columns + 1]: its first knot
    knots: Array  # float64, ascending for each column
    heights: Array  # float64: the column at each knot, at most _LARGEST in size
    slopes: Array  # float64: from each knot to the next
    bounds: Array  # float64[variables, 2]: a row with a gap, or a cell outside them, is left out
    units: Array  # float64[columns]: what a height of 1 stands for
    groups: Array  # int64[columns]: which of the `score_columns` it is, or is a state of
    arities: Array  # int64[score columns]: 0 for one of numbers


def rulers_of(sample: Table, without_extremes: bool = False) -> Rulers:
    """The sample must have no gaps. A number beyond it by more than its whole range counts as only
    that far beyond, or its row is left out if the totals are to be `without_extremes`.
    """
    cells, arities, firsts = score_columns(sample)
    low, high = sample.codes.min(axis=1), sample.codes.max(axis=1)
    reach = np.column_stack([2 * low - high, 2 * high - low])
    bounds = reach if without_extremes else np.full_like(reach, [-np.inf, np.inf])
    lines: list[tuple[int, int, Floats, Floats]] = []
    for index, columns in enumerate(np.split(cells, firsts[1:])):
        own, first = sample.codes[index], firsts[index]
        states = arities[first]
        if states:
            knots = np.arange(max(states, 2), dtype=float)
            lines += [(index, first, knots, 1.0 * (knots == state)) for state in range(states)]
            continue
        rows = None
        for group, column in enumerate(columns, first):
            if np.ptp(column) > 0 and np.array_equal(column, own):
                lines.append((index, group, reach[index], reach[index] - own[0]))
            elif np.ptp(column) > 0:
                rows = _rows_at_knots(own, sample.counts) if rows is None else rows
                lines.append((index, group, own[rows], column[rows] - column[0]))
    owners, groups, all_knots, heights = zip(*lines, strict=True)
    units = np.array([abs(each).max() / _LARGEST for each in heights])
    starts = np.cumsum([0, *map(len, all_knots)])
    scaled = np.concatenate(heights) / units.repeat(np.diff(starts))
    knots = np.concatenate(all_knots)
    with np.errstate(all="ignore"):  # a column's last knot has no slope
        slopes = np.diff(scaled) / np.diff(knots)
    arrays = owners, starts, knots, scaled, slopes, bounds, units, groups, arities
    return Rulers(*(frozen(np.array(each)) for each in arrays))


def _rows_at_knots(values: Floats, counts: Codes) -> Codes:
    """One for each value or, if those are many, for some whose ranks are evenly spread."""
    rows = np.unique(values, return_index=True)[1]
    if len(rows) <= _MOST_KNOTS:
        return rows
    return rows[evenly_spread(normal_scores(values, counts)[rows], _MOST_KNOTS)]


@one_blas_thread
def sums_of(rulers: Rulers, codes: Floats) -> Any:
    """The products of the columns and of a last one of ones, as Python's whole numbers."""
    rulers = Rulers(*(frozen(each.view()) for each in rulers))
    columns = np.empty((len(rulers.owners) + 1, _ROWS_AT_ONCE))
    lines = np.empty(_ROWS_AT_ONCE, np.uint64)
    total, part = np.zeros((len(columns),) * 2, object), np.zeros((len(columns),) * 2, np.int64)
    for number, first in enumerate(range(0, codes.shape[1], _ROWS_AT_ONCE), 1):
        _measure(rulers, codes, first, columns, lines)
        part += (columns @ columns.T).astype(np.int64)
        if number % 1000 == 0:  # before it could overflow
            total, part = total + part.astype(object), 0 * part
    return total + part.astype(object)


def totals_from(rulers: Rulers, sums: Iterable[Any]) -> Totals:
    whole: Any = sum(sums)
    kept = _telling_columns(rulers, whole[-1, :-1])
    rows, firsts, units = whole[-1, -1], whole[-1, kept], rulers.units[kept]
    scatter = (rows * whole[np.ix_(kept, kept)] - np.outer(firsts, firsts)).astype(float)
    widths = np.bincount(rulers.groups[kept], minlength=len(rulers.arities))
    return Totals(rows, widths, scatter / rows**2 * np.outer(units, units))


def _telling_columns(rulers: Rulers, sums: Any) -> Codes:
    """All of numbers, and the states that some row has, less the first such of each variable."""
    is_state = rulers.arities[rulers.groups] > 0
    seen = np.flatnonzero(is_state & (sums > 0))
    later = seen[1:][np.diff(rulers.groups[seen]) == 0]
    return np.union1d(np.flatnonzero(~is_state), later)


@kernel
def _measure(rulers: Rulers, codes: Array, first: int, columns: Array, lines: Array) -> None:
    """The rows from `first` on. One that is left out, or past the end, is all zeros."""
    count = min(columns.shape[1], codes.shape[1] - first)
    for column in range(len(columns)):
        fill(columns[column][count:], 0)
    used = columns[len(columns) - 1][:count]
    fill(used, 1)
    for variable in range(len(codes)):
        low, high = rulers.bounds[variable, 0], rulers.bounds[variable, 1]
        cells = codes[variable][first:]
        for row in range(count):
            used[row] = used[row] if (low <= cells[row]) & (cells[row] <= high) else 0.0
    for column, variable in enumerate(rulers.owners):
        start, stop = rulers.starts[column], rulers.starts[column + 1]
        ruler = rulers.knots[start:stop], rulers.heights[start:stop], rulers.slopes[start:stop]
        _read_off(*ruler, codes[variable][first:], used, lines[:count], columns[column])


@vectorised
def _read_off(
    knots: Array, heights: Array, slopes: Array, cells: Array, used: Array, lines: Array, out: Array
) -> None:
    """All the rows take each step of a binary search together, which keeps the processor busy."""
    fill(lines, 0)
    left, least, most = np.uint64(len(knots) - 1), knots[0], knots[-1]
    while left > 1:
        half = left >> np.uint64(1)
        for row in range(len(lines)):
            lines[row] += half * np.uint64(knots[lines[row] + half] <= cells[row])
        left -= half
    for row in range(len(lines)):
        line, value = lines[row], cells[row] if cells[row] > least else least
        height = heights[line] + ((value if value < most else most) - knots[line]) * slopes[line]
        out[row] = np.rint(height) * used[row]
