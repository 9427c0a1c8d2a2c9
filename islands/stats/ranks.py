"""Rank transforms, which make a skewed column normal and keep the order of its values."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from islands.stats.arrays import TINY, Codes, Floats

_FINENESS = 0.15  # the share of its room by which `rounded` may move a value
_LOG_KNOTS = 64  # over a ratio of 1000, their lines are within 0.2% of the logarithm


def normal_scores(values: Floats, counts: Codes) -> Floats:
    """For each value, the normal quantile of its mid-rank (its rankit). Ties share a rank."""
    _, places = np.unique(values, return_inverse=True)
    totals = np.bincount(places, counts)
    return scipy.special.ndtri((totals.cumsum() - totals / 2) / totals.sum())[places]


def expected_normal_scores(values: Floats, counts: Codes) -> Floats:
    """For each value, the mean of the slice of a normal distribution that it and its ties take up.

    Where ties are many, this predicts the normal variable behind them better than a quantile does.
    """
    places, shares, edges = cumulative_shares(values, counts)
    densities = np.exp(-(scipy.special.ndtri(edges) ** 2) / 2) / math.sqrt(2 * math.pi)
    return np.asarray(-np.diff(densities) / shares.clip(TINY**2))[places]


def mid_ranks(values: Floats, counts: Codes) -> Floats:
    """For each value, the share of the rows below it, with half of those that tie (its ridit)."""
    places, _, edges = cumulative_shares(values, counts)
    return np.asarray((edges[1:] + edges[:-1])[places] / 2)


def cumulative_shares(values: Floats, counts: Codes) -> tuple[Codes, Floats, Floats]:
    """Each value's place among the distinct ones, their shares, and the edges from 0 to 1."""
    places = np.unique(values, return_inverse=True)[1]
    shares = np.bincount(places, counts) / counts.sum()
    return places, shares, np.append(0, shares.cumsum()).clip(max=1)


def evenly_spread(scores: Floats, most: int) -> Codes:
    """The places of up to so many ascending scores, evenly apart from the first to the last."""
    wanted = np.linspace(scores[0], scores[-1], most)
    return np.unique(np.searchsorted(scores, wanted).clip(max=len(scores) - 1))


class Curve(NamedTuple):
    """Straight lines through some knots, from the user's units to normal scores.

    The first and last lines go on without end, so any number has a score and any score a number.
    """

    values: Floats  # ascending
    scores: Floats

    @classmethod
    def fitted(cls, values: Floats, counts: Codes) -> Self:
        """More knots would follow the noise in the values, which spoils the likelihood."""
        distinct, firsts = np.unique(values, return_index=True)
        scores = normal_scores(values, counts)[firsts]
        knots = evenly_spread(scores, 2 + math.ceil(counts.sum() ** (1 / 3)))
        steps = np.diff(distinct[knots])
        rooms = np.minimum([steps[0], *steps], [*steps, steps[-1]])
        ways: list[Any] = [math.floor, *[round] * (len(knots) - 2), math.ceil]
        coarse = np.array(list(map(rounded, distinct[knots].tolist(), rooms.tolist(), ways)))
        # Values that differ only in their last bits cannot be rounded apart.
        return cls(coarse if (np.diff(coarse) > 0).all() else distinct[knots], scores[knots])

    @classmethod
    def logarithmic(cls, values: Floats) -> Self:
        """Their standardised logarithms, with room for a series to go well beyond them."""
        logs = np.log(values)
        knots = np.geomspace(values.min() / 2, values.max() * 5, _LOG_KNOTS)
        knots = np.unique([float(f"{each:.3g}") for each in knots])
        return cls(knots, (np.log(knots) - logs.mean()) / logs.std())

    def inverse(self) -> Self:
        return type(self)(self.scores, self.values)

    def at(self, values: Floats) -> Floats:
        line = self._line(values)
        return self.scores[line] + (values - self.values[line]) * self.slopes[line]

    def log_slope(self, values: Floats) -> Floats:
        return np.log(self.slopes)[self._line(values)]

    @property
    def slopes(self) -> Floats:
        return np.diff(self.scores) / np.diff(self.values)

    def _line(self, values: Floats) -> Codes:
        return np.searchsorted(self.values[1:-1], values)


def rounded(value: float, room: float, way: Callable[[float], int] = round) -> float:
    """So that a stored range or quantile is no row's own value.

    It becomes a multiple of 1, 2 or 5 times a power of ten, which is a small part of `room`.
    """
    power = math.floor(math.log10(_FINENESS * room))
    factor = max(each for each in (1, 2, 5) if each == 1 or each * 10.0**power <= _FINENESS * room)
    return float(f"{way(value / (factor * 10.0**power)) * factor}e{power}")


def span_of(values: Floats) -> tuple[float, float]:
    """Round numbers just outside them."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if low == high:
        return low, high
    return rounded(low, high - low, math.floor), rounded(high, high - low, math.ceil)
