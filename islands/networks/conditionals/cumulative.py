"""Ordered logistic regression, for a scale, a count, or a measurement that piles up at a limit."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import scipy

from islands.errors import InputError
from islands.networks.conditionals.base import Fields, Given
from islands.networks.conditionals.design import Design
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.linear import Linear, climb, pooled_terms, stored_terms
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.conditionals.terms import Terms
from islands.networks.logs import Random
from islands.stats.ranks import Curve
from islands.tables import Codes, Floats, Variable

_MOST_KNOTS, _IMAGINARY_ROWS = 16, 0.3  # the latter between each two knots, and past the last


class Cumulative(Linear):
    """The log odds of lying above a value are the predictor, less a threshold for that value.

    The thresholds rise along straight lines through some knots, so no distribution is assumed.
    A value stands for an interval: half a step each way, or a sliver, and all that is past a bound.
    """

    field, all_possible = "thresholds", True

    def __init__(
        self, variable: Variable, thresholds: Curve, *linear: *tuple[Terms, Floats, Floats | None]
    ) -> None:
        super().__init__(*linear)
        self._variable, self._thresholds = variable, thresholds

    @classmethod
    def suits(cls, family: Family) -> bool:
        return family.variable.ordered or family.variable.piled

    @classmethod
    def fit_to(
        cls, family: Family, design: Design, roughly: bool = False, near: Self | None = None
    ) -> Self:
        knots = _knots(variable := family.variable)
        low, high = _intervals(variable, knots, family.values[-1])
        low, high = np.concatenate([low, [-np.inf], knots]), np.concatenate([high, knots, [np.inf]])
        mass = np.append(family.rows.mass, np.full(len(knots) + 1, _IMAGINARY_ROWS))
        columns = np.pad(design.columns[1:], ((0, 0), (0, len(knots) + 1)))
        pull = np.append(np.zeros(len(knots)), design.pull[1:])
        has_low, has_high = np.isfinite(low), np.isfinite(high)
        lower, upper = (np.vstack([_shares(knots, end), -columns]) for end in (low, high))
        widths, count = (upper - lower)[: len(knots)], len(knots)

        def judge(fitted: Floats) -> tuple[float, Any]:
            if (np.diff(fitted[:count]) <= 0).any():
                return -np.inf, None
            ends = np.where(has_low, fitted @ lower, low), np.where(has_high, fitted @ upper, high)
            return _log_between(*ends) @ mass - pull @ fitted**2 / 2, ends

        def newton(fitted: Floats, ends: Any) -> tuple[Floats, Floats, Floats]:
            under, over = scipy.special.expit(ends[0]), scipy.special.expit(-ends[1])
            tight = 1 / np.expm1((ends[1] - ends[0]).clip(max=700))
            slope = upper @ (over * mass) - lower @ (under * mass) - pull * fitted
            slope[:count] += widths @ (tight * mass)
            curvature = np.diag(pull) + upper * (over * (1 - over) * mass) @ upper.T
            curvature += lower * (under * (1 - under) * mass) @ lower.T
            curvature[:count, :count] += widths * (tight * (1 + tight) * mass) @ widths.T
            return slope, (inverse := np.linalg.inv(curvature)) @ slope, inverse

        below = np.bincount(np.searchsorted(knots, high), mass).cumsum()[:count] / mass.sum()
        start = np.append(scipy.special.logit(below), 0 * pull[count:])
        if near:
            own = np.linalg.solve(design.back, near.coefficients)
            start = np.append(near._thresholds.scores - own[0], own[1:])
        fitted, inverse = climb(start, judge, newton, roughly)
        errors = design.errors(np.pad(inverse[count:, count:], (1, 0)))
        coefficients = design.back @ np.append(0, fitted[count:])
        return cls(variable, Curve(knots, fitted[:count]), design.terms, coefficients, errors)

    @classmethod
    def pooled(cls, fits: Sequence[Self], smoothing: Smoothing) -> Self:
        thresholds = Curve(*np.mean([fit._thresholds for fit in fits], axis=0))
        return cls(fits[0]._variable, thresholds, *pooled_terms(fits))

    def log_density(self, given: Given, own: Floats) -> Floats:
        """A chance or, between the bounds of a measurement, a density per unit of its own."""
        low, high = _intervals(self._variable, self._thresholds.values, own)
        logs, predictor = np.log(high - low), self.predictor(given)
        chances = _log_between(*(self._thresholds.at(end) - predictor for end in (low, high)))
        return np.asarray(chances - np.where(np.isfinite(logs), logs, 0))

    def residuals(self, given: Given, own: Floats) -> Floats:
        ends = _intervals(self._variable, self._thresholds.values, own)
        below = scipy.special.expit(self._thresholds.at(np.array(ends)) - self.predictor(given))
        return np.asarray(below.sum(axis=0, keepdims=True) - 1)

    def draw(self, given: Given, rows: int, random: Random) -> Floats:
        variable, hidden = self._variable, self.predictor(given) + random.logistic(size=rows)
        if variable.ordered:
            return np.searchsorted(self._thresholds.scores, hidden).astype(float)
        values = self._thresholds.inverse().at(hidden).clip(*variable.limits)
        return variable.to_normal(values.round() if variable.whole else values)

    def to_fields(self) -> Fields:
        return super().to_fields() | {self.field: np.array(self._thresholds).tolist()}

    @classmethod
    def from_fields(cls, variable: Variable, parents: Sequence[Variable], fields: Fields) -> Self:
        knots = np.array(fields[cls.field], float)
        rising = knots.ndim == 2 and len(knots) == 2 < knots.size and (np.diff(knots) > 0).all()
        steps = rising and knots.shape[1] == len(variable.states) - 1
        if not (rising and (variable.piled or (variable.ordered and steps))):
            raise InputError(f"{variable.name!r} cannot have these thresholds.")
        return cls(variable, Curve(*knots), *stored_terms(variable, parents, fields))

    def for_report(self, most: int) -> Fields:
        return super().for_report(most) | {self.field: np.array(self._thresholds).tolist()}


def _knots(variable: Variable) -> Codes:
    """At least two. They lie between states, or between whole numbers."""
    if not variable.curve:
        return np.arange(len(variable.states) - 1) + 0.5
    values, (low, high) = variable.curve.values, variable.limits
    values = values[np.linspace(0, len(values) - 1, _MOST_KNOTS).round().astype(int)]
    if not variable.whole:
        return np.unique(values.clip(low, high))
    knots = np.unique((np.floor(values) + 0.5).clip(low + 0.5, high - 0.5))
    return knots if len(knots) > 1 else np.append(knots, knots + 1)


def _intervals(variable: Variable, knots: Floats, own: Floats) -> tuple[Floats, Floats]:
    least, most = (0, len(variable.states) - 1) if variable.ordered else variable.limits
    values = variable.to_own(np.asarray(own, float))
    half = 0.5 if variable.ordered or variable.whole else 1e-4 * np.diff(knots).min()
    low = np.where(values < least + half, -np.inf, values - half)
    return low, np.where(values > most - half, np.inf, values + half)


def _shares(knots: Floats, values: Floats) -> Floats:
    """[knots, values]: the part that each knot's threshold has in that of each value."""
    values, rows = np.where(np.isfinite(values), values, knots[0]), np.arange(len(values))
    line, shares = np.searchsorted(knots[1:-1], values), np.zeros((len(knots), len(values)))
    along = (values - knots[line]) / np.diff(knots)[line]
    shares[line, rows], shares[line + 1, rows] = 1 - along, along
    return shares


def _log_between(low: Floats, high: Floats) -> Floats:
    """Under the logistic distribution, without a subtraction that would lose its tails."""
    tails = np.minimum(high, 0) + np.minimum(-low, 0)
    tails -= np.log((1 + np.exp(-abs(high))) * (1 + np.exp(-abs(low))))
    return np.asarray(tails + np.log(-np.expm1(np.minimum(low - high, -1e-300))))
