"""Expert knowledge: checked once for contradictions, then held as arrays that kernels obey."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from islands.errors import InputError
from islands.graphs.arcs import Arc, parents_by_child, refuse_cycle
from islands.graphs.dag import arcs_of, dag_from_arcs
from islands.graphs.equivalence import Equivalence
from islands.graphs.rules import FORBIDDEN, REQUIRED, Rules
from islands.graphs.timing import apply_roles, forbidden_arcs, refuse_arcs_into_past
from islands.settings.aims import very_wide
from islands.settings.search import SearchSettings
from islands.tables import Label, Names, Table, Variable
from islands.tables.aliases import names_and_aliases
from islands.tables.limits import (
    MAX_FAMILY_CELLS,
    MAX_FAMILY_COLUMNS,
    MAX_PARENTS,
    MAX_STATES,
    check_network_cells,
)
from scoring.bundles import bundle
from scoring.jit import Array, frozen
from scoring.units import max_parameters

DEFAULT_MAX_PARENTS, _LINEAR_MAX_PARENTS, _VERY_WIDE_MAX_PARENTS = 15, 200, 30
_NETWORK_CELLS, _CELLS_PER_ROW = 1 << 22, 4


@bundle
class Constraints(NamedTuple):
    """What every graph must obey. The limit on parents is held as the width of the DAG arrays."""

    rules: Rules
    required: Array  # the DAG of the required arcs
    start: Array  # the starting network, required arcs included
    most_cells: int  # in the table of a variable with parents, so that every network can be fitted
    arities: Array  # int64[variables]: as `Table.sizes`
    experiments: Array  # as `Table.experiments`

    @property
    def most_parents(self) -> int:
        return self.required.shape[1] - 1

    @property
    def equivalence(self) -> Equivalence:
        return Equivalence(len(self.arities), self.rules, self.experiments)

    def has_room_for(self, child: int, parents: Collection[int]) -> bool:
        """Whether a family keeps within the limits on parents and on cells."""
        cells = _cells(self.arities, child, parents)
        return len(parents) <= self.most_parents and (cells <= self.most_cells or not parents)


def make_constraints(table: Table, settings: SearchSettings) -> Constraints:
    variables, count = names_and_aliases(table.variables), len(table.names)
    required = variables.arcs(settings.require, "require")
    forbidden = forbidden_arcs(table.variables, settings.forbid)
    start = variables.arcs(settings.start, "the starting network") | required
    tiers = _tier_of_each(variables, settings.tiers)
    is_root = _are_roots(variables, settings.roots)

    starting = "The starting arcs, with any required ones,"
    for arcs, what in ((required, "The required arcs"), (start, starting)):
        refuse_cycle(variables, arcs, what)
        refuse_arcs_into_past(table.variables, arcs, what)
        _refuse_large_families(table, arcs, what, settings)
        if table.linear:
            refuse_large_regressions(table, arcs, what)
        for parent, child in sorted(arcs):
            arc = f"{what} include {variables.path((parent, child))}"
            if (parent, child) in forbidden:
                raise InputError(f"{arc}, which is forbidden.")
            if is_root[child]:
                raise InputError(f"{arc}, which enters one of the `roots=`.")
            if tiers[parent] > tiers[child] > 0:
                raise InputError(f"{arc}, from tier {tiers[parent]} back to tier {tiers[child]}.")

    most_cells = _cell_limit(table, settings, start)
    arities = limiting_arities(table)
    if table.forced is not None:  # no row shows the parents of a variable that was always set
        is_root |= table.forced.all(axis=1)
    rules = _general_rules(arities, tiers, is_root, most_cells, table.linear)
    rules = apply_roles(
        _with_arcs(rules, forbidden | table.spurious_arcs, required), table.variables
    )
    start = {(parent, child) for parent, child in start if rules.on(parent, child)}

    limit = settings.max_parents
    if limit is None:
        linear = _VERY_WIDE_MAX_PARENTS if very_wide(count) else _LINEAR_MAX_PARENTS
        usual = linear if table.linear else DEFAULT_MAX_PARENTS
        limit = max([usual, *map(len, parents_by_child(start).values())])
    limit = min(limit, count - 1, most_cells - 1 if table.linear else MAX_PARENTS)
    dags = (dag_from_arcs(arcs, count, limit) for arcs in (required, start))
    arrays = *dags, table.sizes.copy(), table.experiments.copy()
    required_dag, start_dag, arities, experiments = map(frozen, arrays)
    return Constraints(rules, required_dag, start_dag, most_cells, arities, experiments)


def stated_equivalence(
    known: Sequence[Variable], config: Mapping[str, Any], experiments: Iterable[Iterable[Label]]
) -> Equivalence:
    """What `Constraints.equivalence` was for a run, from its result alone."""
    names, variables = [variable.name for variable in known], names_and_aliases(known)
    stated = {key: config[key] for key in ("forbid", "require", "tiers")}
    groups = _tier_of_each(variables, experiments)
    is_root = _are_roots(variables, config.get("roots", ()))
    if not (any(stated.values()) or is_root.any() or any(variable.role for variable in known)):
        return Equivalence(len(names), None, groups)
    tiers = _tier_of_each(variables, stated["tiers"])
    rules = _general_rules(np.full(len(names), 2), tiers, is_root, MAX_FAMILY_CELLS)
    arcs = forbidden_arcs(known, stated["forbid"]), variables.arcs(stated["require"], "require")
    return Equivalence(len(names), apply_roles(_with_arcs(rules, *arcs), known), groups)


def most_columns(table: Table, child: int | None = None) -> int:
    """In a regression that the user asks for, the child's included."""
    if child is not None and (rows := table.own_rows(child)) < table.row_count:
        return min(max(rows // 2, 1), MAX_FAMILY_COLUMNS)  # the search keeps to this too
    return min(table.row_count - 1, MAX_FAMILY_COLUMNS)


def refuse_large_regressions(table: Table, arcs: set[Arc], what: str) -> None:
    for child, parents in parents_by_child(arcs).items():
        columns, most = _cells(table.sizes, child, parents), most_columns(table, child)
        if columns > most:
            raise InputError(
                f"{what} give {table.names[child]!r} a regression with {columns:,} columns of "
                f"numbers, and {table.own_rows(child):,} rows allow {most:,}. "
                "Leave some of them out."
            )


def _with_arcs(rules: Rules, forbidden: set[Arc], required: set[Arc]) -> Rules:
    return rules.with_arcs(dict.fromkeys(forbidden, FORBIDDEN) | dict.fromkeys(required, REQUIRED))


def limiting_arities(table: Table) -> Array:
    """The arities, where a number has one more than its columns, and any constant has 1."""
    if not table.linear:
        return table.arities
    varies = np.fmin.reduce(table.codes, axis=1) < np.fmax.reduce(table.codes, axis=1)
    if (
        table.structure.whitened is not None
    ):  # a trend, or a subject's level, may be all that it had
        varies &= np.logical_or.reduceat(
            table.structure.whitened.any(axis=1), table.widths.cumsum() - table.widths
        )
    return np.where(varies, np.where(table.sizes > 0, table.sizes, 1 - table.sizes), 1)


def _general_rules(
    arities: Array, tiers: Array, is_root: Array, most_cells: int, linear: bool = False
) -> Rules:
    as_child = np.where(is_root, 1, arities)
    _, examples, kinds = np.unique(tiers * (MAX_STATES + 1) + as_child, True, True)
    own_arity, own_tier = as_child[examples, None], tiers[examples, None]
    # An arc to or from a constant column leaves the score unchanged, so nothing else keeps it out.
    varies = (arities > 1) & (own_arity > 1)
    backward = (tiers > own_tier) & (own_tier > 0)
    cells = own_arity + arities - 2 if linear else own_arity * arities
    return Rules(kinds, (varies & (cells <= most_cells) & ~backward).astype(np.uint8))


def _usual_cell_limit(table: Table) -> int:
    usual = max(_CELLS_PER_ROW * table.row_count, _NETWORK_CELLS // len(table.names))
    return min(usual, MAX_FAMILY_CELLS)


def counted_cell_limit(table: Table, start: Array) -> int:
    """The most cells among the labels of a family, in a table that has numbers too."""
    arities = np.where(table.labels, table.arities, 1)
    families = parents_by_child(arcs_of(start).tolist()).items()
    given = (_cells(arities, child, parents) for child, parents in families if table.labels[child])
    return max([_usual_cell_limit(table), *given])


def _cell_limit(table: Table, settings: SearchSettings, start: set[Arc]) -> int:
    """The most cells in one variable's table. The default is far above what BIC would choose.

    BDeu needs the limit: it can keep adding parents to a column that other columns determine.
    A regression gets half as many columns as there are rows, since with all it fits anything.
    """
    usual = _usual_cell_limit(table)
    if table.linear:
        usual = min(max(table.effective_rows // 2, 1), MAX_FAMILY_COLUMNS)
    given = [_cells(table.sizes, *family) for family in parents_by_child(start).items()]
    return max([settings.max_cells or usual, *given])


def _cells(arities: Array, child: int, parents: Collection[int]) -> int:
    """The size of a family: its table's cells or, beside continuous variables, its columns."""
    own = arities[[child, *parents]].tolist()
    return math.prod(own) if (arities > 0).all() else sum(n - 1 if n > 0 else -n for n in own)


def _are_roots(variables: Names, stated: Iterable[Label]) -> Array:
    is_root = np.zeros(len(variables.texts), bool)
    is_root[[variables.index(name, "roots") for name in stated]] = True
    return is_root


def _tier_of_each(variables: Names, stated: Iterable[Iterable[Label]]) -> Array:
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
    variables, limit = names_and_aliases(table.variables), settings.max_parents
    scorable = max_parameters(len(table.names), table.row_count) / max(settings.penalty, 1)
    most_cells = min(scorable, settings.max_cells or MAX_FAMILY_CELLS)
    for child, parents in parents_by_child(arcs).items():
        if limit is not None and len(parents) > limit:
            listed = ", ".join(variables.path((parent, child)) for parent in parents)
            raise InputError(f"{what} exceed `max_parents={limit}`: {listed}.")
        cells = _cells(table.sizes, child, parents)
        if not table.linear and (cells > most_cells or len(parents) > MAX_PARENTS):
            raise InputError(
                f"{what} give {variables.path([child])} {len(parents)} parents, and a table of "
                f"more than {most_cells:,.0f} cells. Leave some of them out."
            )
    refuse_large_network(table, arcs)


def refuse_large_network(table: Table, arcs: set[Arc]) -> None:
    """A table that is too large by itself is left to be refused by name."""
    sizes = (_cells(table.sizes, *family) for family in parents_by_child(arcs).items())
    check_network_cells(sum(min(size, MAX_FAMILY_CELLS) for size in sizes), "That graph")
