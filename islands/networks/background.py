"""The parents that a dynamic network's fit has besides its arcs.

The past repeats the present's arcs, as far as its lags reach. What lies further back, the clock and
a subject's mean are no causes, but answers would be wrong without them. Their arcs are background.
"""

import math
from collections.abc import Sequence

import numpy as np

from islands.graphs.arcs import Arc
from islands.graphs.paths import arcs_in, in_order, parents_in
from islands.preparation.columns import all_columns
from islands.stats.selection import Stepwise
from islands.tables import Table, Variable
from islands.tables.lags import by_series_and_lag

_MOST_ADDED, _MOST_ROWS, _ROWS_PER_CELL = 4, 20_000, 5


def unrolled(variables: Sequence[Variable], arcs: Sequence[Arc]) -> list[Arc]:
    """The arcs into the present, and the same arcs into each earlier step."""
    at = by_series_and_lag(variables)
    repeated = [*arcs]
    for back in range(1, max(variable.lag for variable in variables) + 1):
        for arc in arcs:
            own = (variables[end] for end in arc)
            parent, child = (
                at.get((v.series, v.lag + back)) if v.series else end
                for v, end in zip(own, arc, strict=True)
            )
            if parent is not None and child is not None and variables[child].lag:
                repeated.append((parent, child))
    return repeated


def with_background(table: Table, learned: list[list[int]]) -> list[list[int]]:
    variables, names = table.variables, {str(name): i for i, name in enumerate(table.names)}
    parents = parents_in(unrolled(variables, arcs_in(learned)), len(learned))
    for some, variable in zip(parents, variables, strict=True):
        some += (names[name] for name in variable.leans_on if names[name] not in some)
    first = {"fixed": -3000, "clock": -2000, "mean": -1500}  # before any lag
    order = sorted(in_order(parents), key=lambda i: first.get(variables[i].role, -variables[i].lag))
    rows = np.arange(0, len(table.counts), math.ceil(len(table.counts) / _MOST_ROWS))
    columns, owners = all_columns(table.taken(rows, table.counts[rows]))
    stepwise, starts = Stepwise(np.nan_to_num(columns)), np.searchsorted(owners, range(len(order)))
    earlier, least = np.zeros(len(owners), bool), math.log(len(rows) * len(order) ** 2)
    for child in order:
        if variables[child].role in ("past", "mean"):
            stepwise.begin(starts[child])
            for parent in parents[child]:
                stepwise.take(starts[parent])
            for parent in owners[stepwise.grow(earlier, least, _MOST_ADDED).taken].tolist():
                cells = table.arities[[child, parent, *parents[child]]].prod(dtype=float)
                if parent not in parents[child] and cells * _ROWS_PER_CELL <= len(rows):
                    parents[child].append(parent)
        earlier[starts[child] : starts[child] + table.widths[child]] = True
    return list(map(sorted, parents))
