"""A network's probabilities and coefficients, from a table with or without gaps."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from islands.cores import one_blas_thread
from islands.graphs.paths import arcs_in, parents_in
from islands.networks.background import unrolled, with_background
from islands.networks.conditionals import Conditional, fit_conditional
from islands.networks.conditionals.family import Family, families_in
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.distribution import Distribution
from islands.tables import Table, to_normal_scale
from islands.tables.limits import check_table_size

Fit = Callable[[Family, Smoothing], Conditional]


def parent_lists(table: Table, arcs: Iterable[Sequence[int]]) -> list[list[int]]:
    """Refuses a family whose table would be too large to hold."""
    parents = parents_in(arcs, len(table.names))
    parents = with_background(table, parents) if table.lags else parents
    for child, some in enumerate(() if table.linear else parents):
        check_table_size(table.names[child], table.arities[[*some, child]].tolist())
    return parents


def stored_size(arities: Sequence[int], arcs: Iterable[Sequence[int]]) -> int:
    """About how many numbers would take the room that this network takes in a file."""
    sizes, size_of = [max(int(arity), 1) for arity in arities], math.prod if all(arities) else sum
    families = ((child, *some) for child, some in enumerate(parents_in(arcs, len(sizes))))
    return sum(20 + size_of([sizes[member] for member in family]) for family in families)


@one_blas_thread
def fit_distribution(
    table: Table,
    arcs: Iterable[Sequence[int]],
    smoothing: Smoothing,
    seed: int,
    guesses: dict[str, Any] | None = None,
    rough: bool = False,
    fit: Fit = fit_conditional,
) -> Distribution:
    """Gaps start from the `guesses` of an earlier filling of this table, if there was one.

    A `rough` fit draws them only a few times more, which is enough for one of many resamples.
    Without gaps, `fit` is what fits each family.
    """
    arcs = arcs_in(parents_in(arcs, len(table.names)))
    fitted = _fitted(table, parent_lists(table, arcs), smoothing, seed, guesses, rough, fit)
    background = {*arcs_in(fitted.parents)} - {*unrolled(table.variables, arcs)}
    return replace(fitted, background=frozenset(background))


def _fitted(
    table: Table,
    parents: list[list[int]],
    smoothing: Smoothing,
    seed: int,
    guesses: dict[str, Any] | None,
    rough: bool,
    fit: Fit,
) -> Distribution:
    if table.forced is not None:  # a variable that was always set is fitted to the values it got
        table = replace(table, forced=table.forced & ~table.forced.all(axis=1, keepdims=True))
    if table.has_gaps:
        from islands.networks.filling import new_filling  # loads numba

        filling = new_filling(table, seed, guesses)
        steps = filling.rough_steps() if rough else filling.usual_steps()
        return filling.settle(parents, steps, smoothing)
    normal = replace(table, codes=to_normal_scale(table.variables, table.codes))
    conditionals = [fit(family, smoothing) for family in families_in(normal, parents)]
    return Distribution(table.variables, parents, conditionals)
