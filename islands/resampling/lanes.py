"""A batch of resamples is worked on at once, each in a lane of a vector."""

from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.jit import Array, Record, inline, int64, new_record, sparse_zeros, vectorised
from scoring.primitives import fill

LANES = 32


@bundle
class Memo(NamedTuple):
    """A bounded cache of vectors, for one thread. A new one takes the place of an old one."""

    places: Array  # int32[slots]: by key, its row in `vectors`
    owners: Array  # int64[rows]: the key that each row was last given to
    vectors: Array  # [rows, length], in a ring, so that memory is touched only as it is needed
    state: Record


def new_memo(rows: int, length: int, dtype: type) -> Memo:
    slots = 4 << rows.bit_length()
    return Memo(
        places=sparse_zeros((slots,), np.int32),
        owners=sparse_zeros((rows,), np.int64),
        vectors=sparse_zeros((rows, length), dtype),
        state=new_record(next=0),
    )


@inline
def look_up(memo: Memo, key: int) -> tuple[int, bool]:
    """The key's row in `memo.vectors`, and whether it is new, so that the caller must fill it."""
    slot = key & (len(memo.places) - 1)
    if memo.owners[memo.places[slot]] == key:
        return int64(memo.places[slot]), False
    row = memo.state["next"]
    memo.state["next"] = (row + 1) % len(memo.owners)
    memo.places[slot], memo.owners[row] = row, key
    return row, True


@vectorised
def sum_over_rows(values: Array, changes: Array, sums: Array) -> None:
    """sums[lane] = the sum of values[row] * changes[row, lane], always added in the same order."""
    fill(sums, 0)
    whole = len(values) // 4 * 4
    for row in range(0, whole, 4):  # four at a time, so that no addition waits for the last
        a, b, c, d = values[row], values[row + 1], values[row + 2], values[row + 3]
        four = changes[row * LANES :]
        for lane in range(len(sums)):
            first = a * four[lane] + b * four[LANES + lane]
            sums[lane] += first + (c * four[2 * LANES + lane] + d * four[3 * LANES + lane])
    for row in range(whole, len(values)):
        for lane in range(len(sums)):
            sums[lane] += values[row] * changes[row * LANES + lane]
