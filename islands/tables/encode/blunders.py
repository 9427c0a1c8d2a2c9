"""Gross errors, such as one height in millimetres: a few values far from all the others."""

import numpy as np

from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import is_usual_code
from islands.tables.cells.sheet import AnyColumn, as_measurements
from islands.tables.columns import Floats
from islands.tables.encode.missing_codes import likely_codes

_MOST_SHARE, _LEAST_ROWS = 0.02, 20
_LIGHT_TAILS = 4  # the range of the other values, in widths of their middle four fifths


def without_blunders(column: AnyColumn) -> tuple[AnyColumn, list[int]]:
    """With gaps for them, and their rows."""
    values = as_measurements(column).values
    ranked = np.sort(values[np.isfinite(values)])
    if len(ranked) < _LEAST_ROWS:
        return column, []
    far = _far(ranked) or _far_codes(ranked)
    rows = np.flatnonzero(np.isin(values, far)).tolist() if far else []
    if isinstance(column, Measurements):
        return (column.without(far) if far else column), rows
    return (column.without(set(far).__contains__) if far else column), rows


def _far(ranked: Floats) -> list[float]:
    """Those past a void as wide as all the rest. Where tails are long, such a value may be real."""
    few = max(int(_MOST_SHARE * len(ranked)), 1)
    low, middle, high = ranked[[few, len(ranked) // 2, -few - 1]]
    skewed = ranked[0] > 0 and high - middle > 1.5 * (middle - low)
    scale = np.log(ranked) if skewed else ranked
    steps, first, last = np.diff(scale), few, len(ranked) - few - 1
    while first and steps[first - 1] <= scale[last] - scale[first]:
        first -= 1
    while last < len(steps) and steps[last] <= scale[last] - scale[first]:
        last += 1
    tenth = (last - first) // 10
    if scale[last] - scale[first] >= _LIGHT_TAILS * (scale[last - tenth] - scale[first + tenth]):
        return []
    return [*ranked[:first].tolist(), *ranked[last + 1 :].tolist()]


def _far_codes(ranked: Floats) -> list[float]:
    """Such as 999 among ages, however often it occurs."""
    values, often = np.unique(ranked, return_counts=True)
    codes = [code for code in likely_codes(values, often) if is_usual_code(code)]
    rest = values[~np.isin(values, codes)]
    room = np.ptp(rest)
    return [code for code in codes if not rest[0] - room <= code <= rest[-1] + room]
