"""The extra price of an arc that may be only a leak (`preparation/leakage.py`)."""

from collections.abc import Callable

import numpy as np
import scipy

from islands.graphs.trees import spanning_tree
from islands.preparation.leakage import leak
from islands.stats.arrays import Codes, Floats
from islands.stats.least_squares import root_of_pseudo_inverse

_CHANCE = 2  # standard errors, which chance may add to a leak
_LEAST_LINK = 8  # a chi-squared beyond its mean. A weaker tie may be chance
_MOST_NEIGHBOURS = 40  # of a variable, which bounds the cost
_MOST_SHARED = 0.999  # of the variance, which keeps a gain finite

Prices = Callable[[Codes, Codes], Floats]  # of the arcs from some variables to others, in nats


def leak_prices(
    correlations: Floats, starts: Codes, blurs: Floats, rows: int, usual: Prices
) -> Floats | None:
    """[variables, variables]: the nats that each pair might gain from its leak, if any has one.

    A leak only adds to a path that is there. But a cause of several blurred variables that go
    together would pay for one on each of its arcs, and so be joined to none of them. So on the
    spanning tree of the best arcs, the price is at most half of what the arc gains.
    """
    if not blurs.any():
        return None
    z = leak(_squared_leaks(correlations, starts, blurs, rows)) * rows**0.5
    prices = (z * (z / 2 + _CHANCE)).round(1)
    if not prices.any():
        return None
    tied = np.flatnonzero((prices.any(axis=1) | (blurs > 0)) & (np.diff(starts) > 0))
    gains = _gains_of_arcs(correlations, starts, tied, rows, usual)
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


def _gains_of_arcs(
    correlations: Floats, starts: Codes, among: Codes, rows: int, usual: Prices
) -> Codes:
    """What an arc alone would gain, from the sum of the pair's squared canonical correlations."""
    blocks = [slice(starts[variable], starts[variable + 1]) for variable in among]
    roots = [root_of_pseudo_inverse(correlations[own, own]).T for own in blocks]
    columns, whitening = np.r_[*blocks], scipy.sparse.block_diag(roots, "csr")
    owners = np.arange(len(among)).repeat([len(root) for root in roots])
    gains = np.empty((len(among),) * 2, np.float32)
    for place, (own, root) in enumerate(zip(blocks, roots, strict=True)):
        whitened = whitening @ (root @ correlations[own, columns]).T
        shared = np.bincount(owners, (whitened**2).sum(axis=1)).clip(max=_MOST_SHARED)
        gains[place] = -rows / 2 * np.log1p(-shared) - usual(among[place], among)
    return gains
