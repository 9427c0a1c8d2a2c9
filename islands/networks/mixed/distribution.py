"""The numbers of a network with continuous variables: what inference and sampling work on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from islands.networks.distribution import Floats, Structure
from islands.networks.mixed.conditionals import Conditional, Lookup, Regression, Within
from islands.tables.variable import Variable


@dataclass(frozen=True, eq=False)
class MixedDistribution(Structure):
    conditionals: Sequence[Conditional]
    variables: Sequence[Variable]

    @cached_property
    def all_possible(self) -> bool:
        return all(
            each.table.all() if isinstance(each, Lookup) else getattr(each, "sd", 1)
            for each in self.conditionals
        ) and not any(isinstance(each, Within) for each in self.conditionals)

    def given(self, variable: int, values: Any) -> list[Any]:
        return [values[parent] for parent in self.parents[variable]]

    def log_density(self, variable: int, values: Any) -> Floats:
        """Of `values[variable]`, given `values[parent]` for each parent."""
        given = self.given(variable, values)
        return self.conditionals[variable].log_density(given, values[variable])

    def sample(self, rows: int, rng: np.random.Generator) -> Floats:
        cells = np.empty((len(self.parents), rows))
        for variable in self.order:
            given = self.given(variable, cells)
            cells[variable] = self.conditionals[variable].draw(given, rows, rng)
        return to_own_units(self.variables, cells)

    def intervened(self, forced: Mapping[int, float]) -> Self:
        parents, conditionals = list(self.parents), list(self.conditionals)
        for index, value in forced.items():
            variable, parents[index] = self.variables[index], ()
            if variable.continuous:
                [level] = to_normal_scale([variable], np.array([[value]], float))
                conditionals[index] = Regression((), level, None, 0.0)
            else:
                conditionals[index] = Lookup(1.0 * (np.arange(len(variable.states)) == value))
        return replace(self, parents=parents, conditionals=conditionals)


def to_normal_scale(variables: Sequence[Variable], cells: Floats) -> Floats:
    if not any(variable.curve for variable in variables):
        return cells
    pairs = zip(variables, cells, strict=True)
    return np.array([v.curve.at(column) if v.curve else column for v, column in pairs])


def to_own_units(variables: Sequence[Variable], cells: Floats) -> Floats:
    if not any(variable.curve for variable in variables):
        return cells
    pairs = zip(variables, cells, strict=True)
    return np.array([v.curve.inverse().at(column) if v.curve else column for v, column in pairs])
