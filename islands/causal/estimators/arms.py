"""The effect of a cause with labels.

The outcome is regressed on the treatment, the confounders and the propensity score. So the answer
is doubly robust: it holds if either end is modelled well (Robins, Mark and Newey 1992).
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from islands.causal.estimand import Estimand, Estimate, Outcome, PartialOverlap
from islands.causal.estimators.confounders import (
    MANY_UNITS,
    confounders,
    no_like_cases,
    robustness,
    unexplained_share,
)
from islands.causal.estimators.regression import LEAST_ROWS, Regression
from islands.causal.estimators.standardising import Means, shown_modifiers, standardised_means
from islands.causal.overlap import described, outside_overlap
from islands.causal.propensity import propensity_score
from islands.stats.arrays import NO_VARIANCE, TINY
from islands.stats.intervals import (
    Interval,
    difference_of,
    odds_of,
    ratio_of,
    score_interval,
    t_interval,
    t_quantile,
)
from islands.tables import Codes, Floats

_UNSEEN_MEANS = 0.05, 0.95  # the quantiles between which an unseen mean of numbers is taken to lie


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, treated, values = estimand.rows, estimand.treatment, outcome.values
    arms, compared = estimand.contrast.arms(rows), estimand.contrast.compared(rows)
    treatment = np.array([treated, ~compared])  # other states get a level of their own
    found = confounders(estimand, candidates, treatment, values)
    unexplained_share(estimand, found, treated, compared)

    are_few_clusters = estimand.is_assigned_by_subject and estimand.units < MANY_UNITS
    by_propensity = bool(found.variables) and not (estimand.question.randomised or are_few_clusters)
    columns, inside = found.columns, np.ones(len(values), bool)
    if by_propensity:
        cases = rows
        if estimand.is_assigned_by_subject:  # a subject's rows show one assignment between them
            cases = replace(
                rows, weights=rows.mass / rows.counts * estimand.units / rows.mass.sum()
            )
        propensity = propensity_score(cases, columns, treated, compared)
        columns = np.vstack([columns, propensity])
        inside = ~outside_overlap(cases, found.variables, propensity, len(columns) - 2, arms)
        if min(rows.counts @ (arm & inside) for arm in arms) < LEAST_ROWS:
            raise no_like_cases(estimand, found, treated, compared)
        if not inside.all():
            unexplained_share(estimand, found, treated, compared & inside)

    # The effect may differ by any covariate, or by the outcome that they predict without treatment.
    used, modifiers = compared & inside, columns[1:]
    fixed = np.vstack([columns, found.time_terms])
    if found.variables:
        slopes = Regression(estimand, np.vstack([fixed, treated]), used).coefficients(values)
        modifiers = np.vstack([modifiers, slopes[: len(columns)] @ columns])
        modifiers = shown_modifiers(estimand, np.vstack([fixed, treated]), modifiers, values, used)
    [means] = standardised_means(
        estimand, lambda each: np.vstack([each, each * modifiers]), fixed, values, used, inside
    )

    level, (before, size) = estimand.question.level, means.values.tolist()
    effect = t_interval(size, means.covariance[1, 1], means.df, level)
    ratios: dict[str, Interval] = {}
    if outcome.is_risk:
        effect, ratios = _compared_risks(means, level)
    method = "regression" if len(fixed) > 1 else "a comparison of the two groups"
    overlap = None
    if not inside.all():
        share = float(np.average(inside, weights=rows.mass))
        bounds = _bounds(estimand, outcome, ~inside)
        overlap = PartialOverlap(share, described(rows, found.variables, ~inside), bounds)
    return Estimate(
        effect,
        before,
        found.variables,
        "regression with the propensity score" if by_propensity else method,
        figures=ratios,
        robustness=robustness(estimand, found, size, values, used),
        overlap=overlap,
        is_overlap_checked=by_propensity or not found.variables,
    )


def _compared_risks(means: Means, level: float) -> tuple[Interval, dict[str, Interval]]:
    """From each arm's score interval, which holds where events are rare."""
    risks, covariance = means.of_both_values
    variances, quantile = np.diag(covariance).clip(0), t_quantile(level, means.df)
    before, after = map(
        score_interval, risks.round(12).tolist(), variances, means.cases, [quantile] * 2
    )
    has_spread = np.minimum(risks, 1 - risks).min() > NO_VARIANCE
    correlation = covariance[0, 1] / max(math.sqrt(variances.prod()), TINY) if has_spread else 0.0
    ratios = {}
    if before.effect > NO_VARIANCE:
        ratios["ratio"] = ratio_of(after, before, correlation)
    if ratios and risks.max() < 1 - NO_VARIANCE:
        ratios["odds_ratio"] = ratio_of(odds_of(after), odds_of(before), correlation)
    return difference_of(after, before, correlation), ratios


def _bounds(estimand: Estimand, outcome: Outcome, among: Codes) -> tuple[float, float]:
    """Manski's (1990): what was not seen of a row may be anything that the target can be."""
    states, mass = estimand.contrast.state_values, estimand.rows.mass * among
    ends: Floats = np.quantile(outcome.values, _UNSEEN_MEANS)
    if outcome.is_risk or states is not None:
        ends = (
            np.array([0.0, 1.0]) if states is None or outcome.is_risk else np.sort(states)[[0, -1]]
        )
    before, after = (
        np.where(arm, outcome.values, ends[:, None]) @ mass / mass.sum()
        for arm in estimand.contrast.arms(estimand.rows)
    )
    return float(after[0] - before[1]), float(after[1] - before[0])
