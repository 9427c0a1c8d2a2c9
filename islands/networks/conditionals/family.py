"""What a conditional is fitted to: the rows of one variable and its parents."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from islands.stats.arrays import indicators
from islands.tables import Codes, Floats, Table, Variable
from islands.tables.limits import MAX_FAMILY_CELLS

_LEAST_CELLS = 1000  # a table may always have so many, and otherwise as many as there are rows


class Centred(NamedTuple):
    """The column of one continuous variable, or of one state."""

    values: Floats  # less their mean, and divided by their standard deviation unless that is 0
    mean: float
    sd: float


class Cases:
    """Complete rows on the normal scale, with what their families share. They load on demand."""

    def __init__(self, variables: Sequence[Variable], load: Callable[[], Table]) -> None:
        self.variables, self._load = variables, load
        self._centred: dict[int, list[Centred]] = {}

    @cached_property
    def table(self) -> Table:
        return self._load()

    @cached_property
    def most_cells(self) -> int:
        """In a table of probabilities. Beside continuous variables, a regression can do instead."""
        if not any(variable.measured for variable in self.variables):
            return MAX_FAMILY_CELLS
        return min(max(self.table.row_count, _LEAST_CELLS), MAX_FAMILY_CELLS)

    @cached_property
    def are_shaped(self) -> bool:
        """Whether the numbers were read with `numbers="auto"`."""
        return any(variable.shape for variable in self.variables)

    def columns(self, variable: int) -> list[Centred]:
        """One for a number, and otherwise one for each state but the first."""
        if variable not in self._centred:
            values, own = self.table.codes[variable], self.variables[variable]
            states = range(1, len(own.states))
            columns = [own.as_numbers(values)] if own.measured else indicators(values, states)
            shares = self.table.mass / self.table.mass.sum()
            self._centred[variable] = [centred(column, shares) for column in columns]
        return self._centred[variable]


class Family:
    """The variable is the last of the `members`. Rows in which it was set do not count."""

    def __init__(self, cases: Cases, members: Sequence[int], counts: Floats | None = None) -> None:
        self.cases, self.members, self._counts = cases, list(members), counts
        *self.parents, self.variable = (cases.variables[member] for member in members)
        self.arities = [len(parent.states) for parent in self.parents]

    @property
    def counts(self) -> Floats:
        """If all are discrete: an axis for each parent, and then the variable's own."""
        if self._counts is not None:
            return self._counts
        table, shape = self.cases.table, (*self.arities, len(self.variable.states))
        states = [table.codes[member].astype(np.intp) for member in self.members]
        cells = np.ravel_multi_index(states, shape)
        mass = table.mass if table.forced is None else table.mass * ~table.forced[self.members[-1]]
        return np.bincount(cells, mass, np.prod(shape)).astype(float).reshape(shape)

    @property
    def values(self) -> list[Codes]:
        """Each member's numbers or states, with one for each of the `rows`."""
        return [self.rows.codes[member] for member in self._own.members]

    @property
    def columns(self) -> list[list[Centred]]:
        """The same, as a regression takes them."""
        return [self._own.cases.columns(member) for member in self._own.members]

    @property
    def rows(self) -> Table:
        """For its `mass`, which says what each row counts for."""
        return self._own.cases.table

    def on_rows(self, rows: Codes) -> "Family":
        """With only those of a mask."""
        whole, variables = self.cases.table, (*self.parents, self.variable)
        weights = None if whole.weights is None else whole.weights[rows]
        codes = whole.codes[self.members][:, rows]
        part = Table(variables, codes, whole.counts[rows], weights=weights)
        return Family(Cases(variables, lambda: part), range(len(variables)))

    @property
    def _own(self) -> "Family":
        return self._unforced or self  # to cache itself would keep its rows until a collection

    @cached_property
    def _unforced(self) -> "Family | None":
        table, child = self.cases.table, self.members[-1]
        if table.forced is None or table.own_rows(child) in (0, table.row_count):
            return None
        return self.on_rows(~table.forced[child])


def families_in(table: Table, parents: Sequence[Sequence[int]]) -> list[Family]:
    cases = Cases(table.variables, lambda: table)
    return [Family(cases, (*some, child)) for child, some in enumerate(parents)]


def centred(values: Floats, shares: Floats) -> Centred:
    offsets = values - values[0]  # which is exact, however large an offset they share
    offsets -= (shift := offsets @ shares)
    sd = math.sqrt(offsets**2 @ shares)
    return Centred(offsets / (sd or 1), float(values[0] + shift), sd)
