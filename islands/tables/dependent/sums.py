"""A table as columns of numbers, and the small regressions that this package runs on them."""

from functools import cache
from typing import Self

import numpy as np

from islands.tables.columns import Codes, Floats
from islands.tables.ranks import normal_scores, search_columns
from islands.tables.table import Table
from islands.tables.variable import gaps_in

_MOST_AT_ONCE = 4000  # columns, whose products are all worked out together


def columns_of(table: Table, variable: int) -> Floats:
    """[columns, rows], as a score sees it, each with mean 0 and variance 1. A gap is NaN."""
    own, seen = table.variables[variable], ~gaps_in(table.codes[variable])
    cells, counts = table.codes[variable, seen].astype(float), table.counts[seen]
    columns = np.full((table.widths[variable], len(seen)), np.nan)
    if not seen.any():
        return columns
    if not own.measured:
        values = 1.0 * np.equal.outer(range(1, len(columns) + 1), cells)
    elif own.shape:
        values = np.array(search_columns(cells, counts, own.ranked, own.curves))
    else:
        values = np.array([normal_scores(cells, counts) if own.knots else cells])
    columns[:, seen] = standardised(values - values[:, :1])
    return columns


def all_columns(table: Table) -> tuple[Floats, Codes]:
    """Those of every variable, and whose each is."""
    columns = np.vstack([columns_of(table, index) for index in range(len(table.names))])
    return columns, table.owners


def standardised(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=1, keepdims=True)
    return np.asarray(centred / centred.std(axis=1, keepdims=True).clip(1e-150))


def means_by(columns: Floats, groups: Codes) -> Floats:
    """[columns, rows]: the mean of each row's group."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    ranked = columns if (np.diff(places) >= 0).all() else columns[:, places.argsort(kind="stable")]
    return np.asarray(np.add.reduceat(ranked, sizes.cumsum() - sizes, axis=1) / sizes)[:, places]


def less_means(columns: Floats, groups: Codes) -> Floats:
    return columns - means_by(columns, groups)


def bridged(columns: Floats, subjects: Codes) -> Floats:
    """With each gap on the line between its subject's nearest values, or else 0."""
    columns, rows = columns.copy(), np.arange(len(subjects))
    places = rows + 1e6 * subjects  # so that another subject's value has all but no weight
    for column in (columns[each] for each in np.flatnonzero(np.isnan(columns).any(axis=1))):
        seen = ~np.isnan(column)
        line = np.interp(places, places[seen], column[seen]) if seen.any() else 0 * rows
        column[:] = line * np.isin(subjects, subjects[seen])
    return columns


def earlier_rows(subjects: Codes, steps: Codes, lags: int) -> Codes:
    """[lags + 1, rows]: the row that lies so many steps before each, or -1. Rows are in order."""
    keys = steps - steps.min() + subjects * (np.ptp(steps) + lags + 1)
    wanted = keys - np.arange(lags + 1)[:, None]
    places = np.searchsorted(keys, wanted)
    return np.where(keys[places] == wanted, places, -1)


def earlier_sums(columns: Floats, subjects: Codes) -> Floats:
    """[columns, rows]: over the earlier rows of each row's subject. Rows are in order."""
    sums = np.pad(columns, ((0, 0), (1, 0))).cumsum(axis=1)
    return np.asarray(sums[:, :-1] - sums[:, np.searchsorted(subjects, subjects)])


def earlier_means(columns: Floats, subjects: Codes) -> tuple[Floats, Codes]:
    """Likewise, with how many those rows are. A first row has a mean of 0."""
    counts = np.arange(len(subjects)) - np.searchsorted(subjects, subjects)
    return earlier_sums(columns, subjects) / counts.clip(1), counts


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
