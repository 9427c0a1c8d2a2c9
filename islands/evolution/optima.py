"""The shared list of local optima (Brouard et al., section 4.2.1), and the islands' view of it.

An optimum is the best network of a population that has stopped improving. It is listed with its
whole equivalence class, which the islands then avoid.
"""

import numpy as np

from islands.evolution.messages import NO_SCORE, Optimum
from islands.graphs.equivalence import class_signature
from islands.search.findings import Find
from islands.settings.search import IslandSettings
from scoring.jit import Array, helper

_KEPT = 2000


def list_capacity(settings: IslandSettings) -> int:
    """Past this the worst optima are forgotten, so that a long run does not grow without end."""
    return max(_KEPT, settings.optima or 0)


class OptimaList:
    """The coordinator's list. It keeps the best DAG seen of each equivalence class."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._by_class: dict[bytes, Optimum] = {}

    def __len__(self) -> int:
        return len(self._by_class)

    def add(self, optima: list[Optimum], least: int = NO_SCORE) -> None:
        """Those that score `least` or less are not kept."""
        for optimum in (each for each in optima if each.find.score > least):
            known = self._by_class.get(optimum.key)
            if known is None or optimum.find.merit > known.find.merit:
                self._by_class[optimum.key] = optimum
        if len(self) > self._capacity:
            self._by_class = {optimum.key: optimum for optimum in self.ranked()[: self._capacity]}

    def scoring(self, least: float) -> list[Find]:
        return [each.find for each in self._by_class.values() if each.find.score >= least]

    def ranked(self) -> list[Optimum]:
        return sorted(self._by_class.values(), key=lambda o: (o.find.merit, o.key), reverse=True)


def listing(optima: list[Optimum]) -> Array:
    """What an island needs of the optima: int64[optima, 2] of class signature and score."""
    return np.array([(o.signature, o.find.score) for o in optima], np.int64).reshape(-1, 2)


def merge_listings(listed: Array, new: Array, capacity: int) -> Array:
    """Join two listings into one that is sorted by signature and has each class's best score."""
    merged = np.concatenate([listed, new])
    merged = merged[np.argsort(merged[:, 0], kind="stable")]  # quick on what is nearly sorted
    firsts = np.flatnonzero(np.append(True, merged[1:, 0] != merged[:-1, 0]))
    merged = np.column_stack([merged[firsts, 0], np.maximum.reduceat(merged[:, 1], firsts)])
    if len(merged) > capacity:
        merged = merged[np.sort(np.argsort(-merged[:, 1], kind="stable")[:capacity])]
    return merged


@helper
def niched_fitness(dag: Array, score: int, listed: Array) -> int:
    """`score`, or NO_SCORE if the DAG's class is listed with a score at least as good."""
    if len(listed) == 0:
        return score
    signature = class_signature(dag)
    low, high = 0, len(listed) - 1
    while low < high:
        middle = (low + high) // 2
        if listed[middle, 0] < signature:
            low = middle + 1
        else:
            high = middle
    return NO_SCORE if listed[low, 0] == signature and score <= listed[low, 1] else score


def is_listed(signature: int, score: int, listed: Array) -> bool:
    """The same test as in `niched_fitness`, for callers that are not compiled."""
    return bool((listed[listed[:, 0] == signature, 1] >= score).any())
