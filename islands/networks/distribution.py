"""A network's numbers, without its labels: what inference and sampling work on."""

import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from islands.tables.ranks import Floats

Codes = NDArray[Any]  # [variables, rows]: as in `Table.codes`
Parents = Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False)
class Structure:
    parents: Parents

    @cached_property
    def order(self) -> list[int]:
        """The variables, with every parent before its children."""
        return list(graphlib.TopologicalSorter(dict(enumerate(self.parents))).static_order())

    def family(self, variable: int) -> tuple[int, ...]:
        return (*self.parents[variable], variable)


@dataclass(frozen=True, eq=False)
class Distribution(Structure):
    """Of variables that are all discrete."""

    tables: Sequence[Floats]  # one axis per parent, in order, and then the variable's own

    @cached_property
    def arities(self) -> list[int]:
        return [table.shape[-1] for table in self.tables]

    @cached_property
    def log_tables(self) -> list[Floats]:
        with np.errstate(divide="ignore"):
            return [np.log(table) for table in self.tables]

    @cached_property
    def all_possible(self) -> bool:
        return all(table.all() for table in self.tables)

    def draw(self, variable: int, states: Any, rows: int, rng: np.random.Generator) -> Codes:
        """States of `variable`, given each parent's in `states[parent]`."""
        table = self.tables[variable]
        bounds = table.cumsum(axis=-1).reshape(-1, table.shape[-1])
        given = [states[parent] for parent in self.parents[variable]]
        row = np.ravel_multi_index(given, table.shape[:-1]) if given else 0
        chance, drawn = rng.random(rows) * bounds[row, -1], np.zeros(rows, np.uint16)
        for bound in bounds.T[:-1]:
            drawn += chance >= bound[row]
        return drawn

    def sample(self, rows: int, rng: np.random.Generator) -> Codes:
        codes = np.empty((len(self.tables), rows), np.uint16)
        for variable in self.order:
            codes[variable] = self.draw(variable, codes, rows, rng)
        return codes

    def intervened(self, forced: Mapping[int, float]) -> Self:
        parents, tables = list(self.parents), list(self.tables)
        for variable, state in forced.items():
            parents[variable] = ()
            tables[variable] = (np.arange(tables[variable].shape[-1]) == state).astype(float)
        return type(self)(parents, tables)


def log_sum(values: Floats) -> Floats:
    """ln of the sum of exp, over the first axis."""
    peak = np.maximum(values.max(axis=0), -1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - peak).sum(axis=0)) + peak
