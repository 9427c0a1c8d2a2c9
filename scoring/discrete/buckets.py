"""Count a family against every other variable, in one pass over the rows.

A bucket holds the rows with one joint state of the family. Adding up its one-hot rows gives its
line of the family's contingency table with every other variable.
"""

from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.families import FamilyCounter
from scoring.discrete.onehot import OneHot, add_rows
from scoring.discrete.rows import group_rows, split_groups
from scoring.discrete.strips import STRIP, prefetch
from scoring.jit import Array, helper, inline, int64, sparse_zeros, vectorised
from scoring.primitives import copy, fill

_MAX_COUNTS = 1 << 21
# A bucket's rows wait on a page until it is full. That leaves 240 places, which suits `add_strip`.
_PAGE, _MARGIN = 256, 16


@bundle
class Buckets(NamedTuple):
    """Scratch space. A bucket gets the next free slot when its first row comes."""

    listed: Array  # int64[buckets + 1, 3]: parent configuration, slot and child's state, in order
    counts: Array  # int32[slots, states]
    weights: Array  # int64[slots]
    pages: Array  # uint32[slots * _PAGE]


def new_buckets(onehot: OneHot) -> Buckets:
    states = len(onehot.totals)
    slots = min(len(onehot.bits), _MAX_COUNTS // max(states, STRIP))
    return Buckets(
        listed=np.empty((slots + 1, 3), np.int64),
        counts=sparse_zeros((slots, states), np.int32),
        weights=np.empty(slots, np.int64),
        pages=sparse_zeros((slots * _PAGE,), np.uint32),
    )


@vectorised
def fill_buckets(
    counter: FamilyCounter, onehot: OneHot, buckets: Buckets, child: int, parents: Array
) -> int:
    """Count every state in each non-empty bucket. Returns their number, or 0 if too many.

    One large bucket is never read: it is the table's totals less the others. So the rows in
    which the child was set need a bucket too, which is not listed.
    """
    rows, grouping, pages = counter.rows, counter.grouping, buckets.pages
    groups, places, arity = grouping.groups, grouping.tally, rows.arities[child]
    cells = group_rows(rows, grouping, parents)
    if cells * arity >= len(places):
        return 0
    cells = split_groups(grouping, cells, rows.codes[child], arity)
    for row, forced in enumerate(rows.forced[child]):
        groups[row] = cells if forced else groups[row]
    used, large = 0, -1
    for row in range(len(groups)):
        prefetch(onehot.bits, row)
        group = groups[row]
        place = np.uint32(places[group])
        if place & (_PAGE - 1) == 0:
            if place:
                slot = int64(place) // _PAGE - 1
                large = slot if large < 0 else large  # the first to fill its page
                if slot != large:
                    _add_page(onehot, rows.weights, buckets, slot, int64(place))
            elif used < len(buckets.counts):
                slot, used = used, used + 1
                buckets.weights[slot] = 0
                fill(buckets.counts[slot], 0)
            else:
                fill(places[: cells + 1], 0)
                return 0
            place = np.uint32(slot * _PAGE + _MARGIN)
        pages[place], places[group] = row, place + 1
    return _finish(onehot, rows.weights, buckets, places[: cells + 1], arity, large)


@vectorised
def _finish(
    onehot: OneHot, weights: Array, buckets: Buckets, places: Array, arity: int, large: int
) -> int:
    """Add what is left on the pages, list all buckets but the last, and clear `places`."""
    large = large if large >= 0 else _fullest(places)
    rest, count = buckets.counts[large], 0
    copy(onehot.totals, rest)
    buckets.weights[large] = onehot.row_count
    for cell in range(len(places)):
        if places[cell]:
            slot = int64(places[cell] - 1) // _PAGE
            if slot != large:
                _add_page(onehot, weights, buckets, slot, int64(places[cell]))
                buckets.weights[large] -= buckets.weights[slot]
                counts = buckets.counts[slot]
                for state in range(len(counts)):
                    rest[state] -= counts[state]
            buckets.listed[count, 0], buckets.listed[count, 1] = cell // arity, slot
            buckets.listed[count, 2] = cell % arity
            places[cell], count = 0, count + (cell < len(places) - 1)
    buckets.listed[count, 0] = -1
    return count


@inline
def _fullest(places: Array) -> int:
    slot, most = 0, 0
    for place in places:
        if place and (place - 1) % _PAGE > most:
            slot, most = int64(place - 1) // _PAGE, int64(place - 1) % _PAGE
    return slot


@helper
def _add_page(onehot: OneHot, weights: Array, buckets: Buckets, slot: int, end: int) -> None:
    chosen = buckets.pages[slot * _PAGE + _MARGIN : end]
    buckets.weights[slot] += add_rows(onehot, weights, chosen, buckets.counts[slot])
