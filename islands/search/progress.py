"""How far a search has got."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

logger = logging.getLogger(__name__)


class HistoryRow(NamedTuple):
    generation: int
    seconds: float
    best_score: float
    island: int


@dataclass(frozen=True)
class IslandProgress:
    best_score: float
    diversity: float  # the share of its genes that differ from its fittest individual's


@dataclass(frozen=True)
class Progress:
    state: Literal["pending", "running", "finished", "cancelled", "failed"] = "pending"
    generation: int = 0
    best_score: float | None = None
    optima: int = 0
    seconds: float = 0.0
    seconds_left: float | None = None
    islands: tuple[IslandProgress, ...] = ()
    restarts: int = 0  # of islands and of the coordinator, after faults
    checkpoints: int = 0  # saved since the search last started
    resamples: int = 0  # of a bootstrap, done so far
    stage: str = ""  # what it is doing, where that is not the main search
    message: str = ""  # why it waits, why it failed, or what needs attention

    @property
    def done(self) -> bool:
        return self.state not in ("pending", "running")

    def ended(self, stop_reason: str | None) -> Self:
        cancelled = stop_reason in ("cancelled", "interrupted")
        return replace(
            self, state="cancelled" if cancelled else "finished", seconds_left=0.0, stage=""
        )

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        islands = tuple(IslandProgress(**island) for island in fields["islands"])
        return replace(cls(**fields), islands=islands)


Notify = Callable[[str], object]  # hears what a search is waiting for
OnProgress = Callable[[Progress], object] | None


def follow(
    poll: Callable[[], Progress],
    interrupt: Callable[[], object],
    on_progress: OnProgress,
) -> None:
    """Poll to the end. Ctrl-C asks the search to stop and keep its best; a second one raises."""
    message, interrupted = "", False
    while True:
        try:
            progress = poll()
            if progress.message not in ("", message) and progress.state != "failed":
                level = logging.INFO if progress.state == "pending" else logging.WARNING
                logger.log(level, "%s", progress.message)
            message = progress.message
            if on_progress:
                on_progress(progress)
            if progress.done:
                return
        except KeyboardInterrupt:
            if interrupted:
                raise
            interrupted = True
            interrupt()
            logger.warning("Interrupted: keeping the best network so far.")
