"""A season that grows with its series multiplies it. On a log scale it adds, as a fit needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from islands.preparation.rows.trend_and_season import gains_of_logarithms
from islands.stats.panels import interpolated
from islands.tables.table import Table

_LEAST_RANGE = 1.5  # the greatest value over the least. Below it, a logarithm is all but straight
_LEAST_GAIN = 5  # nats, which is a likelihood ratio of 150


def with_multiplying_seasons(table: Table, candidates: Sequence[int]) -> Table:
    subjects, steps = table.structure[:2]
    assert subjects is not None
    assert steps is not None
    numbers = (i for i in candidates if table.variables[i].continuous)
    positive = [i for i in numbers if not table.variables[i].time and _is_wide(table, i)]
    if not positive:
        return table
    logs = np.log(table.codes[positive])
    logs = interpolated(logs - np.nanmean(logs, axis=1, keepdims=True), subjects)
    variables = list(table.variables)
    for index, gain in zip(positive, gains_of_logarithms(logs, subjects, steps), strict=True):
        if gain > _LEAST_GAIN:
            cells = table.codes[index]
            variables[index] = variables[index].with_logarithm(cells[~np.isnan(cells)])
    return replace(table, variables=tuple(variables))


def _is_wide(table: Table, index: int) -> bool:
    least, most = np.nanmin(table.codes[index]), np.nanmax(table.codes[index])
    return bool(0 < least < most / _LEAST_RANGE) and not table.variables[index].piled
