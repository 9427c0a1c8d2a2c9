"""Take out of the columns what makes one row like another, so that a score can count each row.

Every column gets the same treatment, and that is linear. So whatever holds between the columns in
each row still holds afterwards. The fixed effects themselves are in `stats/panels.py`.
"""

from typing import NamedTuple

import numpy as np

from islands.stats.arrays import Codes, Floats
from islands.stats.panels import fixed_effects_test, lagged_rows

_FALSE_ALARMS = 0.002  # the share of tables that get fixed effects which they do not need
_LEAST_SHARE = 0.03  # of a column's variance. Subjects that differ by less make no false arc
_MOST_ORDER = 8  # of the autoregression. Each lag costs every subject one more row
_STEPS_PER_LAG = 30  # of a subject, so that those rows are a small share
_MOST_CELLS = 2_000_000  # that the autoregression is fitted to, which bounds the cost
_REWEIGHTINGS = 10  # of the columns in that fit
_SWEEPS = 8  # of Gibbs sampling over the gaps


class Whitened(NamedTuple):
    within: Floats  # [columns, rows]
    between: Floats | None = None  # likewise: the subjects' fixed effects, if those were taken out
    variance_inflation: Floats | None = None  # as in `BiasCorrected`, if that was done with lags


def needs_fixed_effects(columns: Floats, subjects: Codes) -> bool:
    """Whether subjects differ in any of the columns, where enough have several rows to tell."""
    groups = len(np.unique(subjects))
    df_resid = len(subjects) - groups
    if groups < 2 or 3 * df_resid < len(subjects) or not len(columns):
        return False
    p_values, within = fixed_effects_test(columns, subjects)
    significant = p_values * len(columns) < _FALSE_ALARMS
    return bool((significant & (within < (1 - _LEAST_SHARE) * columns.var(axis=1))).any())


def prewhitened(columns: Floats, subjects: Codes) -> Floats:
    """The residuals of the one autoregression that predicts all the columns best.

    A row that lacks some of its lags becomes 0.
    """
    order = min(max(len(subjects) // (subjects[-1] + 1) // _STEPS_PER_LAG, 1), _MOST_ORDER)
    window = lagged_rows(subjects, np.arange(len(subjects)), order)
    whole = (window >= 0).all(axis=0)
    values = columns[:, window[:, whole][:, : max(_MOST_CELLS // len(columns) // order, 200)]]
    products = values @ values.mT
    weights = np.eye(order + 1)[0]
    for _ in range(_REWEIGHTINGS):
        # Each column counts by its residual variance, as in their joint likelihood.
        pooled = np.tensordot(1 / (products @ weights @ weights).clip(1e-6), products, 1)
        weights[1:] = -np.linalg.lstsq(pooled[1:, 1:], pooled[1:, 0])[0].round(3)
    return np.asarray(
        sum(w * columns[:, at] for w, at in zip(weights, window, strict=True)) * whole
    )


def imputed(columns: Floats, gaps: Codes) -> Floats:
    """With seeded draws for the gaps, each from a regression on the rest of its row."""
    columns = np.where(gaps, 0, columns)
    if not gaps.any():
        return columns
    random, (count, rows) = np.random.RandomState(0), columns.shape
    for _ in range(_SWEEPS):
        products = columns @ columns.T / rows
        ridge = np.diag(products) * (count / rows) ** 2 + 1e-12
        precision = np.linalg.inv(products + np.diag(ridge))
        for column in np.flatnonzero(gaps.any(axis=1) & columns.any(axis=1)):
            own, at = precision[column, column], gaps[column]
            noise = random.standard_normal(at.sum()) / np.sqrt(own)
            columns[column, at] += noise - precision[column] @ columns[:, at] / own
    return columns
