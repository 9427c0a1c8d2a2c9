"""How a series differs between subjects who differ in a trait, which never changes.

The network's own slope holds the series' past fixed, in which most of that difference already is.
"""

import numpy as np

from islands.networks.distribution import Distribution
from islands.stats.arrays import indicators
from islands.stats.least_squares import LeastSquares
from islands.tables import Floats, Table


def slopes_of_traits(network: Distribution, table: Table, child: int) -> dict[int, list[float]]:
    """By parent, in the user's units, holding fixed its other parents but not its own past."""
    variables, series = network.variables, network.variables[child].series
    parents = [each for each in network.parents[child] if variables[each].series != series]
    traits = [each for each in parents if variables[each].role == "fixed"]
    if variables[child].role or not (series and traits and variables[child].continuous):
        return {}
    rows = table.counts * ~np.isnan(table.codes[[child, *parents]]).any(axis=0)
    if not rows.any():
        return {}
    complete = table.recounted(rows)
    parts = [_columns(complete, parent) for parent in parents]
    columns = np.vstack([np.ones(len(complete.counts)), *parts])
    fit = LeastSquares(columns, complete.mass, complete.counts)
    ends = np.cumsum([len(part) for part in parts])
    slopes = np.split(fit.coefficients(complete.codes[child])[1:], ends[:-1])
    return {each: own.tolist() for each, own in zip(parents, slopes, strict=True) if each in traits}


def _columns(table: Table, index: int) -> Floats:
    variable, cells = table.variables[index], table.codes[index]
    if variable.measured:
        return np.array([variable.as_numbers(cells)])
    return indicators(cells, range(1, len(variable.states)))
