"""The likelihood of a district: some variables whose errors are correlated by hidden causes.

It is maximised by residual iterative conditional fitting (Drton and Richardson 2004). Each column
in turn is regressed on its parents, and on what its spouses' errors say beyond all other errors.
A variable's later columns have its earlier ones as parents, which leaves their covariance free.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.gaussian.families import Regressor, width
from scoring.gaussian.formulas import arc_price, gain_of_parent
from scoring.jit import Array, helper, inline
from scoring.scorer import district_gain

_MOST_ERRORS, _MOST_COLUMNS = 64, 192  # the latter with those of their parents
_ROUGH_SWEEPS, _MOST_SWEEPS, _CLOSE_ENOUGH = 2, 300, 1e-5  # the last in nats
_STILL_TO_COME = 10  # after a rough fit, as a multiple of its last sweep's gain


class Space(NamedTuple):
    """The members' columns are numbered first, and then those of their other parents."""

    places: Array  # int64[variables]: each one's first column, or -1 between calls
    listed: Array  # int64[columns]: the variables that have places
    columns: Array  # int64[columns]: their numbers in the whole table
    correlations: Array  # [columns, columns]
    with_columns: Array  # [errors, columns]: the covariances of the members' errors with them
    among: Array  # [errors, errors]: and with each other
    precision: Array  # [errors, errors]: of the errors, as the model has it
    terms: Array  # int64[columns]: of one regression, the parents' columns and then the spouses'
    normal: Array  # [terms + 1, terms + 1]: their covariances, with the column itself last
    line: Array  # [errors]


def new_space(variables: int) -> Space:
    errors, columns = _MOST_ERRORS, _MOST_COLUMNS
    listed, numbers, terms = np.zeros((3, columns + errors), np.int64)
    shapes = (columns, columns), (errors, columns), (errors, errors), (errors, errors)
    rest = *map(np.zeros, shapes), terms, np.zeros((columns + errors + 1,) * 2), np.zeros(errors)
    return Space(np.full(variables, -1), listed, numbers, *rest)


@district_gain.register(Regressor)
@helper
def _gain(
    own: Regressor, space: Space, members: Array, parents: Array, spouses: Array, rough: bool
) -> int:
    listed = columns = 0
    for member in members:
        listed, columns = _place(own, space, member, listed, columns)
    errors = columns
    for member in members:
        for parent in parents[member, 1 : 1 + parents[member, 0]]:
            listed, columns = _place(own, space, parent, listed, columns)
    gain = own.formula.floor
    if errors <= _MOST_ERRORS and columns <= min(_MOST_COLUMNS, own.formula.most_columns):
        _begin(own, space, errors, columns)
        nats = _fit(own, space, members, parents, spouses, errors, columns, rough)
        gain = int(np.rint(nats * own.formula.unit)) - _prices(own, members, spouses)
    for variable in space.listed[:listed]:
        space.places[variable] = -1
    return gain


@inline
def _place(own: Regressor, space: Space, variable: int, listed: int, count: int) -> tuple[int, int]:
    """Returns the numbers of variables and of columns, of which any past the limit only count."""
    own_width = width(own.moments.starts, variable)
    if space.places[variable] >= 0:
        return listed, count
    if count + own_width > _MOST_COLUMNS or listed == len(space.listed):
        return listed, _MOST_COLUMNS + 1
    space.places[variable], space.listed[listed] = count, variable
    for column in range(own_width):
        space.columns[count + column] = own.moments.starts[variable] + column
    return listed + 1, count + own_width


@inline
def _prices(own: Regressor, members: Array, spouses: Array) -> int:
    """Those of arcs between the same pairs."""
    total, formula, starts = 0, own.formula, own.moments.starts
    for one in members:
        for other in spouses[one, 1 : 1 + spouses[one, 0]]:
            if one < other:
                widths = width(starts, one), width(starts, other)
                total -= int(gain_of_parent(formula, 0, *widths, 0.0, 0.0, 0.0) * formula.unit)
                total += arc_price(formula, one, other) - formula.arc_price
    return total


@helper
def _begin(own: Regressor, space: Space, errors: int, columns: int) -> None:
    moments = own.moments
    for row in range(columns):
        source = moments.correlations[space.columns[row] * moments.stride :]
        for place in range(columns):
            space.correlations[row, place] = source[space.columns[place]]
        space.correlations[row, row] += own.formula.ridge
    for row in range(errors):
        for place in range(columns):
            space.with_columns[row, place] = space.correlations[row, place]
        for place in range(errors):
            space.among[row, place] = space.correlations[row, place]
            space.precision[row, place] = row == place


