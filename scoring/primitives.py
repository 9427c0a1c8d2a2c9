"""Hashing, copying and sorting for kernels, where numpy's own would allocate."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from scoring.jit import Array, compiled_as, helper, inline, int64


@inline
def mix(value: int) -> int:
    """A well-spread 64-bit hash of an integer (the SplitMix64 output function)."""
    bits = np.uint64(int64(value)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(0x632BE59BD9B4E019)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int64(bits ^ (bits >> np.uint64(31)))


@inline
def family_key(child: int, parents: Array) -> int:
    """Identifies a family. XOR with `mix(v)` adds or removes the parent v."""
    key = mix(-1 - int64(child))
    for parent in parents:
        key ^= mix(parent)
    return key


def arrays_at(places: Any, context: Any, build: Any, signature: Any, arguments: Any) -> list[Any]:
    """Some arguments of an intrinsic, as LLVM sees them."""
    return [context.make_array(signature.args[i])(context, build, arguments[i]) for i in places]


@intrinsic
def _memmove(_context: Any, source: Any, target: Any) -> Any:
    if not (source.dtype == target.dtype and source.layout == target.layout == "C"):
        return None

    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        source, target = arrays_at(range(2), context, build, signature, arguments)
        cgutils.raw_memmove(build, target.data, source.data, source.nitems, source.itemsize)

    return types.void(source, target), generate


@compiled_as(_memmove)
def copy(source: Array, target: Array) -> None:
    """Copy a contiguous array to the start of another."""
    target.reshape(-1)[: source.size] = source.reshape(-1)


@inline
def fill(target: Array, value: float) -> None:
    for i in range(len(target)):
        target[i] = value


@helper
def rank(items: Array, keys: Array) -> None:
    """Sort `items` by `keys[item]`, highest first and ties by item (Shell sort)."""
    gap = 1
    while gap * 9 < len(items):
        gap = 3 * gap + 1
    while gap > 0:
        for start in range(gap, len(items)):
            item, place = items[start], start
            while place >= gap:
                other = items[place - gap]
                if keys[other] > keys[item] or (keys[other] == keys[item] and other < item):
                    break
                items[place] = other
                place -= gap
            items[place] = item
        gap //= 3
