"""Numbers that probably stand for "no answer", such as an age of 999."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.tables.cells.numbers import MOST_STATES, is_usual_code

_MOST_CODES = 3  # at each end
_NEAR = 0.15  # a gap, as a share of the others' range, from which a usual code is suspect


def likely_codes(values: NDArray[Any], counts: NDArray[Any]) -> list[float]:
    """`values` are distinct. A code is far from the rest, and repeats or looks like one."""
    order = np.argsort(values)
    order = order[np.isfinite(values[order]) & (counts[order] > 0)]
    values, counts = values[order], counts[order]
    high = _at_the_top(values, counts, 1)
    kept = len(values) - len(high)
    return sorted([*high, *_at_the_top(-values[:kept][::-1], counts[:kept][::-1], -1)])


def far_codes(cells: NDArray[Any], least: int = 2) -> list[float]:
    """The usual codes that occur `least` times, and lie further from the rest than its range."""
    values, often = np.unique(cells[np.isfinite(cells)], return_counts=True)
    if not (codes := [code for code in likely_codes(values, often) if is_usual_code(code)]):
        return []
    rest = values[~np.isin(values, codes)]
    low, high = rest[0] - np.ptp(rest), rest[-1] + np.ptp(rest)
    return [x for x in codes if not low <= x <= high and often[values == x].sum() >= least]


def _at_the_top(values: NDArray[Any], counts: NDArray[Any], sign: int) -> list[float]:
    for size in range(min(_MOST_CODES, len(values) - 2), 0, -1):
        rest = values[:-size]
        if (gap := (values[-size] - rest[-1]) / (rest[-1] - rest[0])) <= _NEAR:
            continue
        codes = (sign * values[-size:]).tolist()
        usual = all(map(is_usual_code, codes))
        repeats = counts[-size:].min() > 2 and (usual or not any(code % 1 for code in codes))
        if len(rest) <= MOST_STATES:
            suspect = usual and gap > 1
        else:
            suspect = (usual or repeats) if gap > 1 else (usual and repeats)
        if suspect:
            return list(codes)
    return []
