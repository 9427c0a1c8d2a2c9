"""The encoded table as the kernels count it, and the grouping of its rows by joint state."""

from typing import NamedTuple

import numpy as np

from scoring.jit import Array, frozen, int64, vectorised
from scoring.primitives import fill, mix

_LOOKS = (64, 256, 1024)  # after so many columns, see whether all the rows differ already


class Rows(NamedTuple):
    """Repeated rows are merged. Weights are powers of four, so that equal ones come in runs."""

    codes: Array  # uint16[variables, rows]
    weights: Array  # int32[rows], ascending
    arities: Array  # int64[variables]: the number of states


class Grouping(NamedTuple):
    """One thread's scratch space for counting."""

    groups: Array  # uint32[rows]: each row's group, below len(tally)
    tally: Array  # int32[cells]: all zero between calls
    seen: Array  # int64[slots, 2]: a hash table from a joint state to its group


def merge_rows(codes: Array, arities: Array, counts: Array | None = None) -> Rows:
    """Merge the repeats in `codes`, uint16[variables, rows], whose rows occur `counts` times."""
    arities, hashes = frozen(arities.astype(np.int64)), np.zeros(codes.shape[1], np.uint64)
    for place, column in enumerate(codes, 1):
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += column
        # The first columns of a wide table usually show that there is nothing to merge.
        if (
            place in _LOOKS
            and (counts is None or (counts == 1).all())
            and np.diff(np.sort(hashes)).all()
        ):
            ones = np.ones(len(hashes), np.int32)
            return Rows(frozen(np.ascontiguousarray(codes).view()), frozen(ones), arities)
    order = np.argsort(hashes)
    differs = np.zeros(len(order), bool)
    differs[0] = True
    for column in codes:  # the hash only brings repeats together; the cells decide
        cells = column[order]
        differs[1:] |= cells[1:] != cells[:-1]
    firsts = np.flatnonzero(differs)
    repeats = np.add.reduceat(np.ones_like(order) if counts is None else counts[order], firsts)
    runs = []
    while repeats.any():
        repeats, digits = np.divmod(repeats, 4)
        runs.append(np.repeat(order[firsts], digits))
    weights = np.repeat(4 ** np.arange(len(runs), dtype=np.int32), [len(run) for run in runs])
    merged = codes.take(np.concatenate(runs), axis=1)
    return Rows(frozen(merged), frozen(weights), arities)


def new_grouping(rows: Rows) -> Grouping:
    count = len(rows.weights)
    return Grouping(
        groups=np.empty(count, np.uint32),
        tally=np.zeros(max(4 * count, 4096), np.int32),
        seen=np.empty((2 << count.bit_length(), 2), np.int64),
    )


@vectorised
def count_state(column: Array, weights: Array, state: np.uint16) -> int:
    """The weight of the first len(weights) rows that have this state."""
    total = np.int32(0)
    for row in range(len(weights)):
        total = np.int32(total + weights[row] * (column[row] == state))
    return int64(total)


@vectorised
def group_rows(rows: Rows, grouping: Grouping, variables: Array) -> int:
    """Group the rows by the joint state of `variables`. Returns a bound on the group numbers."""
    fill(grouping.groups, 0)
    count = 1
    for variable in variables:
        count = split_groups(grouping, count, rows.codes[variable], rows.arities[variable])
    return count


@vectorised
def split_groups(grouping: Grouping, count: int, column: Array, arity: int) -> int:
    """Split `count` groups by one more column. Returns the new bound."""
    groups, seen = grouping.groups, grouping.seen
    if count * arity <= len(grouping.tally):
        for row in range(len(groups)):
            groups[row] = groups[row] * arity + column[row]
        return count * arity
    # Too many joint states to list: number only those that occur, so that nothing overflows.
    fill(seen[:, 0], -1)
    count = 0
    for row in range(len(groups)):
        state = groups[row] * arity + column[row]
        slot = mix(state) & (len(seen) - 1)
        while seen[slot, 0] != state and seen[slot, 0] != -1:
            slot = (slot + 1) & (len(seen) - 1)
        if seen[slot, 0] == -1:
            seen[slot, 0], seen[slot, 1] = state, count
            count += 1
        groups[row] = seen[slot, 1]
    return count
