"""Regressions only approximate a table of labels, so the hidden causes that they find are tested.

A hidden cause pays by making an arc needless. It is kept only where the counts agree with that.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from islands.graphs.ancestral import differing_parts, is_ancestral, split_pairs
from islands.graphs.arcs import Arc
from islands.graphs.confounding import Confounding
from islands.search.independence import IndependenceTest
from scoring.jit import Array

_LEVEL = 0.01


def vetted(variables: int, arcs: Array, found: Array, test: IndependenceTest) -> Array:
    """The ordinary network's arcs, with each part of the ancestral graph `found` that holds."""
    kept = {(parent, child) for parent, child in arcs.tolist()}
    for part in differing_parts(arcs, found):
        old, new = (Confounding(variables, *split_pairs(pairs)) for pairs in (kept, kept ^ part))
        if len(new.confounded) > len(old.confounded) and is_ancestral(variables, kept ^ part):
            chances = [test.p_value(*claim) for claim in _new_claims(old, new, part)]
            if chances and min(chances) > _LEVEL:
                kept ^= part
    return np.array(sorted(kept), arcs.dtype).reshape(-1, 2)


def _new_claims(
    old: Confounding, new: Confounding, part: set[Arc]
) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """The independences around a change that only the new graph states."""
    changed, parents = {end for pair in part for end in pair}, new.ordinary
    near = changed.union(*(parents[each] for each in changed))
    for one, other in combinations(sorted(near), 2):
        for given in ({*parents[one]} - {other}, {*parents[other]} - {one}):
            for each in sorted(given):
                if new.separated({one}, {other}, given - {each}):
                    given.remove(each)
            if new.separated({one}, {other}, given) and not old.separated({one}, {other}, given):
                yield one, other, tuple(sorted(given))
