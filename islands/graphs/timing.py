"""What time and subjects rule out: arcs into the past, and into what is fixed for a subject."""

from collections.abc import Iterable, Sequence

import numpy as np

from islands.errors import InputError
from islands.graphs.arcs import Arc
from islands.graphs.rules import FORBIDDEN, FREE, Rules
from islands.tables import Variable
from islands.tables.aliases import names_and_aliases


def forbidden_arcs(variables: Sequence[Variable], stated: Iterable[Sequence[object]]) -> set[Arc]:
    """A series that is named without a step, as x and not x[t], is forbidden at every lag."""
    names, lags, arcs = names_and_aliases(variables), dict[str, list[int]](), set()
    for index, variable in enumerate(variables):
        if variable.lag:
            lags.setdefault(variable.series, []).append(index)
    for pair in stated:
        [(parent, child)] = names.arcs([pair], "forbid")
        whole = not variables[parent].role and not str(pair[0]).endswith("[t]")
        arcs |= {
            (each, child) for each in (parent, *lags.get(variables[parent].series * whole, ()))
        }
    return arcs


def refuse_arcs_into_past(variables: Sequence[Variable], arcs: set[Arc], what: str) -> None:
    for parent, child in sorted(arcs):
        if variables[child].is_given or variables[parent].leaned_on:
            raise InputError(
                f"{what} include {variables[parent].name!r} -> {variables[child].name!r}. "
                "In a dynamic network, arcs lead from a series or its lag into the present."
            )


def apply_roles(given: Rules, variables: Sequence[Variable]) -> Rules:
    """A fixed variable comes first, unless the user has ruled that out and there are no lags."""
    roles = np.array([variable.role for variable in variables])
    if (roles == "").all():
        return given
    rules = given.matrix().copy()
    rules[[variable.is_given for variable in variables]] = FORBIDDEN
    rules[:, [variable.leaned_on for variable in variables]] = FORBIDDEN
    into = np.ix_(roles == "fixed", roles != "fixed")
    turned = (rules.T[into] != FORBIDDEN) | (roles == "past").any()
    rules[into] = np.where(turned & (rules[into] == FREE), FORBIDDEN, rules[into])
    return Rules.one_each(rules)
