"""What the rows themselves show of each variable, which the report sets beside the network."""

import numpy as np

from islands.networks.distribution import Distribution
from islands.result.contents import Tally
from islands.stats.ranks import span_of
from islands.tables import Table, gaps_in

_RANGES = 10


def tally_variables(table: Table, distribution: Distribution) -> list[Tally]:
    gaps, tallies = gaps_in(table.codes) if table.has_gaps else None, []
    for index, parents in enumerate(distribution.parents):
        known = slice(None) if gaps is None else ~gaps[index]
        values, mass = table.codes[index, known], table.mass[known]
        span, bins = None, int(table.arities[index])
        if not bins:
            span = list(span_of(values))
            bins = _RANGES if (width := span[1] - span[0]) else 1
            values = ((values - span[0]) / (width or 1) * bins).clip(0, bins - 1)
        tabled = distribution.conditionals[index].table is not None
        cases = _cases(table, [*parents, index]) if tabled else []
        seen = np.bincount(values.astype(np.intp), mass, bins).tolist()
        tallies.append(Tally(table.row_count - int(table.counts[known].sum()), seen, span, cases))
    return tallies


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
