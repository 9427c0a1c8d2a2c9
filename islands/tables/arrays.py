"""The types of arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[Any]  # cells, as in `Table.codes`; or any array whose type depends on them
