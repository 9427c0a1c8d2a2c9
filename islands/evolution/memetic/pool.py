"""The gene pool: for each variable, a bounded list of scored parent sets, best first."""

from typing import NamedTuple

import numpy as np

from islands.evolution.messages import Individual
from islands.graphs.dag import parents_of, same_gene
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, new_record, sparse_zeros
from scoring.primitives import copy, fill

_FOREVER = 2**62


@bundle
class Pool(NamedTuple):
    genes: Array  # uint16[variables, capacity, 1 + most parents]
    scores: Array  # int64[variables, capacity]
    used: Array  # int64[variables, capacity]: when last offered or chosen; the oldest makes way
    sizes: Array  # int64[variables]
    state: Record  # the clock, and how many genes have ever come in


@bundle
class Index(NamedTuple):
    """For each variable, the pooled genes that have it as a parent, by child and then by rank."""

    starts: Array  # int64[variables + 1]: each variable's first row in `uses`
    uses: Array  # uint16[rows, 3]: child, rank, and how many rows from here on have this child
    built: Record  # the pool's count of arrivals when this was built, to tell when it is stale


def gene_bytes(width: int) -> int:
    return 2 * width + 16 + 6 * (width - 1)


def new_pool(required: Individual, capacity: int) -> tuple[Pool, Index]:
    """The required parents alone stay pooled for ever, so that some gene fits every legal order."""
    variables, width = required.dag.shape
    pool = Pool(
        genes=sparse_zeros((variables, capacity, width), required.dag.dtype),
        scores=sparse_zeros((variables, capacity), np.int64),
        used=sparse_zeros((variables, capacity), np.int64),
        sizes=np.ones(variables, np.int64),
        state=new_record(clock=0, arrivals=0),
    )
    pool.genes[:, 0], pool.scores[:, 0], pool.used[:, 0] = required.dag, required.scores, _FOREVER
    uses = sparse_zeros((variables * capacity * (width - 1), 3), required.dag.dtype)
    return pool, Index(np.zeros(variables + 1, np.int64), uses, new_record(arrivals=-1))


@helper
def offer(pool: Pool, variable: int, gene: Array, score: int) -> bool:
    """Returns whether the gene is new, and the best that the variable has."""
    genes, scores, used = pool.genes[variable], pool.scores[variable], pool.used[variable]
    size = pool.sizes[variable]
    rank, stop = 0, size
    while rank < stop:
        middle = (rank + stop) // 2
        if scores[middle] > score:
            rank = middle + 1
        else:
            stop = middle
    while rank < size and scores[rank] == score:
        if same_gene(genes[rank], gene):
            touch(pool, variable, rank)
            return False
        rank += 1
    if size == len(scores):
        oldest = size - 1
        for other in range(size - 2, -1, -1):
            if used[other] < used[oldest]:
                oldest = other
        _shift(pool, variable, oldest + 1, size, -1)
        size, rank = size - 1, rank - (oldest < rank)
    _shift(pool, variable, rank, size, 1)
    copy(gene, genes[rank])
    scores[rank], used[rank] = score, pool.state["clock"]
    pool.sizes[variable] = size + 1
    pool.state["arrivals"] += 1
    return rank == 0


@inline
def touch(pool: Pool, variable: int, rank: int) -> None:
    pool.used[variable, rank] = max(pool.used[variable, rank], pool.state["clock"])


@helper
def rebuild_index(pool: Pool, index: Index) -> None:
    """A counting sort, filled from the back."""
    starts, uses = index.starts, index.uses
    index.built["arrivals"] = pool.state["arrivals"]
    fill(starts, 0)
    for child in range(len(pool.sizes)):
        for rank in range(pool.sizes[child]):
            for parent in parents_of(pool.genes[child, rank]):
                starts[parent] += 1
    for variable in range(1, len(starts)):
        starts[variable] += starts[variable - 1]
    for child in range(len(pool.sizes) - 1, -1, -1):
        for rank in range(pool.sizes[child] - 1, -1, -1):
            for parent in parents_of(pool.genes[child, rank]):
                starts[parent] -= 1
                uses[starts[parent], 0], uses[starts[parent], 1] = child, rank
    for variable in range(len(pool.sizes)):
        run, child = 0, -1
        for row in range(starts[variable + 1] - 1, starts[variable] - 1, -1):
            run = run + 1 if uses[row, 0] == child else 1
            uses[row, 2], child = run, uses[row, 0]


@inline
def _shift(pool: Pool, variable: int, start: int, stop: int, by: int) -> None:
    copy(pool.genes[variable, start:stop], pool.genes[variable, start + by :])
    copy(pool.scores[variable, start:stop], pool.scores[variable, start + by :])
    copy(pool.used[variable, start:stop], pool.used[variable, start + by :])
