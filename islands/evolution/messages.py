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


class Patch(NamedTuple):
    """New genes for some of a network's variables."""

    variables: Array  # int64[genes]
    genes: Array  # uint16[genes, 1 + most parents]
    scores: Array  # int64[genes]

    @classmethod
    def of(cls, network: Individual, variables: Array) -> "Patch":
        """The network's genes for these variables."""
        return cls(variables, network.dag[variables], network.scores[variables])

    @classmethod
    def joined(cls, patches: list["Patch"]) -> "Patch":
        return cls(*map(np.concatenate, zip(*patches, strict=True)))

    def copy(self) -> "Patch":
        return Patch(self.variables.copy(), self.genes.copy(), self.scores.copy())


class Optimum(NamedTuple):
    key: bytes  # its CPDAG
    signature: int  # a hash of its class, by which kernels screen for it
    find: Find


class Improvement(NamedTuple):
    time: float  # by the island's wall clock; for the history only
    generation: int
    score: int


class Changes(NamedTuple):
    """What an epoch of a divided search did to the things that all its islands share."""

    patches: Patch  # to the shared network, joined end to end so that they travel as one
    ends: Array  # int64[patches]: the row at which each of them ends
    partners: Array  # uint16[rows, 2 + most partners]: a variable, and its new row of partners
    visits: Array  # int32[rows, 2]: a variable, and the number of regions that it has been in


class Bulletin(NamedTuple):
    """The part of the inbox that is the same for every island."""

    epoch: int
    until: int  # the generation to reach
    best_score: int = NO_SCORE
    listed: Array = _NOTHING  # signature and score of the new optima
    expansions: Array = _NOTHING  # what all the islands have counted since the last bulletin
    changes: Changes | None = None
    mature: bool = False  # whether the gains have slowed, so that whole networks are worth breeding


class Inboxes(NamedTuple):
    bulletin: Bulletin
    migrants: list[list[Individual]]  # for each island


class Outbox(NamedTuple):
    generation: int
    stopped: bool  # whether the stop flag may have cut the epoch short
    best: Find | None  # the island's best ever, if this epoch found it
    best_score: int
    improvements: list[Improvement]
    emigrants: list[Individual]  # best first
    optima: list[Optimum]
    mean_score: float
    diversity: float  # the share of genes that score differently from the fittest individual's
    age: int  # the generations that count towards convergence
    expansions: Array = _NOTHING  # what a memetic island counted this epoch
    repair_rate: float = 0.0  # the share of offspring so far that had a cycle
    changes: Changes | None = None
    unaided_score: int = NO_SCORE  # the best that a memetic island has reached from no arcs at all
