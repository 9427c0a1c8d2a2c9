"""The types of array. A set of columns is [columns, rows] throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[Any]  # cells, as in `Table.codes`; or any array whose type depends on them
