"""The table as one bit per state, so that one vector instruction counts 64 states at once."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from scoring.jit import Array, frozen, helper, kernel
from scoring.rows import Rows

STRIP = 256  # states per vector: state s of a strip is bit s // 32 of byte s % 32
_LANES = 32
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
    bits = np.zeros((len(rows.weights), _LANES * strips), np.uint8)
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
        stop = min(start + 255, len(chosen))
        if weights[chosen[stop - 1]] != weight:
            stop = start + 1
            while weights[chosen[stop]] == weight:
                stop += 1
        for strip in range(len(counts) // STRIP):
            _add_strip(onehot.bits, strip, chosen[start:stop], weight, counts)
        total += weight * (stop - start)
        start = stop
    return total


@intrinsic
def _add_strip(_context: Any, bits: Any, strip: Any, chosen: Any, weight: Any, counts: Any) -> Any:
    """Add one strip of at most 255 rows, each `weight` times, to `counts`.

    Bits are summed in 4-bit lanes for 15 rows at a time, those in bytes, and the bytes in the
    32-bit counts. It is written in LLVM's portable vectors because numba has none.
    """

    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        bits, chosen, counts = (
            context.make_array(signature.args[i])(context, build, arguments[i]) for i in (0, 2, 4)
        )
        strip, weight = arguments[1], arguments[3]
        index = strip.type
        words, octets = ir.VectorType(ir.IntType(64), 4), ir.VectorType(ir.IntType(8), _LANES)
        integers = ir.VectorType(weight.type, 8)

        def at(array: Any, offset: Any, vector: Any) -> Any:
            return build.bitcast(build.gep(array.data, [offset]), vector.as_pointer())

        def accumulate(target: Any, source: Any, shift: int, mask: int) -> None:
            lanes = build.and_(build.lshr(source, words([shift] * 4)), words([mask] * 4))
            build.store(build.add(build.load(target), lanes), target)

        def zeroed(count: int) -> list[Any]:
            return [cgutils.alloca_once_value(build, words(None)) for _ in range(count)]

        stride = build.extract_value(bits.strides, 0)
        byte_sums = zeroed(8)
        with cgutils.for_range_slice(build, index(0), chosen.nitems, index(15)) as (first, _):
            nibble_sums = zeroed(4)
            stop = build.add(first, index(15))
            stop = build.select(build.icmp_signed("<", stop, chosen.nitems), stop, chosen.nitems)
            with cgutils.for_range_slice(build, first, stop, index(1)) as (place, _):
                row = build.zext(build.load(build.gep(chosen.data, [place])), index)
                offset = build.add(build.mul(row, stride), build.mul(strip, index(_LANES)))
                row_bits = build.load(at(bits, offset, words), align=1)
                for bit in range(4):
                    accumulate(nibble_sums[bit], row_bits, bit, 0x1111111111111111)
            for bit in range(8):
                nibbles = build.load(nibble_sums[bit % 4])
                accumulate(byte_sums[bit], nibbles, bit & 4, 0x0F0F0F0F0F0F0F0F)

        factor = integers(None)
        for lane in range(8):
            factor = build.insert_element(factor, weight, index(lane))
        for state in range(0, STRIP, 8):
            sums = build.bitcast(build.load(byte_sums[state // _LANES]), octets)
            lanes = integers([state % _LANES + lane for lane in range(8)])
            eight = build.mul(build.zext(build.shuffle_vector(sums, sums, lanes), integers), factor)
            target = at(counts, build.add(build.mul(strip, index(STRIP)), index(state)), integers)
            build.store(build.add(build.load(target, align=4), eight), target, align=4)

    return types.void(bits, types.intp, chosen, types.int32, counts), generate
