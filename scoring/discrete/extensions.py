"""Score a parent set plus one more parent, for every choice of that parent, in one pass.

The rows are bucketed by the joint state of the family. Adding up each bucket's one-hot rows gives
the contingency table of the family against every other variable.
"""

from typing import NamedTuple

import numpy as np

from scoring.discrete.families import FamilyCounter, count_configurations, count_family
from scoring.discrete.formulas import penalised, priors, term
from scoring.discrete.onehot import OneHot, add_rows
from scoring.discrete.rows import group_rows, split_groups
from scoring.discrete.strips import STRIP
from scoring.jit import Array, helper, inline, vectorised
from scoring.primitives import copy, fill
from scoring.scorer import Extender, compute_extensions

_MAX_COUNTS = 1 << 21


class Buckets(NamedTuple):
    """What a discrete table keeps in `Extender.own`. All but `onehot` is scratch space."""

    onehot: OneHot
    chosen: Array  # uint32[rows]: the rows, bucket by bucket
    counts: Array  # int32[buckets, states]
    buckets: Array  # int64[buckets + 1, 3]: parent configuration, first place in `chosen`, weight
    margin: Array  # int32[states]: `counts` summed over one configuration's buckets
    deviation: Array  # float32[2, states]: chi-squared, of one configuration and of all
    family: Array  # uint16[variables]: the parents under trial


