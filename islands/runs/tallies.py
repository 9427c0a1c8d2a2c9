"""What the rows themselves show of each variable, which the report sets beside the network."""

import math
from typing import Any

import numpy as np

from islands.networks.distribution import Distribution
from islands.result.contents import Tally
from islands.stats.ranks import rounded, span_of
from islands.tables import Floats, Table, Variable, gaps_in
from islands.tables.encode.rare_labels import FEW_CASES

_RANGES = 10
_RARE = 0.005  # the share of the rows that lie beyond each end of the usual values


def tally_variables(table: Table, distribution: Distribution) -> list[Tally]:
    gaps, tallies = gaps_in(table.codes) if table.has_gaps else None, []
    for index, parents in enumerate(distribution.parents):
        known = slice(None) if gaps is None else ~gaps[index]
        values, mass = table.codes[index, known], table.mass[known]
        span, usual, bins = None, None, int(table.arities[index])
        if not bins:
            span, usual = list(span_of(values)), _usual(table.variables[index], values)
            bins = _RANGES if (width := span[1] - span[0]) else 1
            values = ((values - span[0]) / (width or 1) * bins).clip(0, bins - 1)
        tabled = distribution.conditionals[index].table is not None
        cases = _cases(table, [*parents, index]) if tabled else []
        seen = np.bincount(values.astype(np.intp), mass, bins).tolist()
        missing = table.row_count - int(table.counts[known].sum())
        tallies.append(Tally(missing, seen, span, cases, usual))
    return tallies


def _usual(variable: Variable, values: Floats) -> list[float] | None:
    """Some rows lie beyond each end, so that neither tells of one case."""
    if not len(values) or not (width := float(np.ptp(values))):
        return None
    beyond = min(max(FEW_CASES, int(_RARE * len(values))), len(values) // 4)
    places = [beyond, len(values) // 2, len(values) - 1 - beyond]
    ends = np.partition(values, places)[places].tolist()
    ways: list[Any] = [math.floor, round, math.ceil]
    coarse = [rounded(end, width / _RANGES, way) for end, way in zip(ends, ways, strict=True)]
    low, high = variable.limits
    return [min(max(end, low), high) for end in coarse]


def _cases(table: Table, family: list[int]) -> list[int]:
    """For each combination of the parents' states. The variable is the last of its `family`."""
    codes = table.codes[family]
    usable = ~gaps_in(codes).any(axis=0)
    if table.forced is not None:
        usable &= ~table.forced[family[-1]]
    rows, size = np.zeros(len(table.counts), np.intp), 1
    for states, arity in zip(codes[:-1], table.arities[family], strict=False):
        rows, size = rows * arity + np.where(usable, states, 0).astype(np.intp), size * arity
    cases: list[int] = np.bincount(rows, table.counts * usable, size).astype(int).tolist()
    return cases
