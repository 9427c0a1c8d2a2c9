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
from islands.networks.logs import Random, draw_states, log_sum
from islands.tables import Floats, Variable

_MOST_JOINT = 2000  # coefficients whose curvature is worked out together
_CELLS_AT_ONCE, _LEAST_ROWS = 1 << 16, 512  # a piece that stays in the processor's cache


class Softmax(Linear):
    """The predictor is the log of each state's odds against the first state."""

    field, all_possible = "coefficients", True

    @classmethod
    def suits(cls, family: Family) -> bool:
        return not family.variable.continuous

    @classmethod
    def fit_to(
        cls, family: Family, design: Design, roughly: bool = False, near: Self | None = None
    ) -> Self:
        """The likeliest coefficients under a weak normal prior.

        Every state has its own while they are fitted, so that the prior favours none.
        """
        columns, pull, states = design.columns, design.pull, len(family.variable.states)
        terms, counts = len(columns), family.rows.mass.astype(float)
        seen = np.equal.outer(range(states), family.values[-1]) * counts
        groups = np.array_split(range(states), min(math.ceil(states * terms / _MOST_JOINT), states))

        def judge(fitted: Floats) -> tuple[float, Floats]:
            chances = np.exp(logs := (sums := fitted @ columns) - sums.max(axis=0))
            totals = chances.sum(axis=0)
            value = np.vdot(logs, seen) - np.log(totals) @ counts - (pull * fitted**2).sum() / 2
            return value, chances / totals

        def newton(fitted: Floats, chances: Floats) -> tuple[Floats, Floats, list[Floats]]:
            slope = (seen - chances * counts) @ columns.T - pull * fitted
            curvatures = [_curvature(columns, chances[group], counts, pull) for group in groups]
            steps = [
                np.linalg.solve(curvature, slope[group].ravel())
                for curvature, group in zip(curvatures, groups, strict=True)
            ]
            return slope, np.concatenate(steps).reshape(states, terms), curvatures

        start = np.zeros((states, terms))
        start[:, 0] = np.log(seen.sum(axis=1) + 1)
        if near:
            start[0, 0], start[1:] = 0, np.linalg.solve(design.back, near.coefficients).T
        fitted, curvatures = climb(start - start.mean(axis=0), judge, newton, roughly)
        inverses = map(np.linalg.inv, curvatures)  # only now, as each costs several steps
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
        sums = np.moveaxis(self.predictor(given), -1, 0)
        logs = np.concatenate([np.zeros_like(sums[:1]), sums])
        return np.moveaxis(logs - log_sum(logs), 0, -1)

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


def _curvature(columns: Floats, chances: Floats, counts: Floats, pull: Floats) -> Floats:
    """Of the coefficients of the states that `chances` has a row for, by state and then term."""
    terms, states = len(columns), len(chances)
    curvature, step = np.diag(np.tile(pull, states)), _CELLS_AT_ONCE // (terms * states)
    for start in range(0, len(counts), step := max(step, _LEAST_ROWS)):
        rows = slice(start, start + step)
        rooted = columns[:, rows] * np.sqrt(counts[rows])
        flat = (chances[:, None, rows] * rooted).reshape(states * terms, -1)
        for state, block in enumerate((flat @ rooted.T).reshape(states, terms, terms)):
            own = slice(state * terms, (state + 1) * terms)
            curvature[own, own] += block
        curvature -= flat @ flat.T
    return curvature
