"""Least squares on rows that have counts and weights, and the choice of its columns."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from islands.networks.conditionals.bends import bendable, with_bends
from islands.networks.conditionals.design import Design
from islands.networks.conditionals.family import Cases, Family
from islands.networks.conditionals.terms import Terms
from islands.tables import Floats, Table, Variable

_MOST_NUMBERS, _ROWS_PER_PRODUCT = 16, 40
NUMBER = Variable("", (), continuous=True, shape="measurement")


class Fit:
    """Columns are [terms, rows]. One that repeats the others does no harm."""

    def __init__(self, columns: Floats, rows: Table) -> None:
        self.columns, self._rows, self._weighted = columns, rows, columns * rows.mass
        products = self._weighted @ columns.T
        sizes = np.sqrt(np.diag(products)).clip(1e-150)
        values, vectors = np.linalg.eigh(products / np.outer(sizes, sizes))
        kept = values > 1e-10 * values.max()
        self.root = vectors[:, kept] / np.sqrt(values[kept]) / sizes[:, None]  # of the inverse
        self.freedom = rows.worth - int(kept.sum())

    def coefficients(self, values: Floats) -> Floats:
        return values @ self._weighted.T @ self.root @ self.root.T

    def left(self, values: Floats) -> Floats:
        return values - self.coefficients(values) @ self.columns

    def unseen(self, values: Floats) -> Floats:
        """What would be left of each row, had the fit been made without it."""
        leverage = ((self.root.T @ self.columns) ** 2).sum(axis=0) * self.weights
        return self.left(values) / (1 - leverage).clip(0.05)

    @property
    def weights(self) -> Floats:
        """Of one occurrence of each row."""
        return self._rows.mass / self._rows.counts


def chosen(
    base: Floats, candidates: Floats, values: Floats, rows: Table, least: float, most: int
) -> list[int]:
    """One at a time, the candidate whose slope is surest, while its squared z is above `least`.

    That z allows for noise that differs from row to row.
    """
    fit, taken = Fit(base, rows), list[int]()
    rest, left, sizes = fit.left(candidates), fit.left(values), candidates**2 @ rows.mass
    while len(taken) < min(most, len(rest)):
        room, spread = rest**2 @ rows.mass, rest**2 @ (left**2 * fit.weights * rows.mass)
        squares = (rest @ (left * rows.mass)) ** 2 / np.maximum(spread, 1e-300)
        squares[room <= 1e-9 * sizes] = 0
        if squares[best := int(squares.argmax())] <= least:
            break
        unit, taken = rest[best] / math.sqrt(room[best]), [*taken, best]
        rest -= np.outer(rest @ (unit * rows.mass), unit)
        left = left - (left @ (unit * rows.mass)) * unit
    return taken


class Basis:
    """Some variables of a table without gaps, as columns. Any number may bend, however it was read.

    One that is on ranks is there in its own units too, since either may be the straight one.
    """

    def __init__(self, table: Table, variables: Sequence[int]) -> None:
        parents, values, owners = [], [], []
        for index in variables:
            variable, cells = table.variables[index], table.codes[index].astype(float)
            own = NUMBER if variable.continuous else replace(variable, straight=False)
            forms = [(own, variable.to_normal(cells))]
            forms += [(replace(NUMBER, straight=True), cells)] * bool(variable.curve)
            for form, numbers in forms:
                parents.append(form)
                values.append(numbers)
                owners += [index] * (1 if form.measured else len(form.states) - 1)
        self.owners = np.array([-1, *owners])  # of each straight column
        self._family = family_of(table, [*parents, NUMBER], [*values, np.zeros(len(table.counts))])
        starts = zip(parents, Terms(parents).starts, strict=False)
        self._numbers = [start for parent, start in starts if parent.measured]
        self.straight = Design.of(self._family, Terms(parents)).columns

    def bends(self, values: Floats, besides: Floats | None = None) -> Floats:
        """The curves and products that help to predict `values`, [rows] or [several, rows]."""
        family, rows, values = self._family, self._family.rows, np.atleast_2d(values)
        base = self.straight if besides is None else np.vstack([self.straight, besides])
        # Plain squares and products come first, as they go on rising where squashed ones level off.
        pairs = list(combinations_with_replacement(self._numbers[:_MOST_NUMBERS], 2))
        plain = np.array([self.straight[a] * self.straight[b] for a, b in pairs]).reshape(
            -1, base.shape[1]
        )
        least, most = math.log(rows.worth * (len(pairs) + 1)), rows.worth // _ROWS_PER_PRODUCT
        plain = plain[
            sorted({i for own in values for i in chosen(base, plain, own, rows, least, most)})
        ]
        if not bendable(family):
            return plain
        terms = with_bends(family, np.vstack([base, plain]), values)
        return np.vstack([plain, Design.of(family, terms).columns[len(self.straight) :]])


def family_of(rows: Table, variables: Sequence[Variable], cells: Sequence[Floats]) -> Family:
    """Of made-up variables, the last of which is the child."""
    table = Table(tuple(variables), np.array(cells, float), rows.counts, weights=rows.weights)
    return Family(Cases(variables, lambda: table), range(len(variables)))
