"""The variables for which it matters whether they come before the cause, or after it."""

from collections.abc import Sequence

import numpy as np
import scipy

from islands.causal.estimand import Estimand
from islands.causal.estimators.regression import Regression, time_terms
from islands.errors import InputError
from islands.preparation.columns import columns_of
from islands.stats.arrays import NO_VARIANCE, TINY
from islands.stats.least_squares import LeastSquares
from islands.tables import Floats

_TIED = 0.05  # a p-value, with each end
MATTERS = 0.5  # standard errors. Such a bias lowers a 90% interval's coverage to 86%


def order_matters(estimand: Estimand, adjusted: Sequence[int], outcome: Floats) -> list[int]:
    """Those that the user has not placed, that are tied to both ends, and whose adjustment moves
    a linear estimate. That is tried beside the placed variables alone, and beside all `adjusted`.
    """
    unplaced, shifts = estimand.adjustment.unplaced, dict[int, float]()
    columns = {i: np.nan_to_num(columns_of(estimand.rows, i)) for i in {*unplaced, *adjusted}}
    for base in {frozenset(adjusted) - unplaced, frozenset(adjusted)}:
        known = [np.ones(len(outcome)), time_terms(estimand, outcome), *(columns[i] for i in base)]
        others = {index: columns[index] for index in sorted(unplaced - base)}
        for index, shift in _shifts(estimand, np.vstack(known), others, outcome).items():
            shifts[index] = max(shift, shifts.get(index, 0))
    return sorted((each for each in shifts if shifts[each] > MATTERS), key=lambda i: -shifts[i])


def _shifts(
    estimand: Estimand, known: Floats, others: dict[int, Floats], outcome: Floats
) -> dict[int, float]:
    """In standard errors of the estimate."""
    used, treatment = estimand.contrast.compared(estimand.rows), estimand.treatment
    if estimand.adjustment.instruments:  # it is that which must be free of confounding
        treatment = columns_of(estimand.rows, estimand.adjustment.instruments[0])[0]
    whole = Regression(estimand, np.vstack([treatment, known]), used)
    try:
        _, errors = whole.sums(np.eye(1, len(known) + 1), outcome)
    except InputError:
        return {}
    regression = Regression(estimand, known, used)
    mass, counts, cases = regression.fit.mass, regression.fit.counts, whole.fit.df_resid
    cause, noise, shifts = regression.residuals(treatment), whole.residuals(outcome), {}
    for index, columns in others.items():
        columns = regression.residuals(columns)
        columns = columns[columns.var(axis=1) > NO_VARIANCE]
        if not len(columns):
            continue
        fit = LeastSquares(columns, mass, counts)
        left_cause, left_noise = fit.residuals(np.array([cause, noise]))
        squares, product = left_cause**2 @ mass, left_cause * left_noise @ mass
        shift = product / max(squares, TINY)
        kept = [
            squares / max(cause**2 @ mass, TINY),
            (left_noise**2 @ mass - shift * product) / max(noise**2 @ mass, TINY),
        ]
        tests = scipy.special.chdtrc(len(columns), -cases * np.log(np.clip(kept, TINY, 1)))
        if (tests < _TIED).all():
            shifts[index] = abs(shift) / max(float(np.linalg.norm(errors.scores)), TINY)
    return shifts
