"""The encoded table as the kernels count it, and the grouping of its rows by joint state."""

from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.jit import Array, frozen, int64, vectorised
from scoring.primitives import fill, mix

_MOST_WEIGHT = 1 << 30  # of all rows together, so that counts fit in 32 bits
_LOOKS = (64, 256, 1024)  # after so many columns, see whether all the rows differ already


@bundle
class Rows(NamedTuple):
    """Repeated rows are merged. Whole counts become powers of four, so equal ones come in runs."""

    codes: Array  # uint16[variables, rows]
    weights: Array  # int32[rows], ascending
    arities: Array  # int64[variables]: the number of states
    forced: Array  # bool[variables, rows or 0]: the cells that an experimenter set
    row_weight: float = 1.0  # what stands for one row, in `weights`

    @property
    def total(self) -> int:
        """The number of rows before merging."""
        return max(round(int(self.weights.sum()) / self.row_weight), 1)

    def part(self, variables: Array) -> "Rows":
        own = self.codes, self.arities, self.forced
        codes, arities, forced = (frozen(each[variables]) for each in own)
        return self._replace(codes=codes, arities=arities, forced=forced)


@bundle
class Grouping(NamedTuple):
    """One thread's scratch space for counting."""

    groups: Array  # uint32[rows]: each row's group, below len(tally)
    tally: Array  # int32[cells]: all zero between calls
    seen: Array  # int64[slots, 2]: a hash table from a joint state to its group
    weights: Array  # int32[rows]: those of `Rows`, as `leave_out_forced` last left them


def merge_rows(
    codes: Array, arities: Array, counts: Array | None = None, forced: Array | None = None
) -> Rows:
    """Merge the repeats in `codes`, uint16[variables, rows], whose rows occur `counts` times.

    Counts that are floats are rounded, to steps of about a billionth of their sum.
    """
    arities = frozen(arities.astype(np.int64))
    counts = np.ones(codes.shape[1], np.int64) if counts is None else counts
    forced = np.zeros((len(codes), 0), bool) if forced is None else forced
    columns, row_weight = [*codes, *forced[forced.any(axis=1)]], 1.0
    if fractional := counts.dtype == float:
        row_weight = float(_MOST_WEIGHT >> round(counts.sum()).bit_length() or 1)
        counts = np.rint(counts * row_weight).astype(np.int64)
    if not (alike := _find_repeats(columns, (counts == 1).all())):
        codes, forced = (frozen(np.ascontiguousarray(each).view()) for each in (codes, forced))
        return Rows(codes, frozen(counts.astype(np.int32)), arities, forced, row_weight)
    order, firsts = alike
    repeats = np.add.reduceat(counts[order], firsts)
    places, weights = (_by_weight if fractional else _by_powers_of_four)(repeats)
    kept = order[firsts][places]
    forced = forced.take(kept, axis=1) if forced.size else forced
    merged, weights = codes.take(kept, axis=1), weights.astype(np.int32)
    return Rows(frozen(merged), frozen(weights), arities, frozen(forced.view()), row_weight)


def _find_repeats(columns: list[Array], may_give_up: bool) -> tuple[Array, Array] | None:
    """An order of the rows with repeats side by side, and the first place of each kind in it."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for place, column in enumerate(columns, 1):
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += column
        # The first columns of a wide table usually show that there is nothing to merge.
        if place in _LOOKS and may_give_up and np.diff(np.sort(hashes)).all():
            return None
    order = np.argsort(hashes)
    differs = np.zeros(len(order), bool)
    differs[0] = True
    for column in columns:  # the hash only brings repeats together; the cells decide
        cells = column[order]
        differs[1:] |= cells[1:] != cells[:-1]
    return order, np.flatnonzero(differs)


def _by_powers_of_four(repeats: Array) -> tuple[Array, Array]:
    runs = []
    while repeats.any():
        repeats, digits = np.divmod(repeats, 4)
        runs.append(np.repeat(np.arange(len(digits)), digits))
    return np.concatenate(runs), np.repeat(4 ** np.arange(len(runs)), [len(run) for run in runs])


def _by_weight(repeats: Array) -> tuple[Array, Array]:
    places = np.argsort(repeats, kind="stable")[(repeats == 0).sum() :]
    return places, repeats[places]


def new_grouping(rows: Rows) -> Grouping:
    count = len(rows.weights)
    return Grouping(
        groups=np.empty(count, np.uint32),
        tally=np.zeros(max(4 * count, 4096), np.int32),
        seen=np.empty((2 << count.bit_length(), 2), np.int64),
        weights=rows.weights.copy(),
    )


@vectorised
def leave_out_forced(rows: Rows, grouping: Grouping, child: int) -> None:
    """A row in which the child was set says nothing of its parents (Cooper and Yoo 1999)."""
    for row, forced in enumerate(rows.forced[child]):
        grouping.weights[row] = 0 if forced else rows.weights[row]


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
