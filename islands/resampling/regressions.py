"""How a batch of resamples shifts the log-likelihood of a regression.

For a set of columns whose mean products are the matrix S, and whose sums of products a resample
changes by D, the shift is -trace(inverse(S) D) / 2. A family's is that of the whole family less
that of its parents. So the rows are read only once for each pair of columns.
"""

from typing import NamedTuple

import numpy as np

from islands.preparation.columns import all_columns
from islands.resampling.lanes import LANES, Memo, look_up, new_memo, sum_over_rows
from islands.tables import Table
from islands.tables.limits import MAX_FAMILY_COLUMNS
from islands.tables.table import Totals
from scoring.bundles import bundle
from scoring.jit import Array, frozen, helper, inline, int64, sparse_zeros, vectorised
from scoring.primitives import fill, mix

_RIDGE = 1e-5  # far above the rounding of the columns, which an exact fit would magnify
_MOST_PAIRS, _WORK_PER_ROW = 1 << 17, 6


@bundle
class RegressionShifter(NamedTuple):
    """Column 0 is constant, since the rows of one experiment have means of their own."""

    cells: Array  # float32[columns, rows], standardised
    starts: Array  # int64[variables + 1]: each variable's first column
    mass: Array  # float64[rows]
    changes: Array  # float32[rows * LANES]: of that mass, in each resample
    forced: Array  # bool[variables, rows or 0]
    experiments: Array  # as `Table.experiments`
    correlations: Array  # float64[columns, columns] of a tall table's every row, or else empty
    pairs: Memo  # float64: a pair's entries of D, and then that of S
    products: Array  # float64[rows]. This and the rest are scratch
    columns: Array  # int64: those of a family, with the child's last
    factor: Array  # float64[columns, columns]: the Cholesky factor of S
    inverse: Array  # likewise: rows of its inverse


def new_regression_shifter(
    table: Table, changes: Array, totals: Totals | None
) -> RegressionShifter:
    """The rows of `table` may be a sample, of a tall table whose `totals` are scored."""
    cells = np.ones((1, len(table.counts)), np.float32)
    starts, correlations = np.ones(len(table.names) + 1, np.int64), np.zeros((0, 0))
    if table.linear:
        cells = np.vstack([cells, np.nan_to_num(all_columns(table)[0])], dtype=np.float32)
        starts[1:] += table.widths.cumsum()
    if totals and len(covariances := totals.covariances) == len(cells) - 1:
        deviations, correlations = np.sqrt(np.diag(covariances)), np.eye(len(cells))
        correlations[1:, 1:] = covariances / np.outer(deviations, deviations)
        changes = changes * np.float32((totals.rows / table.effective_rows) ** 0.5)
    forced = np.zeros((len(table.names), 0), bool) if table.forced is None else table.forced
    most = min(len(cells), 1 + MAX_FAMILY_COLUMNS + int(table.widths.max()))
    return RegressionShifter(
        cells,
        starts,
        table.mass.astype(float),
        changes.reshape(-1),
        frozen(forced.copy()),
        frozen(table.experiments.copy()),
        correlations,
        new_memo(min(4 * len(cells) ** 2, _MOST_PAIRS), LANES + 1, np.float64),
        products=np.zeros(len(table.counts)),
        columns=np.zeros(most, np.int64),
        factor=sparse_zeros((most, most), np.float64),
        inverse=sparse_zeros((most, most), np.float64),
    )


@vectorised
def add_regression_shifts(
    own: RegressionShifter, child: int, parents: Array, sign: float, shifts: Array
) -> int:
    """Times `sign`. Returns the work done."""
    columns, inverse, given = own.columns, own.inverse, 1
    for parent in parents:
        given = _list_columns(own, given, int64(parent))
    count = _list_columns(own, given, child)
    work = _factorise(own, child, count)
    for row in range(given, count):
        _invert_row(own.factor, row, inverse[row])
    for one in range(count):
        for other in range(one + 1):
            weight = 0.0
            for row in range(max(given, one), count):
                weight += inverse[row, one] * inverse[row, other]
            weight *= sign / 2 if one == other else sign
            pair = own.pairs.vectors[_pair(own, child, columns[one], columns[other])[0]]
            for lane in range(len(shifts)):
                shifts[lane] -= weight * pair[lane]
    return work + count * count * (20 + count // 2)


@inline
def _list_columns(own: RegressionShifter, count: int, variable: int) -> int:
    for column in range(own.starts[variable], own.starts[variable + 1]):
        own.columns[count] = column
        count += 1
    return count


@helper
def _factorise(own: RegressionShifter, child: int, count: int) -> int:
    """Returns the work of reading the rows."""
    factor, work = own.factor, 0
    for one in range(count):
        for other in range(one + 1):
            place, reading = _pair(own, child, own.columns[one], own.columns[other])
            left, work = own.pairs.vectors[place, LANES], work + reading
            for earlier in range(other):
                left -= factor[one, earlier] * factor[other, earlier]
            if other < one:
                factor[one, other] = left / factor[other, other]
            else:
                factor[one, one] = np.sqrt(max(left, 0.0) + _RIDGE)
    return work


@helper
def _invert_row(factor: Array, row: int, line: Array) -> None:
    """It holds the coefficients of that column's residual, over its standard deviation."""
    fill(line[:row], 0)
    line[row] = 1
    for column in range(row, -1, -1):
        line[column] /= factor[column, column]
        for earlier in range(column):
            line[earlier] -= line[column] * factor[column, earlier]


@inline
def _pair(own: RegressionShifter, child: int, one: int, other: int) -> tuple[int, int]:
    """Its place in the memo, and the work. The rows in which the child was set are left out."""
    key = mix(own.experiments[child] << 44 | max(one, other) << 22 | min(one, other))
    place, is_new = look_up(own.pairs, key)
    if not is_new:
        return place, 0
    _measure_pair(own, own.forced[child], one, other, own.pairs.vectors[place])
    return place, _WORK_PER_ROW * len(own.mass)


@helper
def _measure_pair(own: RegressionShifter, forced: Array, one: int, other: int, pair: Array) -> None:
    total = mass = 0.0
    for row in range(len(own.mass)):
        own.products[row] = 0
        if not (len(forced) and forced[row]):
            own.products[row] = np.float64(own.cells[one, row]) * own.cells[other, row]
            total += own.mass[row] * own.products[row]
            mass += own.mass[row]
    sum_over_rows(own.products, own.changes, pair[:LANES])
    pair[LANES] = own.correlations[one, other] if len(own.correlations) else total / max(mass, 1e-9)
