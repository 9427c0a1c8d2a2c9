"""The effect of a cause that an instrument moves, by two-stage least squares.

The interval is Anderson and Rubin's (1949), which holds however weak the instrument is.
"""

import math
from collections.abc import Sequence

import numpy as np

from islands.causal.covariates import numbers_or_dummies
from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.causal.estimators.confounders import DETERMINED, confounders
from islands.causal.estimators.regression import Regression
from islands.errors import InputError, listed
from islands.stats.arrays import TINY
from islands.stats.intervals import fieller_interval, t_quantile
from islands.stats.least_squares import LeastSquares
from islands.tables import Floats

_WEAK = 10  # an F of the first stage, by Staiger and Stock's (1997) rule of thumb


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, treatment, indices = estimand.rows, estimand.treatment, estimand.adjustment.instruments
    name = " with ".join(repr(rows.names[index]) for index in indices)
    cause = rows.variables[estimand.contrast.cause]
    every = estimand.contrast.compared(rows)
    if not every.all():
        raise InputError(
            f"With an instrument, {cause.name!r} must be a number, or have two states."
        )
    columns = np.vstack([numbers_or_dummies(rows, index) for index in indices])
    if not np.ptp(columns, axis=1).any():
        raise InputError(f"The instrument {name} has one value in these rows.")
    found = confounders(estimand, candidates, columns, outcome.values)
    # One that is made of two covariates, as "both children have the same sex" is, still counts.
    for terms in found.columns, found.covariates.straight:
        found = found._replace(columns=terms)
        of_covariates = Regression(estimand, found.all_columns, every)
        if of_covariates.residuals(columns).var(1).sum() > DETERMINED * columns.var(1).sum():
            break
    else:
        raise InputError(
            f"The instrument {name} does not vary among like cases, when adjusted for "
            f"{listed(rows.names[each] for each in found.variables) or 'nothing'}. "
            "`adjust=` names other variables."
        )
    instrument = columns[0] if len(columns) == 1 else _first_stage(estimand, of_covariates, columns)

    regression = Regression(estimand, np.vstack([instrument, found.all_columns]), every)
    slope = np.eye(1, len(regression.fit.columns))
    (reduced_form, of_outcome), (first_stage, of_treatment) = (
        regression.sums(slope, response) for response in (outcome.values, treatment)
    )
    scores = np.vstack([of_outcome.scores, of_treatment.scores])
    covariance, slopes = scores @ scores.T, np.append(reduced_form, first_stage)
    effect = fieller_interval(
        slopes, covariance, t_quantile(estimand.question.level, of_outcome.df[0])
    )
    if math.isnan(effect.effect):
        raise InputError(f"The instrument {name} does not move {cause.name!r} at all.")
    strength = min(float(slopes[1] ** 2 / max(covariance[1, 1], TINY)), 1e15) / len(columns)

    before = float(np.average(outcome.values - effect.effect * treatment, weights=rows.mass))
    if not cause.measured:  # the compliers' own mean (Abadie 2002)
        before = -float(regression.coefficients(outcome.values * (1 - treatment))[0] / slopes[1])
    notes = [
        f"This assumes that {name} is as good as random, bears on the target only through "
        f"{cause.name!r}, and moves that the same way in everyone."
    ]
    if strength < _WEAK:
        notes.append(
            f"The instrument is weak (F = {strength:.3g}), so the figure itself may be far off. "
            "The interval allows for that."
        )
    return Estimate(
        effect,
        before,
        found.variables,
        f"two-stage least squares, with {name} as the instrument",
        whom=f"among the cases whose {cause.name!r} is moved by {name}",
        first_stage=strength,
        notes=notes,
        is_doubtful=math.isinf(effect.high),
    )


def _first_stage(estimand: Estimand, of_covariates: Regression, columns: Floats) -> Floats:
    """One instrument of several: what the other rows predict of each row's treatment.

    Its own would bring the confounding back (Angrist, Imbens and Krueger 1999).
    """
    fit, left = of_covariates.fit, of_covariates.residuals(estimand.treatment)
    of_labels = LeastSquares(of_covariates.residuals(columns), fit.mass, fit.counts)
    return left - of_labels.loo_residuals(left)
