"""Round what is stored of a column's range and quantiles, so that it is no row's own value."""

import math
from collections.abc import Callable

_FINENESS = 0.15


def rounded(value: float, room: float, way: Callable[[float], int] = round) -> float:
    """To a multiple of 1, 2 or 5 times a power of ten, which is a small part of `room`."""
    power = math.floor(math.log10(_FINENESS * room))
    factor = max(each for each in (1, 2, 5) if each == 1 or each * 10.0**power <= _FINENESS * room)
    return float(f"{way(value / (factor * 10.0**power)) * factor}e{power}")
