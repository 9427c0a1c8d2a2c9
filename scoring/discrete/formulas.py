"""From counts to a fixed-point score.

Every score of a family with r child states and q parent configurations has one shape:

    sum of term(N_ijk) over cells  -  sum of term(N_ij) over configurations  -  penalty (r - 1) q

where term(n) is n ln n for the likelihood scores, and ln G(n + a) - ln G(a), with G the gamma
function and a the prior count, for the Bayesian ones. N_ijk counts the rows in one cell of the
family's table, and N_ij those with one configuration of the parents. The first two sums are the
fit, which for counts is never above 0. Each arc may have a price too. `adaptive.py` averages
several such fits.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.rows import Rows
from scoring.jit import Array, frozen, inline, kernel
from scoring.scores import Score
from scoring.units import family_floor

SCORABLE_CELLS = 1e300  # past this a float cannot hold BDeu's prior count
_TABULATED_COUNTS = 1 << 20


@bundle
class Formula(NamedTuple):
    unit: float  # fixed-point steps per nat
    penalty: int  # per free parameter
    arc_price: int
    row_weight: float  # that of an average row, in the counts
    prior: float  # the prior count, or 0 for the likelihood scores
    spread_prior: bool  # whether `prior` is shared out over the cells (BDeu) or is per cell
    floor: int  # family scores saturate here, so that a network's sum cannot overflow
    most_cells: float  # a family with parents and a larger table scores the floor
    adaptive: bool
    n_log_n: Array  # int64[counts]
    memo: Array  # int64[slots, 3]: prior (as bits), count and term; one thread's own


def new_formula(
    score: Score, rows: Rows, sample_size: float, most_cells: float, unit: float
) -> Formula:
    variables, row_count = len(rows.arities), rows.total
    penalty, prior = score.price(row_count), score.prior(sample_size)
    tabulated = not (prior or score.adaptive) and rows.row_weight == 1
    n_log_n = np.zeros(min(row_count, _TABULATED_COUNTS) + 1 if tabulated else 1, np.int64)
    _tabulate(n_log_n, unit)
    memo = np.zeros((1 << 15 if prior else 1, 3), np.int64)
    floor = family_floor(variables)
    return Formula(
        unit,
        round(penalty * unit),
        round(score.arc_price * unit),
        rows.row_weight,
        prior,
        score.spread_prior,
        floor,
        float(most_cells),
        score.adaptive,
        frozen(n_log_n),
        memo,
    )


@inline
def priors(formula: Formula, configurations: float, arity: int) -> tuple[float, float]:
    """The prior counts of one cell and of one parent configuration."""
    if formula.spread_prior:
        return formula.prior / (configurations * arity), formula.prior / configurations
    return formula.prior, formula.prior * arity


@inline
def term(formula: Formula, count: int, prior: float) -> int:
    if prior == 0:
        if count < len(formula.n_log_n):
            return formula.n_log_n[np.uint32(count)]
        return _n_log_n(count / formula.row_weight, formula.unit)
    bits = np.float64(prior).view(np.int64)
    entry = formula.memo[(count + (bits >> 40) * 1021) & (len(formula.memo) - 1)]
    if entry[0] != bits or entry[1] != count:
        entry[0], entry[1] = bits, count
        nats = math.lgamma(count / formula.row_weight + prior) - math.lgamma(prior)
        entry[2] = np.rint(nats * formula.unit)
    return entry[2]


@inline
def penalised(formula: Formula, fit: int, configurations: float, arity: int, arcs: int) -> int:
    """`fit` less the prices of its arcs and free parameters (Brouard et al., Eqs. 2 and 3)."""
    parameters, fit = configurations * (arity - 1), fit - arcs * formula.arc_price
    too_large = configurations > 1 and configurations * arity > formula.most_cells
    if too_large or fit - parameters * formula.penalty < formula.floor:
        return formula.floor
    return fit - int(parameters) * formula.penalty if formula.penalty else fit


@inline
def _n_log_n(count: float, unit: float) -> int:
    return int(np.rint(count * math.log(count) * unit))


@kernel
def _tabulate(table: Array, unit: float) -> None:
    # Not numpy's log, whose last bit depends on the processor.
    for count in range(1, len(table)):
        table[count] = _n_log_n(float(count), unit)
