"""The types of array, and the plainest work on them. Columns are [columns, rows] throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[Any]  # cells, as in `Table.codes`; or any array whose type depends on them

TINY = 1e-150  # a floor for a length that is divided by. Its square is still above 0
NO_VARIANCE = 1e-9  # a share of a column's variance. What is below it is only rounding


def standardised(columns: Floats) -> Floats:
    """With mean 0 and variance 1. A constant becomes 0."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    return np.asarray(centred / centred.std(axis=1, keepdims=True).clip(TINY))


def indicators(cells: Codes, states: Any) -> Floats:
    """[states, rows]: a dummy variable for each of the states."""
    return np.asarray(1.0 * np.equal.outer(states, cells))
