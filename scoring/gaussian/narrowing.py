"""Stand a few columns in for the many of a wide variable, such as one with forty labels.

A likelihood ratio is the same for any linear recoding of a variable's columns. Beside k other
columns, there is a recoding in which all but k of its own are uncorrelated with everything, as in
canonical correlation analysis. Those add nothing to the ratio, so a fit can leave them out.
"""

import math

from scoring.jit import Array, helper, inline, vectorised

_TINY = 1e-200  # a squared length, which keeps a column of zeros from being divided by zero


@helper
def narrow(
    correlations: Array, size: int, start: int, width: int, scratch: Array, least: float
) -> None:
    """Replace the `width` columns from `start` by as many as there are others, which is fewer.

    `correlations` has `size` rows and columns in use. Those after the variable's own move up.
    """
    others = size - width
    _whiten(correlations, size, start, width, scratch, least)
    for new in range(others):
        for place in range(size):
            correlations[start + new, place] = correlations[place, start + new] = 0
        correlations[start + new, start + new] = 1
        # Gram-Schmidt: the new column is what this other column sees, and no earlier one saw.
        square = max(_product(scratch, width, width + new, width + new), _TINY)
        for other in range(new, others):
            product = _product(scratch, width, width + new, width + other)
            place = _skipping(other, start, width)
            correlations[start + new, place] = product / math.sqrt(square)
            correlations[place, start + new] = product / math.sqrt(square)
            if other > new:
                for row in range(width):
                    scratch[row, width + other] -= product / square * scratch[row, width + new]
    dropped = width - others
    for row in range(size - dropped):
        source = correlations[_skipping(row, start + others, dropped)]
        for place in range(size - dropped):
            correlations[row, place] = source[_skipping(place, start + others, dropped)]


@vectorised
def eliminate(matrix: Array, pivots: int, size: int, least: float) -> None:
    """Gaussian elimination of the first rows of a symmetric matrix, in its upper triangle."""
    for pivot in range(pivots):
        matrix[pivot, pivot] = max(matrix[pivot, pivot], least)
        for row in range(pivot + 1, size):
            factor = matrix[pivot, row] / matrix[pivot, pivot]
            source, target = matrix[pivot, row:size], matrix[row, row:size]
            for place in range(size - row):
                target[place] -= factor * source[place]


@inline
def _whiten(
    correlations: Array, size: int, start: int, width: int, scratch: Array, least: float
) -> None:
    """Recode the variable as columns that are uncorrelated with each other.

    Each gets a row of `scratch`, which from `width` on has its correlations with the others.
    """
    for row in range(size):
        source = correlations[_own_first(row, start, width)]
        for place in range(row, size):
            scratch[row, place] = source[_own_first(place, start, width)]
    eliminate(scratch, width, size, least)
    for row in range(width):
        length = math.sqrt(scratch[row, row])
        for place in range(width, size):
            scratch[row, place] /= length


@inline
def _product(matrix: Array, rows: int, one: int, other: int) -> float:
    total = 0.0
    for row in range(rows):
        total += matrix[row, one] * matrix[row, other]
    return total


@inline
def _skipping(number: int, start: int, count: int) -> int:
    """The place of a column, if the `count` from `start` go unnumbered."""
    return number if number < start else number + count


@inline
def _own_first(number: int, start: int, width: int) -> int:
    """The place of a column, if the variable's own are numbered before the others."""
    return start + number if number < width else _skipping(number - width, start, width)
