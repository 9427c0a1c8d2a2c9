"""The sensor of a range. It is made for one question, and is never fitted or stored."""

from typing import NamedTuple

import numpy as np

from islands.networks.conditionals.base import Given
from islands.tables import Floats


class Within(NamedTuple):
    """True just when its one parent, which is continuous, lies between two numbers."""

    low: float
    high: float
    all_possible: bool = False
    bent: frozenset[int] = frozenset()

    def log_density(self, given: Given, own: Floats) -> Floats:
        inside = (self.low <= given[0]) & (given[0] <= self.high)
        return np.where(inside == own, 0.0, -np.inf)
