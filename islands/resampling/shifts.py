"""A family's score in each resample of a batch, from its score on the whole table."""

import math
from typing import NamedTuple

import numpy as np

from islands.graphs.dag import parents_of
from islands.resampling.counts import CountShifter, add_count_shifts, new_count_shifter
from islands.resampling.draws import changes_of_mass
from islands.resampling.lanes import LANES
from islands.resampling.regressions import (
    RegressionShifter,
    add_regression_shifts,
    new_regression_shifter,
)
from islands.search.scored_tables import counts_labels, score_unit
from islands.settings.search import SearchSettings
from islands.tables import Table, gaps_in
from scoring.bundles import bundle
from scoring.jit import Array, helper, inline, int64
from scoring.primitives import fill, mix
from scoring.units import index_type

_MOST_SURCHARGE = 1000.0  # nats


@bundle
class Shifter(NamedTuple):
    counts: CountShifter
    regressions: RegressionShifter
    is_counted: Array  # bool[variables]
    seen: Array  # float64[variables, or 0 without gaps]: the share of each one's cells
    arc_price: float  # roughly, in nats
    unit: float
    salt: int  # for the draws that stand for the gaps
    shifts: Array  # float64[LANES]: scratch, as is the next
    labels: Array  # uint16[variables]


def new_shifter(table: Table, filled: Table, settings: SearchSettings, numbers: range) -> Shifter:
    """For the resamples of these `numbers`. `filled` is the `table` as the search scored it."""
    count, rows = len(table.names), filled.without_gaps() if filled.totals else filled
    changes = changes_of_mass(rows, settings.seed, numbers)
    is_counted = table.labels & (not table.linear or counts_labels(table, settings))
    seen = np.zeros(0)
    if table.has_gaps and not table.totals:
        seen = np.maximum(~gaps_in(table.codes) @ table.counts, 1) / table.row_count
    return Shifter(
        new_count_shifter(rows, is_counted, changes),
        new_regression_shifter(rows, changes, filled.totals),
        is_counted,
        seen,
        math.log(count * math.sqrt(table.scored_rows)),
        score_unit(table),
        settings.seed ^ numbers.start,
        shifts=np.zeros(LANES),
        labels=np.zeros(count, index_type(count)),
    )


@helper
def shift_family(own: Shifter, child: int, gene: Array, score: int, scores: Array) -> int:
    """Fill in `scores`, which has one for each lane. Returns the work done."""
    fill(own.shifts, 0)
    work = _add_shifts(own, child, parents_of(gene))
    for parent in parents_of(gene):
        _discount_gaps(own, child, int64(parent))
    for lane in range(LANES):
        scores[lane] = score + int(own.shifts[lane] * own.unit)
    return work


@inline
def _add_shifts(own: Shifter, child: int, parents: Array) -> int:
    """Term by term, as in the formula of the `mixed` score."""
    if not own.is_counted[child]:
        return add_regression_shifts(own.regressions, child, parents, 1.0, own.shifts)
    count = 0
    for parent in parents:
        if own.is_counted[parent]:
            own.labels[count] = parent
            count += 1
    labels = own.labels[:count]
    work = add_count_shifts(own.counts, child, labels, own.shifts)
    if count < len(parents):
        work += add_regression_shifts(own.regressions, child, parents, 1.0, own.shifts)
        work += add_regression_shifts(own.regressions, child, labels, -1.0, own.shifts)
    return work


@inline
def _discount_gaps(own: Shifter, child: int, parent: int) -> None:
    """A filled cell is no evidence, so an arc must pay its price from the rows that have both ends.

    That holds on average. The surcharge varies among the resamples, as other guesses would.
    """
    if len(own.seen):
        surcharge = own.arc_price * (1 / (own.seen[child] * own.seen[parent]) - 1)
        key = mix(own.salt) ^ mix(max(child, parent) << 32 | min(child, parent))
        for lane in range(LANES):
            from_0_to_2 = (mix(key ^ lane) & 0xFFFF) / 0x8000
            own.shifts[lane] -= min(surcharge, _MOST_SURCHARGE) * from_0_to_2
