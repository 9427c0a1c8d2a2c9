"""The table as one bit per state, so that one vector instruction counts 64 states at once."""

from typing import NamedTuple

import numpy as np

from scoring.discrete.rows import Rows
from scoring.discrete.strips import LANES, MOST_ROWS, STRIP, add_strip
from scoring.jit import Array, frozen, helper, kernel

_MAX_ARITY = 128  # wider variables are cheaper to count one at a time, and would bloat the matrix


class OneHot(NamedTuple):
    bits: Array  # uint8[rows, 32 * strips]
    starts: Array  # int64[variables + 1]: each variable's first state; wide ones have no states
    totals: Array  # int32[256 * strips]: each state's count in the whole table
    row_count: int  # before merging


def new_onehot(rows: Rows) -> OneHot:
    widths = np.where(rows.arities <= _MAX_ARITY, rows.arities, 0)
    starts = np.concatenate([[0], np.cumsum(widths)])
    strips = -(-int(starts[-1]) // STRIP)
    bits = np.zeros((len(rows.weights), LANES * strips), np.uint8)
    totals = np.zeros(STRIP * strips, np.int32)
    _set_bits(rows, starts, bits, totals)
    return OneHot(frozen(bits), frozen(starts), frozen(totals), int(rows.weights.sum()))


@kernel
def _set_bits(rows: Rows, starts: Array, bits: Array, totals: Array) -> None:
    for first in range(0, len(rows.weights), 256):  # in blocks that stay in the processor's cache
        for variable in range(len(rows.arities)):
            start = starts[variable]
            if start == starts[variable + 1]:
                continue
            codes, weights = rows.codes[variable, first : first + 256], rows.weights[first:]
            block = bits[first:]
            for row in range(len(codes)):
                state = np.uint32(start + codes[row])
                block[row, np.uint32((state >> 8 << 5) + (state & 31))] |= 1 << (state >> 5 & 7)
                totals[state] += weights[row]


@helper
def add_rows(onehot: OneHot, weights: Array, chosen: Array, counts: Array) -> int:
    """Add the `chosen` rows (ascending) to the `counts` of every state. Returns their weight."""
    total = start = 0
    while start < len(chosen):
        weight = weights[chosen[start]]
        stop = min(start + MOST_ROWS, len(chosen))
        if weights[chosen[stop - 1]] != weight:
            stop = start + 1
            while weights[chosen[stop]] == weight:
                stop += 1
        for strip in range(len(counts) // STRIP):
            add_strip(onehot.bits, strip, chosen[start:stop], weight, counts)
        total += weight * (stop - start)
        start = stop
    return total
