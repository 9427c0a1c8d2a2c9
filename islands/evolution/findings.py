"""What a search has found, in indices and fixed-point scores, and what every search offers."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from islands.evolution.checkpoints import Checkpoints
from islands.evolution.messages import Find
from islands.progress import HistoryRow, Progress
from scoring.jit import Array


class Findings(NamedTuple):
    best: Find
    unit: float  # fixed-point steps per nat
    generations: int
    seconds: float
    history: Sequence[HistoryRow]
    optima: Sequence[Find] = ()  # best first
    trace: Sequence[HistoryRow] = ()  # every island's best, now and then
    repair_rate: float = 0.0
    population: Sequence[Find] = ()  # at the end, if an ensemble is wanted
    resamples: Sequence[Array] = ()  # the arcs learned on each
    stop_reason: str = "running"


class Searcher(ABC):
    """It runs on one thread, while others poll it or stop it."""

    def __init__(self, checkpoints: Checkpoints | None) -> None:
        self.stop_reason: str | None = None
        self._checkpoints = checkpoints or Checkpoints()
        self._asked_to_stop: str | None = None
        self._message = ""
        self._began: float | None = None  # set while the clock runs
        self._seconds_so_far = 0.0

    @abstractmethod
    def warm_up(self, notify: Callable[[str], object]) -> None:
        """Load the kernels, which `run` does too, before its clock starts."""

    @abstractmethod
    def run(self) -> None: ...

    @abstractmethod
    def progress(self) -> Progress: ...

    @abstractmethod
    def findings(self) -> Findings | None:
        """The best so far, if there is one yet."""

    def stop(self, reason: str) -> None:
        self._asked_to_stop = self._asked_to_stop or reason
        self._interrupt()

    @abstractmethod
    def _interrupt(self) -> None: ...

    def _notify(self, message: str) -> None:
        self._message = message

    @property
    def _seconds(self) -> float:
        began = self._began
        return self._seconds_so_far if began is None else time.monotonic() - began

    @contextmanager
    def _clock(self, time_limit: float | None) -> Iterator[None]:
        """Runs on from `_seconds_so_far`, and stops the search at the limit."""
        self._message, self._began = "", time.monotonic() - self._seconds_so_far
        timer = threading.Timer((time_limit or 0) - self._seconds, self.stop, ["time_limit"])
        if time_limit:
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self._seconds_so_far, self._began = self._seconds, None
