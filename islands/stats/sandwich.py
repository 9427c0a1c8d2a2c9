"""Robust errors of a regression that hold with few cases, or few clusters.

These are HC2 and CR2, with the degrees of freedom of Bell and McCaffrey (2002).
"""

from typing import NamedTuple

import numpy as np

from islands.stats.arrays import TINY, Codes, Floats
from islands.stats.least_squares import LeastSquares

_ALL_FITTED = 1e-8  # what a leverage lacks of 1, if a unit has a column to itself
_SLIGHT = 0.01  # a cluster's leverage, below which the correction is under half a percent


class Sandwich(NamedTuple):
    """Of some sums of a regression's coefficients. A unit is a cluster, or else a row."""

    scores: Floats  # [sums, units]. Their products with each other are the covariances
    df: Floats  # [sums]
    cases: Floats  # [sums]: each varies as the mean of so many independent cases would


def sandwich(
    fit: LeastSquares, combinations: Floats, residuals: Floats, clusters: Codes | None
) -> Sandwich:
    """`combinations` is [sums, columns], and `clusters` ascend from 0.

    A unit that has a column to itself, as the only treated cluster does, leaves no residual. It is
    taken to vary as the others do.
    """
    repeats = fit.counts if clusters is None else np.ones(len(residuals))
    roots = np.sqrt(fit.mass / repeats)  # which turn the fit into an unweighted one
    weights = fit.influence(combinations, fit.counts / repeats / roots)
    basis = fit.orthonormal * roots
    if clusters is None:
        starts, corrected = np.arange(len(roots)), weights * _inverse_root(1 - fit.leverage)
    else:
        starts = np.flatnonzero(np.diff(clusters, prepend=-1))
        corrected, repeats = _corrected_in_clusters(weights, basis, starts), repeats[starts]

    def by_unit(values: Floats) -> Floats:
        return values if clusters is None else np.add.reduceat(values, starts, axis=-1)

    # With independent noise of variance 1, these are the estimated variance's mean, and half of
    # its own variance.
    means, spreads = np.empty((2, len(weights)))
    for index, own in enumerate(corrected):
        squares, fitted = by_unit(own**2), by_unit(own * basis)
        lost = (fitted**2).sum(axis=0)
        means[index] = (squares - lost) @ repeats
        spreads[index] = (squares**2 - 2 * squares * lost) @ repeats
        spreads[index] += (((fitted * repeats) @ fitted.T) ** 2).sum()
    true = by_unit(weights**2) @ repeats
    is_seen = means > _ALL_FITTED * true
    scale = np.sqrt(true / np.where(is_seen, means, np.inf))
    scores = by_unit(corrected * residuals * roots) * np.sqrt(repeats) * scale[:, None]
    df = np.where(is_seen, means**2 / spreads.clip(TINY), 0)
    of_cases = fit.influence(combinations, np.ones(len(residuals))) ** 2 @ fit.counts
    return Sandwich(scores, df, 1 / of_cases.clip(TINY))


def _inverse_root(values: Floats) -> Floats:
    return 1 / np.sqrt(np.where(values > _ALL_FITTED, values, np.inf))


def _corrected_in_clusters(weights: Floats, basis: Floats, starts: Codes) -> Floats:
    """Each cluster's weights times the inverse root of I - H, for its block of the hat matrix."""
    corrected, ends = weights.copy(), np.append(starts[1:], basis.shape[1])
    heavy = np.add.reduceat((basis**2).sum(axis=0), starts) > _SLIGHT
    for own in map(slice, starts[heavy], ends[heavy]):
        _, singular, directions = np.linalg.svd(basis[:, own], full_matrices=False)
        gains = _inverse_root(1 - singular**2) - 1
        corrected[:, own] += (weights[:, own] @ directions.T * gains) @ directions
    return corrected


def mean_scores(values: Floats, shares: Floats, counts: Codes, clusters: Codes | None) -> Floats:
    """Such scores for the means of [sums, rows] `values`, in which the rows have those `shares`."""
    parts = (values - (values @ shares)[:, None]) * shares
    if clusters is None:
        return np.asarray(parts / np.sqrt(counts))
    return np.add.reduceat(parts, np.flatnonzero(np.diff(clusters, prepend=-1)), axis=-1)
