"""The bases in which curves are fitted. Each serves a need that the others cannot.

- A score sees only the rows that it has, and wants few columns: `rank_polynomials`.
- A fitted network must stay sane beyond its rows: powers of `squashed` numbers.
- An adjustment must follow a confounder into its tails: `quadratic_terms`.
- The curve of a dose must bend wherever the rows show it: `natural_spline`.
- A series is carried on into the future: `hinge` for its trend, and `harmonics` for its seasons.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from islands.stats.arrays import Codes, Floats
from islands.stats.ranks import cumulative_shares


def rank_polynomials(values: Floats, counts: Codes, curves: int) -> Floats:
    """[curves, rows]: Legendre's polynomials of the mid-ranks, from the square upward.

    Ranks are uniform, so these are all but uncorrelated, and no outlier has much leverage.
    """
    places, _, edges = cumulative_shares(values, counts)
    mid_ranks = edges[1:] + edges[:-1] - 1  # from -1 to 1
    polynomials = np.polynomial.legendre.legvander(mid_ranks, curves + 1).T
    return np.asarray(polynomials[2:, places], float)


def squashed(standard: Any) -> Any:
    """Between -1 and 1, and all but straight within one standard deviation of the mean."""
    return np.tanh(standard / 2)


def natural_spline(values: Floats, knots: Floats) -> Floats:
    """[knots - 1, rows]: a line, and cubic terms that go on straight past the outer knots."""
    values, knots = ((each - knots[0]) / np.ptp(knots) for each in (values, knots))
    cubes = hinge(values, knots[:, None]) ** 3
    slopes = (cubes[:-1] - cubes[-1]) / (1 - knots[:-1, None])
    return np.vstack([values, slopes[:-1] - slopes[-1]])


def quadratic_terms(columns: Floats) -> Floats:
    """The square of each column, and the product of each pair."""
    products = [one * other for one, other in combinations_with_replacement(columns, 2)]
    return np.reshape(products, (-1, columns.shape[1]))


def hinge(values: Any, knot: Any) -> Any:
    """A term of a linear spline, which lets a line turn at the knot."""
    return np.maximum(values - knot, 0)


def harmonics(steps: Any, periods: Sequence[float]) -> list[Any]:
    """Fourier terms: a sine and a cosine for each period."""
    return [wave(2 * math.pi * steps / period) for period in periods for wave in (np.sin, np.cos)]
