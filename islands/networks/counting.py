"""From complete rows to counts, and from counts to probabilities."""

from collections.abc import Sequence

import numpy as np

from islands.networks.distribution import Distribution, Floats, Parents
from islands.networks.smoothing import Smoothing, smoothed
from islands.tables.table import Table


def count_families(table: Table, parents: Parents) -> list[Floats]:
    return [count_family(table, child, some) for child, some in enumerate(parents)]


def count_family(table: Table, child: int, parents: Sequence[int]) -> Floats:
    """Without the rows in which the child was set."""
    shape = tuple(table.arities[[*parents, child]])
    states = [table.codes[member].astype(np.intp) for member in (*parents, child)]
    cells = np.ravel_multi_index(states, shape)
    mass = table.mass if table.forced is None else table.mass * ~table.forced[child]
    return np.bincount(cells, mass, np.prod(shape)).astype(float).reshape(shape)


def estimate(parents: Parents, counts: Sequence[Floats], smoothing: Smoothing) -> Distribution:
    return Distribution(parents, [smoothed(seen, smoothing) for seen in counts])
