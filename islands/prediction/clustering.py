"""Sort rows into clusters, in each of which the variables are as nearly independent as can be.

This is stochastic EM for a latent class model. A network in which every variable has the cluster as
a parent then needs few other arcs, and is a mixture once the cluster is summed out.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy

from islands.deadlines import give_up_if_overdue
from islands.networks.logs import draw_states
from islands.tables import Table, Variable, gaps_in, to_normal_scale
from scoring.jit import Array

_STEPS = 30
_FIRST_VARIANCE = 0.5  # of a continuous variable within a cluster, as a share of its whole
_IMAGINARY_ROWS = 4  # in each cluster, like those of the whole table
_ROWS_PER_CLUSTER, _MOST_CELLS = 1000, 1 << 24  # more rows than this add time, and little else


def with_cluster(table: Table, clusters: Array, count: int) -> Table:
    """With one more variable, the last, which has each row's cluster.

    The clusters are those of the cells, so arcs beside them are scored on the cells too, even where
    rows depend on each other. The trials hold out whole subjects, and so tell if that overfits.
    """
    name = "(cluster)"
    while name in table.names:
        name += "_"
    variable = Variable(name, tuple(range(1, count + 1)), latent=True)
    codes = np.vstack([table.codes, clusters.astype(table.codes.dtype)])
    variables = (*table.variables, variable)
    table = replace(table, variables=variables, codes=codes)
    return table.with_structure(whitened=None, price_factors=None)


def find_clusters(table: Table, count: int, random: np.random.RandomState) -> Array:
    """Each row's cluster, drawn by how well it fits each."""
    rows, width = len(table.counts), max(len(table.names), count)
    some = random.permutation(rows)[: max(count, 16) * _ROWS_PER_CLUSTER]
    reader = _Reader(table)
    cells, mass = reader.cells(some), table.mass[some, None]
    # Each cluster starts as one row, which parts them sooner than a random split would.
    model = _fitted(cells, _IMAGINARY_ROWS * np.eye(len(some), count), mass)
    model = model._replace(variances=np.full(len(model.variances), _FIRST_VARIANCE))
    for _ in range(_STEPS):
        give_up_if_overdue()
        model = _fitted(cells, np.equal.outer(model.draw(cells, random), range(count)) * mass, mass)
    parts = np.array_split(np.arange(rows), 1 + rows * width // _MOST_CELLS)
    return np.concatenate([model.draw(reader.cells(part), random) for part in parts])


class _Cells(NamedTuple):
    states: Any  # sparse [rows, the states of all discrete variables]: 1 where a row has one
    owners: Array  # the variable of each of those states
    numbers: Array  # [rows, continuous variables]: standardised, and 0 for a gap
    seen: Array  # the same shape: 0 for a gap, and otherwise 1


class _Reader:
    def __init__(self, table: Table) -> None:
        self._table, self._discrete = table, table.arities > 0
        numbers = to_normal_scale(table.variables, table.codes)[~self._discrete].T
        masked = np.ma.masked_invalid(numbers.astype(float))
        self._numbers = (masked - masked.mean(axis=0)) / masked.std(axis=0)  # masks a constant

    def cells(self, rows: Array) -> _Cells:
        codes = self._table.codes[:, rows][self._discrete].T
        seen, widths = ~gaps_in(codes), self._table.arities[self._discrete]
        columns = (codes + (widths.cumsum() - widths))[seen].astype(np.int64)
        starts = np.concatenate([[0], seen.sum(axis=1).cumsum()])
        shape = len(rows), widths.sum()
        states = scipy.sparse.csr_array((np.ones(len(columns)), columns, starts), shape)
        owners, numbers = np.arange(len(widths)).repeat(widths), self._numbers[rows]
        return _Cells(states, owners, numbers.filled(0), 1.0 * ~np.ma.getmaskarray(numbers))


class _Model(NamedTuple):
    log_sizes: Array  # [clusters]
    log_chances: Array  # [states, clusters]
    means: Array  # [continuous variables, clusters]
    variances: Array  # one for all clusters, as a regression on the cluster has it

    def draw(self, cells: _Cells, random: np.random.RandomState) -> Array:
        pulls = self.means / self.variances[:, None]
        logs = self.log_sizes + cells.states @ self.log_chances
        logs += cells.numbers @ pulls - cells.seen @ (pulls * self.means / 2)
        return draw_states(logs - logs.max(axis=1, keepdims=True), len(logs), random).astype(int)


def _fitted(cells: _Cells, members: Array, mass: Array) -> _Model:
    """`members` is [rows, clusters]: what each row counts for in each."""

    def shares(counts: Array) -> Array:
        totals = np.zeros_like(counts)
        np.add.at(totals, cells.owners, counts)
        return counts / totals[cells.owners]

    usual = _IMAGINARY_ROWS * shares(cells.states.T @ mass + 0.5)
    sums, sizes = cells.numbers.T @ members, cells.seen.T @ members + 1
    squares = (cells.numbers**2).T @ members - sums**2 / sizes
    return _Model(
        np.log(members.sum(axis=0) + 1),
        np.log(shares(cells.states.T @ members + usual)),
        sums / sizes,
        (squares.sum(axis=1) + 1) / sizes.sum(axis=1),
    )
