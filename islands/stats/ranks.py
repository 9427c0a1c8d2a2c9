"""The rank transform, which makes a skewed column normal and keeps the order of its values."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from islands.stats.arrays import Floats

_FINENESS = 0.15


def normal_scores(values: Floats, counts: NDArray[Any]) -> Floats:
    """For each value, the one that has its rank in a normal distribution. Ties share a rank."""
    _, places = np.unique(values, return_inverse=True)
    totals = np.bincount(places, counts)
    return scipy.special.ndtri((totals.cumsum() - totals / 2) / totals.sum())[places]


def search_columns(values: Floats, counts: NDArray[Any], ranked: bool, curves: int) -> list[Floats]:
    """What a score sees of a shaped variable. Then come `curves` polynomials of its ranks.

    Tied values get the mean of the part of a normal distribution that they take up.
    """
    if not (ranked or curves):
        return [values]
    places = np.unique(values, return_inverse=True)[1]
    shares = np.bincount(places, counts) / counts.sum()
    tops = np.append(0, shares.cumsum()).clip(max=1)
    heights = np.exp(-(scipy.special.ndtri(tops) ** 2) / 2) / math.sqrt(2 * math.pi)
    first = (-np.diff(heights) / shares.clip(1e-300))[places] if ranked else values
    polynomials = np.polynomial.legendre.legvander(tops[1:] + tops[:-1] - 1, curves + 1).T[2:]
    return [first, *polynomials[:, places]]


class Curve(NamedTuple):
    """Straight lines through some knots, from the user's units to normal scores.

    The first and last lines go on without end, so any number has a score and any score a number.
    """

    values: Floats  # ascending
    scores: Floats

    @classmethod
    def fitted(cls, values: Floats, counts: NDArray[Any]) -> Self:
        """More knots would follow the noise in the values, which spoils the likelihood."""
        distinct, firsts = np.unique(values, return_index=True)
        scores = normal_scores(values, counts)[firsts]
        wanted = np.linspace(scores[0], scores[-1], 2 + math.ceil(counts.sum() ** (1 / 3)))
        knots = np.unique(np.searchsorted(scores, wanted).clip(max=len(scores) - 1))
        steps = np.diff(distinct[knots])
        rooms = np.minimum([steps[0], *steps], [*steps, steps[-1]])
        ways: list[Any] = [math.floor, *[round] * (len(knots) - 2), math.ceil]
        coarse = np.array(list(map(rounded, distinct[knots].tolist(), rooms.tolist(), ways)))
        # Values that differ only in their last bits cannot be rounded apart.
        return cls(coarse if (np.diff(coarse) > 0).all() else distinct[knots], scores[knots])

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

    def _line(self, values: Floats) -> NDArray[Any]:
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