@inline
def _fit(
    own: Regressor,
    space: Space,
    members: Array,
    parents: Array,
    spouses: Array,
    errors: int,
    columns: int,
    rough: bool,
) -> float:
    """The nats gained since the first sweep, which leaves the spouses out."""
    log_determinant = first = last = step = 0.0
    for sweep in range(1 + (_ROUGH_SWEEPS if rough else _MOST_SWEEPS)):
        for member in members:
            start = space.places[member]
            for column in range(start, start + width(own.moments.starts, member)):
                given = count = _add_terms(own, space, parents[member], 0)
                for earlier in range(start, column):
                    space.terms[count], given, count = earlier, given + 1, count + 1
                count = _add_terms(own, space, spouses[member], count) if sweep else count
                log_determinant += _regress(own, space, column, given, count, errors, columns)
        misfit = log_determinant
        for row in range(errors):
            for place in range(errors):
                misfit += space.precision[row, place] * space.among[row, place]
        value = -own.formula.weights[0] * misfit
        first, last, step = first if sweep else value, value, value - last
        if sweep and not step > _CLOSE_ENOUGH:
            break
    gain = last - first + (_STILL_TO_COME * max(step, 0) if rough else 0)
    return gain if gain > 0 else 0.0  # which also catches the NaN of columns that are copies


@helper
def _add_terms(own: Regressor, space: Space, variables: Array, count: int) -> int:
    for variable in variables[1 : 1 + variables[0]]:
        for column in range(width(own.moments.starts, variable)):
            space.terms[count], count = space.places[variable] + column, count + 1
    return count


@helper
def _regress(
    own: Regressor, space: Space, column: int, given: int, count: int, errors: int, columns: int
) -> float:
    """The first `given` of `count` terms are parents. Returns the change in the log determinant."""
    precision, line, normal, terms = space.precision, space.line, space.normal, space.terms
    before = precision[column, column]
    for row in range(errors):
        line[row] = precision[column, row]
    _add_square(precision, line, errors, -1 / before)  # which leaves that of the other errors
    terms[count] = column
    _fill_normal(space, given, count, errors)
    variance = max(_solve(normal, count, own.formula.ridge), own.formula.ridge)
    with_columns = space.with_columns
    for place in range(columns):
        with_columns[column, place] = space.correlations[column, place]
    for term in range(given):
        for place in range(columns):
            with_columns[column, place] -= (
                normal[term, count] * space.correlations[terms[term], place]
            )
    for row in range(errors):
        covariance, line[row] = with_columns[row, column], 0
        for term in range(given):
            covariance -= normal[term, count] * with_columns[row, terms[term]]
        space.among[row, column] = space.among[column, row] = covariance
        for term in range(given, count):
            line[row] += precision[row, terms[term]] * normal[term, count]
    line[column] = -1
    _add_square(precision, line, errors, 1 / variance)
    return math.log(before * variance)


@inline
def _add_square(matrix: Array, line: Array, size: int, factor: float) -> None:
    for row in range(size):
        for place in range(size):
            matrix[row, place] += factor * line[row] * line[place]


@inline
def _fill_normal(space: Space, given: int, count: int, errors: int) -> None:
    """A spouse's term is its row of the precision, times the errors."""
    precision, normal, terms = space.precision, space.normal, space.terms
    for one in range(count + 1):
        is_spouse = given <= one < count
        for row in range(errors if is_spouse else 0):
            space.line[row] = _product(precision[terms[one]], space.among[row], errors)
        for other in range(count + 1):
            if given <= other < count:
                if not is_spouse:
                    continue
                value = _product(precision[terms[other]], space.line, errors)
            elif is_spouse:
                value = 0.0
                for row in range(errors):
                    value += precision[terms[one], row] * space.with_columns[row, terms[other]]
            else:
                value = space.correlations[terms[one], terms[other]]
            normal[one, other] = normal[other, one] = value


@inline
def _product(one: Array, other: Array, size: int) -> float:
    total = 0.0
    for place in range(size):
        total += one[place] * other[place]
    return total


@inline
def _solve(normal: Array, count: int, least: float) -> float:
    """Leaves the coefficients in the last column, and returns the variance that is left."""
    for pivot in range(count):
        normal[pivot, pivot] = max(normal[pivot, pivot], least)
        for row in range(pivot + 1, count + 1):
            factor = normal[pivot, row] / normal[pivot, pivot]
            for place in range(row, count + 1):
                normal[row, place] -= factor * normal[pivot, place]
    for pivot in range(count - 1, -1, -1):
        for later in range(pivot + 1, count):
            normal[pivot, count] -= normal[pivot, later] * normal[later, count]
        normal[pivot, count] /= normal[pivot, pivot]
    return normal[count, count]
