"""The test of whether two variables are independent, given some others."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy

from scoring.jit import Array
from scoring.scorer import ScoredTable, score_one_family


class IndependenceTest:
    """G-squared on a discrete table. Otherwise Fisher's z, or its like for several columns."""

    def __init__(
        self,
        scored: ScoredTable,
        arities: Sequence[int],
        information: Array | None = None,
        remembered: int = 100_000,
    ) -> None:
        """`arities` are `Table.sizes`. The mutual `information` of all pairs saves scoring them."""
        self._scored, self._arities = scored.by_likelihood(), arities
        self._scorer, self._information = self._scored.new_scorer(), information
        self._likelihood = lru_cache(remembered)(self._score)

    def p_value(self, x: int, y: int, given: tuple[int, ...] = ()) -> float:
        arities, rows = self._arities, self._scored.row_count
        if given or self._information is None:
            steps = self._likelihood(y, (*given, x)) - self._likelihood(y, given)
            gain = steps / self._scored.unit
        else:
            gain = rows * float(self._information[x, y])
        if self._scored.regresses:
            widths = [max(arities[each] - 1, -arities[each]) for each in (x, y, *given)]
            return _partial_correlation_test(max(gain, 0), rows, *widths)
        freedom = (arities[x] - 1) * (arities[y] - 1) * math.prod(arities[z] for z in given)
        return float(scipy.special.chdtrc(float(freedom), max(2 * gain, 0)))

    def _score(self, child: int, parents: tuple[int, ...]) -> int:
        return score_one_family(self._scorer, child, np.array(parents, np.uint16))


def _partial_correlation_test(gain: float, rows: int, one: int, other: int, *given: int) -> float:
    """From the gain in log-likelihood, and each variable's number of columns."""
    left = max(rows - sum(given), 0)
    if one * other > 1:  # Wilks's lambda, with Bartlett's correction
        statistic = max(left - (one + other + 3) / 2, 0) * 2 * gain / rows
        return float(scipy.special.chdtrc(one * other, statistic))
    correlation = min(math.sqrt(-math.expm1(-2 * gain / rows)), 1 - 1e-16)
    return math.erfc(math.atanh(correlation) * math.sqrt(max(left - 3, 0) / 2))
