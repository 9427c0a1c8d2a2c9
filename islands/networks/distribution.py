"""A network's numbers: its graph and its conditionals, which inference and sampling work on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from islands.errors import InputError
from islands.graphs.arcs import Arc
from islands.graphs.confounding import Confounding
from islands.graphs.paths import arcs_in, in_order
from islands.networks.background import unrolled
from islands.networks.cautions import CausalGraph
from islands.networks.conditionals import certainly
from islands.networks.conditionals.base import Conditional
from islands.tables import Codes, Floats, Variable, gaps_in, unobserved
from islands.tables.limits import MAX_FAMILY_CELLS
from islands.tables.variable import to_own_units

Parents = Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False)
class Distribution:
    variables: Sequence[Variable]
    parents: Parents
    conditionals: Sequence[Conditional]
    undirected: Sequence[Arc] | None = None  # if it was learned: the arcs whose direction is open
    strengths: Sequence[float] = ()  # after a bootstrap: one for each of `arcs_in(parents)`
    verdicts: Sequence[str] = ()  # likewise, on their directions
    background: frozenset[Arc] = frozenset()  # no causes: they stand for earlier steps, or the next
    confounded: Sequence[Arc] = ()  # in a user's graph: the pairs that have a hidden common cause

    @cached_property
    def causes(self) -> Parents:
        """Each variable's parents, but for those in the background."""
        each = enumerate(self.parents)
        return [
            [one for one in some if (one, child) not in self.background] for child, some in each
        ]

    @cached_property
    def arcs(self) -> list[Arc]:
        """Those that users see, none of which leads into the past."""
        return [arc for arc in arcs_in(self.causes) if not self.variables[arc[1]].is_given]

    @cached_property
    def confounding(self) -> Confounding:
        return Confounding(len(self.parents), arcs_in(self.causes), self.confounded)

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
    def tables(self) -> list[Any]:
        return list(map(self.table_of, range(len(self.variables))))

    @cached_property
    def latent(self) -> list[int]:
        """The place of its hidden cluster, if it has one. Only sensors come after that."""
        return [index for index, variable in enumerate(self.variables) if variable.latent]

    @cached_property
    def causal_graph(self) -> CausalGraph:
        edges = unrolled(self.variables, self.undirected or ())
        return CausalGraph.of(len(self.parents), arcs_in(self.causes), edges)

    def table_of(self, variable: int) -> Floats | None:
        """Its conditional as a table of probabilities, if its family is discrete and not huge."""
        family, table = self.family(variable), self.conditionals[variable].table
        if table is None and 0 < math.prod(self.arities[m] for m in family) <= MAX_FAMILY_CELLS:
            return np.exp(self.log_factor(variable, [None] * len(family)))[..., 0]
        return table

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
        self.draw_gaps(cells := unobserved(self.variables, rows), rng)
        return to_own_units(self.variables, cells)

    def draw_gaps(self, cells: Codes, rng: np.random.Generator) -> None:
        """In place, on the normal scale, and each from its parents alone."""
        for variable in self.order:
            if (gaps := gaps_in(cells[variable])).any():
                drawn = self.conditionals[variable].draw(
                    self.given(variable, cells), len(gaps), rng
                )
                cells[variable] = np.where(gaps, drawn, cells[variable])

    def with_children(self, variable: Variable, by_parent: Mapping[int, Conditional]) -> Self:
        if not by_parent:
            return self
        variables = (*self.variables, *[variable] * len(by_parent))
        parents = [*self.parents, *([parent] for parent in by_parent)]
        return type(self)(variables, parents, [*self.conditionals, *by_parent.values()])

    def intervened(self, forced: Mapping[int, float]) -> Self:
        variables, parents, conditionals = [*self.variables], [*self.parents], [*self.conditionals]
        background = {*self.background}
        for index, value in forced.items():
            if any(index in pair for pair in self.confounded):
                raise InputError(
                    f"{variables[index].name!r} has a hidden cause, so the probabilities cannot "
                    "say what forcing it does. Ask `effect`, with the table as `data=`."
                )
            if variables[index].is_given:
                # In the background, what counts is what it would have been.
                twin, own = len(variables), variables[index]
                variables.append(replace(own, name=f"{own.name} unforced", series="", placed=()))
                parents.append(parents[index])
                conditionals.append(conditionals[index])
                background |= {(parent, twin) for parent in parents[index]}
                for child in [child for parent, child in background if parent == index]:
                    parents[child] = [twin if each == index else each for each in parents[child]]
                    background.add((twin, child))
            parents[index], conditionals[index] = (), certainly(self.variables[index], value)
            variables[index] = replace(variables[index], whole=False, bounds=())
        background &= {*arcs_in(parents)}
        marked: Any = {"background": frozenset(background), "confounded": self.confounded}
        return type(self)(variables, parents, conditionals, **marked)
