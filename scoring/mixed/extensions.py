"""Score a parent set plus one more parent, for every choice of that parent."""

from typing import NamedTuple

from scoring.bundles import bundle
from scoring.jit import Array, helper, inline
from scoring.mixed.families import (
    Mixer,
    counted_family,
    list_labels,
    may_be_overrated,
    mixed_family,
    mixed_work,
    surcharge,
)
from scoring.primitives import copy, fill
from scoring.scorer import Extender, compute_extensions

_MOST_CHECKED = 3  # of the extensions that need a pass over the rows. The rest are passed over


@bundle
class MixedExtender(NamedTuple):
    """What a mixed table keeps in `Extender.own`. It is all scratch."""

    of_parents: Extender  # the regression on all the parents
    of_labels: Extender  # that on the labels among them
    of_counts: Extender
    family: Array  # uint16[variables]
    unsettled: Array  # bool[variables]


@compute_extensions.register(Mixer)
@helper
def _mixed_extensions(
    own: Mixer, extender: Extender, child: int, parents: Array
) -> tuple[int, int]:
    of_parents = extender.own.of_parents
    if not own.is_label[child]:
        copy(extender.wanted, of_parents.wanted)
        base, work = compute_extensions(own.regressor, of_parents, child, parents)
        copy(of_parents.scores, extender.scores)
        return base, work
    base = mixed_family(own, child, parents)
    if base == own.counter.formula.floor:
        fill(extender.scores, base)
        return base, 100
    work = _set_bounds(own, extender, child, parents)
    return base, work + _settle_bounds(own, extender, child, parents, base)


@inline
def _set_bounds(own: Mixer, extender: Extender, child: int, parents: Array) -> int:
    """A label's scores, as if no discriminant lowered one. Returns the work."""
    scratch = extender.own
    of_parents, of_labels, of_counts = scratch.of_parents, scratch.of_labels, scratch.of_counts
    count, floor = list_labels(own, parents), own.counter.formula.floor
    has_numbers, labels = count < len(parents), own.labels[:count]
    for parent, is_label in enumerate(own.is_label):
        of_counts.wanted[parent] = of_labels.wanted[parent] = extender.wanted[parent] and is_label
        of_parents.wanted[parent] = extender.wanted[parent] and (has_numbers or not is_label)
    counted, work = compute_extensions(own.counter, of_counts, child, labels)
    regressed, regressing = compute_extensions(own.regressor, of_parents, child, parents)
    on_labels, work = regressed, work + regressing
    if has_numbers:
        on_labels, regressing = compute_extensions(own.regressor, of_labels, child, labels)
        work += regressing + mixed_work(own, child, parents)
    bound = counted_family(own, child, labels) + regressed - on_labels
    for parent in range(len(extender.wanted)):
        score, fits = bound, True
        if of_counts.wanted[parent]:
            score += of_counts.scores[parent] - counted - surcharge(own, child, parent)
            score -= of_labels.scores[parent] - on_labels if has_numbers else 0
            fits = of_counts.scores[parent] != floor
        if of_parents.wanted[parent]:
            score += of_parents.scores[parent] - regressed
            fits &= of_parents.scores[parent] != floor
        extender.scores[parent] = score if fits else floor
    return work


@inline
def _settle_bounds(own: Mixer, extender: Extender, child: int, parents: Array, base: int) -> int:
    """Make those that beat `base` exact, or else lower them to it. Returns the work."""
    scores, unsettled, count = extender.scores, extender.own.unsettled, list_labels(own, parents)
    family, work = extender.own.family[: len(parents) + 1], 0
    counted, has_numbers = counted_family(own, child, own.labels[:count]), count < len(parents)
    copy(parents, family)
    for parent, is_label in enumerate(own.is_label):
        gains = extender.wanted[parent] and scores[parent] > base
        needs_rows = may_be_overrated(count, counted, scores[parent] - counted)
        unsettled[parent] = gains and (has_numbers if is_label else needs_rows)
        if gains and has_numbers and not unsettled[parent]:  # its regression may be an estimate
            family[-1] = parent
            scores[parent], work = mixed_family(own, child, family), work + 500 * len(family)
    for _ in range(_MOST_CHECKED):
        best = -1
        for parent in range(len(scores)):
            if unsettled[parent] and (best < 0 or scores[parent] > scores[best]):
                best = parent
        if best < 0:
            return work
        family[-1], unsettled[best] = best, False
        scores[best] = mixed_family(own, child, family)
        work += 2 * mixed_work(own, child, family)
    for parent in range(len(scores)):
        scores[parent] = base if unsettled[parent] else scores[parent]
    return work
