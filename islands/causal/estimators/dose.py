"""The effect of a cause that is a number.

Its curve may be a line or a natural spline. To pick one would leave the doubt about that out of the
interval, so all are averaged by their Akaike weights (Buckland, Burnham and Augustin 1997).
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.causal.estimators.confounders import confounders, robustness, unexplained_share
from islands.causal.estimators.regression import Regression
from islands.causal.estimators.standardising import (
    Means,
    Terms,
    shown_modifiers,
    standardised_means,
)
from islands.stats.arrays import TINY
from islands.stats.curves import natural_spline
from islands.stats.intervals import Interval, t_interval
from islands.stats.least_squares import LeastSquares
from islands.stats.ranks import rounded
from islands.tables import Floats

_SPLINES = 2, 3, 4, 6, 8, 12  # degrees of freedom
_UNITS_PER_TERM = 10  # of a spline, as is usual for a coefficient
_PRIORS = 0.4, 0.1, 0.25  # of a line, one in the cause's normal scores, and the stiffest spline
_DECAY = 3  # how many times less likely each further spline is
_FEW_UNITS = 100  # beyond which a bend that they do not show is ever less likely, as in the BIC
_NEGLIGIBLE = 0.005  # a curve's weight
_SHOWN_DOSES, _UNSHOWN = 13, 0.025  # in a picture, and the share of rows beyond each of its ends
_LITTLE_UNEXPLAINED = 0.1  # of the cause's variance, which is a variance inflation factor of 10


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    treatment, values = estimand.treatment, outcome.values
    every = np.ones(len(values), bool)
    curves, priors = _curves(estimand)
    found = confounders(estimand, candidates, _lines(estimand, treatment), values)
    unexplained = unexplained_share(estimand, found, treatment, every)
    weights = _akaike_weights(estimand, curves, priors, found.all_columns, values)
    base = np.vstack([found.all_columns, curves[weights.argmax()](treatment)])
    modifiers = shown_modifiers(estimand, base, found.columns[1:], values, every)

    def means_under(curve: Terms, doses: Sequence[float] = (1.0,)) -> list[Means]:
        def terms(each: Floats) -> Floats:
            return np.vstack([curve(each), each * modifiers])

        return standardised_means(estimand, terms, found.all_columns, values, every, every, doses)

    kept, shown = np.flatnonzero(weights > _NEGLIGIBLE), _doses_to_show(estimand)
    by_curve = [means_under(curves[each], [1.0, *shown.values()]) for each in kept]
    means, *others = (_averaged(each, weights[kept]) for each in zip(*by_curve, strict=True))
    level, (before, size) = estimand.question.level, means.values.tolist()
    method, figures = "regression on a line", _ratios(means, level) if outcome.is_risk else {}
    if kept.max() > 0:
        figures["as_a_line"] = _effect(means_under(curves[0])[0], level)
        method = "regression, averaged over a line and curves as far as the rows support each"
    by_dose = {dose: _effect(own, level) for dose, own in zip(shown, others, strict=True)}
    if by_dose:
        start, end = estimand.contrast.doses
        by_dose |= {start: Interval(0.0, 0.0, 0.0), end: _effect(means, level)}
    return Estimate(
        _effect(means, level),
        before,
        found.variables,
        method,
        figures=figures,
        by_dose=dict(sorted(by_dose.items())),
        robustness=robustness(estimand, found, size, values, every),
        notes=_doubts(estimand, unexplained),
    )


def _effect(means: Means, level: float) -> Interval:
    return t_interval(means.values[1], means.covariance[1, 1], means.df, level)


def _doses_to_show(estimand: Estimand) -> dict[float, float]:
    """Values of the cause, each with its treatment. None is that of a few rows alone."""
    if not estimand.wants_curve:
        return {}
    before, after = estimand.contrast.doses
    cause = estimand.rows.variables[estimand.contrast.cause]
    values = before + estimand.treatment * (after - before)
    if cause.ordered:
        doses = np.sort(cause.positions).tolist()
    else:
        low, high = np.quantile(values, [_UNSHOWN, 1 - _UNSHOWN])
        evenly = np.linspace(low, high, _SHOWN_DOSES).tolist()
        doses = [rounded(dose, (high - low) / _SHOWN_DOSES) for dose in evenly if high > low]
    return {dose: (dose - before) / (after - before) for dose in doses if dose != before}


def _lines(estimand: Estimand, treatment: Floats) -> Floats:
    """The treatment and, if the cause is on ranks, its normal scores."""
    cause = estimand.rows.variables[estimand.contrast.cause]
    before, after = estimand.contrast.doses
    if not cause.curve:
        return treatment[None]
    return np.array([treatment, cause.to_normal(before + treatment * (after - before))])


def _curves(estimand: Estimand) -> tuple[list[Terms], Floats]:
    """With their prior chances. A few doses may each have a mean of their own."""
    treatment, counts = estimand.treatment, estimand.rows.counts
    curves: list[Terms] = [lambda doses: doses[None]]
    if estimand.rows.variables[estimand.contrast.cause].straight:
        return curves, np.ones(1)
    if len(_lines(estimand, treatment[:1])) > 1:
        curves.append(lambda doses: _lines(estimand, doses)[1:])
    distinct, knots = np.unique(treatment), {}
    for df in _SPLINES:
        shares = np.linspace(0, 1, df + 1) * (1 - 1 / df / 4) + 1 / df / 8
        own = np.unique(np.quantile(treatment, shares, weights=counts, method="inverted_cdf"))
        own = distinct if len(distinct) <= df + 1 else own
        if 2 < len(own) <= max(estimand.units / _UNITS_PER_TERM + 1, 3 * (estimand.units > 8)):
            knots[len(own)] = own
    of_bend = _PRIORS[2] * min(math.sqrt(_FEW_UNITS / estimand.units), 1)
    priors = [*_PRIORS[: len(curves)], *(of_bend / _DECAY**each for each in range(len(knots)))]
    curves += [partial(natural_spline, knots=own) for own in knots.values()]
    return curves, np.array(priors)


def _akaike_weights(
    estimand: Estimand, curves: list[Terms], priors: Floats, columns: Floats, outcome: Floats
) -> Floats:
    regression = Regression(estimand, columns, np.ones(len(outcome), bool))
    mass, counts, left = regression.fit.mass, regression.fit.counts, regression.residuals(outcome)
    cases, scores = min(estimand.units, regression.fit.df_resid), []
    for curve in curves:
        terms = regression.residuals(curve(estimand.treatment))
        squares = LeastSquares(terms, mass, counts).residuals(left) ** 2 @ mass
        scores.append(-cases / 2 * math.log(squares + 1e-12 * (left**2 @ mass) + TINY) - len(terms))
    likelihoods = np.exp(np.subtract(scores, max(scores)))
    weights = priors * likelihoods / (priors @ likelihoods)
    # The spline that predicts best is too stiff for an honest interval. So, as far as it is sure
    # that there is a bend, no spline is preferred for being stiff, and the next stands for each.
    splines = slice(len(_lines(estimand, outcome[:1])), None)
    if (bend := weights[splines].sum()) > _NEGLIGIBLE:
        supple = np.append(0, likelihoods[splines][:-1])
        supple[-1] += likelihoods[-1]
        weights[splines] = (1 - bend) * weights[splines] + bend**2 * supple / supple.sum()
    return np.asarray(weights)


def _averaged(each: Sequence[Means], weights: Floats) -> Means:
    """The error is the mean of each curve's own, with its distance from the average added."""
    values = np.average([own.values for own in each], 0, weights)
    spreads = [own.covariance + np.outer(own.values - values, own.values - values) for own in each]
    df = float(np.average([own.df for own in each], 0, weights))
    mixed = np.average(spreads, 0, weights)
    errors = np.average(np.sqrt(list(map(np.diag, spreads))), 0, weights)
    scales = errors / np.sqrt(np.diag(mixed)).clip(TINY)
    return Means(values, mixed * np.outer(scales, scales), df, each[0].cases)


