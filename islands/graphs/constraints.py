"""Expert knowledge: checked once for contradictions, then held as arrays that kernels obey."""

import math
from typing import NamedTuple

import numpy as np

from islands.config import Settings
from islands.errors import InputError
from islands.graphs.arcs import Arc, Variables, parents_by_child
from islands.graphs.dag import dag_from_arcs
from islands.tables.table import Table
from scoring.formulas import max_parameters
from scoring.jit import Array, frozen

FORBIDDEN, FREE, REQUIRED = 0, 1, 2
DEFAULT_MAX_PARENTS = 15


class Constraints(NamedTuple):
    """The parent limit is the width of the DAGs: a gene has no room for more."""

    rules: Array  # uint8[child, parent]: FORBIDDEN, FREE or REQUIRED
    required: Array  # the DAG of the required arcs
    start: Array  # the starting network, required arcs included


def make_constraints(table: Table, settings: Settings) -> Constraints:
    variables, count = Variables(table.names), len(table.names)
    required = variables.arcs(settings.require, "require")
    forbidden = variables.arcs(settings.forbid, "forbid")
    start = variables.arcs(settings.start, "the starting network") | required
    tiers = _tier_of_each(variables, settings)
    backward = (tiers[None, :] > tiers[:, None]) & (tiers[:, None] > 0)

    starting = "The starting arcs, with any required ones,"
    for arcs, what in ((required, "The required arcs"), (start, starting)):
        variables.refuse_cycle(arcs, what)
        _refuse_large_families(table, arcs, what, settings.max_parents)
        for parent, child in sorted(arcs):
            arc = f"{what} include {variables.path((parent, child))}"
            if (parent, child) in forbidden:
                raise InputError(f"{arc}, which is forbidden.")
            if backward[child, parent]:
                raise InputError(f"{arc}, from tier {tiers[parent]} back to tier {tiers[child]}.")

    # An arc at a constant column costs nothing and means nothing, so it would drift in.
    varies = table.arities > 1
    rules = (varies[:, None] & varies[None, :] & ~backward).astype(np.uint8)
    np.fill_diagonal(rules, FORBIDDEN)
    for arcs, rule in ((forbidden, FORBIDDEN), (required, REQUIRED)):
        for parent, child in arcs:
            rules[child, parent] = rule
    start = {(parent, child) for parent, child in start if rules[child, parent]}

    limit = settings.max_parents
    if limit is None:
        limit = max([DEFAULT_MAX_PARENTS, *map(len, parents_by_child(start).values())])
    dags = (dag_from_arcs(arcs, count, min(limit, count - 1)) for arcs in (required, start))
    return Constraints(frozen(rules), *map(frozen, dags))


def _tier_of_each(variables: Variables, settings: Settings) -> Array:
    """Counted from 1; 0 for a variable in no tier, which is free."""
    tiers = np.zeros(len(variables.names), np.int64)
    for tier, names in enumerate(settings.tiers, 1):
        for name in names:
            variable = variables.index(name, f"tier {tier}")
            if tiers[variable] not in (0, tier):
                raise InputError(f"{name!r} is in both tier {tiers[variable]} and tier {tier}.")
            tiers[variable] = tier
    return tiers


def _refuse_large_families(table: Table, arcs: set[Arc], what: str, limit: int | None) -> None:
    variables, most_cells = Variables(table.names), max_parameters(*table.codes.shape)
    for child, parents in parents_by_child(arcs).items():
        if limit is not None and len(parents) > limit:
            listed = ", ".join(variables.path((parent, child)) for parent in parents)
            raise InputError(f"{what} exceed max_parents = {limit}: {listed}.")
        if math.prod(len(table.states[member]) for member in (child, *parents)) > most_cells:
            raise InputError(
                f"{what} give {variables.path([child])} {len(parents)} parents, and a table of "
                f"more than {most_cells:,.0f} cells. Leave some of them out."
            )
