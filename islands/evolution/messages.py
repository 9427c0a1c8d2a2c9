"""What the coordinator and the islands tell each other once an epoch. Scores are fixed-point."""

from typing import NamedTuple

import numpy as np

from islands.search.findings import Find
from scoring.jit import Array

NO_SCORE = -(2**62)  # below every network's score, and the fitness of a penalised individual
_NOTHING = np.empty((0, 2), np.int64)


class Individual(NamedTuple):
    dag: Array
    scores: Array  # int64[variables]: each gene's

    @property
    def score(self) -> int:
        return int(self.scores.sum())

    def copy(self) -> "Individual":
        return Individual(self.dag.copy(), self.scores.copy())


class Optimum(NamedTuple):
    key: bytes  # its CPDAG
    signature: int  # a hash of its class, by which kernels screen for it
    find: Find


class Improvement(NamedTuple):
    time: float  # by the island's wall clock; for the history only
    generation: int
    score: int


class Bulletin(NamedTuple):
    """The part of the inbox that is the same for every island."""

    epoch: int
    until: int  # the generation to reach
    best_score: int = NO_SCORE
    listed: Array = _NOTHING  # signature and score of the new optima
    expansions: Array = _NOTHING  # all the islands' counting of the last epoch


class Outbox(NamedTuple):
    generation: int
    best: Find | None  # the island's best ever, if this epoch found it
    improvements: list[Improvement]
    emigrants: list[Individual]  # best first
    optima: list[Optimum]
    mean_score: float
    diversity: float  # the share of genes that score differently from the fittest individual's
    age: int  # the generations that count towards convergence
    expansions: Array = _NOTHING  # what a memetic island counted this epoch
    repair_rate: float = 0.0  # the share of offspring so far that had a cycle
