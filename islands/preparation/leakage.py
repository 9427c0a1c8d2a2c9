"""The partial correlation that roughly measured variables leave between their neighbours.

Take a chain x - z - y, in which the columns that stand for z miss a share of it: its `blur`. That
is measurement error, so to hold z fixed does not quite part x from y. To first order, what is left
is blur(z) * r(x, z) * r(z, y), where r is a correlation. Leaks through several variables have signs
of their own, so their squares add.

With many rows a leak would pass for an arc. So the score charges for it, and `check` allows for it.
"""

import numpy as np

from islands.stats.arrays import Codes, Floats

_MARGIN = 2.5  # since a family's other parents leave less variance, beside which a leak is larger
_MOST_LEAK = 0.3  # a stronger partial correlation is never put down to blur
_CHANCE = 2  # standard errors, which chance may add to a leak
_LEAST_LINK = 8  # a chi-squared beyond its mean. A weaker tie may be chance
_MOST_NEIGHBOURS = 40  # of a variable, which bounds the cost


def leak(squares: Codes) -> Floats:
    """From the sum over z of (blur(z) * r(x, z) * r(z, y)) squared."""
    return np.asarray(np.minimum(_MARGIN * np.sqrt(squares), _MOST_LEAK))


def leak_prices(correlations: Floats, starts: Codes, blurs: Floats, rows: int) -> Floats | None:
    """[variables, variables]: the nats that each pair might gain from its leak, if any has one.

    A variable's columns go from its place in `starts` to the next.
    """
    if not blurs.any():
        return None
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
    z = leak(squares) * rows**0.5
    prices = (z * (z / 2 + _CHANCE)).round(1)
    return prices if prices.any() else None
