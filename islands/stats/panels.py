"""Columns whose rows come in groups, or in order of subject and step."""

import numpy as np

from islands.stats.arrays import Codes, Floats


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


def autocorrelations(columns: Floats, subjects: Codes, lag: int) -> tuple[Floats, int]:
    """Of standardised columns, and the number of pairs of a subject's rows that they rest on."""
    same = subjects[lag:] == subjects[:-lag]
    sums = np.einsum("cr,cr,r->c", columns[:, lag:], columns[:, :-lag], same)
    return sums / max(same.sum(), 1), int(same.sum())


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
