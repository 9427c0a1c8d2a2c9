"""The numbers that a conditional makes of its parents' values, each of which has a coefficient."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import Fields, Given
from islands.stats.curves import squashed
from islands.tables import Floats, Variable

# A product. Each factor is a parent's place, with a power of its number, one of its states or,
# for a clock, one of its rhythms.
NonlinearTerm = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Terms:
    """The intercept; then one for each number, and for each state but a first; then the bends.

    Those are the nonlinear terms, under the name that stored networks give them.
    In a bend, a number is squashed to between -1 and 1. Even so, large bends that cancel in the
    rows need not do so elsewhere, which is why the sum is kept within a `reach`.
    """

    parents: Sequence[Variable]
    bends: tuple[NonlinearTerm, ...] = ()
    scales: Sequence[Sequence[float]] = ()  # each parent's mean and standard deviation, for bends
    reach: Sequence[float] = ()  # the least and the most that a sum with bends may be

    @classmethod
    def from_fields(cls, parents: Sequence[Variable], fields: Fields) -> Self:
        bends = tuple(tuple((int(p), int(n)) for p, n in bend) for bend in fields.get("bends", ()))
        terms = cls(parents, bends, fields.get("scales", ()), fields.get("reach", ()))
        scaled = len(terms.scales) == len(parents) and all(sd > 0 for _, sd in terms.scales)
        if bends and not (scaled and terms.bent <= {*range(len(parents))}):
            raise InputError("Bends must be of parents, each of which has a scale.")
        return terms

    def to_fields(self) -> Fields:
        bends = [list(map(list, bend)) for bend in self.bends]
        fields = {"bends": bends, "scales": list(map(list, self.scales)), "reach": [*self.reach]}
        return fields if bends else {}

    @cached_property
    def starts(self) -> list[int]:
        """Where each parent's terms start, and at last where the bends do."""
        widths = (1 if parent.measured else len(parent.states) - 1 for parent in self.parents)
        return np.cumsum([1, *widths]).tolist()

    @cached_property
    def bent(self) -> frozenset[int]:
        cut_off = range(len(self.parents) if self.reach else 0)
        return frozenset(cut_off).union(place for bend in self.bends for place, _ in bend)

    @property
    def names(self) -> list[str]:
        names = ["(intercept)"]
        for parent in self.parents:
            own = [f"{parent.name}={state}" for state in parent.states[1:]]
            names += [str(parent.name)] if parent.measured else own
        return names + [" * ".join(self._name(*factor) for factor in bend) for bend in self.bends]

    def total(self, coefficients: Floats, given: Given) -> Floats:
        """With an axis at the end, if the coefficients have a second."""
        axes = max(map(np.ndim, given), default=0)
        by_state = np.atleast_2d(coefficients.T)  # which numpy adds far sooner as the first axis
        each = by_state.T.reshape(len(coefficients), -1, *[1] * axes)
        total = each[0]
        for values, parent, start in zip(given, self.parents, self.starts, strict=False):
            if parent.measured:
                total = total + parent.as_numbers(values) * each[start]
            else:
                own = by_state[:, start - 1 : start + len(parent.states) - 1].copy()
                own[:, 0] = 0
                total = total + own.take(np.array(values, np.intp, ndmin=axes), axis=1)
        factors = Factors(self, given)
        for bend, coefficient in zip(self.bends, each[self.starts[-1] :], strict=True):
            total = total + factors.product(bend) * coefficient
        total = np.moveaxis(total, 0, -1) if coefficients.ndim > 1 else total[0]
        return np.clip(total, self.reach[0], self.reach[1]) if self.reach else total

    def _name(self, place: int, which: int) -> str:
        if (parent := self.parents[place]).role == "clock":
            return parent.clock.name(which)
        if parent.measured:
            return f"s({parent.name})^{which}" if which > 1 else f"s({parent.name})"
        return f"{parent.name}={parent.states[which]}"


class Factors:
    """Those of bends, at some values of the parents. Each is worked out once."""

    def __init__(self, terms: Terms, given: Given) -> None:
        self._terms, self._given, self._known = terms, given, dict[tuple[int, int], Any]()

    def product(self, bend: NonlinearTerm) -> Any:
        return math.prod(self._factor(*factor) for factor in bend)

    def _factor(self, place: int, which: int) -> Any:
        if (place, which) not in self._known:
            parent, values = self._terms.parents[place], self._given[place]
            if parent.role == "clock":
                factor = parent.clock.rhythm(which, values)
            elif not parent.measured:
                factor = 1.0 * np.equal(values, which)
            elif which > 1:
                factor = self._factor(place, which - 1) * self._factor(place, 1)
            else:
                mean, sd = self._terms.scales[place]
                factor = squashed((parent.as_numbers(values) - mean) / sd)
            self._known[place, which] = factor
        return self._known[place, which]