def new_buckets(onehot: OneHot) -> Buckets:
    variables, states, rows = len(onehot.starts) - 1, len(onehot.totals), len(onehot.bits)
    buckets = min(rows, _MAX_COUNTS // max(states, 1))
    return Buckets(
        onehot,
        chosen=np.empty(rows, np.uint32),
        counts=np.empty((buckets, states), np.int32),
        buckets=np.empty((buckets + 1, 3), np.int64),
        margin=np.empty(states, np.int32),
        deviation=np.empty((2, states), np.float32),
        family=np.empty(variables, np.uint16),
    )


@compute_extensions.register(FamilyCounter)
@helper
def _count_extensions(
    counter: FamilyCounter, extender: Extender, child: int, parents: Array
) -> tuple[int, int]:
    """The work is a model of the time taken: see "Work" in docs/architecture.md."""
    scratch = extender.own
    rows, formula = counter.rows, counter.formula
    arity, configurations = rows.arities[child], count_configurations(rows, parents)
    row_count, states = len(rows.weights), len(scratch.margin)
    buckets = _fill_buckets(counter, scratch, child, parents)
    work = 4 * row_count + 3 * row_count * states // STRIP + buckets * states
    if buckets:
        sizes = scratch.buckets[:, 2]
        fit = _column_fit(counter, scratch.buckets, sizes, buckets, configurations, arity)
        base = penalised(formula, fit, configurations, arity)
        if formula.penalty:
            _measure_deviation(scratch, buckets)
    else:
        base = count_family(counter, child, parents)
        fit = base - penalised(formula, 0, configurations, arity)

    starts, deviation = scratch.onehot.starts, scratch.deviation[1]
    z_arity, hopeless, unchanged = 0, False, 0
    for z in range(len(rows.arities)):
        if not extender.wanted[z]:
            continue
        extended = configurations * rows.arities[z]
        if rows.arities[z] != z_arity:  # neighbours mostly share an arity, and so a penalty
            z_arity, unchanged = rows.arities[z], penalised(formula, fit, extended, arity)
            hopeless = z_arity == 1 or penalised(formula, 0, extended, arity) <= base
        start, stop = starts[z], starts[z + 1]
        if hopeless:
            extender.scores[z] = formula.floor  # even a perfect fit would not pay for it
        elif not buckets or start == stop:
            copy(parents, scratch.family)
            scratch.family[len(parents)] = z
            extender.scores[z] = count_family(counter, child, scratch.family[: len(parents) + 1])
            work += 2 * row_count + int(min(extended * arity, 8 * row_count))
        else:
            if formula.penalty:
                # The likelihood gains at most Pearson's chi-squared, and usually half of it.
                chi_squared = 0.0
                for state in range(start, stop):
                    chi_squared += float(deviation[np.uint32(state)])
                if (1.01 * chi_squared + 0.01) * formula.unit < base - unchanged:
                    extender.scores[z] = unchanged + int(chi_squared / 2 * formula.unit)
                    continue
            gained = 0
            for state in range(start, stop):
                counts = scratch.counts[:, state]
                gained += _column_fit(counter, scratch.buckets, counts, buckets, extended, arity)
            extender.scores[z] = penalised(formula, gained, extended, arity)
            work += 5 * buckets * (stop - start)
    return base, work + 16 * len(rows.arities)


@vectorised
def _fill_buckets(counter: FamilyCounter, scratch: Buckets, child: int, parents: Array) -> int:
    """Count every state in each non-empty bucket. Returns their number, or 0 if too many."""
    rows, grouping, buckets = counter.rows, counter.grouping, scratch.buckets
    groups, tally, arity = grouping.groups, grouping.tally, rows.arities[child]
    cells = group_rows(rows, grouping, parents)
    if cells * arity > len(tally):
        return 0
    cells = split_groups(grouping, cells, rows.codes[child], arity)
    for row in range(len(groups)):
        tally[groups[row]] += 1
    count = place = 0
    for cell in range(cells):
        if tally[cell]:
            if count == len(scratch.counts):
                fill(tally[:cells], 0)
                return 0
            buckets[count, 0], buckets[count, 1] = cell // arity, place
            place, tally[cell] = place + tally[cell], place
            count += 1
    buckets[count, 0], buckets[count, 1] = -1, place
    for row in range(len(groups)):
        group = groups[row]
        place = tally[group]
        tally[group] = place + 1
        scratch.chosen[np.uint32(place)] = row
    fill(tally[:cells], 0)
    _count_buckets(counter, scratch, count)
    return count


@vectorised
def _count_buckets(counter: FamilyCounter, scratch: Buckets, count: int) -> None:
    """The largest bucket is never read: it is the table's totals less the others."""
    buckets, largest = scratch.buckets, 0
    for bucket in range(count):
        if _bucket_rows(buckets, bucket) > _bucket_rows(buckets, largest):
            largest = bucket
    rest = scratch.counts[largest]
    copy(scratch.onehot.totals, rest)
    buckets[largest, 2] = scratch.onehot.row_count
    for bucket in range(count):
        if bucket != largest:
            counts = scratch.counts[bucket]
            fill(counts, 0)
            chosen = scratch.chosen[buckets[bucket, 1] : buckets[bucket + 1, 1]]
            buckets[bucket, 2] = add_rows(scratch.onehot, counter.rows.weights, chosen, counts)
            buckets[largest, 2] -= buckets[bucket, 2]
            for state in range(len(counts)):
                rest[state] -= counts[state]


@inline
def _bucket_rows(buckets: Array, bucket: int) -> int:
    return buckets[bucket + 1, 1] - buckets[bucket, 1]


@vectorised
def _measure_deviation(scratch: Buckets, count: int) -> None:
    """Each state's share of the chi-squared between the child and its variable, given parents."""
    buckets, margin = scratch.buckets, scratch.margin
    part, whole = scratch.deviation[0], scratch.deviation[1]
    fill(whole, 0)
    first = 0
    while first < count:
        stop, weight = first, 0
        while buckets[stop, 0] == buckets[first, 0]:
            weight += buckets[stop, 2]
            stop += 1
        if stop - first > 1:  # where the child is constant, no parent can add anything
            fill(margin, 0)
            fill(part, 0)
            for bucket in range(first, stop):
                counts = scratch.counts[bucket]
                for state in range(len(margin)):
                    margin[state] += counts[state]
            for bucket in range(first, stop):
                counts, share = scratch.counts[bucket], np.float32(buckets[bucket, 2] / weight)
                inverse = np.float32(1) / share
                for state in range(len(margin)):
                    excess = np.float32(counts[state]) - share * np.float32(margin[state])
                    part[state] += excess * excess * inverse
            for state in range(len(margin)):
                whole[state] += part[state] / np.float32(max(margin[state], np.int32(1)))
        first = stop


@inline
def _column_fit(
    counter: FamilyCounter,
    buckets: Array,
    sizes: Array,
    count: int,
    configurations: float,
    arity: int,
) -> int:
    """The fit of the child among some of the rows, given how many are in each bucket."""
    cell_prior, configuration_prior = priors(counter.formula, configurations, arity)
    fit = total = 0
    for bucket in range(count):
        fit += term(counter.formula, sizes[bucket], cell_prior)
        total += sizes[bucket]
        if buckets[bucket + 1, 0] != buckets[bucket, 0]:
            fit -= term(counter.formula, total, configuration_prior)
            total = 0
    return fit
