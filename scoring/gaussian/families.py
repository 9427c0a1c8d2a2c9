"""The score of one family: a child and its parents."""

import math
from typing import NamedTuple

from scoring.bundles import bundle
from scoring.gaussian.formulas import Formula, arc_price, worth
from scoring.gaussian.lanes import padded, subtract_rows
from scoring.gaussian.lean import correlation
from scoring.gaussian.moments import Moments
from scoring.jit import Array, helper, inline, int64
from scoring.scorer import compute_family


@bundle
class Regressor(NamedTuple):
    """What a table with continuous variables keeps in `Scorer.own`."""

    moments: Moments
    formula: Formula
    own_units: Array  # int64[variables]: what each adds to its family's score
    columns: Array  # int64: scratch, as are the next two
    rows: Array  # float64, flat: what is left of each row of a matrix, after those before it
    weights: Array  # float64: 1 over the diagonal of `rows`


@compute_family.register(Regressor)
@inline
def regress_family(own: Regressor, child: int, parents: Array) -> int:
    columns = width(own.moments.starts, child) + count_columns(own.moments.starts, parents)
    if len(parents) and columns > own.formula.most_columns:
        return own.formula.floor
    score = _score(own, child, parents)
    for parent in parents:
        score -= arc_price(own.formula, child, parent)
    return score


@inline
def width(starts: Array, variable: int) -> int:
    return starts[variable + 1] - starts[variable]


@inline
def count_columns(starts: Array, variables: Array) -> int:
    count = 0
    for variable in variables:
        count += width(starts, variable)
    return count


@inline
def list_columns(own: Regressor, count: int, variable: int) -> int:
    """Append the variable's columns to the `count` in `own.columns`. Returns the new count."""
    for column in range(own.moments.starts[variable], own.moments.starts[variable + 1]):
        own.columns[count] = column
        count += 1
    return count


@inline
def factor_row(own: Regressor, count: int, stride: int, row: int, last: int) -> None:
    """One step of Gaussian elimination on the listed columns' correlations.

    The diagonal becomes the variance of the row's column, given those before it.
    """
    line = own.rows[row * stride :]
    if own.moments.design.cells.size:
        for place in range(row, count):
            line[place] = correlation(own.moments.design, own.columns[row], own.columns[place])
    else:
        source = own.moments.correlations[own.columns[row] * own.moments.stride :]
        for place, column in enumerate(own.columns[row:count]):
            line[row + place] = source[column]
    line[row] += own.formula.ridge
    subtract_rows(line, line, own.rows, own.weights[:row], stride, row, row, last)
    own.weights[row] = 1 / max(line[row], own.formula.ridge)  # only rounding could make it less


@helper
def _score(own: Regressor, child: int, parents: Array) -> int:
    count = 0
    for parent in parents:
        count = list_columns(own, count, int64(parent))
    of_parents = _worth_of(own, count)
    return _worth_of(own, list_columns(own, count, child)) - of_parents + own.own_units[child]


@helper
def _worth_of(own: Regressor, count: int) -> int:
    """The columns are sorted first, so that a set's rounding errors are always the same."""
    columns = own.columns
    for start in range(1, count):
        column, place = columns[start], start
        while place and columns[place - 1] > column:
            columns[place] = columns[place - 1]
            place -= 1
        columns[place] = column
    for row in range(count):
        factor_row(own, count, padded(count), row, count)
    return worth(own.formula, count, -log_product(own.weights[:count]))


@inline
def log_product(factors: Array) -> float:
    logarithm, product = 0.0, 1.0
    for factor in factors:
        product *= factor
        if not 1e-200 < product < 1e200:
            logarithm, product = logarithm + math.log(product), 1.0
    return logarithm + math.log(product)


@inline
def family_work(columns: int) -> int:
    """Of scoring one family exactly, or of inverting its correlations."""
    return 200 + 80 * columns + columns * columns * (32 + columns) // 12
