"""A lean table is too wide to hold the correlation of each pair, and works out those that it needs.

Its columns are rounded to whole numbers. Their products then add up exactly in any order, and the
processor takes many at once. The rounding moves a correlation by about 0.00001.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from scoring.bundles import bundle
from scoring.jit import Array, compiled_as, frozen, inline, kernel, vectorised
from scoring.primitives import arrays_at

LENGTH = 32_000  # of each column, so that a cell fits in 16 bits and any sum of products in 32
_ROWS_AT_ONCE, _LEAST_VARIANCE = 128, 1e-6
_LINE = 64  # bytes


@bundle
class Design(NamedTuple):
    cells: Array  # int16[columns, rows]: centred, and padded with zeros
    scales: Array  # float64[columns]: 1 over each one's length, after the rounding


def blank_columns(columns: int, rows: int) -> Array:
    """They start on a line of the processor's cache, which halves the time of a product."""
    room = np.zeros(columns * rows + _LINE, np.int16)
    return room[-room.ctypes.data % _LINE // 2 :][: columns * rows].reshape(columns, rows)


def new_design(cells: Array) -> Design:
    (columns, rows), given = cells.shape, cells
    cells = blank_columns(columns, rows + -rows % _ROWS_AT_ONCE)
    cells[:, :rows] = given
    squares = np.einsum("ij,ij->i", cells, cells, dtype=np.int64)
    return Design(frozen(cells), frozen(1 / np.sqrt(squares)))


NO_DESIGN = new_design(np.zeros((0, 0), np.int16))


@vectorised
def correlation(design: Design, one: int, other: int) -> float:
    product = _product(design.cells[one], design.cells[other])
    return 1.0 if one == other else product * (design.scales[one] * design.scales[other])


@inline
def product_work(design: Design) -> int:
    return design.cells.shape[1] // 64


@kernel
def fill_correlations(design: Design, columns: Array, matrix: Array) -> None:
    for row, one in enumerate(columns):
        for place, other in enumerate(columns[: row + 1]):
            matrix[row, place] = matrix[place, row] = correlation(design, one, other)


def residual(design: Design, columns: Array, left: Array) -> None:
    """Put in `left` what the other columns do not explain of the last, at the usual length."""
    fill_correlations(design, columns, matrix := np.empty((len(columns), len(columns))))
    _regress(design, columns, matrix, np.zeros(len(left)), left)


@kernel
def _regress(design: Design, columns: Array, matrix: Array, sums: Array, left: Array) -> None:
    """By Gauss and Jordan's elimination, which passes over a column that adds nothing."""
    last = len(columns) - 1
    for pivot in range(last):
        for row in range(len(columns)):
            if row != pivot and matrix[pivot, pivot] > _LEAST_VARIANCE:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                for place in range(pivot, len(columns)):
                    matrix[row, place] -= factor * matrix[pivot, place]
    if matrix[last, last] <= _LEAST_VARIANCE:
        return
    for place, column in enumerate(columns):
        if matrix[place, place] > _LEAST_VARIANCE:
            slope = -matrix[place, last] / matrix[place, place] if place < last else 1.0
            weight = slope * design.scales[column] * LENGTH / math.sqrt(matrix[last, last])
            for row in range(len(sums)):
                sums[row] += weight * design.cells[column, row]
    for row in range(len(sums)):
        left[row] = np.rint(sums[row])


@kernel
def keep_closest(
    design: Design, starts: Array, residuals: Array, wanted: Array, best: Array
) -> None:
    """For each residual, list the wanted variables that are most correlated with it.

    `best` is int64[residuals, places, 2], of a product and a variable, and comes in filled with the
    product to beat. Taking many residuals at once saves reading the table for each.
    """
    for variable in range(len(starts) - 1):
        for column in range(starts[variable], starts[variable + 1]):
            for row in range(len(residuals)):
                product, own = abs(_product(design.cells[column], residuals[row])), best[row]
                place = len(own) - 1
                if product > own[place, 0] and wanted[row, variable]:
                    while place and own[place - 1, 0] < product:
                        own[place, 0], own[place, 1] = own[place - 1, 0], own[place - 1, 1]
                        place -= 1
                    own[place, 0], own[place, 1] = product, variable


@intrinsic
def _vector_product(_context: Any, one: Any, other: Any) -> Any:
    """In pairs of neighbours, which processors have an instruction for."""

    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> Any:
        arrays, word = arrays_at(range(2), context, build, signature, arguments), ir.IntType(32)
        cells, wide = (ir.VectorType(ir.IntType(bits), _ROWS_AT_ONCE) for bits in (16, 32))
        pairs, index = ir.VectorType(word, _ROWS_AT_ONCE // 2), arrays[0].nitems.type
        sums = cgutils.alloca_once_value(build, pairs(None))
        span = index(0), arrays[0].nitems, index(_ROWS_AT_ONCE)
        with cgutils.for_range_slice(build, *span) as (row, _):
            starts = (build.bitcast(build.gep(a.data, [row]), cells.as_pointer()) for a in arrays)
            products = build.mul(*(build.sext(build.load(each, align=2), wide) for each in starts))
            lanes = (pairs(list(range(first, _ROWS_AT_ONCE, 2))) for first in range(2))
            both = build.add(*(build.shuffle_vector(products, products, each) for each in lanes))
            build.store(build.add(build.load(sums), both), sums)
        kind = ir.FunctionType(word, [pairs])
        total = cgutils.get_or_insert_function(
            build.module, kind, f"llvm.vector.reduce.add.v{pairs.count}i32"
        )
        return build.sext(build.call(total, [build.load(sums)]), ir.IntType(64))

    return types.int64(one, other), generate


@compiled_as(_vector_product)
def _product(one: Array, other: Array) -> int:
    return int(one.astype(np.int64) @ other)
