"""The extra price of an arc that may be only a leak (`preparation/leakage.py`)."""

from itertools import pairwise

import numpy as np

from islands.graphs.trees import spanning_tree
from islands.preparation.leakage import leak
from islands.stats.arrays import Codes, Floats
from scoring.gaussian.table import GaussianTable

_CHANCE = 2  # standard errors, which chance may add to a leak
_LEAST_LINK = 8  # a chi-squared beyond its mean. A weaker tie may be chance
_MOST_NEIGHBOURS = 40  # of a variable, which bounds the cost
_REPEATED = 1e-6  # a variance, below which a mix of one variable's columns says nothing new


def leak_prices(table: GaussianTable, blurs: Floats, rows: int) -> Floats | None:
    """[variables, variables]: the nats that each pair might gain from its leak, if any has one.

    A leak only adds to a path that is there. But a cause of several blurred variables that go
    together would pay for one on each of its arcs, and so be joined to none of them. So on the
    spanning tree of the best arcs, the price is at most half of what the arc gains.
    """
    if not blurs.any():
        return None
    starts = table.moments.starts
    correlations = table.moments.correlations.reshape(-1, table.moments.stride)
    z = leak(_squared_leaks(correlations, starts, blurs, rows)) * rows**0.5
    prices, widths = (z * (z / 2 + _CHANCE)).round(1), np.diff(starts)
    if not prices.any():
        return None
    is_tied = (prices.any(axis=1) | (blurs > 0)) & (widths > 0)
    tied, columns = np.flatnonzero(is_tied), np.flatnonzero(is_tied.repeat(widths))
    shared = _shared_variances(correlations[np.ix_(columns, columns)], widths[tied])
    gains = -rows / 2 * np.log1p(-shared.clip(max=1 - _REPEATED)) - table.usual_prices(tied)
    links = spanning_tree(gains, gains > 0)
    ends = np.flatnonzero(links >= 0)
    one, other, halves = tied[ends], tied[links[ends]], gains[ends, links[ends]] / 2
    prices[one, other] = prices[other, one] = np.minimum(prices[one, other], halves.round(1))
    return prices


def _squared_leaks(correlations: Floats, starts: Codes, blurs: Floats, rows: int) -> Codes:
    """A variable's columns go from its place in `starts` to the next."""
    count = len(blurs)
    owners, squares = np.arange(count).repeat(np.diff(starts)), np.zeros((count, count), np.float32)
    for variable in np.flatnonzero(blurs).tolist():
        own = correlations[starts[variable] : starts[variable + 1], : len(owners)]
        links = np.bincount(owners, (own**2 - 1 / rows).sum(axis=0), count).clip(max=1)
        links[variable] = 0
        near = np.flatnonzero(links > _LEAST_LINK / rows)
        near = near[np.argsort(-links[near], kind="stable")[:_MOST_NEIGHBOURS]]
        squares[np.ix_(near, near)] += blurs[variable] ** 2 * np.outer(links[near], links[near])
    np.fill_diagonal(squares, 0)
    return squares


def _shared_variances(correlations: Floats, widths: Codes) -> Floats:
    """[variables, variables]: the sum of each pair's squared canonical correlations."""
    starts = np.concatenate([[0], widths.cumsum()])
    for own in (slice(start, end) for start, end in pairwise(starts) if end - start > 1):
        variances, mixes = np.linalg.eigh(correlations[own, own])
        whitening = mixes / np.sqrt(np.where(variances > _REPEATED, variances, np.inf))
        correlations[own] = whitening.T @ correlations[own]
        correlations[:, own] = correlations[:, own] @ whitening
    by_row = np.add.reduceat(correlations**2, starts[:-1])
    return np.add.reduceat(by_row, starts[:-1], axis=1)
