"""Intervals, from how an answer varies among the networks of a bootstrap."""

from collections.abc import Iterable

import numpy as np

from islands.networks.inference.inferred import Inferred
from islands.networks.posteriors import LEVELS, chances_in, summarised
from islands.tables.arrays import Floats
from islands.tables.variable import Variable

_EACH_TAIL = 2  # networks, that should lie beyond each end of an interval


def figures_of(variable: Variable, inferred: Inferred, levels: Iterable[float] = LEVELS) -> Floats:
    """[figures, rows]: each state's probability, or the figures of a continuous variable."""
    if not inferred.mixture:
        return chances_in(inferred, "The evidence")
    return np.array(list(summarised(variable, inferred, "The evidence", levels).values()))


def interval(lows: Floats, highs: Floats, estimate: float, level: float) -> tuple[float, float]:
    """Percentiles of each network's least and greatest answer, widened to hold the estimate.

    The k-th of n sorted answers stands at the share k / (n + 1), which keeps an interval from few
    networks from being too short.
    """
    low = np.quantile(lows, (1 - level) / 2, method="weibull")
    high = np.quantile(highs, (1 + level) / 2, method="weibull")
    return min(float(low), estimate), max(float(high), estimate)


def doubts_about_count(networks: int, level: float) -> list[str]:
    enough = round(2 * _EACH_TAIL / (1 - level))
    text = (
        f"An interval at {level:.3g} from {networks:,} resamples is rough, and may be too short. "
        f"It takes about {enough:,} or more."
    )
    return [text] if networks < enough else []
