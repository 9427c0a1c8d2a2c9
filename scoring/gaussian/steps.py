"""One step of a stepwise regression: what each parent would gain, and taking one in or out.

Adding a parent eliminates its columns from the correlations, which leaves every other column's
variance given the parents. Dropping one is the very same step on the inverse of a family's own
correlations. So `growing.py` and `pruning.py` both go through `eliminate` and `weigh`.
"""

import math
from typing import NamedTuple

from scoring.bundles import bundle
from scoring.gaussian.families import width
from scoring.gaussian.formulas import Formula, gain_of_parent
from scoring.gaussian.lanes import subtract_rows
from scoring.jit import Array, Record, helper, inline, vectorised
from scoring.primitives import copy


@bundle
class Stepper(NamedTuple):
    """Scratch space, in `Extender.own`. The first two are like those of a `Regressor`."""

    rows: Array
    weights: Array
    variances: Array  # float64[columns]: given the eliminated columns
    left: Array  # float64[columns]: given those and the child
    gains: Array  # float64[variables]: in nats, of having each candidate as a parent
    surcharges: Array  # float64[variables]: on each candidate's price, or else zeros
    family: Array  # uint16[variables]
    inverse: Array  # float64, flat: of the pooled variables' correlations
    starts: Array  # int64: the first column of each of them in it
    optional: Array  # bool: those that may still be dropped
    pooled: Record  # their log determinant, whether each is one column, and their group of rows


class Matrix(NamedTuple):
    """The correlations of the whole table, or the inverse of some of them."""

    values: Array
    stride: int
    starts: Array
    ridge: float  # still to be added to its diagonal
    least: float  # no variance can be lower, but for rounding
    inverted: bool


@vectorised
def eliminate(matrix: Matrix, stepper: Stepper, taken: int, variable: int, left: Array) -> int:
    """After the `taken` columns so far. It lowers the variances in `left`, and counts on."""
    columns = matrix.starts[-1]
    for column in range(matrix.starts[variable], matrix.starts[variable + 1]):
        next_row(matrix, stepper, taken, column, 0, columns)
        line, weight = stepper.rows[taken * matrix.stride :], stepper.weights[taken]
        for other in range(columns):
            left[other] -= weight * line[other] * line[other]
        taken += 1
    return taken


@inline
def next_row(
    matrix: Matrix, stepper: Stepper, row: int, column: int, first: int, last: int
) -> float:
    """Write the column's covariances, given those of the rows above. Returns its variance."""
    source, line = matrix.values[column * matrix.stride :], stepper.rows[row * matrix.stride :]
    weights = stepper.weights
    subtract_rows(source, line, stepper.rows, weights[:row], matrix.stride, column, first, last)
    variance = max(line[column] + matrix.ridge, matrix.least)
    weights[row] = 1 / variance
    return variance


@helper
def log_variance(matrix: Matrix, stepper: Stepper, taken: int, variable: int) -> float:
    """The log determinant of the covariance of the variable's columns, given the `taken` ones."""
    first, last, total = matrix.starts[variable], matrix.starts[variable + 1], 0.0
    for column in range(first, last):
        total += math.log(next_row(matrix, stepper, taken + column - first, column, column, last))
    return total


@helper
def weigh(
    matrix: Matrix,
    formula: Formula,
    stepper: Stepper,
    taken: int,
    parents: int,
    child: int,
    candidates: Array,
    every: bool,
) -> int:
    """Returns the candidate that gains most or, in an inverse, least; or -1 if there is none.

    It sets that one's place in `stepper.gains`, or that of `every` candidate. The child's parents
    have `parents` columns so far. A candidate's gain follows from the share of its `variance` that
    is `left` once the child is known too, so the child is eliminated once, for all of them.
    """
    starts, gains, own = matrix.starts, stepper.gains, width(matrix.starts, child)
    for other in range(len(candidates)):
        if width(starts, other) > 1 and candidates[other]:
            gains[other] = log_variance(matrix, stepper, taken, other)
    copy(stepper.variances[: starts[-1]], stepper.left)
    with_child, log_child = eliminate(matrix, stepper, taken, child, stepper.left), 0.0
    for weight in stepper.weights[taken:with_child]:
        log_child -= math.log(weight)
    # Without a prior, single columns rank by the share that is left, which spares most logarithms.
    screening = not (every or formula.has_prior)
    sign, best, record = (-1.0 if matrix.inverted else 1.0), -1, math.inf
    for other in range(len(candidates)):
        columns, column = width(starts, other), starts[other]
        variance = max(stepper.variances[column], matrix.least)
        left = max(stepper.left[column], matrix.least)
        handicap = sign * stepper.surcharges[other]
        outranked = (
            screening and columns == 1 and handicap >= 0 and sign * left >= record * variance
        )
        if outranked or not candidates[other]:
            continue
        if not matrix.inverted and (not columns or parents + own + columns > formula.most_columns):
            gains[other] = -math.inf
            continue
        if columns == 1:
            record = min(sign * left / variance, record) if handicap <= 0 else record
            log_left = math.log(left / variance)
            log_other = math.log(variance) if formula.has_prior else 0.0
        else:
            log_other = gains[other] if columns else 0.0
            log_left = log_variance(matrix, stepper, with_child, other) - log_other
        others, of_child, of_other = parents, log_child, log_other
        if matrix.inverted:
            others -= columns  # it is one of the parents, so take it out of them first
            of_child, of_other = -of_child - log_left, -of_other - log_left
        gains[other] = gain_of_parent(formula, others, own, columns, of_child, of_other, log_left)
        gains[other] -= stepper.surcharges[other]
        if best < 0 or sign * gains[other] > sign * gains[best]:
            best = other
    return best


@inline
def step_work(stride: int, taken: int) -> int:
    """Of eliminating one column."""
    return 60 + stride * (6 + taken) // 6
