"""How much an effect hangs on there being no hidden common cause."""

import math
from typing import NamedTuple

import numpy as np

from islands.causal.covariates import Covariates
from islands.stats.arrays import TINY
from islands.stats.least_squares import LeastSquares
from islands.tables import Floats, Label, Table


class Robustness(NamedTuple):
    """How strong a hidden common cause would have to be to explain an effect away.

    Strength is the share that a variable explains of what the others leave unexplained, in the
    cause and in the target alike (Cinelli and Hazlett 2020).

    Attributes
    ----------
    value : float
        A hidden cause of this strength could bring the effect to 0, and no weaker one could.
    strongest : label or None
        The strongest of the variables that were adjusted for, if there were any.
    strength : float
        Its strength: the geometric mean of its two shares.
    """

    value: float
    strongest: Label | None
    strength: float


def robustness_of(
    rows: Table,
    covariates: Covariates,
    treatment: Floats,
    outcome: Floats,
    effect: float,
    error: float,
    df_resid: int,
) -> Robustness:
    cohens_f2 = min((effect / max(error, TINY)) ** 2 / df_resid, 1e6)
    value = (math.sqrt(cohens_f2**2 + 4 * cohens_f2) - cohens_f2) / 2
    variables = np.unique(covariates.owners[1:])
    if not len(variables):
        return Robustness(value, None, 0.0)
    groups = [np.flatnonzero(covariates.owners == each) for each in variables]

    def partial_r_squared(response: Floats, columns: Floats) -> Floats:
        fit = LeastSquares(columns, rows.mass, rows.counts)
        extra = fit.extra_sums_of_squares(response, groups)
        return extra / np.maximum(extra + fit.residuals(response) ** 2 @ rows.mass, TINY**2)

    both = partial_r_squared(treatment, covariates.straight)
    both *= partial_r_squared(outcome, np.vstack([covariates.straight, treatment]))
    return Robustness(value, rows.names[variables[both.argmax()]], math.sqrt(both.max()))
