"""Covariates as the columns of a regression, with the terms of a fitted network."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from islands.networks.conditionals.design import Design
from islands.networks.conditionals.family import Cases, Family
from islands.networks.conditionals.nonlinear_terms import nonlinear_factors, with_nonlinear_terms
from islands.networks.conditionals.terms import Terms
from islands.stats.arrays import indicators
from islands.stats.curves import quadratic_terms
from islands.stats.selection import select_by_robust_z
from islands.tables import Floats, Table, Variable

_MOST_NUMBERS = 16  # whose squares and products are tried, which makes 136 candidates
_ROWS_PER_PRODUCT = 40  # more than a straight term needs, since a product has far heavier tails
NUMBER = Variable("", (), continuous=True, shape="measurement")


class Covariates:
    """Some variables of a table without gaps. Any number may curve, however it was read.

    One that is on ranks is there in its own units too, since either may be the straight one.
    """

    def __init__(self, table: Table, variables: Sequence[int]) -> None:
        parents, values, owners = [], [], []
        for index in variables:
            variable, cells = table.variables[index], table.codes[index].astype(float)
            own = NUMBER if variable.continuous else replace(variable, straight=False)
            forms = [(own, variable.to_normal(cells))]
            if variable.curve:
                forms.append((replace(NUMBER, straight=True), cells))
            for form, numbers in forms:
                parents.append(form)
                values.append(numbers)
                owners += [index] * (1 if form.measured else len(form.states) - 1)
        self.owners = np.array([-1, *owners])  # of each straight column. The first is the intercept
        self._family = family_of(table, [*parents, NUMBER], [*values, np.zeros(len(table.counts))])
        starts = zip(parents, Terms(parents).starts, strict=False)
        self._numbers = [start for parent, start in starts if parent.measured]
        self.straight = Design.of(self._family, Terms(parents)).columns

    def nonlinear_terms(self, responses: Floats, besides: Floats | None = None) -> Floats:
        """The curves and products that help to predict `responses`, [rows] or [several, rows]."""
        family, rows, responses = self._family, self._family.rows, np.atleast_2d(responses)
        base = self.straight if besides is None else np.vstack([self.straight, besides])
        # Plain squares and products come first, as they go on rising where squashed ones level off.
        plain = quadratic_terms(self.straight[self._numbers[:_MOST_NUMBERS]])
        least, most = (
            math.log(rows.effective_rows * (len(plain) + 1)),
            rows.effective_rows // _ROWS_PER_PRODUCT,
        )
        picked: set[int] = set()
        for response in responses:
            picked.update(
                select_by_robust_z(base, plain, response, rows.mass, rows.counts, least, most)
            )
        plain = plain[sorted(picked)]
        if not nonlinear_factors(family):
            return plain
        terms = with_nonlinear_terms(family, np.vstack([base, plain]), responses)
        return np.vstack([plain, Design.of(family, terms).columns[len(self.straight) :]])


def numbers_or_dummies(rows: Table, index: int) -> Floats:
    """[columns, rows]: a variable in its own units, or each state but the first."""
    variable, cells = rows.variables[index], rows.codes[index]
    if variable.measured:
        return np.array([variable.as_numbers(cells)], float)
    return indicators(cells, np.unique(cells)[1:])


def family_of(rows: Table, variables: Sequence[Variable], cells: Sequence[Floats]) -> Family:
    """Of made-up variables, the last of which is the child."""
    table = Table(tuple(variables), np.array(cells, float), rows.counts, weights=rows.weights)
    return Family(Cases(variables, lambda: table), range(len(variables)))
