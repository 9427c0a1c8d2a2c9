"""The `adaptive` score, in which the data choose each family's prior.

It averages the marginal likelihood over a ladder of priors. Each rung is some imaginary rows that
are spread evenly over the family's table, as in BDeu, and some that follow the child's own
frequencies. A low rung suits a child that its parents nearly determine, and a high one a child that
they hardly move.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.discrete.formulas import Formula
from scoring.jit import Array, helper, inline
from scoring.primitives import fill

_SLOTS, _KEY = 1 << 15, 3


class Ladder(NamedTuple):
    """One thread's scratch space."""

    fits: Array  # int64[rungs]: the sums so far
    shares: Array  # float64[states]: the child's frequencies
    memo: Array  # int64[slots, _KEY + rungs]: the arguments of `_add_terms`, and their terms


def new_ladder(formula: Formula, arities: Array) -> Ladder:
    rungs = len(formula.rungs)
    memo = np.zeros((_SLOTS if rungs else 1, _KEY + rungs), np.int64)
    return Ladder(np.zeros(rungs, np.int64), np.zeros(arities.max()), memo)


@helper
def find_shares(
    formula: Formula, ladder: Ladder, column: Array, weights: Array, arity: int
) -> None:
    """Each state gets one row more than it has."""
    shares, total = ladder.shares[:arity], arity * formula.row_weight
    fill(shares, formula.row_weight)
    for row in range(len(weights)):
        shares[column[row]] += weights[row]
        total += weights[row]
    for state in range(arity):
        shares[state] /= total


@inline
def add_cell(
    formula: Formula, ladder: Ladder, count: int, configurations: float, arity: int, state: int
) -> None:
    even, own = 1 / (configurations * arity), ladder.shares[state] / configurations
    _add_terms(formula, ladder, count, even, own, 1)


@inline
def add_configuration(formula: Formula, ladder: Ladder, count: int, configurations: float) -> None:
    _add_terms(formula, ladder, count, 1 / configurations, 1 / configurations, -1)


@helper
def take_average(formula: Formula, ladder: Ladder) -> int:
    """The fit. This clears the sums for the next."""
    best, total = ladder.fits[0], 0.0
    for fit in ladder.fits:
        best = max(best, fit)
    for fit in ladder.fits:
        total += math.exp((fit - best) / formula.unit)
    fill(ladder.fits, 0)
    return best + int(np.rint(math.log(total / len(ladder.fits)) * formula.unit))


@inline
def _add_terms(
    formula: Formula, ladder: Ladder, count: int, even: float, own: float, sign: int
) -> None:
    """`even` and `own` are the shares that these rows get of a rung's two parts."""
    if count:
        one, other = np.float64(even).view(np.int64), np.float64(own).view(np.int64)
        slot = count + (one >> 40) * 1021 + (other >> 32) * 7919
        entry = ladder.memo[slot & (len(ladder.memo) - 1)]
        if entry[0] != one or entry[1] != other or entry[2] != count:
            entry[0], entry[1], entry[2] = one, other, count
            _work_out(formula, entry, count / formula.row_weight, even, own)
        for rung in range(len(ladder.fits)):
            ladder.fits[rung] += sign * entry[_KEY + rung]


@helper
def _work_out(formula: Formula, entry: Array, rows: float, even: float, own: float) -> None:
    for rung in range(len(formula.rungs)):
        prior = formula.rungs[rung, 0] * even + formula.rungs[rung, 1] * own
        nats = math.lgamma(rows + prior) - math.lgamma(prior)
        entry[_KEY + rung] = np.rint(nats * formula.unit)
