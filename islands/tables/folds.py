"""Split a table's rows into folds, each of which can be held out to test on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from islands.errors import InputError


def split_rows(counts: Any, folds: int, seed: int) -> Iterator[Any]:
    """For each fold, count how often each row of the table falls in it.

    The folds differ in size by one row at most.
    """
    if (rows := int(counts.sum())) < folds:
        raise InputError(f"{folds} folds need at least {folds} rows; the table has {rows}.")
    rng, left = np.random.default_rng(seed), counts
    for remaining in range(folds, 0, -1):
        yield (part := rng.multivariate_hypergeometric(left, int(left.sum()) // remaining))
        left = left - part
