"""Intervals for a figure, and for the difference or the ratio of two."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from islands.stats.arrays import TINY, Floats
from islands.stats.pooling import rubins_rule


class Interval(NamedTuple):
    """A figure with its interval.

    Attributes
    ----------
    effect : float
        The figure.
    low : float
        The lower end of its interval. It is minus infinity if the rows set no bound.
    high : float
        The upper end, which may be infinity likewise.
    """

    effect: float
    low: float
    high: float


def scaled(interval: Interval, factor: float) -> Interval:
    low, high = sorted([factor * interval.low, factor * interval.high])
    return Interval(factor * interval.effect, low, high)


def t_quantile(level: float, df: float) -> float:
    """How many standard errors an interval reaches to each side."""
    return float(scipy.special.stdtrit(max(df, 1), (1 + level) / 2))


def t_interval(value: float, variance: float, df: float, level: float) -> Interval:
    margin = t_quantile(level, df) * math.sqrt(max(variance, 0))
    return Interval(float(value), float(value - margin), float(value + margin))


def score_interval(risk: float, variance: float, cases: float, quantile: float) -> Interval:
    """Wilson's (1927), which holds even if no case had the event.

    The `variance` is that at the estimate, as with clusters or covariates. At any other risk, it is
    taken to differ from that as the binomial variance of so many `cases` does.
    """
    risk, pull = min(max(risk, 0.0), 1.0), quantile**2 / cases
    shift = pull * (1 - 2 * risk) / 2
    margin = math.sqrt(shift**2 + (1 + pull) * quantile**2 * max(variance, 0))
    low, high = (risk + (shift + side * margin) / (1 + pull) for side in (-1, 1))
    return Interval(risk, max(low, 0.0), min(high, 1.0))


def difference_of(after: Interval, before: Interval, correlation: float) -> Interval:
    """From the two intervals, as in Newcombe (1998)."""

    def margin(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    effect = after.effect - before.effect
    low = effect - margin(after.effect - after.low, before.high - before.effect)
    high = effect + margin(after.high - after.effect, before.effect - before.low)
    return Interval(effect, low, high)


def ratio_of(after: Interval, before: Interval, correlation: float) -> Interval:
    """Of two figures that are not negative: the ratios r for which the interval of
    `after` - r * `before` holds 0 (Donner and Zou 2012).
    """

    def least(top: Interval, bottom: Interval) -> float:
        if top.low <= 0 or math.isinf(bottom.high):
            return 0.0
        down, up = top.effect - top.low, bottom.high - bottom.effect
        cross = top.effect * bottom.effect - correlation * down * up
        own = top.effect**2 - down**2
        root = math.sqrt(max(cross**2 - own * (bottom.effect**2 - up**2), 0))
        return own / max(cross + root, TINY)

    def inverse(value: float) -> float:
        return 1 / value if value else math.inf

    ratio = after.effect * inverse(before.effect)
    return Interval(ratio, least(after, before), inverse(least(before, after)))


def odds_of(risk: Interval) -> Interval:
    return Interval(*(each / max(1 - each, TINY**0.5) for each in risk))


def fieller_interval(values: Floats, covariance: Floats, quantile: float) -> Interval:
    """Of the first value over the second (Fieller 1954). It has no ends if that may be 0."""
    top, bottom = values.tolist()
    ratio = top / bottom if bottom else math.nan
    (own, cross), (_, other) = (np.outer(values, values) - quantile**2 * covariance).tolist()
    if other <= 0:
        return Interval(ratio, -math.inf, math.inf)
    root = math.sqrt(max(cross**2 - own * other, 0))
    return Interval(ratio, (cross - root) / other, (cross + root) / other)


def over_fillings(each: Sequence[Interval], level: float) -> Interval:
    """Rubin's rule, for each side of the intervals apart."""
    effects, lows, highs = np.transpose(each)
    if len(each) == 1 or not np.isfinite(effects).all():
        return each[0]
    quantile = t_quantile(level, math.inf)
    effect, below = rubins_rule(effects, (effects - lows) / quantile)
    _, above = rubins_rule(effects, (highs - effects) / quantile)
    return Interval(
        float(effect), float(effect - quantile * below), float(effect + quantile * above)
    )
