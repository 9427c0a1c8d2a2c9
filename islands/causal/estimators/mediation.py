"""The natural direct and indirect effects, from two regressions (VanderWeele 2015).

One is of the mediators on the treatment. The other is of the outcome on both, and on their
products. The parts are products of slopes, so their intervals come from draws of those slopes
(Imai, Keele and Tingley 2010).
"""

import math
from collections.abc import Sequence

import numpy as np

from islands.causal.covariates import numbers_or_dummies
from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.causal.estimators.confounders import DETERMINED, confounders, unexplained_share
from islands.causal.estimators.regression import Regression
from islands.errors import InputError, listed
from islands.stats.arrays import standardised
from islands.stats.intervals import Interval, t_quantile
from islands.tables import Floats

_DRAWS = 20_000  # with which an interval's end is sure to 1% of its margin


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, question, treatment = estimand.rows, estimand.question, estimand.treatment
    used, names = estimand.contrast.compared(rows), listed(rows.names[i] for i in question.through)
    mediators = standardised(
        np.vstack([numbers_or_dummies(rows, index) for index in question.through])
    )
    found = confounders(estimand, candidates, np.vstack([treatment, mediators]), outcome.values)
    unexplained_share(estimand, found, treatment, used)
    columns, count = np.vstack([treatment, found.all_columns]), len(mediators)
    of_mediators = Regression(estimand, columns, used)
    if not count or (of_mediators.residuals(mediators).var(axis=1) < DETERMINED).any():
        raise InputError(
            f"Like cases with the same value of the cause do not differ in {names}, so the rows "
            "cannot part what passes through it from the rest."
        )
    of_outcome = Regression(estimand, np.vstack([mediators, mediators * treatment, columns]), used)

    # Each mediator's mean without treatment and its slope, and then the outcome's first slopes.
    untreated = np.append(0, np.average(columns[1:], 1, rows.mass))
    mean_and_slope = np.array([untreated, np.eye(len(columns))[0]])
    sums = [of_mediators.sums(mean_and_slope, mediator) for mediator in mediators]
    slopes = np.eye(2 * count + 1, len(of_outcome.fit.columns))
    sums.append(of_outcome.sums(slopes, outcome.values))
    values = np.concatenate([own for own, _ in sums])
    scores = np.vstack([errors.scores for _, errors in sums])
    df = min(float(errors.df[-1]) for _, errors in sums)
    widening = t_quantile(question.level, df) / t_quantile(question.level, math.inf)
    draws = np.random.default_rng(question.seed).multivariate_normal(
        values, scores @ scores.T * widening**2, _DRAWS, check_valid="ignore"
    )
    ends = np.quantile(_parts(draws.T), [(1 - question.level) / 2, (1 + question.level) / 2], 1)
    total, direct, indirect = map(Interval, _parts(values).tolist(), *ends.tolist())

    of_total = of_mediators.coefficients(outcome.values)
    return Estimate(
        total,
        float(of_total @ untreated),
        found.variables,
        f"regressions of {names} and of the target, with their interaction",
        figures={"direct": direct, "indirect": indirect},
        notes=[
            f"The two parts also assume that every common cause of {names} and the target is "
            "adjusted for, and that none follows from the cause. Not even a trial ensures that."
        ],
    )


def _parts(slopes: Floats) -> Floats:
    """The total, the direct and the indirect effect."""
    of_mediators, of_outcome = np.split(slopes[:-1], 2)
    means, moves = of_mediators[::2], of_mediators[1::2]
    own, interactions = np.split(of_outcome, 2)
    direct = slopes[-1] + (interactions * means).sum(axis=0)
    indirect = ((own + interactions) * moves).sum(axis=0)
    return np.array([direct + indirect, direct, indirect])
