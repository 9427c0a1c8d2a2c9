"""Expert knowledge: checked once for contradictions, then held as arrays that kernels obey."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from islands.errors import InputError
from islands.graphs.arcs import Arc, parents_by_child, refuse_cycle
from islands.graphs.dag import dag_from_arcs
from islands.graphs.equivalence import Equivalence
from islands.graphs.rules import FORBIDDEN, REQUIRED
from islands.settings.search import SearchSettings
from islands.tables.columns import Label, Names
from islands.tables.limits import MAX_FAMILY_CELLS, MAX_PARENTS, MAX_STATES
from islands.tables.table import Table
from scoring.jit import Array, frozen
from scoring.units import max_parameters

DEFAULT_MAX_PARENTS = 15
_NETWORK_CELLS, _CELLS_PER_ROW = 1 << 22, 4


class Constraints(NamedTuple):
    """What every graph must obey. The limit on parents is held as the width of the DAG arrays."""

    rules: Array  # uint8[child, parent]: FORBIDDEN, FREE or REQUIRED
    required: Array  # the DAG of the required arcs
    start: Array  # the starting network, required arcs included
    most_cells: int  # in the table of a variable with parents, so that every network can be fitted
    arities: Array  # int64[variables]: the number of states, from which a table's cells follow

    @property
    def most_parents(self) -> int:
        return self.required.shape[1] - 1

    @property
    def equivalence(self) -> Equivalence:
        return Equivalence(len(self.rules), self.rules)

    def has_room_for(self, child: int, parents: Collection[int]) -> bool:
        """Whether a family keeps within the limits on parents and on cells."""
        cells = math.prod(self.arities[[child, *parents]].tolist())
        return len(parents) <= self.most_parents and (cells <= self.most_cells or not parents)


def make_constraints(table: Table, settings: SearchSettings) -> Constraints:
    variables, count = Names(table.names), len(table.names)
    required = variables.arcs(settings.require, "require")
    forbidden = variables.arcs(settings.forbid, "forbid")
    start = variables.arcs(settings.start, "the starting network") | required
    tiers = _tier_of_each(variables, settings.tiers)

    starting = "The starting arcs, with any required ones,"
    for arcs, what in ((required, "The required arcs"), (start, starting)):
        refuse_cycle(variables, arcs, what)
        _refuse_large_families(table, arcs, what, settings)
        for parent, child in sorted(arcs):
            arc = f"{what} include {variables.path((parent, child))}"
            if (parent, child) in forbidden:
                raise InputError(f"{arc}, which is forbidden.")
            if tiers[parent] > tiers[child] > 0:
                raise InputError(f"{arc}, from tier {tiers[parent]} back to tier {tiers[child]}.")

    most_cells = _cell_limit(table, settings, start)
    rules = _with_arcs(_general_rules(table.arities, tiers, most_cells), forbidden, required)
    start = {(parent, child) for parent, child in start if rules[child, parent]}

    limit = settings.max_parents
    if limit is None:
        limit = max([DEFAULT_MAX_PARENTS, *map(len, parents_by_child(start).values())])
    dags = (
        dag_from_arcs(arcs, count, min(limit, count - 1, MAX_PARENTS)) for arcs in (required, start)
    )
    return Constraints(
        frozen(rules),
        frozen(next(dags)),
        frozen(next(dags)),
        most_cells,
        frozen(table.arities.copy()),
    )


def stated_equivalence(names: Sequence[Label], config: Mapping[str, Any]) -> Equivalence:
    """What `Constraints.equivalence` was for a run, from its result alone."""
    variables, stated = Names(names), {key: config[key] for key in ("forbid", "require", "tiers")}
    if not any(stated.values()):
        return Equivalence(len(names))
    tiers = _tier_of_each(variables, stated.pop("tiers"))
    rules = _general_rules(np.full(len(names), 2), tiers, MAX_FAMILY_CELLS)
    arcs = (variables.arcs(pairs, key) for key, pairs in stated.items())
    return Equivalence(len(names), _with_arcs(rules, *arcs))


def _with_arcs(rules: Array, forbidden: set[Arc], required: set[Arc]) -> Array:
    for arcs, rule in ((forbidden, FORBIDDEN), (required, REQUIRED)):
        for parent, child in arcs:
            rules[child, parent] = rule
    return rules


def _general_rules(arities: Array, tiers: Array, most_cells: int) -> Array:
    """Children with the same tier and number of states share a row, which is worked out once."""
    _, examples, kinds = np.unique(tiers * (MAX_STATES + 1) + arities, True, True)
    own_arity, own_tier = arities[examples, None], tiers[examples, None]
    # An arc to or from a constant column leaves the score unchanged, so nothing else keeps it out.
    varies = (arities > 1) & (own_arity > 1)
    backward = (tiers > own_tier) & (own_tier > 0)
    rules = (varies & (own_arity * arities <= most_cells) & ~backward).astype(np.uint8)[kinds]
    np.fill_diagonal(rules, FORBIDDEN)
    return rules


def _cell_limit(table: Table, settings: SearchSettings, start: set[Arc]) -> int:
    """The most cells in one variable's table. The default is far above what BIC would choose.

    BDeu needs the limit: it can keep adding parents to a column that other columns determine.
    """
    usual = max(_CELLS_PER_ROW * table.row_count, _NETWORK_CELLS // len(table.names))
    given = [_cells(table, child, parents) for child, parents in parents_by_child(start).items()]
    return max([settings.max_cells or min(usual, MAX_FAMILY_CELLS), *given])


def _cells(table: Table, child: int, parents: list[int]) -> int:
    return math.prod(table.arities[[child, *parents]].tolist())


def _tier_of_each(variables: Names, stated: Iterable[Iterable[str]]) -> Array:
    """Each variable's tier, counted from 1. A variable in no tier has 0, and is unconstrained."""
    tiers = np.zeros(len(variables.texts), np.int64)
    for tier, names in enumerate(stated, 1):
        for name in names:
            variable = variables.index(name, f"tier {tier}")
            if tiers[variable] not in (0, tier):
                raise InputError(f"{name!r} is in both tier {tiers[variable]} and tier {tier}.")
            tiers[variable] = tier
    return tiers


def _refuse_large_families(
    table: Table, arcs: set[Arc], what: str, settings: SearchSettings
) -> None:
    variables, limit = Names(table.names), settings.max_parents
    most_cells = min(
        max_parameters(len(table.names), table.row_count), settings.max_cells or MAX_FAMILY_CELLS
    )
    for child, parents in parents_by_child(arcs).items():
        if limit is not None and len(parents) > limit:
            listed = ", ".join(variables.path((parent, child)) for parent in parents)
            raise InputError(f"{what} exceed `max_parents={limit}`: {listed}.")
        if _cells(table, child, parents) > most_cells or len(parents) > MAX_PARENTS:
            raise InputError(
                f"{what} give {variables.path([child])} {len(parents)} parents, and a table of "
                f"more than {most_cells:,.0f} cells. Leave some of them out."
            )
