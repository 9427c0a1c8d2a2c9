"""Where to cut a numeric column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def choose_cuts(values: NDArray[Any], counts: NDArray[Any], bins: int, binning: str) -> list[float]:
    """The bins' upper bounds, given distinct `values`. Ties can leave fewer bins than asked for."""
    finite = np.isfinite(values)
    values, counts = values[finite], counts[finite]
    if len(values) < 2:
        return values.tolist() or [0.0]
    shares = np.arange(1, bins) / bins
    if binning == "width":
        cuts = values.min() + shares * np.ptp(values)
        cuts = cuts.round(4 - int(np.log10(np.ptp(values) / bins)))  # so that labels are short
    else:
        cuts = np.quantile(values, shares, method="inverted_cdf", weights=counts)
        ranked = np.sort(values)
        places = np.minimum(np.searchsorted(ranked, cuts), len(ranked) - 2)
        cuts = np.array([_shortest(*ranked[place : place + 2]) for place in places])
    return sorted({float(f"{cut:.15g}") for cut in cuts})


def _shortest(low: float, high: float) -> float:
    """The cut with the fewest decimals that parts two neighbouring values."""
    rounded = (round(float((low + high) / 2), digits) for digits in range(16))
    return min(low, next((cut for cut in rounded if low <= cut < high), low), key=_length)


def _length(number: float) -> int:
    return len(f"{number:.15g}")
