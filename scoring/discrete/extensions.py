"""Score a parent set plus one more parent, for every choice of that parent, from its buckets."""

import math
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.adaptive import add_terms, set_priors, take_average
from scoring.discrete.buckets import Buckets, fill_buckets, new_buckets
from scoring.discrete.families import FamilyCounter, count_configurations, count_family
from scoring.discrete.formulas import penalised, priors, term
from scoring.discrete.onehot import OneHot
from scoring.discrete.strips import STRIP
from scoring.jit import Array, helper, inline, vectorised
from scoring.primitives import copy, fill
from scoring.scorer import Extender, compute_extensions
from scoring.units import index_type

_WEIGHTED_WORK = 40  # rows whose weights all differ are added one by one


@bundle
class ExtensionCounter(NamedTuple):
    """What a discrete table keeps in `Extender.own`. All but `onehot` is scratch space."""

    onehot: OneHot
    buckets: Buckets
    margin: Array  # int32[states]: the counts, summed over one configuration's buckets
    deviation: Array  # float32[3, states]: chi-squared, of one configuration and of all; freedom
    family: Array  # uint16[variables]: the parents under trial


def new_extension_counter(onehot: OneHot) -> ExtensionCounter:
    variables, states = len(onehot.starts) - 1, len(onehot.totals)
    return ExtensionCounter(
        onehot,
        new_buckets(onehot),
        margin=np.empty(states, np.int32),
        deviation=np.empty((3, states), np.float32),
        family=np.empty(variables, index_type(variables)),
    )


@compute_extensions.register(FamilyCounter)
@helper
def _count_extensions(
    counter: FamilyCounter, extender: Extender, child: int, parents: Array
) -> tuple[int, int]:
    """The work is a model of the time taken: docs/architecture.md says why it is counted."""
    scratch = extender.own
    rows, formula = counter.rows, counter.formula
    arity, configurations = rows.arities[child], count_configurations(rows, parents)
    row_count, states = len(rows.weights), len(scratch.margin)
    buckets = fill_buckets(counter, scratch.onehot, scratch.buckets, child, parents)
    listed = scratch.buckets.listed
    work = 4 * row_count + 3 * row_count * states // STRIP + buckets * states
    arcs, adaptive, spent = len(parents), formula.adaptive, 0
    work += _WEIGHTED_WORK * row_count * states // STRIP if formula.row_weight > 1 else 0
    if buckets:
        if adaptive:
            fill(counter.ladder.counts[:arity], 0)
            for bucket in listed[:buckets]:
                counter.ladder.counts[bucket[2]] += scratch.buckets.weights[bucket[1]]
            set_priors(formula, counter.ladder, configurations, arity)
        fit = _column_fit(counter, listed, scratch.buckets.weights, buckets, configurations, arity)
        fit = take_average(formula, counter.ladder) if adaptive else fit
        base = penalised(formula, fit, configurations, arity, arcs)
        if formula.penalty or adaptive:
            spent = _measure_deviation(scratch, buckets)
    else:
        base = count_family(counter, child, parents)
        fit = base - penalised(formula, 0, configurations, arity, arcs)

    starts, deviation, freedom = scratch.onehot.starts, scratch.deviation[1], scratch.deviation[2]
    z_arity, hopeless, unchanged, priors_for = 0, False, 0, 0.0
    for z in range(len(rows.arities)):
        if not extender.wanted[z]:
            continue
        extended = configurations * rows.arities[z]
        if rows.arities[z] != z_arity:  # neighbours mostly share an arity, and so a penalty
            z_arity, unchanged = rows.arities[z], penalised(formula, fit, extended, arity, arcs + 1)
            hopeless = z_arity == 1 or penalised(formula, 0, extended, arity, arcs + 1) <= base
        start, stop = starts[z], starts[z + 1]
        if hopeless:
            extender.scores[z] = formula.floor  # even a perfect fit would not pay for it
        elif not buckets or start == stop:
            copy(parents, scratch.family)
            scratch.family[len(parents)], priors_for = z, 0.0
            extender.scores[z] = count_family(counter, child, scratch.family[: len(parents) + 1])
            work += 2 * row_count + int(min(extended * arity, 8 * row_count))
        else:
            if formula.penalty or adaptive:
                chi_squared = _sum(deviation, start, stop) / formula.row_weight
                price = (base - unchanged) / formula.unit
                if adaptive:
                    degrees = _sum(freedom, start, stop) - spent
                    chi_squared -= degrees
                    idle = chi_squared <= math.sqrt(2 * degrees * price)  # as by chance
                else:  # the likelihood gains at most Pearson's chi-squared, and usually half of it
                    idle = 1.01 * chi_squared + 0.01 < price
                if idle:
                    extender.scores[z] = min(unchanged + int(chi_squared / 2 * formula.unit), base)
                    continue
            if adaptive and priors_for != extended:
                set_priors(formula, counter.ladder, priors_for := extended, arity)
            gained = 0
            for state in range(start, stop):
                counts = scratch.buckets.counts[:, state]
                gained += _column_fit(counter, listed, counts, buckets, extended, arity)
            gained = take_average(formula, counter.ladder) if adaptive else gained
            extender.scores[z] = penalised(formula, gained, extended, arity, arcs + 1)
            work += (8 if adaptive else 5) * buckets * (stop - start) + 100 * adaptive
    return base, work + 16 * len(rows.arities)


