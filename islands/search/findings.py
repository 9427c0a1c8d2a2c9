"""What a search has found, in indices and fixed-point scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from islands.search.progress import HistoryRow
from scoring.jit import Array

# The reasons for which a search can end before it has done all that it was asked to.
UNFINISHED = ("interrupted", "cancelled", "failed", "running")
CUT_SHORT = (*UNFINISHED, "time_limit")


class Find(NamedTuple):
    """A network worth keeping, and where it turned up."""

    arcs: Array  # uint16[arcs, 2]
    score: int
    generation: int
    island: int

    @property
    def merit(self) -> tuple[int, int, int]:
        """Orders finds by score, and breaks ties in a way that timing cannot change."""
        return self.score, -self.generation, -self.island


class Learned(NamedTuple):
    """The output of a resample or a member."""

    arcs: Array
    network: bytes | None  # its `to_dict()`, packed. Of many resamples, only the first have one
    hurried: bool  # whether a time limit cut its search short
    ancestral: Array | None = None  # its ancestral graph as pairs, if hidden causes are sought


class Tuned(NamedTuple):
    """The ensemble that the aim of prediction has found."""

    members: Sequence[Learned]
    weights: Sequence[float]
    summary: str | None


class Ancestral(NamedTuple):
    """What the search for hidden causes has found. Each graph is a list of pairs."""

    answer: Array
    rivals: Sequence[Array]  # that fit about as well
    optima: Sequence[tuple[float, Array]]  # with their scores in nats, best first


class Findings(NamedTuple):
    """All that a result is built from."""

    best: Find
    unit: float  # fixed-point steps per nat
    generations: int
    seconds: float
    history: Sequence[HistoryRow]
    optima: Sequence[Find] = ()  # best first
    trace: Sequence[HistoryRow] = ()  # every island's best, now and then
    repair_rate: float = 0.0
    population: Sequence[Find] = ()  # at the end, if an ensemble is wanted
    resamples: Sequence[Learned] = ()
    stop_reason: str = "running"
    tuned: Tuned | None = None
    guesses: dict[str, Any] | None = None  # at the table's gaps, as the search saw them
    ancestral: Ancestral | None = None  # if hidden causes are sought
    proven: bool = False  # whether no network can score higher than the best
    quick_resamples: bool = False
    agreeing: int = 0  # the islands that reached the best on their own, if that ended the search
