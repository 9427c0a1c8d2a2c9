"""Dropping parents. It works on the inverse of the pooled variables' own correlations."""

import math

from scoring.gaussian.families import (
    Regressor,
    factor_row,
    family_work,
    list_columns,
    log_product,
    width,
)
from scoring.gaussian.formulas import arc_price, gain_of_parent, worth
from scoring.gaussian.lanes import LANES, padded, subtract_rows
from scoring.gaussian.lean import product_work
from scoring.gaussian.steps import (
    Matrix,
    Stepper,
    eliminate,
    log_variance,
    next_row,
    step_work,
    weigh,
)
from scoring.jit import Array, helper, inline, int64, vectorised
from scoring.primitives import copy, fill
from scoring.scorer import ABSENT, OPTIONAL, Extender, pool_variables, prune_parents


@pool_variables.register(Regressor)
@vectorised
def invert(own: Regressor, extender: Extender, members: Array) -> int:
    """Elimination on the correlations, with an identity matrix beside them, gives its factor."""
    stepper, size, singles = extender.own, 0, True
    for place, member in enumerate(members):
        stepper.starts[place], size = size, list_columns(own, size, int64(member))
        singles &= size == place + 1
    stepper.starts[len(members)], wide, stride = size, padded(2 * size), padded(size)
    for row in range(size):
        beside = own.rows[row * wide + size : (row + 1) * wide]
        fill(beside, 0)
        beside[row] = 1
        factor_row(own, size, wide, row, size + row + 1)
    stepper.pooled["log_determinant"] = -log_product(own.weights[:size])
    stepper.pooled["singles"] = singles
    for row in range(size):
        own.weights[row] = -own.weights[row]
    zeros = stepper.left[: size + LANES]
    fill(zeros, 0)
    for row in range(size):
        line, factor = stepper.inverse[row * stride :], own.rows[row * wide + size :]
        subtract_rows(zeros, line, factor, own.weights[row:size], wide, row, 0, size)
    return family_work(size) + size * size // 2 * product_work(own.moments.design)


@prune_parents.register(Regressor)
@helper
def drop_worst_parents(
    own: Regressor,
    extender: Extender,
    members: Array,
    child: int,
    roles: Array,
    most: int,
    toll: float,
) -> tuple[int, int]:
    stepper, formula = extender.own, own.formula
    starts = stepper.starts[: len(members) + 1]
    size, own_columns = starts[-1], width(starts, child)
    matrix = Matrix(stepper.inverse, padded(size), starts, 0.0, 0.1, True)
    for column in range(size):
        stepper.variances[column] = matrix.values[column * (matrix.stride + 1)]
    quick = stepper.pooled["singles"] and not formula.has_prior
    if len(formula.surcharges):
        for place, member in enumerate(members):
            stepper.surcharges[place] = formula.surcharges[members[child], member]
    if quick:
        dropped = _drop_singles(own, matrix, stepper, child, roles, most, toll)
    else:
        dropped = _drop_any(own, matrix, stepper, child, roles, most, toll)
    # Taking columns out multiplies the determinant by that of their part of the inverse.
    of_family = stepper.pooled["log_determinant"] - log_product(stepper.weights[:dropped])
    of_parents = of_family + log_variance(matrix, stepper, dropped, child)
    score = worth(formula, size - dropped, of_family) + own.own_units[members[child]]
    score -= worth(formula, size - dropped - own_columns, of_parents)
    for place, role in enumerate(roles):
        score -= arc_price(formula, members[child], members[place]) * (role != ABSENT)
    return score, (1 + dropped) * step_work(matrix.stride, dropped // 2) * (1 if quick else 3)


@helper
def _drop_any(
    own: Regressor,
    matrix: Matrix,
    stepper: Stepper,
    child: int,
    roles: Array,
    most: int,
    toll: float,
) -> int:
    """Returns the number of columns that it has dropped."""
    optional, count, dropped, size = stepper.optional[: len(roles)], 0, 0, matrix.starts[-1]
    for place, role in enumerate(roles):
        optional[place], count = role == OPTIONAL, count + (role != ABSENT)
        if role == ABSENT and place != child:
            dropped = eliminate(matrix, stepper, dropped, place, stepper.variances)
    while True:
        kept = size - dropped - width(matrix.starts, child)
        worst = weigh(matrix, own.formula, stepper, dropped, kept, child, optional, False)
        fits = count <= most and size - dropped <= own.formula.most_columns
        if worst < 0 or (fits and stepper.gains[worst] > toll):
            return dropped
        roles[worst], optional[worst], count = ABSENT, False, count - 1
        dropped = eliminate(matrix, stepper, dropped, worst, stepper.variances)


@vectorised
def _drop_singles(
    own: Regressor,
    matrix: Matrix,
    stepper: Stepper,
    child: int,
    roles: Array,
    most: int,
    toll: float,
) -> int:
    """The same with less work, where the partial correlation with the child decides all."""
    formula, size, dropped = own.formula, len(roles), 0
    variances, covariances, shares = stepper.variances, stepper.left, stepper.gains
    price = toll - gain_of_parent(formula, 0, 1, 1, 0.0, 0.0, 0.0)
    enough = -math.expm1(-price / formula.weights[0])
    handicaps = stepper.surcharges  # each becomes the share of the unexplained part that it costs
    for place in range(size if len(formula.surcharges) else 0):
        handicaps[place] = math.expm1(handicaps[place] / formula.weights[0])
    copy(matrix.values[child * matrix.stride :][:size], covariances)
    absent = 0  # the next place that might be absent from the start
    while True:
        while absent < size and (roles[absent] != ABSENT or absent == child):
            absent += 1
        worst, absent = absent, absent + 1
        if worst >= size:
            for place in range(size):
                share = covariances[place] * covariances[place] / max(variances[place], 0.1)
                share -= handicaps[place] * max(variances[child] - share, 0.0)
                shares[place] = share if roles[place] == OPTIONAL else math.inf
            worst, least = _lowest(shares[:size])
            fits = size - dropped <= min(most + 1, formula.most_columns)
            if least == math.inf or (fits and least > enough * variances[child]):
                return dropped
            roles[worst] = ABSENT
        next_row(matrix, stepper, dropped, worst, 0, size)
        line, weight = stepper.rows[dropped * matrix.stride :], stepper.weights[dropped]
        through, dropped = weight * line[child], dropped + 1
        for place in range(size):
            variances[place] -= weight * line[place] * line[place]
            covariances[place] -= through * line[place]


@inline
def _lowest(values: Array) -> tuple[int, float]:
    best, least = 0, math.inf
    for place, value in enumerate(values):
        if value < least:
            best, least = place, value
    return best, least