@inline
def _sum(shares: Array, start: int, stop: int) -> float:
    total = 0.0
    for state in range(start, stop):
        total += float(shares[np.uint32(state)])
    return total


@vectorised
def _measure_deviation(scratch: ExtensionCounter, count: int) -> int:
    """Each state's share of the chi-squared between the child and its variable, given parents.

    A variable's degrees of freedom are its states' shares of those, less the number returned.
    """
    listed, weights, margin = scratch.buckets.listed, scratch.buckets.weights, scratch.margin
    part, whole, freedom = scratch.deviation[0], scratch.deviation[1], scratch.deviation[2]
    fill(whole, 0)
    fill(freedom, 0)
    first = spent = 0
    while first < count:
        stop, weight = first, 0
        while listed[stop, 0] == listed[first, 0]:
            weight += weights[listed[stop, 1]]
            stop += 1
        if stop - first > 1:  # where the child is constant, no parent can add anything
            fill(margin, 0)
            fill(part, 0)
            for bucket in range(first, stop):
                counts = scratch.buckets.counts[listed[bucket, 1]]
                for state in range(len(margin)):
                    margin[state] += counts[state]
            for bucket in range(first, stop):
                slot = listed[bucket, 1]
                counts, share = scratch.buckets.counts[slot], np.float32(weights[slot] / weight)
                inverse = np.float32(1) / share
                for state in range(len(margin)):
                    excess = np.float32(counts[state]) - share * np.float32(margin[state])
                    part[state] += excess * excess * inverse
            for state in range(len(margin)):
                whole[state] += part[state] / np.float32(max(margin[state], np.int32(1)))
                freedom[state] += np.float32((margin[state] > 0) * (stop - first - 1))
            spent += stop - first - 1
        first = stop
    return spent


@inline
def _column_fit(
    counter: FamilyCounter,
    listed: Array,
    sizes: Array,
    count: int,
    configurations: float,
    arity: int,
) -> int:
    """The fit of the child among some of the rows, given how many are in each slot.

    The adaptive score's is added to its ladder instead.
    """
    if counter.formula.adaptive:
        _add_column(counter, listed, sizes, count, arity)
        return 0
    cell_prior, configuration_prior = priors(counter.formula, configurations, arity)
    fit = total = 0
    for bucket in range(count):
        size = sizes[np.uint64(listed[bucket, 1])]
        fit += term(counter.formula, size, cell_prior)
        total += size
        if listed[bucket + 1, 0] != listed[bucket, 0]:
            fit -= term(counter.formula, total, configuration_prior)
            total = 0
    return fit


@inline
def _add_column(
    counter: FamilyCounter, listed: Array, sizes: Array, count: int, arity: int
) -> None:
    formula, ladder, total = counter.formula, counter.ladder, 0
    for bucket in range(count):
        size = sizes[np.uint64(listed[bucket, 1])]
        add_terms(formula, ladder, listed[bucket, 2], size, 1)
        total += size
        if listed[bucket + 1, 0] != listed[bucket, 0]:
            add_terms(formula, ladder, arity, total, -1)
            total = 0
