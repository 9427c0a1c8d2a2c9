"""Split a table's rows into folds, each of which can be held out to test on."""

import numpy as np

from islands.errors import InputError
from islands.tables.table import Table


class Folds:
    def __init__(self, table: Table, count: int, seed: int, used: int | None = None) -> None:
        """The first `used` of `count` folds, which differ in size by one row or cluster at most."""
        clusters = table.clusters
        left = table.counts if clusters is None else np.ones(clusters.max() + 1, np.int64)
        if left.sum() < count:
            what = "rows" if clusters is None else "subjects or blocks of steps"
            raise InputError(
                f"{count} folds need at least {count} {what}; the table has {left.sum()}."
            )
        self._table, self._counts = table, []
        rng = np.random.default_rng(seed)
        for remaining in range(count, 0, -1)[:used]:
            drawn = rng.multivariate_hypergeometric(left, int(left.sum()) // remaining)
            self._counts.append(drawn if clusters is None else table.counts * drawn[clusters])
            left = left - drawn
        self.held_out = list(map(table.recounted, self._counts))

    def training(self, fold: int) -> Table:
        return self._table.recounted(self._table.counts - self._counts[fold])
