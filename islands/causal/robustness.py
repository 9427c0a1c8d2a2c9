"""How much an effect hangs on there being no hidden common cause."""

import math
from typing import NamedTuple

import numpy as np

from islands.causal.regressing import Basis, Fit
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
    basis: Basis,
    dose: Floats,
    outcome: Floats,
    effect: float,
    error: float,
    freedom: int,
) -> Robustness:
    ratio = min((effect / max(error, 1e-150)) ** 2 / freedom, 1e6)
    owners, straight = basis.owners, basis.straight

    def explained(values: Floats, base: Floats) -> Floats:
        """By each variable, from how far its coefficients are from 0."""
        fit = Fit(base, rows)
        slopes, left = fit.coefficients(values), fit.left(values) ** 2 @ rows.mass
        places = [np.flatnonzero(owners == each) for each in variables]
        gains = np.array(
            [
                slopes[at] @ np.linalg.pinv(fit.root[at] @ fit.root[at].T) @ slopes[at]
                for at in places
            ]
        )
        return gains / np.maximum(gains + left, 1e-300)

    value, variables = (math.sqrt(ratio**2 + 4 * ratio) - ratio) / 2, np.unique(owners[1:])
    if not len(variables):
        return Robustness(value, None, 0.0)
    both = explained(dose, straight) * explained(outcome, np.vstack([straight, dose]))
    return Robustness(value, rows.names[variables[both.argmax()]], math.sqrt(both.max()))
