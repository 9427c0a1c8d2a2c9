"""The `adaptive` score, in which the data choose each family's prior.

It averages the marginal likelihood over a ladder of priors. Each rung is some imaginary rows that
are spread evenly over the family's table, as in BDeu, and some that follow the child's own
frequencies. A low rung suits a child that its parents nearly determine, and a high one a child that
they hardly move.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.formulas import Formula
from scoring.jit import Array, helper, inline, int64
from scoring.primitives import fill, mix
from scoring.scores import RUNGS

_SLOTS, _RUNGS = 1 << 14, len(RUNGS)
_MANY_ROWS, _HALF_LOG_TAU = 12, math.log(math.tau) / 2


@bundle
class Ladder(NamedTuple):
    """One thread's scratch space.

    The kinds of term are one for each of the child's states, and then one for a configuration.
    """

    fits: Array  # int64[rungs]: the sums so far
    counts: Array  # int64[states]: how often the child has each
    shares: Array  # float64[kinds, 2]: what its rows get of a rung's two parts
    keys: Array  # int64[kinds]: a hash of those
    log_gammas: Array  # float64[kinds, rungs]: of its priors, or NaN until they are needed
    memo: Array  # int64[slots, 1 + rungs]: a key plus a count, and their terms


def new_ladder(formula: Formula, arities: Array) -> Ladder:
    memo = np.zeros((_SLOTS if formula.adaptive else 1, 1 + _RUNGS), np.int64)
    kinds = arities.max() + 1
    fits, counts, keys = (np.zeros(size, np.int64) for size in (_RUNGS, kinds, kinds))
    return Ladder(fits, counts, np.zeros((kinds, 2)), keys, np.zeros((kinds, _RUNGS)), memo)


@helper
def set_priors(formula: Formula, ladder: Ladder, configurations: float, arity: int) -> None:
    """From `ladder.counts`, where each state gets one row more than it has."""
    shares, total = ladder.shares, arity * formula.row_weight
    for count in ladder.counts[:arity]:
        total += count
    for state in range(arity):
        shares[state, 0] = 1 / (configurations * arity)
        shares[state, 1] = (ladder.counts[state] + formula.row_weight) / total / configurations
    shares[arity, 0] = shares[arity, 1] = 1 / configurations
    for kind in range(arity + 1):
        even, own = np.float64(shares[kind, 0]), np.float64(shares[kind, 1])
        ladder.keys[kind] = mix(mix(int64(even.view(np.int64))) ^ int64(own.view(np.int64)))
        fill(ladder.log_gammas[kind], math.nan)


@inline
def add_terms(formula: Formula, ladder: Ladder, kind: int, count: int, sign: int) -> None:
    key = ladder.keys[np.uint64(kind)] + count
    entry = ladder.memo[np.uint64(key & (_SLOTS - 1))]
    if entry[0] != key:
        entry[0] = key
        _work_out(formula, ladder, kind, count / formula.row_weight, entry)
    for rung in range(_RUNGS):
        ladder.fits[rung] += sign * entry[1 + rung]


@helper
def take_average(formula: Formula, ladder: Ladder) -> int:
    """The fit. This clears the sums for the next."""
    best, total = ladder.fits[0], 0.0
    for fit in ladder.fits:
        best = max(best, fit)
    for fit in ladder.fits:
        total += math.exp((fit - best) / formula.unit)
    fill(ladder.fits, 0)
    return best + int(np.rint(math.log(total / _RUNGS) * formula.unit))


@helper
def _work_out(formula: Formula, ladder: Ladder, kind: int, rows: float, entry: Array) -> None:
    """log G(rows + prior) - log G(prior) for each rung, where G is the gamma function."""
    log_gammas, is_few = ladder.log_gammas[kind], rows < _MANY_ROWS and rows == int(rows)
    for rung, (even, own) in enumerate(RUNGS):
        prior = even * ladder.shares[kind, 0] + own * ladder.shares[kind, 1]
        if is_few:
            product = 1.0
            for row in range(int(rows)):
                product *= prior + row
            nats = math.log(product)
        else:
            if math.isnan(log_gammas[rung]):
                log_gammas[rung] = math.lgamma(prior)
            nats = _log_gamma(rows + prior) - log_gammas[rung]
        entry[1 + rung] = np.rint(nats * formula.unit)


@inline
def _log_gamma(x: float) -> float:
    """By Stirling's series, where that is exact to 12 decimals. It is three times as quick."""
    if x < _MANY_ROWS:
        return math.lgamma(x)
    inverse = 1 / x
    square = inverse * inverse
    rest = 1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188)))
    return (x - 0.5) * math.log(x) - x + _HALF_LOG_TAU + inverse * rest
