"""The answer about a continuous variable: for each row, a mixture of normal distributions."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from islands.stats.pooling import mixture_quantiles
from islands.stats.ranks import Curve
from islands.tables import Floats, Variable

_HALVINGS = 40  # of the range in which a quantile lies, which gives it to twelve digits


class Mixture(NamedTuple):
    """An entry for each component. They are on the variable's normal scale."""

    rows: NDArray[Any]  # whose component it is
    weights: Floats  # they sum to 1 in each row
    means: Floats
    sds: Floats  # 0 for a value that was drawn, seen or forced

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def certain(cls, values: Floats) -> Self:
        ones = np.ones(len(values))
        return cls(np.arange(len(values)), ones, values, 0 * ones)

    @classmethod
    def of_points(cls, points: Floats, chances: Floats) -> Self:
        """`chances` is [points, rows]."""
        which, rows = np.indices(chances.shape).reshape(2, -1)
        return cls(rows, chances.ravel(), points[which], np.zeros(len(rows)))

    def moments(self, variable: Variable) -> tuple[Floats, Floats]:
        """Each row's mean and standard deviation, in the user's units."""
        means, variances = (
            self._unbent(variable.curve) if variable.curve else (self.means, self.sds**2)
        )
        anchor = np.empty(self.rows.max() + 1)  # keeps a large offset out of the sums
        anchor[self.rows] = means
        mean = anchor + self._average(means - anchor[self.rows])
        variance = self._average(variances + (means - mean[self.rows]) ** 2)
        return mean.clip(*variable.limits), np.sqrt(variance)

    def quantile(self, level: float, variable: Variable) -> Floats:
        """For each row, in the user's units."""
        scores = mixture_quantiles(level, self.rows, self.weights, self.means, self.sds, _HALVINGS)
        return variable.to_own(scores)

    def draw(self, variable: Variable, rng: np.random.Generator) -> Floats:
        """One value for each row, in the user's units."""
        with np.errstate(divide="ignore", over="ignore"):
            waits = rng.standard_exponential(len(self.rows)) / self.weights  # the shortest wins
        order = np.lexsort((waits, self.rows))
        chosen = order[np.flatnonzero(np.diff(self.rows[order], prepend=-1))]
        values = self.means[chosen] + self.sds[chosen] * rng.standard_normal(len(chosen))
        return variable.to_own(values)

    def merged(self, most: int) -> Self:
        """With up to `most` components in a row, each made of neighbours, and the same moments."""
        order = np.lexsort((self.means, self.rows))
        rows, weights, means, sds = (part[order[self.weights[order] > 0]] for part in self)
        before = weights.cumsum() - weights / 2 - rows  # the share of its own row
        keys = rows * most + (before * most).astype(int).clip(0, most - 1)
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        offsets = means - means[firsts].repeat(np.diff(firsts, append=len(keys)))
        powers = 1, offsets, offsets**2 + sds**2
        total, shift, square = (np.add.reduceat(weights * each, firsts) for each in powers)
        spread = np.sqrt(np.maximum(square / total - (shift / total) ** 2, 0))
        return type(self)(rows[firsts], total, means[firsts] + shift / total, spread)

    def _average(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.rows, self.weights * values), float)

    def _unbent(self, curve: Curve) -> tuple[Floats, Floats]:
        """Each component's mean and variance in the user's units, summed over the curve's lines."""
        back, spread = curve.inverse(), self.sds > 0
        if not spread.any():
            return back.at(self.means), self.sds
        centres, means, sds = back.at(self.means), self.means[spread], self.sds[spread]
        shifts, squares = np.zeros((2, len(centres)))
        for line, ends in enumerate(pairwise([-1e9, *back.values[1:-1], 1e9])):
            low, high = ((end - means) / sds for end in ends)
            at_low, at_high = (np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) for z in (low, high))
            mass, first = scipy.special.ndtr(high) - scipy.special.ndtr(low), at_low - at_high
            second = mass + low * at_low - high * at_high
            # On this line the variable is its centre, plus `offset`, plus `slope` times a normal.
            slope = back.slopes[line] * sds
            offset = back.scores[line] - centres[spread]
            offset += back.slopes[line] * (means - back.values[line])
            shifts[spread] += offset * mass + slope * first
            squares[spread] += offset**2 * mass + 2 * offset * slope * first + slope**2 * second
        return centres + shifts, np.maximum(squares - shifts**2, 0)
