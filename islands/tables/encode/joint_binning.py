"""Hartemink's (2001) binning, which keeps as much as it can of what columns say about each other.

Each column starts with many narrow bins. In turn, each merges the two neighbouring bins whose
merging loses the least mutual information with all the other columns, until few enough are left.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.tables.columns import Column, Floats
from islands.tables.encode.binning import choose_cuts
from islands.tables.limits import MAX_JOINT_STATES, check_limit

_ROWS_PER_BIN, _MOST_BINS = 8, 24  # at the start
_CELLS_AT_ONCE = 1 << 22


def joint_cuts(
    measured: Sequence[Column], others: Sequence[Column], counts: NDArray[Any], bins: int
) -> list[list[float]]:
    """The cuts of each `measured` column. The `others` have states, which stay as they are."""
    fixed = sum(len(column.labels) for column in others)
    advice = 'That is for `binning="joint"`. Choose another, or fewer columns.'
    needed = fixed + 2 * bins * len(measured)
    check_limit(needed, MAX_JOINT_STATES, "states and narrow bins", "The table", advice)
    room = (MAX_JOINT_STATES - fixed) // len(measured)
    narrow = min(counts.sum() // _ROWS_PER_BIN, _MOST_BINS, room)
    narrow = max(narrow, 2 * bins) if len(measured) + len(others) > 1 else bins
    spread = ((np.array(column.labels, float), column.frequencies(counts)) for column in measured)
    cuts = [choose_cuts(values, often, narrow, "quantile") for values, often in spread]
    columns = [*map(in_bins, measured, cuts), *others]
    starts = np.cumsum([0, *(len(column.labels) for column in columns)])
    together = _count_pairs(columns, starts, counts)
    live = [list(range(starts[index], starts[index + 1])) for index in range(len(measured))]
    while crowded := [index for index, own in enumerate(live) if len(own) > bins]:
        for index in crowded:
            rows = together[live[index]]
            rows[:, starts[index] : starts[index + 1]] = 0
            place = int(_losses(rows, starts).round(6).argmin())  # rounded, for the same ties
            kept, merged = live[index][place], live[index].pop(place + 1)
            for matrix in (together, together.T):
                matrix[kept] += matrix[merged]
                matrix[merged] = 0
            del cuts[index][place]
    return cuts


def in_bins(column: Column, cuts: Sequence[float]) -> Column:
    states = np.append(np.searchsorted(cuts, np.array(column.labels, float)), -1)
    return Column(column.name, list(range(len(cuts) + 1)), states[column.codes])


def _count_pairs(columns: Sequence[Column], starts: NDArray[Any], counts: NDArray[Any]) -> Floats:
    """[states, states]: the rows that have both. They are whole numbers, so the sums are exact."""
    together, step = np.zeros((starts[-1], starts[-1])), max(_CELLS_AT_ONCE // starts[-1], 1)
    for first in range(0, len(counts), step):
        some = counts[first : first + step]
        has = np.zeros((starts[-1], len(some)))
        for column, start in zip(columns, starts, strict=False):
            codes = column.codes[first : first + step]
            has[start + codes[codes >= 0], np.flatnonzero(codes >= 0)] = 1
        together += (has * some) @ has.T
    return together


def _losses(rows: Floats, starts: NDArray[Any]) -> Floats:
    """In nats, of merging each bin with the next. `rows` counts each bin with every state."""
    return _mixing(np.add.reduceat(rows, starts[:-1], axis=1)) - _mixing(rows[:, rows.any(axis=0)])


def _mixing(rows: Floats) -> Floats:
    def n_log_n(counts: Floats) -> Floats:
        return (counts * np.log(np.maximum(counts, 1))).sum(axis=1)

    apart = n_log_n(rows)
    return n_log_n(rows[:-1] + rows[1:]) - apart[:-1] - apart[1:]
