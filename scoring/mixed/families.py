"""The score of one family: a child and its parents."""

from typing import Any, NamedTuple

from scoring.bundles import bundle
from scoring.cache import MISS, recall, remember
from scoring.discrete.families import FamilyCounter, count_family
from scoring.jit import Array, helper, inline, int64
from scoring.mixed.discriminant import Discriminant, discriminant_gain
from scoring.primitives import family_key
from scoring.scorer import compute_family

# A discriminant gains a little more or less than the regression even where both are right. Up to so
# many nats and such a share, that breaks no tie between equivalent graphs.
_SLACK, _TOLERANCE = 2.0, 1.03
_FAR_APART = 0.15  # of a label's entropy. If numbers explain less, their mixture is all but normal


@bundle
class Prices(NamedTuple):
    coefficient: int
    arc: int
    surcharges: Array  # as in the regressions' formula
    widths: Array  # int64[variables]: their columns


@bundle
class Mixer(NamedTuple):
    """What a mixed table keeps in `Scorer.own`."""

    regressor: Any  # the `Scorer.own` of its regressions
    counter: FamilyCounter  # to which every number is a constant
    discriminant: Discriminant
    is_label: Array  # bool[variables]
    prices: Prices  # those of the regressions. Arcs between labels pay their surcharges too
    counted: Array  # a cache of the counts' scores, and of the discriminants' gains
    labels: Array  # uint16[variables]: scratch, for the parents that have labels


@compute_family.register(Mixer)
@helper
def mixed_family(own: Mixer, child: int, parents: Array) -> int:
    if not own.is_label[child]:
        return int64(compute_family(own.regressor, child, parents))
    count = list_labels(own, parents)
    if count == len(parents):
        return counted_family(own, child, parents)
    labels, floor = own.labels[:count], own.counter.formula.floor
    regressed = int64(compute_family(own.regressor, child, parents))
    counted = floor if regressed == floor else counted_family(own, child, labels)
    if counted == floor:
        return floor
    gain = regressed - int64(compute_family(own.regressor, child, labels))
    if may_be_overrated(count, counted, gain):
        gain = min(gain, _discriminated(own, child, labels, parents))
    return counted + gain


@inline
def may_be_overrated(labels: int, counted: int, gain: int) -> bool:
    """A label's `gain` from its numbers, beside so many `labels`, whose score is `counted`."""
    return gain > (0 if labels > 1 else -_FAR_APART * counted)


@inline
def list_labels(own: Mixer, parents: Array) -> int:
    """Put those that have labels in `own.labels`. Returns their number."""
    count = 0
    for parent in parents:
        if own.is_label[parent]:
            own.labels[count] = parent
            count += 1
    return count


@helper
def _discriminated(own: Mixer, child: int, labels: Array, parents: Array) -> int:
    """The most that its numbers may gain, after their prices."""
    key, prices, unit = family_key(child, parents), own.prices, own.counter.formula.unit
    gain = recall(own.counted, key)
    if gain == MISS:
        nats = discriminant_gain(own.discriminant, child, labels, parents)
        gain = int((_TOLERANCE * max(nats, 0.0) + _SLACK) * unit)
        remember(own.counted, key, gain)
    for parent in parents:
        if not own.is_label[parent]:
            coefficients = prices.widths[child] * prices.widths[parent]
            gain -= coefficients * prices.coefficient + prices.arc + surcharge(own, child, parent)
    return gain


@helper
def counted_family(own: Mixer, child: int, labels: Array) -> int:
    key = family_key(child, labels)
    score = recall(own.counted, key)
    if score == MISS:
        score = count_family(own.counter, child, labels)
        remember(own.counted, key, score)
    if score != own.counter.formula.floor:
        for parent in labels:
            score -= surcharge(own, child, parent)
    return score


@inline
def surcharge(own: Mixer, child: int, parent: int) -> int:
    surcharges = own.prices.surcharges
    return int(surcharges[child, parent] * own.counter.formula.unit) if len(surcharges) else 0


@inline
def mixed_work(own: Mixer, child: int, parents: Array) -> int:
    """Of one `mixed_family` of a label, if half of what it needs is in the cache."""
    count, work = list_labels(own, parents), 500 * (1 + len(parents))
    work += len(own.counter.rows.weights) * 2
    if count < len(parents):
        work += len(own.discriminant.mass) * (8 * own.prices.widths[child] + 2 * len(parents))
    return work
