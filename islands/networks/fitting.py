"""A network's probabilities and coefficients, from a table with or without gaps."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from islands.cores import one_blas_thread
from islands.graphs.arcs import parents_by_child
from islands.networks.conditionals import fit_conditional
from islands.networks.conditionals.family import families_in
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.distribution import Distribution
from islands.tables.limits import check_table_size
from islands.tables.table import Table
from islands.tables.variable import to_normal_scale


def parent_lists(table: Table, arcs: Iterable[Sequence[int]]) -> list[list[int]]:
    """Refuses a family whose table would be too large to hold."""
    by_child = parents_by_child((int(parent), int(child)) for parent, child in arcs)
    for child, parents in () if table.linear else by_child.items():
        check_table_size(table.names[child], table.arities[[*parents, child]].tolist())
    return [by_child.get(child, []) for child in range(len(table.names))]


def stored_size(arities: Sequence[int], arcs: Iterable[Sequence[int]]) -> int:
    """About how many numbers would take the room that this network takes in a file."""
    sizes, size_of = [max(int(arity), 1) for arity in arities], math.prod if all(arities) else sum
    parents = parents_by_child((int(parent), int(child)) for parent, child in arcs)
    families = ((child, *parents.get(child, ())) for child in range(len(sizes)))
    return sum(size_of([sizes[member] for member in family]) for family in families) + 20 * len(
        sizes
    )


@one_blas_thread
def fit_distribution(
    table: Table,
    arcs: Iterable[Sequence[int]],
    smoothing: Smoothing,
    seed: int,
    guesses: dict[str, Any] | None = None,
) -> Distribution:
    """Gaps start from the `guesses` of an earlier filling of this table, if there was one."""
    parents = parent_lists(table, arcs)
    if table.forced is not None:  # a variable that was always set is fitted to the values it got
        table = replace(table, forced=table.forced & ~table.forced.all(axis=1, keepdims=True))
    if table.has_gaps:
        from islands.networks.filling import new_filling  # loads numba

        filling = new_filling(table, seed, guesses)
        return filling.settle(parents, filling.usual_steps(), smoothing)
    normal = replace(table, codes=to_normal_scale(table.variables, table.codes))
    conditionals = [fit_conditional(family, smoothing) for family in families_in(normal, parents)]
    return Distribution(table.variables, parents, conditionals)
