"""Each variable's conditional, from complete rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from islands.networks.counting import count_family
from islands.networks.distribution import Codes, Floats, Parents
from islands.networks.mixed.conditionals import (
    Conditional,
    Lookup,
    Regression,
    Softmax,
    normalised,
    term_starts,
)
from islands.networks.mixed.distribution import MixedDistribution
from islands.networks.smoothing import Smoothing, smoothed
from islands.tables.limits import MAX_FAMILY_CELLS, MAX_PARENTS
from islands.tables.table import Table
from scoring.units import RIDGE

_LEAST_CELLS = 1000  # a table may always have so many, and otherwise as many as there are rows
_PRIOR_SD, _INTERCEPT_SD = 2.5, 10.0  # of a softmax's coefficients, on standardised numbers
_MOST_STEPS, _CLOSE_ENOUGH = 100, 1e-9  # Newton's, and the nats that one more would gain
_MOST_JOINT = 2000  # coefficients whose curvature is worked out together
_CELLS_AT_ONCE = 1 << 21


class Design(NamedTuple):
    arities: list[int]  # of the parents
    columns: Floats  # [terms, rows]: ones for the intercept, and the rest centred and scaled
    back: Floats  # [terms, terms]: from coefficients on these to those on the parents as they are
    varying: int  # how many of the terms count against the degrees of freedom


class Centred(NamedTuple):
    """The column of one continuous variable, or of one state."""

    values: Floats  # less their mean, and divided by their standard deviation unless that is 0
    mean: float
    sd: float


def fit_conditionals(table: Table, parents: Parents, smoothing: Smoothing) -> MixedDistribution:
    fitter = Fitter(table, smoothing)
    conditionals = [fitter.fit(child, some) for child, some in enumerate(parents)]
    return MixedDistribution(parents, conditionals, table.variables)


def family_table(table: Table, family: list[int], rows: Codes) -> Table:
    """Only these variables, and the `rows` of a mask. It has no forced cells."""
    variables = tuple(table.variables[member] for member in family)
    weights = None if table.weights is None else table.weights[rows]
    return Table(variables, table.codes[family][:, rows], table.counts[rows], weights=weights)


class Fitter:
    def __init__(self, table: Table, smoothing: Smoothing) -> None:
        """The table must be on the normal scale, and have no gaps."""
        self._table, self._smoothing = table, smoothing
        self._shares = table.mass / table.mass.sum()
        self._most_cells = min(max(table.row_count, _LEAST_CELLS), MAX_FAMILY_CELLS)
        self._centred: dict[int, list[Centred]] = {}

    def fit(self, child: int, parents: Sequence[int]) -> Conditional:
        table = self._table
        *arities, arity = table.arities[[*parents, child]].tolist()
        if 0 < arity * math.prod(arities) <= self._most_cells and len(parents) <= MAX_PARENTS:
            return Lookup(smoothed(count_family(table, child, parents), self._smoothing))
        if table.forced is not None and 0 < table.own_rows(child) < table.row_count:
            return self._fit_on_own_rows([*parents, child], ~table.forced[child])
        design = _design(arities, [each for p in parents for each in self._columns(p)], table)
        fitted: Regression | Softmax = (
            _softmax(table, child, design)
            if arity
            else _regression(table, self._columns(child)[0], design)
        )
        assert fitted.errors is not None
        return replace(fitted, errors=fitted.errors * math.sqrt(table.design_effect))

    def _fit_on_own_rows(self, family: list[int], rows: Codes) -> Conditional:
        fitter = Fitter(family_table(self._table, family, rows), self._smoothing)
        fitter._most_cells = self._most_cells
        return fitter.fit(len(family) - 1, range(len(family) - 1))

    def _columns(self, variable: int) -> list[Centred]:
        if variable not in self._centred:
            values, arity = self._table.codes[variable], self._table.arities[variable]
            columns = np.equal.outer(range(1, arity), values).astype(float) if arity else [values]
            self._centred[variable] = [_centred(column, self._shares) for column in columns]
        return self._centred[variable]


def _centred(values: Floats, shares: Floats) -> Centred:
    centred = values - values[0]  # which is exact, however large an offset they share
    centred -= (shift := centred @ shares)
    sd = math.sqrt(centred**2 @ shares)
    return Centred(centred / (sd or 1), values[0] + shift, sd)


def _design(arities: list[int], terms: list[Centred], table: Table) -> Design:
    scales = np.array([1, *(term.sd or 1 for term in terms)], float)
    back = np.diag(1 / scales)
    back[0, 1:] = [-term.mean for term in terms] / scales[1:]
    columns = np.array([np.ones(len(table.counts)), *(term.values for term in terms)])
    return Design(arities, columns, back, 1 + sum(term.sd > 0 for term in terms))


def _regression(table: Table, child: Centred, design: Design) -> Regression:
    """Least squares, with the score's own tiny ridge for collinear parents."""
    (arities, columns, back, varying), rows = design, table.mass.sum()
    weighted = columns if (table.mass == 1).all() else columns * table.mass
    inverse = _inverse(weighted @ columns.T + rows * RIDGE * np.eye(len(columns)))
    fitted = inverse @ (weighted @ child.values)
    variance = (child.values - fitted @ columns) ** 2 @ table.mass / max(rows - varying, 1)
    sd = math.sqrt(max(float(variance), RIDGE)) * (child.sd or abs(child.mean) or 1)
    coefficients = back @ fitted * child.sd
    coefficients[0] += child.mean
    return Regression(arities, coefficients, sd * _errors(back, inverse), sd)


