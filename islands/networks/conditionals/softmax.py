"""A discrete variable whose states' odds follow from a sum of its parents' terms."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import Fields, Given
from islands.networks.conditionals.design import Design
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.linear import Linear, climb, pooled_terms, stored_terms
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.logs import Random, draw_states, normalised
from islands.tables import Floats, Variable

_MOST_JOINT = 2000  # coefficients whose curvature is worked out together
_CELLS_AT_ONCE = 1 << 21


class Softmax(Linear):
    """The predictor is the log of each state's odds against the first state."""

    field, all_possible = "coefficients", True

    @classmethod
    def suits(cls, family: Family) -> bool:
        return not family.variable.continuous

    @classmethod
    def fit_to(cls, family: Family, design: Design) -> Self:
        """The likeliest coefficients under a weak normal prior.

        Every state has its own while they are fitted, so that the prior favours none.
        """
        columns, pull, states = design.columns, design.pull, len(family.variable.states)
        terms, counts = len(columns), family.rows.mass.astype(float)
        seen = np.equal.outer(family.values[-1], range(states))
        groups = np.array_split(range(states), min(math.ceil(states * terms / _MOST_JOINT), states))

        def judge(fitted: Floats) -> tuple[float, Floats]:
            logs = normalised((fitted @ columns).T)
            return logs[seen] @ counts - (pull * fitted**2).sum() / 2, np.exp(logs)

        def newton(fitted: Floats, chances: Floats) -> tuple[Floats, Floats, list[Floats]]:
            slope = ((seen - chances).T * counts) @ columns.T - pull * fitted
            inverses = [_inverse_curvature(columns, chances[:, g], counts, pull) for g in groups]
            steps = [inv @ slope[g].ravel() for inv, g in zip(inverses, groups, strict=True)]
            return slope, np.concatenate(steps).reshape(states, terms), inverses

        fitted, inverses = climb(np.zeros((states, terms)), judge, newton)
        blocks = [inverse.reshape(-1, terms, len(inverse) // terms, terms) for inverse in inverses]
        own = [block[place, :, place] for block in blocks for place in range(len(block))]
        shared = [*blocks[0][:, :, 0], *[np.zeros((terms, terms))] * (states - len(blocks[0]))]
        errors = [design.errors(own[s] + own[0] - 2 * shared[s]) for s in range(1, states)]
        coefficients = design.back @ (fitted[1:] - fitted[0]).T
        return cls(design.terms, coefficients, np.reshape(errors, (-1, terms)).T)

    @classmethod
    def pooled(cls, fits: Sequence[Self], smoothing: Smoothing) -> Self:
        return cls(*pooled_terms(fits))

    def log_chances(self, given: Given, states: int = 0) -> Floats:
        return normalised(np.insert(self.predictor(given), 0, 0, axis=-1))

    def log_density(self, given: Given, own: Floats) -> Floats:
        logs = self.log_chances(given)
        shape = np.broadcast_shapes(logs.shape[:-1], own.shape)
        logs = np.broadcast_to(logs, (*shape, logs.shape[-1]))
        states = np.broadcast_to(own.astype(np.intp), shape)[..., None]
        return np.take_along_axis(logs, states, -1)[..., 0]

    def residuals(self, given: Given, own: Floats) -> Floats:
        chances = np.exp(self.log_chances(given))
        return np.asarray(np.equal.outer(own, range(chances.shape[-1])) - chances).T[1:]

    def draw(self, given: Given, rows: int, random: Random) -> Floats:
        return draw_states(self.log_chances(given), rows, random)

    @classmethod
    def from_fields(cls, variable: Variable, parents: Sequence[Variable], fields: Fields) -> Self:
        if variable.continuous:
            raise InputError(f"{variable.name!r} is continuous, so it needs a standard deviation.")
        return cls(*stored_terms(variable, parents, fields, len(variable.states) - 1))


def _inverse_curvature(columns: Floats, chances: Floats, counts: Floats, pull: Floats) -> Floats:
    """Of the coefficients of the states that `chances` has a column for, by state and then term."""
    terms, states = len(columns), chances.shape[1]
    curvature, step = np.diag(np.tile(pull, states)), max(_CELLS_AT_ONCE // (terms * states), 1)
    for start in range(0, len(counts), step):
        rows = slice(start, start + step)
        rooted = columns[:, rows] * np.sqrt(counts[rows])
        scaled = chances[rows].T[:, None] * rooted
        for state, block in enumerate(scaled @ rooted.T):
            own = slice(state * terms, (state + 1) * terms)
            curvature[own, own] += block
        curvature -= (flat := scaled.reshape(states * terms, -1)) @ flat.T
    return np.asarray(np.linalg.inv(curvature), float)
