"""From correlations to a fixed-point score.

Every score here is made from a worth of sets of columns. For a set S of n columns,

    worth(S) = constants[n] - weights[n] * ln det(correlations of S, with `ridge` on the diagonal)

and a family scores worth(the child and its parents) - worth(its parents), plus a term for the
child's units, less any price of its arcs. Each worth is rounded before the subtraction, so
equivalent DAGs tie exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.jit import Array, frozen, inline
from scoring.scores import Score
from scoring.units import RIDGE, family_floor


@bundle
class Formula(NamedTuple):
    unit: float  # fixed-point steps per nat
    floor: int  # the score of a family that has parents and more than `most_columns` columns
    arc_price: int
    most_columns: int
    has_prior: bool
    ridge: float
    constants: Array  # float64[columns in a set]
    weights: Array  # likewise; all equal, or with a prior, rising in equal steps
    surcharges: Array  # float32[variables, variables]: nats on each arc's price. It may be empty


class Constants(NamedTuple):
    """All that a formula is made from."""

    score: Score
    variables: int
    row_count: int  # of the whole table, which sets the price of a parameter
    rows: float  # those that are scored
    sample_size: float
    most_columns: int
    room: int  # the most columns that a family may have even without parents
    unit: float
    surcharges: Array = frozen(np.zeros((0, 0), np.float32))

    def formula(self) -> Formula:
        score, rows, unit = self.score, self.rows, self.unit
        sizes = np.arange(4 * self.room + 1)  # two families may be pooled, before pruning
        if prior := score.prior(self.sample_size):
            ridge, constants, weights = _bge(sizes, rows, prior)
        else:
            parameters = sizes * (sizes + 3) / 2  # means, variances and covariances
            constants = -sizes * rows / 2 * math.log(2 * math.pi * math.e)
            constants -= score.price(self.row_count) * parameters
            ridge, weights = RIDGE, np.full(len(sizes), rows / 2)
        limits = family_floor(self.variables), round(score.arc_price * unit), self.most_columns
        arrays = frozen(constants), frozen(weights), self.surcharges
        return Formula(unit, *limits, prior > 0, ridge, *arrays)


def _bge(sizes: Array, rows: float, prior: float) -> tuple[float, Array, Array]:
    """Geiger and Heckerman's score, as corrected by Kuipers, Moffa and Heckerman (2014).

    The prior is centred on the means, and has two degrees of freedom more than there are columns.
    It is put on columns with a sample variance of 1, so that their units do not matter.
    """
    if not rows:
        return RIDGE, np.zeros(len(sizes)), np.zeros(len(sizes))
    spread, freedom = prior / (prior + 1), max(rows - 1, 1)
    each = math.log(prior / (rows + prior)) / 2 - rows / 2 * math.log(math.pi * rows / freedom)
    gammas = [math.lgamma((rows + 2 + n) / 2) - math.lgamma((2 + n) / 2) for n in sizes[1:]]
    weights = (rows + 2 + sizes) / 2
    scales = (2 + sizes) / 2 * math.log(spread) - weights * math.log(freedom)
    return max(spread / freedom, RIDGE), sizes * (each + scales) + np.cumsum([0, *gammas]), weights


@inline
def worth(formula: Formula, columns: int, log_determinant: float) -> int:
    nats = formula.constants[columns] - formula.weights[columns] * log_determinant
    return int(np.rint(nats * formula.unit))


@inline
def arc_price(formula: Formula, child: int, parent: int) -> int:
    if len(formula.surcharges):
        return formula.arc_price + int(formula.surcharges[child, parent] * formula.unit)
    return formula.arc_price


@inline
def gain_of_parent(
    formula: Formula,
    others: int,
    child: int,
    parent: int,
    log_child: float,
    log_parent: float,
    log_left: float,
) -> float:
    """In nats. The first three count columns: of the other parents, the child and this parent.

    The logarithms are those of the child's and the parent's variances, given the other parents,
    and of the share of that which is left once the two also know each other.
    """
    constants, weights, whole = formula.constants, formula.weights, others + child + parent
    price = constants[others + parent] + constants[others + child]
    price += formula.arc_price / formula.unit - constants[whole] - constants[others]
    variances = (weights[1] - weights[0]) * (child * log_parent + parent * log_child)
    return -weights[whole] * log_left - variances - price