def _softmax(table: Table, child: int, design: Design) -> Softmax:
    """The likeliest coefficients under a weak normal prior, by Newton's method.

    Every state has its own while they are fitted, so that the prior favours none.
    """
    arities, columns, back, _ = design
    terms, states, counts = len(columns), int(table.arities[child]), table.mass.astype(float)
    seen = np.equal.outer(table.codes[child], range(states))
    pull = (np.diag(back) / _PRIOR_SD) ** 2  # for a state of a parent, on its own scale of 0 and 1
    pull[
        [start for start, arity in zip(term_starts(arities), arities, strict=False) if not arity]
    ] = _PRIOR_SD**-2
    pull[0] = _INTERCEPT_SD**-2
    groups = np.array_split(range(states), min(math.ceil(states * terms / _MOST_JOINT), states))

    def judged(fitted: Floats) -> tuple[float, Floats]:
        logs = normalised((fitted @ columns).T)
        return logs[seen] @ counts - (pull * fitted**2).sum() / 2, np.exp(logs)

    fitted = np.zeros((states, terms))
    value, chances = judged(fitted)
    for _ in range(_MOST_STEPS):
        slope = ((seen - chances).T * counts) @ columns.T - pull * fitted
        inverses = [_inverse_curvature(columns, chances[:, g], counts, pull) for g in groups]
        steps = [inverse @ slope[g].ravel() for inverse, g in zip(inverses, groups, strict=True)]
        step = np.concatenate(steps).reshape(states, terms)
        while (promise := (step * slope).sum()) > _CLOSE_ENOUGH:
            if (trial := judged(fitted + step))[0] >= value:
                fitted, (value, chances) = fitted + step, trial
                break
            step /= 2
        if promise <= _CLOSE_ENOUGH:
            break
    blocks = [inverse.reshape(-1, terms, len(inverse) // terms, terms) for inverse in inverses]
    own = [block[place, :, place] for block in blocks for place in range(len(block))]
    shared = [*blocks[0][:, :, 0], *[np.zeros((terms, terms))] * (states - len(blocks[0]))]
    errors = [_errors(back, own[s] + own[0] - 2 * shared[s]) for s in range(1, states)]
    return Softmax(arities, back @ (fitted[1:] - fitted[0]).T, np.reshape(errors, (-1, terms)).T)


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
    return _inverse(curvature)


def _inverse(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.inv(matrix), float)


def _errors(back: Floats, covariance: Floats) -> Floats:
    return np.sqrt(abs((back @ covariance * back).sum(axis=1)))
