"""The values that runs of format 3 took for gross errors, and so for gaps.

It serves only to read such a run's rows again, since its checksum and its scores rest on them.
"""

import numpy as np

from islands.tables.cells.measurements import Measurements
from islands.tables.cells.sheet import AnyColumn, as_measurements
from islands.tables.columns import Floats
from islands.tables.encode.missing_codes import far_codes

_MOST_SHARE, _LEAST_ROWS = 0.02, 20
_LIGHT_TAILS = 4  # the range of the other values, in widths of their middle four fifths


def without_gross_errors(column: AnyColumn) -> AnyColumn:
    values = as_measurements(column).values
    ranked = np.sort(values[np.isfinite(values)])
    if len(ranked) < _LEAST_ROWS or not (far := _far(ranked) or far_codes(ranked, least=1)):
        return column
    return (
        column.without(far)
        if isinstance(column, Measurements)
        else column.without(far.__contains__)
    )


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
