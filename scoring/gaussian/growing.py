"""Adding parents, from among all the variables."""

import math

from scoring.gaussian.families import Regressor, count_columns, family_work, regress_family, width
from scoring.gaussian.steps import Matrix, Stepper, eliminate, step_work, weigh
from scoring.jit import Array, helper, int64, vectorised
from scoring.primitives import fill
from scoring.scorer import Extender, compute_extensions, grow_parents

_CLOSE = 0.01  # nats: an extension that seems to lose less than this is scored exactly


@compute_extensions.register(Regressor)
@helper
def score_all_extensions(
    own: Regressor, extender: Extender, child: int, parents: Array
) -> tuple[int, int]:
    stepper, formula, base = extender.own, own.formula, regress_family(own, child, parents)
    fill(extender.scores, formula.floor)
    if base == formula.floor:
        return base, 100
    starts, wanted = own.moments.starts, 0
    for is_wanted in extender.wanted:
        wanted += is_wanted
    taken, family = count_columns(starts, parents), stepper.family[: len(parents) + 1]
    work = step_work(own.moments.stride, taken) * (2 + taken // 2)
    if 2 * wanted * family_work(taken + width(starts, child)) < work:  # too few to screen
        work = 0
        fill(stepper.gains, 0)
    else:
        matrix, taken = _given(own, stepper, child, parents)
        weigh(matrix, formula, stepper, taken, taken, child, extender.wanted, True)
    for place, parent in enumerate(parents):
        family[place] = parent
    for parent, gain in enumerate(stepper.gains):
        if extender.wanted[parent] and gain > -_CLOSE:
            family[-1] = parent
            extender.scores[parent] = regress_family(own, child, family)
            work += family_work(taken + 2)
        elif extender.wanted[parent] and gain > -math.inf:
            extender.scores[parent] = base + int(gain * formula.unit)
    return base, work + 20 * len(extender.wanted)


@grow_parents.register(Regressor)
@helper
def add_best_parents(
    own: Regressor, extender: Extender, child: int, parents: Array, count: int, toll: float
) -> tuple[int, int]:
    stepper, wanted = extender.own, extender.wanted
    matrix, taken = _given(own, stepper, child, parents[:count])
    work = step_work(matrix.stride, taken // 2) * (1 + taken)
    while count < len(parents):
        best = weigh(matrix, own.formula, stepper, taken, taken, child, wanted, False)
        work += step_work(matrix.stride, taken) * (2 + width(matrix.starts, child))
        work += 3 * len(wanted)
        if best < 0 or stepper.gains[best] <= toll:
            break
        parents[count], wanted[best], count = best, False, count + 1
        taken = eliminate(matrix, stepper, taken, best, stepper.variances)
    return count, work


@vectorised
def _given(own: Regressor, stepper: Stepper, child: int, parents: Array) -> tuple[Matrix, int]:
    """The whole table with these parents eliminated, and the number of their columns."""
    moments, ridge, taken = own.moments, own.formula.ridge, 0
    matrix = Matrix(moments.correlations, moments.stride, moments.starts, ridge, ridge, False)
    fill(stepper.variances, 1 + ridge)
    for other in range(len(own.formula.surcharges)):
        stepper.surcharges[other] = own.formula.surcharges[child, other]
    for parent in parents:
        taken = eliminate(matrix, stepper, taken, int64(parent), stepper.variances)
    return matrix, taken
