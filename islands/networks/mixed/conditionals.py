"""How one variable depends on its parents: by a regression, a softmax or a table.

Each takes `given`, which holds an array of values for each parent. The arrays broadcast together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from islands.networks.distribution import Floats, log_sum

Given = Sequence[Any]
Random = np.random.Generator | np.random.RandomState


def term_starts(arities: Sequence[int]) -> list[int]:
    """Where each parent's terms start, and at last their number.

    Term 0 is the intercept. A continuous parent, whose arity is 0, has one. A discrete parent has
    one for each state but its first.
    """
    return np.cumsum([1, *(arity - 1 if arity else 1 for arity in arities)]).tolist()


@dataclass(frozen=True, eq=False)
class Linear:
    arities: Sequence[int]  # of the parents
    coefficients: Floats  # [terms] in a regression, and [terms, states - 1] in a softmax
    errors: Floats | None  # their standard errors, if they were fitted

    @cached_property
    def starts(self) -> list[int]:
        return term_starts(self.arities)

    def predictor(self, given: Given) -> Floats:
        """With an axis for the states at the end, if the coefficients have one."""
        coefficients = self.coefficients
        total = coefficients[0]
        for values, arity, start in zip(given, self.arities, self.starts, strict=False):
            if arity:
                effects = np.insert(coefficients[start : start + arity - 1], 0, 0, axis=0)
                total = total + effects[np.asarray(values, np.intp)]
            else:
                total = total + np.multiply.outer(values, coefficients[start])
        return total


@dataclass(frozen=True, eq=False)
class Regression(Linear):
    """A continuous variable is normal around its predictor."""

    sd: float  # 0 if it is forced to one value

    def log_density(self, given: Given, own: Floats) -> Floats:
        return normal_log_density(own - self.predictor(given), self.sd**2)

    def draw(self, given: Given, rows: int, random: Random) -> Floats:
        return self.predictor(given) + self.sd * random.standard_normal(rows)


class Discrete:
    def log_chances(self, given: Given) -> Floats:
        """With an axis for the states at the end."""
        raise NotImplementedError

    def log_density(self, given: Given, own: Floats) -> Floats:
        logs = self.log_chances(given)
        shape = np.broadcast_shapes(logs.shape[:-1], own.shape)
        states = np.broadcast_to(own.astype(np.intp), shape)[..., None]
        return np.take_along_axis(np.broadcast_to(logs, (*shape, logs.shape[-1])), states, -1)[
            ..., 0
        ]

    def draw(self, given: Given, rows: int, random: Random) -> Floats:
        return draw_states(self.log_chances(given), rows, random)


@dataclass(frozen=True, eq=False)
class Softmax(Linear, Discrete):
    """The predictor is the log of each state's odds against the first state."""

    def log_chances(self, given: Given) -> Floats:
        return normalised(np.insert(self.predictor(given), 0, 0, axis=-1))


@dataclass(frozen=True, eq=False)
class Lookup(Discrete):
    table: Floats  # one axis per parent, and then the variable's own

    def log_chances(self, given: Given) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.table[tuple(np.asarray(states, np.intp) for states in given)])


@dataclass(frozen=True, eq=False)
class Within(Discrete):
    """True just when its one parent, which is continuous, lies between two numbers."""

    low: float
    high: float

    def log_chances(self, given: Given) -> Floats:
        inside = ((self.low <= given[0]) & (given[0] <= self.high))[..., None]
        return np.where(inside == [False, True], 0.0, -np.inf)


Conditional = Regression | Softmax | Lookup | Within


def normal_log_density(errors: Floats, variance: float) -> Floats:
    if variance == 0:
        return np.where(errors == 0, 0.0, -np.inf)
    with np.errstate(over="ignore"):
        return -((errors / math.sqrt(variance)) ** 2 + math.log(2 * math.pi * variance)) / 2


def normalised(logs: Floats) -> Floats:
    """Along the last axis."""
    return logs - log_sum(np.moveaxis(logs, -1, 0))[..., None]


def draw_states(log_chances: Floats, rows: int, random: Random) -> Floats:
    bounds = np.exp(log_chances).cumsum(axis=-1)
    return (random.random((rows, 1)) * bounds[..., -1:] >= bounds[..., :-1]).sum(
        axis=1, dtype=float
    )
