"""A network's numbers: its graph and its conditionals, which inference and sampling work on."""

import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from islands.networks.conditionals import certainly
from islands.networks.conditionals.base import Conditional
from islands.tables.arrays import Codes, Floats
from islands.tables.variable import Variable, to_own_units, unobserved

Parents = Sequence[Sequence[int]]


def in_order(parents: Parents) -> list[int]:
    """The variables, with every parent before its children."""
    return list(graphlib.TopologicalSorter(dict(enumerate(parents))).static_order())


@dataclass(frozen=True, eq=False)
class Distribution:
    variables: Sequence[Variable]
    parents: Parents
    conditionals: Sequence[Conditional]

    @cached_property
    def order(self) -> list[int]:
        return in_order(self.parents)

    @cached_property
    def arities(self) -> list[int]:
        """0 for a continuous variable."""
        return [len(variable.states) for variable in self.variables]

    @cached_property
    def all_possible(self) -> bool:
        return all(conditional.all_possible for conditional in self.conditionals)

    @cached_property
    def tables(self) -> list[Floats]:
        """Each conditional as a table of probabilities, if all variables are discrete."""
        return [
            np.exp(self.log_factor(variable, [None] * len(self.family(variable))))[..., 0]
            if own.table is None
            else own.table
            for variable, own in enumerate(self.conditionals)
        ]

    def family(self, variable: int) -> tuple[int, ...]:
        return (*self.parents[variable], variable)

    def given(self, variable: int, values: Any) -> list[Any]:
        return [values[parent] for parent in self.parents[variable]]

    def log_density(self, variable: int, values: Any) -> Floats:
        """Of `values[variable]`, given `values[parent]` for each parent."""
        given = self.given(variable, values)
        return self.conditionals[variable].log_density(given, values[variable])

    def log_factor(self, variable: int, values: Sequence[Any]) -> Floats:
        """As `Conditional.log_factor`."""
        arities = [self.arities[member] for member in self.family(variable)]
        return self.conditionals[variable].log_factor(values, arities)

    def sample(self, rows: int, rng: np.random.Generator) -> Codes:
        cells = unobserved(self.variables, rows)
        for variable in self.order:
            given = self.given(variable, cells)
            cells[variable] = self.conditionals[variable].draw(given, rows, rng)
        return to_own_units(self.variables, cells)

    def intervened(self, forced: Mapping[int, float]) -> Self:
        parents, conditionals = list(self.parents), list(self.conditionals)
        for index, value in forced.items():
            parents[index], conditionals[index] = (), certainly(self.variables[index], value)
        return replace(self, parents=parents, conditionals=conditionals)
