"""Split a table's rows into folds, each of which can be held out to test on."""

import numpy as np

from islands.errors import InputError
from islands.tables.table import Table


class Folds:
    def __init__(self, table: Table, count: int, seed: int, used: int | None = None) -> None:
        """The first `used` of `count` folds, which differ in size by one row at most."""
        if table.row_count < count:
            raise InputError(
                f"{count} folds need at least {count} rows; the table has {table.row_count}."
            )
        self._table, self._counts = table, []
        rng, left = np.random.default_rng(seed), table.counts
        for remaining in range(count, 0, -1)[:used]:
            self._counts.append(rng.multivariate_hypergeometric(left, int(left.sum()) // remaining))
            left = left - self._counts[-1]
        self.held_out = list(map(table.recounted, self._counts))

    def training(self, fold: int) -> Table:
        return self._table.recounted(self._table.counts - self._counts[fold])
