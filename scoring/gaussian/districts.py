"""The likelihood of a district: some variables whose errors are correlated by hidden causes.

It is maximised by residual iterative conditional fitting (Drton and Richardson 2004). Each variable
in turn is regressed on its parents, and on what its spouses' errors say beyond all other errors.
Its columns share one elimination, in which the later ones have the earlier ones as parents too.
That leaves their covariance free.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.gaussian.families import Regressor, width
from scoring.gaussian.formulas import arc_price, gain_of_parent
from scoring.gaussian.narrowing import eliminate, narrow
from scoring.jit import Array, helper, inline, vectorised
from scoring.scorer import district_gain

_MOST_ERRORS, _MOST_COLUMNS = 64, 192  # the latter with those of their parents
_ROUGH_SWEEPS, _MOST_SWEEPS, _CLOSE_ENOUGH = 2, 300, 1e-5  # the last in nats
_STILL_TO_COME = 10  # after a rough fit, as a multiple of its last sweep's gain


@bundle
class Space(NamedTuple):
    """The members' columns are numbered first, and then those of their other parents."""

    places: Array  # int64[variables]: each one's first column, or -1 between calls
    widths: Array  # int64[variables]: and how many it has here
    listed: Array  # int64[columns]: the variables that have places
    columns: Array  # int64[columns]: their numbers in the whole table
    correlations: Array  # [columns, columns]
    with_columns: Array  # [errors, columns]: the covariances of the members' errors with them
    among: Array  # [errors, errors]: and with each other
    precision: Array  # [errors, errors]: of the errors, as the model has it
    terms: Array  # int64[columns]: of one member, its parents' columns, its spouses' and its own
    normal: Array  # [terms, terms]: their covariances
    slopes: Array  # [terms]: of one column's regression
    lines: Array  # [errors, errors]: for each column of one member, the errors in its residual
    line: Array  # [errors]


def new_space(variables: int) -> Space:
    errors, columns, terms = _MOST_ERRORS, _MOST_COLUMNS, _MOST_COLUMNS + _MOST_ERRORS
    return Space(
        places=np.full(variables, -1),
        widths=np.zeros(variables, np.int64),
        listed=np.zeros(terms, np.int64),
        columns=np.zeros(terms, np.int64),
        correlations=np.zeros((columns, columns)),
        with_columns=np.zeros((errors, columns)),
        among=np.zeros((errors, errors)),
        precision=np.zeros((errors, errors)),
        terms=np.zeros(terms, np.int64),
        normal=np.zeros((terms, terms)),
        slopes=np.zeros(terms),
        lines=np.zeros((errors, errors)),
        line=np.zeros(errors),
    )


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
        _gather(own, space, columns)
        errors, columns = _narrow_widest(own, space, listed, errors, columns)
        _begin(space, errors, columns)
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
    space.widths[variable] = own_width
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
def _gather(own: Regressor, space: Space, columns: int) -> None:
    moments = own.moments
    for row in range(columns):
        source = moments.correlations[space.columns[row] * moments.stride :]
        for place in range(columns):
            space.correlations[row, place] = source[space.columns[place]]
        space.correlations[row, row] += own.formula.ridge


@inline
def _narrow_widest(
    own: Regressor, space: Space, listed: int, errors: int, columns: int
) -> tuple[int, int]:
    """If it has more columns than all the others. Returns the new numbers of errors and columns."""
    widest = space.listed[0]
    for variable in space.listed[:listed]:
        if space.widths[variable] > space.widths[widest]:
            widest = variable
    start, wide = space.places[widest], space.widths[widest]
    dropped = wide - (columns - wide)
    if dropped <= 0:
        return errors, columns
    narrow(space.correlations, columns, start, wide, space.normal, own.formula.ridge)
    space.widths[widest] -= dropped
    for variable in space.listed[:listed]:
        if space.places[variable] > start:
            space.places[variable] -= dropped
    return errors - dropped if start < errors else errors, columns - dropped


