"""Sort rows into clusters, in each of which the variables are as nearly independent as can be.

This is stochastic EM for a latent class model. A network in which every variable has the cluster as
a parent then needs few other arcs, and is a mixture once the cluster is summed out.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from islands.networks.mixed.conditionals import draw_states
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in
from scoring.jit import Array

_STEPS = 30
_BINS = 6  # into which a continuous variable is cut for this
_IMAGINARY_ROWS = 4  # in each cluster, like those of the whole table
_ROWS_PER_CLUSTER, _MOST_CELLS = 1000, 1 << 24  # more rows than this add time, and little else


def with_cluster(table: Table, clusters: Array, count: int) -> Table:
    """With one more variable, the last, which has each row's cluster."""
    name = "(cluster)"
    while name in table.names:
        name += "_"
    variable = Variable(name, tuple(range(1, count + 1)), latent=True)
    codes = np.vstack([table.codes, clusters.astype(table.codes.dtype)])
    return replace(table, variables=(*table.variables, variable), codes=codes)


def find_clusters(table: Table, count: int, random: np.random.RandomState) -> Array:
    """Each row's cluster, drawn by how well it fits each."""
    rows, cuts = len(table.counts), list(map(_cuts, table.variables, table.codes))
    some = random.permutation(rows)[: max(count, 16) * _ROWS_PER_CLUSTER]
    cells, owners = _indicators(table, cuts, some)
    mass, clusters = table.mass[some], random.randint(count, size=len(some))
    usual = _shares(cells.T @ mass[:, None] + 0.5, owners)
    for _ in range(_STEPS):
        members = np.equal.outer(clusters, range(count)) * mass[:, None]
        logs = np.log(_shares(cells.T @ members + _IMAGINARY_ROWS * usual, owners))
        sizes = np.log(members.sum(axis=0) + 1)
        clusters = _draw(cells @ logs + sizes, random)
    parts = np.array_split(np.arange(rows), 1 + rows * max(len(cuts), count) // _MOST_CELLS)
    return np.concatenate(
        [_draw(_indicators(table, cuts, p)[0] @ logs + sizes, random) for p in parts]
    )


def _cuts(variable: Variable, values: Array) -> Array | None:
    seen = values[~gaps_in(values)] if variable.continuous else ()
    return np.quantile(seen, np.arange(1, _BINS) / _BINS) if len(seen) else None


def _indicators(table: Table, cuts: list[Array | None], rows: Array) -> tuple[Any, Array]:
    """[rows, all states], with a 1 for each cell that is no gap; and each state's variable."""
    from scipy.sparse import csr_array  # slow to import

    codes, widths = table.codes[:, rows], np.where(table.arities, table.arities, _BINS)
    seen = ~gaps_in(codes).T
    states = [x if at is None else at.searchsorted(x) for at, x in zip(cuts, codes, strict=True)]
    columns = (np.transpose(states) + (widths.cumsum() - widths))[seen].astype(np.int64)
    starts = np.concatenate([[0], seen.sum(axis=1).cumsum()])
    cells = csr_array((np.ones(len(columns)), columns, starts), (len(rows), widths.sum()))
    return cells, np.arange(len(widths)).repeat(widths)


def _shares(counts: Array, owners: Array) -> Array:
    """Among the states of each variable."""
    totals = np.add.reduceat(counts, np.flatnonzero(np.diff(owners, prepend=-1)))
    return counts / totals[owners]


def _draw(logs: Array, random: np.random.RandomState) -> Array:
    return draw_states(logs - logs.max(axis=1, keepdims=True), len(logs), random).astype(int)
