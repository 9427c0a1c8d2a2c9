"""Correlations of scales and counts, raised toward those of the finer quantities behind them.

Ties weaken a correlation, so a coarse variable fails to part its neighbours, and they get an arc.
Polychoric correlations (Olsson 1979) undo that. Here they come from Mehler's expansion.
"""

import math
from collections.abc import Mapping

import numpy as np
import scipy

from islands.stats.ranks import cumulative_shares
from islands.tables import Codes, Floats
from scoring.units import RIDGE

_TERMS = 10  # of Mehler's expansion, in which each has one more power of the correlation
_HALVINGS = 20  # of the bisection that inverts it, which is then right to six digits
_MOST_COLUMNS = 1000  # since each attempt takes the eigenvalues of the whole matrix
_SHARES = 0.7, 0.35  # of the correction, to try. Not all ties hide a finer quantity
_MOST_FACTOR = 1.6  # on a correlation. Two variables that are cut in half need pi / 2
_LEAST_KEPT = 0.2  # of the variance in any direction, so that no regression becomes all but exact
_LEAST_SQUARED_Z = 16  # a correlation below it may be chance, and is left alone


def towards_polychoric(
    plain: Floats, coarse: Mapping[int, Floats], counts: Codes, rows: int
) -> Floats:
    """`coarse` has the normal scores of some of the `plain` matrix's columns, by their places."""
    size = len(plain)
    if size > _MOST_COLUMNS:
        return plain
    terms, places = np.eye(1, _TERMS).repeat(size, axis=0), list(coarse)
    terms[places] = [_expansion(scores, counts) for scores in coarse.values()]
    seen, change = plain[places], np.zeros((size, size))
    low, high = np.sort([seen, (_MOST_FACTOR * seen).clip(-1, 1)], axis=0)
    products = terms[places].T[:, :, None] * terms.T[:, None]
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        under = middle * np.polynomial.polynomial.polyval(middle, products, tensor=False) < seen
        low, high = np.where(under, middle, low), np.where(under, high, middle)
    change[places] = (middle - seen) * (
        1 - _LEAST_SQUARED_Z / (rows * seen**2).clip(_LEAST_SQUARED_Z)
    )
    change[:, places] = change[places].T
    np.fill_diagonal(change, 0)
    for share in _SHARES:
        least = np.linalg.eigvalsh((1 - _LEAST_KEPT) * plain + share * change)[0]
        if least > -RIDGE:
            return plain + share * change
    return plain


def _expansion(scores: Floats, counts: Codes) -> Floats:
    """Of the standardised scores, as steps in a normal variable, in Hermite's polynomials."""
    values = np.unique(scores)
    _, shares, edges = cumulative_shares(scores, counts)
    cuts = scipy.special.ndtri(edges[1:-1].clip(max=1 - 1e-16))
    steps = (
        np.diff(values)
        * np.exp(-(cuts**2) / 2)
        / math.sqrt(2 * math.pi * (shares * values**2).sum())
    )
    sums = (steps[:, None] * np.polynomial.hermite_e.hermevander(cuts, _TERMS - 1)).sum(axis=0)
    return np.asarray(sums / np.sqrt(scipy.special.factorial(np.arange(1, _TERMS + 1))))
