"""Keep the filling of gaps within a memory that follows the table's distinct rows."""

from dataclasses import replace

import numpy as np

from islands.tables.table import Table
from islands.tables.variable import gaps_in

_MOST_COPIES = 250_000  # besides the rows themselves


def thinning(table: Table) -> float:
    """The factor by which the counts must shrink, so that each gap can have its own draw.

    A plain discrete table needs none: one draw shares a row's occurrences out among the states.
    """
    plain = not table.linear and table.weights is None and table.forced is None
    if plain or not table.has_gaps:
        return 1.0
    counts = table.counts[gaps_in(table.codes).any(axis=0)]
    return max(int(counts.sum() - len(counts)) / _MOST_COPIES, 1.0)


def thinned(table: Table, factor: float) -> Table:
    """The same shares of each row, as a table that is `factor` times smaller.

    A copy that stood for many occurrences would make its random draws look like strong evidence.
    """
    if factor == 1:
        return table
    counts = np.ceil(table.counts / factor).astype(np.int64)
    weights = table.mass / counts * (counts.sum() / table.row_count)
    return replace(table, counts=counts, weights=weights)
