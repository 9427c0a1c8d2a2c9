"""The table as one bit per state, so that one vector instruction counts 64 states at once."""

from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.rows import Rows, count_state
from scoring.discrete.strips import LANES, MOST_ROWS, STRIP, add_strip
from scoring.jit import Array, frozen, helper, kernel, vectorised
from scoring.primitives import fill

_MAX_ARITY = 128  # wider variables are cheaper to count one at a time, and would bloat the matrix
_BLOCK = 992  # rows at a time, so that the scratch space stays in the processor's cache


@bundle
class OneHot(NamedTuple):
    bits: Array  # uint8[rows, 32 * strips]
    starts: Array  # int64[variables + 1]: each variable's first state; wide ones have no states
    totals: Array  # int32[256 * strips]: each state's count in the whole table
    row_count: int  # before merging


def new_onehot(rows: Rows) -> OneHot:
    widths = np.where(rows.arities <= _MAX_ARITY, rows.arities, 0)
    starts = np.concatenate([[0], np.cumsum(widths)])
    strips = -(-int(starts[-1]) // STRIP)
    bits = np.empty((len(rows.weights), LANES * strips), np.uint8)
    totals = np.zeros(STRIP * strips, np.int32)
    _set_bits(rows, starts, bits, totals, np.empty((LANES, _BLOCK), np.uint8))
    return OneHot(frozen(bits), frozen(starts), frozen(totals), int(rows.weights.sum()))


@kernel
def _set_bits(rows: Rows, starts: Array, bits: Array, totals: Array, lanes: Array) -> None:
    """A strip is built in `lanes` with its rows side by side, which vectorises, and then turned."""
    for first in range(0, len(bits), _BLOCK):
        block, variable = bits[first : first + _BLOCK], 0
        weights = rows.weights[first : first + _BLOCK]
        for strip in range(len(totals) // STRIP):
            for lane in range(LANES):
                fill(lanes[lane], 0)
            for state in range(strip * STRIP, min((strip + 1) * STRIP, starts[-1])):
                while starts[variable + 1] <= state:
                    variable += 1
                codes, bit = rows.codes[variable, first:], 1 << (state % STRIP // LANES)
                code = np.uint16(state - starts[variable])
                _mark(codes[: len(block)], code, np.uint8(bit), lanes[state % LANES])
                totals[state] += count_state(codes, weights, code)
            _turn(lanes, block, strip * LANES)


@vectorised
def _mark(codes: Array, code: np.uint16, bit: np.uint8, lane: Array) -> None:
    for row in range(len(codes)):
        lane[row] |= bit if codes[row] == code else np.uint8(0)


@vectorised
def _turn(lanes: Array, block: Array, column: int) -> None:
    for row in range(len(block)):
        strip = block[row, column:]
        for lane in range(LANES):
            strip[lane] = lanes[lane, row]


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
