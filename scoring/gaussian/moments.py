"""From the rows of a table to the correlations of its columns, which are all that a score needs."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from scoring.bundles import bundle
from scoring.gaussian.lanes import LANES, padded, subtract_rows
from scoring.gaussian.lean import LENGTH, NO_DESIGN, Design, fill_correlations, new_design
from scoring.jit import Array, frozen, kernel

_ROWS_AT_ONCE, _COLUMNS_AT_ONCE = 128, 256  # a piece that stays in the processor's cache
_CELLS_AT_ONCE = 1 << 17


@bundle
class Moments(NamedTuple):
    """Each column has variance 1. Those of a variable's states are not correlated."""

    correlations: Array  # float64[columns * stride], flat
    stride: int
    starts: Array  # int64[variables + 1]: each variable's first column. A constant has none.
    log_scales: Array  # float64[variables]: half the log determinant of its own covariance
    design: Design = NO_DESIGN  # which a lean table has in place of the correlations

    def part(self, variables: Array) -> Self:
        widths = np.diff(self.starts)[variables]
        starts = np.append(0, widths.cumsum())
        columns = np.arange(starts[-1]) + (self.starts[variables] - starts[:-1]).repeat(widths)
        matrix = np.zeros((len(columns), padded(len(columns))))
        if self.design.cells.size:
            fill_correlations(self.design, columns, matrix)
        else:
            matrix[:, : len(columns)] = self.correlations[columns[:, None] * self.stride + columns]
        arrays = matrix.reshape(-1), starts, self.log_scales[variables]
        correlations, starts, log_scales = map(frozen, arrays)
        return type(self)(correlations, matrix.shape[1], starts, log_scales)

    def grouped(self, firsts: Array) -> Self:
        """With each run of variables, from one of the `firsts` to the next, as one variable."""
        starts, log_scales = np.append(self.starts[firsts], self.starts[-1]), self.log_scales
        return self._replace(
            starts=frozen(starts), log_scales=frozen(np.add.reduceat(log_scales, firsts))
        )

    def on_rows(self, cells: Array, arities: Array, counts: Array) -> Self:
        """Measured on some of the rows. A column that does not vary there is tied to no other."""
        matrix, log_scales = np.eye(self.starts[-1], self.stride), np.zeros(len(arities))
        if len(counts):
            correlations, stride, starts, log_scales, _ = measure(cells, arities, counts)
            places = np.arange(starts[-1]) + (self.starts - starts)[:-1].repeat(np.diff(starts))
            matrix[places[:, None], places] = correlations.reshape(-1, stride)[:, : len(places)]
        return self._replace(correlations=frozen(matrix.reshape(-1)), log_scales=frozen(log_scales))


def measure(cells: Array, arities: Array, counts: Array, lean: bool = False) -> Moments:
    """`cells` is float64[variables, rows], without gaps. A continuous variable has arity 0."""
    cells, shares = frozen(np.ascontiguousarray(cells).view()), counts / counts.sum()
    means, deviations = np.zeros((2, len(cells)))
    _describe(cells, shares, means, deviations)
    [numbers] = np.nonzero((arities == 0) & (deviations > 0))
    widths, scales, contrasts = np.zeros(len(cells), np.int64), np.zeros(len(cells)), {}
    widths[numbers], scales[numbers] = 1, list(map(math.log, deviations[numbers]))
    for variable in np.flatnonzero(arities):
        chances = np.bincount(cells[variable].astype(np.intp), shares, arities[variable])
        contrasts[variable] = _contrasts(chances)
        widths[variable] = contrasts[variable].shape[1]
        scales[variable] = sum(map(math.log, chances[chances > 0])) / 2
    starts = np.append(0, widths.cumsum())
    columns, stride = int(starts[-1]), padded(int(starts[-1]))
    correlations = np.zeros(0 if lean else columns * stride)
    whole = np.zeros((columns, len(counts)) if lean else (0, 0), np.int16)
    for rows in _slices(len(counts), max(_CELLS_AT_ONCE // stride, _ROWS_AT_ONCE)):
        design = np.zeros((len(shares[rows]), stride))
        centred = cells[numbers, rows] - cells[numbers, :1] - means[numbers, None]
        design[:, starts[numbers]] = (centred / deviations[numbers, None]).T
        for variable, by_state in contrasts.items():
            states = cells[variable, rows].astype(np.intp)
            design[:, starts[variable] : starts[variable + 1]] = by_state[states]
        if lean:
            whole[:, rows] = np.rint(design[:, :columns].T * (np.sqrt(shares[rows]) * LENGTH))
        else:
            _add_products(correlations, design.reshape(-1), -shares[rows], columns, stride)
    _mirror(correlations, 0 if lean else columns, stride)
    return Moments(frozen(correlations), stride, frozen(starts), frozen(scales), new_design(whole))


def from_covariances(covariances: Array, widths: Array) -> Moments:
    """`widths` are the numbers of each variable's columns, which may then be correlated."""
    deviations, columns = np.sqrt(np.diag(covariances)), len(covariances)
    matrix = np.zeros((columns, padded(columns)))
    matrix[:, :columns] = covariances / np.outer(deviations, deviations)
    np.fill_diagonal(matrix, 1)
    owners = np.arange(len(widths)).repeat(widths)
    scales = np.bincount(owners, list(map(math.log, deviations)), len(widths))
    starts = frozen(np.append(0, widths.cumsum()))
    return Moments(frozen(matrix.reshape(-1)), matrix.shape[1], starts, frozen(scales))


@kernel
def _describe(cells: Array, shares: Array, means: Array, deviations: Array) -> None:
    """Means are counted from the first row, which is exact however large an offset there is."""
    for variable in range(len(cells)):
        values, mean, variance = cells[variable], 0.0, 0.0
        for row, share in enumerate(shares):
            mean += share * (values[row] - values[0])
        for row, share in enumerate(shares):
            variance += share * (values[row] - values[0] - mean) ** 2
        means[variable], deviations[variable] = mean, math.sqrt(variance)


def _contrasts(chances: Array) -> Array:
    """[states, columns]. Each column sets one of the states that occur against all before it."""
    [seen] = chances.nonzero()
    totals, columns = chances[seen].cumsum(), np.zeros((len(chances), len(seen) - 1))
    for column, state in enumerate(seen[1:]):
        chance, before, both = chances[state], totals[column], totals[column + 1]
        columns[:state, column] = -math.sqrt(chance / (before * both))
        columns[state, column] = math.sqrt(before / (chance * both))
    return columns


def _slices(length: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, length, step))


@kernel
def _add_products(sums: Array, design: Array, weights: Array, columns: int, stride: int) -> None:
    """To the upper triangle. `weights` come negated."""
    for row in range(0, len(weights), _ROWS_AT_ONCE):
        rows, some = design[row * stride :], weights[row : row + _ROWS_AT_ONCE]
        for first in range(0, columns, _COLUMNS_AT_ONCE):
            last = min(first + _COLUMNS_AT_ONCE, columns)
            for column in range(last):
                line, start = sums[column * stride :], max(first, column // LANES * LANES)
                subtract_rows(line, line, rows, some, stride, column, start, last)


@kernel
def _mirror(matrix: Array, columns: int, stride: int) -> None:
    for row in range(columns):
        matrix[row * stride + row] = 1
        for column in range(row):
            matrix[row * stride + column] = matrix[column * stride + row]
