"""The g-formula: a regression predicts every row under both values of the cause."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from islands.causal.estimand import Estimand
from islands.causal.estimators.regression import Regression
from islands.stats.sandwich import mean_scores
from islands.stats.selection import select_by_robust_z
from islands.tables import Codes, Floats

_UNITS_PER_MODIFIER = 30  # for each term by which the effect differs between cases

Terms = Callable[[Floats], Floats]  # the columns that a model makes of a treatment


class Means(NamedTuple):
    """The mean outcome before, and the effect."""

    values: Floats
    covariance: Floats
    df: float
    cases: Floats  # the means before and after are as sure as those of so many cases

    @property
    def of_both_values(self) -> tuple[Floats, Floats]:
        """The means before and after, and their covariance."""
        sums = np.tri(2)
        return sums @ self.values, sums @ self.covariance @ sums.T


def standardised_means(
    estimand: Estimand,
    terms: Terms,
    columns: Floats,
    outcome: Floats,
    used: Codes,
    among: Codes,
    doses: Sequence[float] = (1.0,),
) -> list[Means]:
    """For the change from a treatment of 0 to each of the `doses`.

    It is fitted to the rows that are `used`, and averaged over those `among` which it is wanted.
    """
    rows, treatment = estimand.rows, estimand.treatment
    own = terms(treatment)
    regression = Regression(estimand, np.vstack([own, columns]), used)
    slopes = regression.coefficients(outcome)
    before = np.vstack([terms(np.zeros_like(treatment)), columns])
    shares = rows.mass * among / (rows.mass * among).sum()

    def means_at(dose: float) -> Means:
        change = terms(np.full_like(treatment, dose)) - before[: len(own)]
        start, step = before @ shares, np.append(change @ shares, np.zeros(len(columns)))
        values, errors = regression.sums(np.array([start + step, start, step]), outcome)
        # The slopes are uncertain, and so is the mix of cases that they are averaged over.
        predictions = np.array([slopes @ before, slopes[: len(own)] @ change])
        of_mix = mean_scores(predictions, shares, rows.counts, estimand.clusters)
        covariance = errors.scores[1:] @ errors.scores[1:].T + of_mix @ of_mix.T
        return Means(values[1:], covariance, float(errors.df[2]), errors.cases[[1, 0]])

    return list(map(means_at, doses))


def shown_modifiers(
    estimand: Estimand, base: Floats, candidates: Floats, outcome: Floats, used: Codes
) -> Floats:
    """The candidates by which the effect clearly differs, beside the `base` columns."""
    regression = Regression(estimand, base, used)
    fit, products = regression.fit, regression.as_fitted(candidates * estimand.treatment)
    least = 3 + 1.5 * math.log(len(candidates) + 1)
    most = min(estimand.units, round(fit.mass.sum())) // _UNITS_PER_MODIFIER
    response = regression.as_fitted(outcome)
    return candidates[
        select_by_robust_z(fit.columns, products, response, fit.mass, fit.counts, least, most)
    ]
