"""The innermost loop: count the set bits of many 256-bit rows, position by position.

It is written in LLVM's portable vectors, because numba has none. Bits are summed in 4-bit lanes
for 15 rows at a time, those in bytes for 255 rows, and the bytes in the 32-bit counts.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from scoring.jit import Array, compiled_as
from scoring.primitives import arrays_at

STRIP = 256  # states per vector: state s of a strip is bit s // 32 of byte s % 32
LANES = 32
MOST_ROWS = 255
_BATCH = 15
_WORDS, _BYTES = ir.VectorType(ir.IntType(64), 4), ir.VectorType(ir.IntType(8), LANES)
_EVERY_SECOND, _EVERY_SECOND_PAIR = 0x5555555555555555, 0x3333333333333333
_EVERY_FOURTH, _LOW_NIBBLES = 0x1111111111111111, 0x0F0F0F0F0F0F0F0F


@intrinsic
def _add_strip(_context: Any, bits: Any, strip: Any, chosen: Any, weight: Any, counts: Any) -> Any:
    return types.void(bits, types.intp, chosen, types.int32, counts), _generate


@compiled_as(_add_strip)
def add_strip(bits: Array, strip: int, chosen: Array, weight: int, counts: Array) -> None:
    """Add one strip of at most MOST_ROWS `chosen` rows, each `weight` times, to `counts`."""
    lanes = bits[chosen, strip * LANES : (strip + 1) * LANES]
    states = np.unpackbits(lanes[:, None, :], axis=1, bitorder="little").reshape(-1, STRIP)
    counts[strip * STRIP : (strip + 1) * STRIP] += weight * states.sum(axis=0, dtype=np.int32)


@intrinsic
def _prefetch(_context: Any, bits: Any, row: Any) -> Any:
    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, build, arguments[0])
        offset = build.mul(arguments[1], build.extract_value(array.strides, 0))
        start = build.gep(array.data, [offset])
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        hint = cgutils.get_or_insert_function(build.module, kind, "llvm.prefetch.p0")
        build.call(hint, [start, word(0), word(2), word(1)])  # to read, kept a while, as data

    return types.void(bits, types.intp), generate


@compiled_as(_prefetch)
def prefetch(bits: Array, row: int) -> None:
    """Have the processor load the start of a row. It cannot foresee `add_strip`'s jumps."""


def _generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
    bits, chosen, counts = arrays_at((0, 2, 4), context, build, signature, arguments)
    strip, weight = arguments[1], arguments[3]
    index, stride = strip.type, build.extract_value(bits.strides, 0)
    first_row = build.gep(bits.data, [build.mul(strip, index(LANES))])

    def load_row(place: Any) -> Any:
        row = build.zext(build.load(build.gep(chosen.data, [place])), index)
        pointer = build.gep(first_row, [build.mul(row, stride)])
        return build.load(build.bitcast(pointer, _WORDS.as_pointer()), align=1)

    def add_lanes(sums: Any, source: Any, shift: int, mask: int) -> None:
        lanes = build.and_(build.lshr(source, _splat(shift)), _splat(mask))
        build.store(build.add(build.load(sums), lanes), sums)

    def add_nibbles(nibbles: list[Any]) -> None:
        for bit in range(8):
            add_lanes(byte_sums[bit], nibbles[bit % 4], bit & 4, _LOW_NIBBLES)

    sums = [cgutils.alloca_once_value(build, _WORDS(None)) for _ in range(12)]
    byte_sums, nibble_sums = sums[:8], sums[8:]
    batched = build.sub(chosen.nitems, build.urem(chosen.nitems, index(_BATCH)))
    with cgutils.for_range_slice(build, index(0), batched, index(_BATCH)) as (first, _):
        rows = [load_row(build.add(first, index(place))) for place in range(_BATCH)]
        add_nibbles(_planes_to_nibbles(build, _carry_save_sum(build, rows)))
    with cgutils.for_range_slice(build, batched, chosen.nitems, index(1)) as (place, _):
        row = load_row(place)
        for bit in range(4):
            add_lanes(nibble_sums[bit], row, bit, _EVERY_FOURTH)
    add_nibbles([build.load(nibbles) for nibbles in nibble_sums])
    target = build.gep(counts.data, [build.mul(strip, index(STRIP))])
    _add_bytes(build, [build.load(total) for total in byte_sums], weight, target)


def _carry_save_sum(build: Any, rows: list[Any]) -> list[Any]:
    """The binary digits of the sum of 15 rows, lowest first, by full adders."""
    planes = []
    while rows:
        total, carries = rows[0], []
        for one, other in zip(rows[1::2], rows[2::2], strict=True):
            either = build.xor(one, other)
            carries.append(build.or_(build.and_(one, other), build.and_(either, total)))
            total = build.xor(either, total)
        planes.append(total)
        rows = carries
    return planes


def _planes_to_nibbles(build: Any, planes: list[Any]) -> list[Any]:
    """Transpose each 4 x 4 block of bits, so that every count fills one nibble."""
    for shift, mask in ((1, _EVERY_SECOND), (2, _EVERY_SECOND_PAIR)):
        for low in (0, 3 - shift):
            one, other = planes[low], planes[low + shift]
            swap = build.and_(build.xor(build.lshr(one, _splat(shift)), other), _splat(mask))
            planes[low] = build.xor(one, build.shl(swap, _splat(shift)))
            planes[low + shift] = build.xor(other, swap)
    return planes


def _add_bytes(build: Any, byte_sums: list[Any], weight: Any, counts: Any) -> None:
    integers = ir.VectorType(weight.type, 8)
    factor = integers(None)
    for lane in range(8):
        factor = build.insert_element(factor, weight, weight.type(lane))
    for state in range(0, STRIP, 8):
        sums = build.bitcast(byte_sums[state // LANES], _BYTES)
        lanes = integers([state % LANES + lane for lane in range(8)])
        eight = build.mul(build.zext(build.shuffle_vector(sums, sums, lanes), integers), factor)
        target = build.bitcast(build.gep(counts, [weight.type(state)]), integers.as_pointer())
        build.store(build.add(build.load(target, align=4), eight), target, align=4)


def _splat(word: int) -> Any:
    return _WORDS([word] * 4)
