"""Choose an ensemble: cluster the networks, and keep the best of each cluster.

The clustering is single linkage (Kim et al., section 3.5). The distance between two networks is the
number of bits needed to describe the arcs in which they differ.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy

from islands.graphs.dag import count_differences, dag_from_arcs
from islands.graphs.equivalence import Equivalence
from islands.search.findings import Find
from scoring.jit import Array, helper, kernel

_MOST_CANDIDATES = 200


class Species(NamedTuple):
    candidates: list[Find]  # best first
    merges: Array  # SciPy's linkage matrix over them, in bits
    chosen: list[int]  # the fittest of each cluster


def bits_per_arc(variables: int) -> float:
    """The bits that it takes to name one of the possible arcs (Kim et al., section 3.4)."""
    return math.log2(max(variables * (variables - 1), 1))


def distinct_classes(finds: Iterable[Find], equivalence: Equivalence) -> list[Find]:
    """The best find of each equivalence class, best first. The rest would give the same answers."""
    by_class: dict[bytes, Find] = {}
    for find in sorted(finds, key=lambda find: -find.score):
        by_class.setdefault(equivalence.key(find.arcs), find)
        if len(by_class) == _MOST_CANDIDATES:
            break
    return list(by_class.values())


def cluster(
    candidates: list[Find], variables: int, count: int | None, bits: float | None
) -> Species:
    """Make `count` clusters or, without a count, clusters that are more than `bits` apart."""
    size = len(candidates)
    if size == 1:
        return Species(candidates, np.empty((0, 4)), [0])
    room = max(int(np.bincount(find.arcs[:, 1], minlength=1).max()) for find in candidates)
    dags = np.array([dag_from_arcs(find.arcs, variables, room) for find in candidates])
    differences = np.zeros((size, size), np.int64)
    measure_differences(dags, differences)
    distances = differences[np.triu_indices(size, 1)] * bits_per_arc(variables)
    merges = scipy.cluster.hierarchy.linkage(distances, "single")
    joins = max(size - count, 0) if count else int((merges[:, 2] <= (bits or 0)).sum())
    fittest = dict(enumerate(range(size)))
    for step, (one, other) in enumerate(merges[:joins, :2].astype(int).tolist()):
        fittest[size + step] = min(fittest.pop(one), fittest.pop(other))
    return Species(candidates, merges, sorted(fittest.values()))


@helper
def fill_differences(dags: Array, differences: Array) -> None:
    for one in range(len(dags)):
        for other in range(one):
            count = count_differences(dags[one], dags[other])
            differences[one, other] = differences[other, one] = count


@kernel
def measure_differences(dags: Array, differences: Array) -> None:
    fill_differences(dags, differences)
