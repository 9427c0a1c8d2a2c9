"""One answer from several: over the fillings of a table's gaps, or over a mixture's components."""

import numpy as np
import scipy

from islands.stats.arrays import TINY, Codes, Floats


def rubins_rule(estimates: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The estimate and its standard error after multiple imputation. Both come as [fillings, ...].

    For m fillings, the variance is the mean one within them, plus 1 + 1/m times that between them.
    """
    fillings = len(estimates)
    within = (errors**2).mean(axis=0)
    between = estimates.var(axis=0, ddof=1) if fillings > 1 else 0
    return estimates.mean(axis=0), np.sqrt(within + (1 + 1 / fillings) * between)


def mixture_quantiles(
    level: float, mixtures: Codes, weights: Floats, means: Floats, sds: Floats, halvings: int
) -> Floats:
    """That quantile of each of some mixtures of normal distributions.

    The arrays have an entry for each component, and `mixtures` says whose it is. An sd of 0 is a
    point mass. The quantile lies between those of the components, and is found there by bisection.
    """
    count = mixtures.max() + 1
    own = means + scipy.special.ndtri(level) * sds
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(low, mixtures, own)
    np.maximum.at(high, mixtures, own)
    unsettled = (low < high)[mixtures]
    if not unsettled.any():
        return high
    totals = np.bincount(mixtures, weights, count).clip(TINY)
    mixtures, weights, means, sds = (each[unsettled] for each in (mixtures, weights, means, sds))
    sds = np.maximum(sds, TINY**2)
    for _ in range(halvings):
        middle = (low + high) / 2
        with np.errstate(over="ignore"):
            below = scipy.special.ndtr((middle[mixtures] - means) / sds)
        enough = np.bincount(mixtures, weights * below, count) / totals >= level
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return high
