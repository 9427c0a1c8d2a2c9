"""From complete rows to counts, and from counts to probabilities."""

from collections.abc import Sequence

import numpy as np

from islands.networks.distribution import Distribution, Floats, Parents
from islands.tables.table import Table


def count_families(table: Table, parents: Parents) -> list[Floats]:
    counts, weights = [], table.counts.astype(float)
    for child, some in enumerate(parents):
        shape = tuple(table.arities[[*some, child]])
        cells = np.ravel_multi_index([table.codes[member] for member in (*some, child)], shape)
        counts.append(np.bincount(cells, weights, np.prod(shape)).astype(float).reshape(shape))
    return counts


def estimate(parents: Parents, counts: Sequence[Floats], smoothing: float) -> Distribution:
    """`smoothing` is added to every cell. With none, a configuration never seen is uniform."""
    tables = []
    for seen in counts:
        smoothed = seen + (smoothing or (seen.sum(axis=-1, keepdims=True) == 0))
        tables.append(smoothed / smoothed.sum(axis=-1, keepdims=True))
    return Distribution(parents, tables)
