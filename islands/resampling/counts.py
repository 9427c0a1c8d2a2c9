"""How a batch of resamples shifts the log-likelihood of a label, given other labels."""

import math
from typing import NamedTuple

import numpy as np

from islands.resampling.lanes import LANES, sum_over_rows
from islands.tables import Table
from scoring.bundles import bundle
from scoring.discrete.rows import Grouping, Rows, group_rows, new_grouping, split_groups
from scoring.jit import Array, frozen, helper, vectorised
from scoring.primitives import fill

_WORK_PER_ROW = 12


@bundle
class CountShifter(NamedTuple):
    """Rows that agree in all their labels are merged."""

    rows: Rows  # in which every number is a constant. Their weights do not count
    mass: Array  # float32[rows]
    changes: Array  # float32[rows * LANES]: of that mass, in each resample
    grouping: Grouping  # this and the rest are scratch
    totals: Array  # float32[groups]
    log_chances: Array  # float32[rows]
    sums: Array  # float32[LANES]


def new_count_shifter(table: Table, is_counted: Array, changes: Array) -> CountShifter:
    forced = np.zeros((len(is_counted), 0), bool) if table.forced is None else table.forced
    hashes = np.zeros(len(table.counts), np.uint64)
    for column in (*table.codes[is_counted], *forced[forced.any(axis=1)]):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + column.astype(np.uint64)
    _, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
    codes = np.zeros((len(is_counted), len(firsts)), np.uint16)
    codes[is_counted] = table.codes[:, firsts][is_counted]
    rows = Rows(
        frozen(codes),
        frozen(np.ones(len(firsts), np.int32)),
        frozen(np.where(is_counted, table.arities, 1)),
        frozen(forced.take(firsts, axis=1) if forced.size else forced.copy()),
    )
    merged = np.empty((len(firsts), LANES), np.float32)
    for lane in range(LANES):
        merged[:, lane] = np.bincount(places, changes[:, lane])
    grouping = new_grouping(rows)
    return CountShifter(
        rows,
        np.bincount(places, table.mass).astype(np.float32),
        merged.reshape(-1),
        grouping,
        totals=np.zeros(len(grouping.tally), np.float32),
        log_chances=np.zeros(len(firsts), np.float32),
        sums=np.zeros(LANES, np.float32),
    )


@helper
def add_count_shifts(own: CountShifter, child: int, parents: Array, shifts: Array) -> int:
    """Returns the work done."""
    rows, grouping = own.rows, own.grouping
    fill(own.log_chances, 0)
    groups = group_rows(rows, grouping, parents)
    _add_log_totals(own, rows.forced[child], groups, np.float32(-1))
    cells = split_groups(grouping, groups, rows.codes[child], rows.arities[child])
    _add_log_totals(own, rows.forced[child], cells, np.float32(1))
    for row, is_set in enumerate(rows.forced[child]):
        if is_set:
            own.log_chances[row] = 0
    sum_over_rows(own.log_chances, own.changes, own.sums)
    for lane in range(LANES):
        shifts[lane] += own.sums[lane]
    return _WORK_PER_ROW * len(own.mass) + 4 * (groups + cells)


@vectorised
def _add_log_totals(own: CountShifter, forced: Array, count: int, sign: np.float32) -> None:
    """To each row, that of its group, of which there are at most `count`."""
    groups, totals, mass, log_chances = own.grouping.groups, own.totals, own.mass, own.log_chances
    fill(totals[:count], 0)
    for row in range(len(groups)):
        if not (len(forced) and forced[row]):
            totals[groups[row]] += mass[row]
    for group in range(count):
        if totals[group] > 0:
            totals[group] = sign * math.log(np.float64(totals[group]))
    for row in range(len(groups)):
        log_chances[row] += totals[groups[row]]