@helper
def _begin(space: Space, errors: int, columns: int) -> None:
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
            given = _add_terms(space, parents[member], 0)
            count = _add_terms(space, spouses[member], given) if sweep else given
            log_determinant += _refit(own, space, member, given, count, errors, columns)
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
def _add_terms(space: Space, variables: Array, count: int) -> int:
    for variable in variables[1 : 1 + variables[0]]:
        for column in range(space.widths[variable]):
            space.terms[count], count = space.places[variable] + column, count + 1
    return count


@helper
def _refit(
    own: Regressor, space: Space, member: int, given: int, count: int, errors: int, columns: int
) -> float:
    """The first `given` of `count` terms are parents. Returns the change in the log determinant."""
    precision, line, normal = space.precision, space.line, space.normal
    start, wide, change = space.places[member], space.widths[member], 0.0
    for own_column in range(wide):  # this leaves the precision of the other errors
        column = space.terms[count + own_column] = start + own_column
        before = precision[column, column]
        for row in range(errors):
            line[row] = precision[column, row]
        _add_square(precision, line, errors, -1 / before)
        change += math.log(before)
    _fill_normal(space, given, count, count + wide, errors)
    eliminate(normal, count + wide, count + wide, own.formula.ridge)
    for own_column in range(wide):
        _substitute(normal, count + own_column, space.slopes)
        _new_error(space, given, count, count + own_column, errors, columns)
    for own_column in range(wide):
        variance = normal[count + own_column, count + own_column]
        _add_square(precision, space.lines[own_column], errors, 1 / variance)
        change += math.log(variance)
    return change


@vectorised
def _new_error(space: Space, given: int, count: int, last: int, errors: int, columns: int) -> None:
    """That of the term `last`, from its slopes on those before it."""
    with_columns, slopes, terms = space.with_columns, space.slopes, space.terms
    column, line = terms[last], space.lines[last - count]
    for place in range(columns):
        with_columns[column, place] = space.correlations[column, place]
    for row in range(errors):
        line[row] = 0
    for term in range(last):
        if given <= term < count:
            _add_multiple(line, space.precision[terms[term]], errors, slopes[term])
        else:
            source = space.correlations[terms[term]]
            _add_multiple(with_columns[column], source, columns, -slopes[term])
    line[column] = -1
    for row in range(errors):
        covariance = with_columns[row, column]
        for term in range(given):
            covariance -= slopes[term] * with_columns[row, terms[term]]
        for term in range(count, last):
            covariance -= slopes[term] * with_columns[row, terms[term]]
        space.among[row, column] = space.among[column, row] = covariance


@vectorised
def _add_square(matrix: Array, line: Array, size: int, factor: float) -> None:
    for row in range(size):
        _add_multiple(matrix[row], line, size, factor * line[row])


@vectorised
def _fill_normal(space: Space, given: int, count: int, size: int, errors: int) -> None:
    """A spouse's term is its row of the precision, times the errors."""
    precision, normal, terms, line = space.precision, space.normal, space.terms, space.line
    for one in range(size):
        for other in range(one, size):
            normal[one, other] = space.correlations[terms[one], terms[other]]
    for spouse in range(given, count):
        weights = precision[terms[spouse]]
        for row in range(errors):
            line[row] = 0
        for row in range(errors):
            _add_multiple(line, space.among[row], errors, weights[row])
        for other in range(size):
            value = 0.0
            if not given <= other < count:
                for row in range(errors):
                    value += weights[row] * space.with_columns[row, terms[other]]
            elif other <= spouse:
                for row in range(errors):
                    value += precision[terms[other], row] * line[row]
            normal[spouse, other] = normal[other, spouse] = value


@inline
def _add_multiple(target: Array, source: Array, size: int, factor: float) -> None:
    for place in range(size):
        target[place] += factor * source[place]


@inline
def _substitute(eliminated: Array, last: int, slopes: Array) -> None:
    """Find the slopes of the term `last` on those before it."""
    for pivot in range(last - 1, -1, -1):
        slope = eliminated[pivot, last]
        for later in range(pivot + 1, last):
            slope -= eliminated[pivot, later] * slopes[later]
        slopes[pivot] = slope / eliminated[pivot, pivot]
