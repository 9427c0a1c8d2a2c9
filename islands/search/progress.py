"""How far a search has got."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple


class HistoryRow(NamedTuple):
    """The best score at one moment of a search, as listed in `Result.history` and `Result.trace`.

    Attributes
    ----------
    generation : int
        The generation (round of the search), or the step of a baseline method.
    seconds : float
        The time spent searching until some island had this score, or a better one. In `trace`, it
        is the time until that generation.
    best_score : float
        The best score until then: of the whole search in `history`, and of one island in `trace`.
    island : int
        The island (separate population) that reached this score, counted from 0.
    """

    generation: int
    seconds: float
    best_score: float
    island: int


@dataclass(frozen=True)
class IslandProgress:
    """The state of one island, which is one of the separate populations of a search.

    Attributes
    ----------
    best_score : float
        The score of the best network that the island has found.
    diversity : float
        How much the island's networks differ, from 0 to 1. It is the share of their variables whose
        parents score differently from that variable's parents in the population's fittest network.
        At 0, the networks are all alike.
    """

    best_score: float
    diversity: float


@dataclass(frozen=True)
class Progress:
    """A snapshot of how far a search has got.

    `Job.progress` returns one, and `learn` and `resume` pass them to `on_progress`.

    Attributes
    ----------
    state : str
        It is "pending" until the search starts, then "running", and at last "finished", "cancelled"
        (also after Ctrl-C) or "failed".
    generation : int
        The number of generations (rounds of the search) that every island has completed. For a
        baseline method, it is the number of steps.
    best_score : float or None
        The score of the best network so far. It is None until there is one, and while gaps are
        being filled, since scores on different fillings cannot be compared.
    optima : int
        The number of local optima listed so far; see `ListedOptimum`.
    seconds : float
        The time spent searching, including any before a resume.
    seconds_left : float or None
        An estimate of the time that remains. It is None if there is nothing to estimate from, as
        when the search will run until its scores stop improving.
    islands : tuple of IslandProgress
        The state of each island. It is empty for a baseline method.
    restarts : int
        How many times an island, or the process that coordinates them, was restarted after a crash
        on Ray.
    checkpoints : int
        The number of checkpoints saved since the search was last started or resumed.
    resamples : int
        The number of resamples finished so far, if the `bootstrap` setting was given.
    stage : str
        What the run is doing outside the main search, such as "reading the table", "resample 3 of
        100" or "fitting the network". Otherwise it is empty.
    message : str
        Why the search is waiting or has failed, or a warning such as a full disk. Otherwise it is
        empty.

    Examples
    --------
    >>> import islands
    >>> rows, seen = islands.load("asia").sample(1000), []
    >>> result = islands.learn(rows, address="none", generations=20, on_progress=seen.append)
    >>> seen[-1].state, seen[-1].generation, seen[-1].done
    ('finished', 20, True)
    """

    state: Literal["pending", "running", "finished", "cancelled", "failed"] = "pending"
    generation: int = 0
    best_score: float | None = None
    optima: int = 0
    seconds: float = 0.0
    seconds_left: float | None = None
    islands: tuple[IslandProgress, ...] = ()
    restarts: int = 0
    checkpoints: int = 0
    resamples: int = 0
    stage: str = ""
    message: str = ""

    @property
    def done(self) -> bool:
        """Whether the search has ended, by finishing, being cancelled or failing."""
        return self.state not in ("pending", "running")


def ended(progress: Progress, stop_reason: str | None) -> Progress:
    """As the last snapshot of its search."""
    state: Any = "cancelled" if stop_reason in ("cancelled", "interrupted") else "finished"
    return replace(progress, state=state, seconds_left=0.0, stage="")


Notify = Callable[[str], object]  # is called with a message that says why a search is waiting
OnProgress = Callable[[Progress], object] | None
