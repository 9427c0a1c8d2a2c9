"""The one inner loop of all the linear algebra here: subtract multiples of some rows from another.

BLAS would add in an order that depends on the processor, and the same seed must give the same
network on all. So this is written in LLVM's portable vectors, where each lane adds in row order.
Matrices are flat arrays, whose rows start `stride` apart and have spare room at their ends.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from scoring.jit import Array, compiled_as, inline
from scoring.primitives import arrays_at

LANES = 16
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


@inline
def padded(columns: int) -> int:
    """A stride that leaves room to run past any column. It is no power of two, for the cache."""
    return (columns + LANES + LANES // 2 - 1) // LANES * LANES + LANES // 2


@inline
def subtract_rows(
    source: Array,
    target: Array,
    rows: Array,
    weights: Array,
    stride: int,
    column: int,
    first: int,
    last: int,
) -> None:
    """target[j] = source[j] - the sum over i of weights[i] * rows[i, column] * rows[i, j].

    That is done for j from `first` up to `last`, and for fewer than LANES more.
    """
    for place in range(first, last, LANES):
        _subtract_lanes(source, target, rows, weights, stride, column, place)


@intrinsic
def _vector_loop(
    _context: Any,
    source: Any,
    target: Any,
    rows: Any,
    weights: Any,
    stride: Any,
    column: Any,
    place: Any,
) -> Any:
    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        source, target, rows, weights = arrays_at(range(4), context, build, signature, arguments)
        stride, column, place = arguments[4:]

        def lanes(start: Any) -> Any:
            return build.bitcast(build.gep(start, [place]), _VECTOR.as_pointer())

        left = cgutils.alloca_once_value(build, build.load(lanes(source.data), align=8))
        with cgutils.for_range(build, weights.nitems) as loop:
            row = build.gep(rows.data, [build.mul(loop.index, stride)])
            weight = build.load(build.gep(weights.data, [loop.index]))
            factor = build.fmul(weight, build.load(build.gep(row, [column])))
            one = build.insert_element(_VECTOR(None), factor, ir.IntType(32)(0))
            factors = build.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
            product = build.fmul(factors, build.load(lanes(row), align=8))
            build.store(build.fsub(build.load(left), product), left)
        build.store(build.load(left), lanes(target.data), align=8)

    return types.void(source, target, rows, weights, *[types.intp] * 3), generate


@compiled_as(_vector_loop)
def _subtract_lanes(
    source: Array, target: Array, rows: Array, weights: Array, stride: int, column: int, place: int
) -> None:
    left = source[place : place + LANES].copy()
    for index, weight in enumerate(weights):
        row = rows[index * stride :]
        left -= weight * row[column] * row[place : place + LANES]
    target[place : place + LANES] = left
