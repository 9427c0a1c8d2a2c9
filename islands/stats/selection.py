"""Forward selection of a regression's columns."""

from functools import cache
from typing import Self

import numpy as np

from islands.stats.arrays import Codes, Floats

_MOST_AT_ONCE = 4000  # columns, whose products are all worked out together


class Stepwise:
    """Regresses one column at a time on some of the others, which it takes in one by one."""

    def __init__(self, columns: Floats) -> None:
        self._sizes = np.linalg.norm(columns, axis=1).clip(1e-150)
        self._rows, units = columns.shape[1], columns / self._sizes[:, None]
        self._varying = 1.0 * units.any(axis=1)
        narrow = len(units) <= _MOST_AT_ONCE
        self._links = (units @ units.T).__getitem__ if narrow else cache(lambda i: units @ units[i])

    def begin(self, child: int) -> Self:
        self.taken, self._child, self._lines = list[int](), child, list[Floats]()
        self._covariances, self._variances = self._links(child).copy(), self._varying.copy()
        return self

    @property
    def surprises(self) -> Floats:
        """The squared z that each column's slope would have, if it were taken in next."""
        left, room = self._variances[self._child], self._variances > 1e-9
        shares = self._covariances**2 / np.maximum(self._variances * left, 1e-18) * room
        shares[self._child] = 0
        freedom = max(self._rows - len(self.taken) - 2, 0) * (left > 1e-9)
        return np.asarray(-freedom * np.log1p(-shares.clip(max=1 - 1e-12)))

    def take(self, column: int) -> None:
        if self._variances[column] > 1e-9:
            line = self._links(column) - sum(each[column] * each for each in self._lines)
            line /= np.sqrt(self._variances[column])
            self._covariances -= line * line[self._child]
            self._variances -= line**2
            self.taken, self._lines = [*self.taken, column], [*self._lines, line]

    def grow(self, allowed: Codes, least: float, most: int) -> Self:
        """Takes in up to `most` of the `allowed`, while the best has a squared z above `least`."""
        for _ in range(most):
            surprises = self.surprises * allowed
            if surprises[best := int(surprises.argmax())] <= least:
                break
            self.take(best)
        return self

    @property
    def slopes(self) -> Floats:
        """On the columns that it has `taken`."""
        lines = np.reshape(self._lines, (-1, len(self._sizes)))
        slopes = np.linalg.solve(lines[:, self.taken], lines[:, self._child])
        return np.asarray(slopes * self._sizes[self._child] / self._sizes[self.taken])
