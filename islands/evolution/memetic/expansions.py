"""Expansions: for a child and a parent set, the best parents to add. Islands share them.

An entry is rows of int64 pairs: (family key, the set's score), (extensions, work of counting),
then (score, added parent) for each extension that beats the set, best first.

Only `known` and `outgoing` steer the search, by deciding what counts as work. The entries are a
pure cache, so checkpoints leave them out and a resumed island counts again what it needs.
"""

from typing import NamedTuple

import numpy as np

from islands.graphs.rules import FREE, Rules
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, kernel, new_record, sparse_zeros, vectorised
from scoring.primitives import copy, family_key
from scoring.scorer import Extender, Scorer, score_extensions

HEADER = 2
MOST_EXTENSIONS = 64
_LONGEST = HEADER + MOST_EXTENSIONS
_LOOKUP_WORK = 400


@bundle
class Expansions(NamedTuple):
    entries: Array  # int64[rows, 2]: a ring, and room for an entry to run past its end
    places: Array  # int64[slots]: by key, where its entry starts, counted in rows ever written
    known: Array  # int32[slots]: by key, a tag of what this island has counted or been sent
    outgoing: Array  # int64[rows, 2]: the entries counted this epoch
    filled: Record  # rows ever written to `entries`; rows now in `outgoing`


def new_expansions(max_bytes: int, outgoing_bytes: int) -> Expansions:
    slots = 1 << max(max_bytes // 128, 64).bit_length() - 1
    return Expansions(
        entries=sparse_zeros((max((max_bytes - 12 * slots) // 16, 4 * _LONGEST), 2), np.int64),
        places=sparse_zeros((slots,), np.int64),
        known=sparse_zeros((slots,), np.int32),
        outgoing=np.zeros((outgoing_bytes // 16, 2), np.int64),
        filled=new_record(entries=0, outgoing=0),
    )


@helper
def expand(
    expansions: Expansions,
    scorer: Scorer,
    extender: Extender,
    rules: Rules,
    child: int,
    parents: Array,
) -> tuple[int, int]:
    """Returns the entry's first row in `expansions.entries`, and the work that it took."""
    entries, known = expansions.entries, expansions.known
    outgoing, filled = expansions.outgoing, expansions.filled
    key = family_key(child, parents)
    start = _find(expansions, key)
    if start < 0:
        base, work = count_extensions(scorer, extender, rules, child, parents)
        start = filled["entries"] % _ring_length(expansions)
        count = keep_best(extender, base, entries[start + HEADER : start + _LONGEST])
        entries[start, 0], entries[start, 1] = key, base
        entries[start + 1, 0], entries[start + 1, 1] = count, work
        _register(expansions, key, HEADER + count)
    if known[key & (len(known) - 1)] == key >> 32:
        return start, _LOOKUP_WORK
    known[key & (len(known) - 1)] = key >> 32
    length = HEADER + entries[start + 1, 0]
    if filled["outgoing"] + length <= len(outgoing):
        copy(entries[start : start + length], outgoing[filled["outgoing"] :])
        filled["outgoing"] += length
    return start, entries[start + 1, 1]


@vectorised
def count_extensions(
    scorer: Scorer, extender: Extender, rules: Rules, child: int, parents: Array
) -> tuple[int, int]:
    """`score_extensions` for the parents that the constraints allow."""
    for parent, given in enumerate(rules.rows[rules.kinds[child]]):
        extender.wanted[parent] = given == FREE
    extender.wanted[child] = False
    for parent in parents:
        extender.wanted[parent] = False
    return score_extensions(scorer, extender, child, parents)


@kernel
def take_in(expansions: Expansions, incoming: Array) -> None:
    """Store the entries that other islands counted."""
    row = 0
    while row < len(incoming):
        key, length = incoming[row, 0], HEADER + incoming[row + 1, 0]
        if _find(expansions, key) < 0:
            start = expansions.filled["entries"] % _ring_length(expansions)
            copy(incoming[row : row + length], expansions.entries[start:])
            _register(expansions, key, length)
        expansions.known[key & (len(expansions.known) - 1)] = key >> 32
        row += length


@inline
def keep_best(extender: Extender, base: int, best: Array) -> int:
    """List the score and parent of the extensions above `base`, best first. Returns how many."""
    count, least = 0, base
    for parent in range(len(extender.scores)):
        score = extender.scores[parent]
        if score <= least or not extender.wanted[parent]:
            continue
        count = rank_among(best, count, score, parent)
        if count == len(best):
            least = best[-1, 0]
    return count


@inline
def rank_among(best: Array, count: int, score: int, parent: int) -> int:
    """Insert it among the first `count`, of which the last may drop out. Returns their number."""
    count = min(count + 1, len(best))
    place = count - 1
    while place and best[place - 1, 0] < score:
        best[place, 0], best[place, 1] = best[place - 1, 0], best[place - 1, 1]
        place -= 1
    best[place, 0], best[place, 1] = score, parent
    return count


@inline
def _find(expansions: Expansions, key: int) -> int:
    place, ring = expansions.places[key & (len(expansions.places) - 1)], _ring_length(expansions)
    intact = expansions.filled["entries"] - place < ring - _LONGEST
    return place % ring if intact and expansions.entries[place % ring, 0] == key else -1


@inline
def _register(expansions: Expansions, key: int, length: int) -> None:
    expansions.places[key & (len(expansions.places) - 1)] = expansions.filled["entries"]
    expansions.filled["entries"] += length


@inline
def _ring_length(expansions: Expansions) -> int:
    return len(expansions.entries) - _LONGEST
