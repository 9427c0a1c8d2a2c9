"""How much an effect hangs on there being no hidden common cause (Cinelli and Hazlett 2020)."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from islands.stats.arrays import TINY, Codes, Floats
from islands.stats.least_squares import LeastSquares
from islands.tables import Label


class Robustness(NamedTuple):
    """How strong a hidden common cause would have to be to explain an effect away.

    Strength is the share that it explains of what the measured variables leave unexplained, in the
    cause and in the target alike (Cinelli and Hazlett 2020).

    Attributes
    ----------
    value : float
        A hidden cause of this strength could bring the effect to 0, and no weaker one could.
    strongest : label or None
        Of the variables that were adjusted for, the one whose hidden twin would do most harm. A
        twin explains as much of the cause and of the target, and is unrelated to those variables.
    strength : float
        The strength that this twin could have: the geometric mean of its two shares.
    bound : float or None
        What the effect would be, at worst, if that twin were adjusted for too. It is None if
        nothing was adjusted for, and infinite if the twin could explain all that is left.
    """

    value: float
    strongest: Label | None
    strength: float
    bound: float | None = None


def robustness_of(
    effect: float,
    of_covariates: LeastSquares,
    treatment: Floats,
    outcome: Floats,
    columns_of: Mapping[Label, Codes],
) -> Robustness:
    """The `effect` is that of one unit of the treatment. All rests on classical errors."""
    mass, counts = of_covariates.mass, of_covariates.counts
    of_both = LeastSquares(np.vstack([of_covariates.columns, treatment]), mass, counts)
    groups = list(columns_of.values())

    def squares_and_shares(fit: LeastSquares, response: Floats) -> tuple[float, Floats]:
        squares = max(float(fit.residuals(response) ** 2 @ mass), TINY)
        extra = fit.extra_sums_of_squares(response, groups)
        return squares, extra / (extra + squares)

    treatment_squares, treatment_shares = squares_and_shares(of_covariates, treatment)
    outcome_squares, outcome_shares = squares_and_shares(of_both, outcome)
    scale = math.sqrt(outcome_squares / treatment_squares)
    cohens_f2 = min(effect**2 / scale**2, 1e6)
    value = (math.sqrt(cohens_f2**2 + 4 * cohens_f2) - cohens_f2) / 2
    if not groups:
        return Robustness(value, None, 0.0)
    twins = list(map(_shares_of_twin, treatment_shares, outcome_shares))
    biases = [scale * math.sqrt(x * y / (1 - x)) if x < 1 else math.inf for x, y in twins]
    worst = int(np.argmax(biases))
    bound = effect - math.copysign(biases[worst], effect)
    return Robustness(value, list(columns_of)[worst], math.sqrt(math.prod(twins[worst])), bound)


def _shares_of_twin(of_treatment: float, of_outcome: float) -> tuple[float, float]:
    """The most that it could explain of each, given a measured variable's own partial shares."""
    if of_treatment >= 0.5 or of_outcome >= 1:
        return min(of_treatment / max(1 - of_treatment, TINY), 1.0), 1.0
    tie = of_treatment / (1 - of_treatment)  # also the two's correlation, given the treatment
    return tie, min((1 + tie) ** 2 / (1 - tie**2) * of_outcome / (1 - of_outcome), 1.0)
