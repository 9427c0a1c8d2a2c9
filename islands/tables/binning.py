"""Where to cut a numeric column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def choose_cuts(values: NDArray[Any], counts: NDArray[Any], bins: int, binning: str) -> list[float]:
    """Upper bounds for distinct `values`. There are fewer where ties would leave a bin empty."""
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
        cuts = np.minimum(cuts, np.sort(values)[-2])
    return sorted({float(f"{cut:.15g}") for cut in cuts})
