"""Least squares on an estimand's rows, with its fixed effects and its clusters."""

import numpy as np

from islands.causal.estimand import Estimand
from islands.errors import InputError
from islands.preparation.rows.trend_and_season import find_trend_and_season
from islands.stats.arrays import NO_VARIANCE, indicators, standardised
from islands.stats.least_squares import LeastSquares
from islands.stats.panels import is_constant_within, within_transform
from islands.stats.sandwich import Sandwich, sandwich
from islands.tables import Codes, Floats

LEAST_ROWS = 3  # with each value of the cause, and as degrees of freedom, to have a variance
_MOST_TIME_EFFECTS = 100  # steps, each of which is a column
_LEAST_PER_STEP = 5  # rows, for a step to afford a fixed effect


class Regression:
    """The columns include an intercept. They and all responses have an entry for each row of the
    estimand, of which only those that are `used` count.
    """

    def __init__(self, estimand: Estimand, columns: Floats, used: Codes) -> None:
        self._estimand, self._used, rows = estimand, used, estimand.rows
        self.fit = LeastSquares(self.as_fitted(columns), rows.mass[used], rows.counts[used])

    def as_fitted(self, values: Floats) -> Floats:
        """With fixed effects, each subject has the mean of all in place of its own."""
        values, subjects = values[..., self._used], self._estimand.rows.structure.subjects
        if subjects is None or not self._estimand.fixed_effects:
            return values
        columns = np.atleast_2d(values)
        within = within_transform(columns, subjects[self._used])
        varies = within.var(axis=1) > NO_VARIANCE * columns.var(axis=1)
        means = columns.mean(axis=1, keepdims=True)
        return np.reshape(within * varies[:, None] + means, values.shape)

    def coefficients(self, response: Floats) -> Floats:
        return self.fit.coefficients(self.as_fitted(response))

    def residuals(self, response: Floats) -> Floats:
        return self.fit.residuals(self.as_fitted(response))

    def sums(self, combinations: Floats, response: Floats) -> tuple[Floats, Sandwich]:
        """Of the coefficients, with their errors. The last is the one that must have an error."""
        clusters = self._estimand.clusters
        if clusters is not None:
            clusters = np.unique(clusters[self._used], return_inverse=True)[1]
        errors = sandwich(self.fit, combinations, self.residuals(response), clusters)
        if self.fit.df_resid < LEAST_ROWS or not errors.df[-1]:
            units = f"{self.fit.counts.sum():,} rows"
            if clusters is not None:
                units += f", in {clusters.max() + 1:,} groups,"
            raise InputError(
                f"{units} are too few to tell this effect, beside what is adjusted for. "
                "`adjust=` names fewer variables."
            )
        return combinations @ self.coefficients(response), errors


def time_terms(estimand: Estimand, outcome: Floats) -> Floats:
    """A fixed effect for each step or, where that would leave nothing, trends and seasons."""
    subjects, steps = estimand.rows.structure[:2]
    is_timed = estimand.rows.structure.is_placed and not estimand.is_doubtful
    if subjects is None or steps is None or not is_timed:
        return np.empty((0, len(outcome)))
    distinct = np.unique(steps)
    are_few = len(distinct) <= min(len(steps) / _LEAST_PER_STEP, _MOST_TIME_EFFECTS)
    if are_few and not is_constant_within(estimand.treatment, steps):
        return indicators(steps, distinct[1:])
    both = standardised(np.array([estimand.treatment, outcome]))
    return standardised(find_trend_and_season(both, subjects, steps).terms(steps))