def _ratios(means: Means, level: float) -> dict[str, Interval]:
    """By the delta method, on the log scale."""
    risks, covariance = means.of_both_values
    if risks.min() <= 0 or risks.max() >= 1:
        return {}

    def ratio(logs: Floats, slopes: Floats) -> Interval:
        gradient = slopes * [-1, 1]
        variance = float(gradient @ covariance @ gradient)
        found = t_interval(logs[1] - logs[0], variance, means.df, level)
        return Interval(*np.exp(np.clip(found, -700, 700)).tolist())

    return {
        "ratio": ratio(np.log(risks), 1 / risks),
        "odds_ratio": ratio(np.log(risks / (1 - risks)), 1 / risks / (1 - risks)),
    }


def _doubts(estimand: Estimand, unexplained: float) -> list[str]:
    name, treatment = estimand.rows.names[estimand.contrast.cause], estimand.treatment
    notes = []
    if unexplained < _LITTLE_UNEXPLAINED:
        notes.append(
            f"The overlap is poor: what is adjusted for explains {1 - unexplained:.0%} of "
            f"{name!r}, so like cases hardly differ in it, and the answer is a guess."
        )
    if treatment.min() > 0 or treatment.max() < 1:
        notes.append(
            f"A value of {name!r} that is compared lies beyond those of the rows. The curve is "
            "taken to go on straight there, which is a guess."
        )
    return notes
