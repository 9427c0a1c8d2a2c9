"""What every search offers, whatever its method, and every stage that wraps one."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from islands.deadlines import Deadline
from islands.search.checkpoints import Checkpoints
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.tables import Table


class Searcher(ABC):
    """A search, or a stage of a run that wraps one.

    One thread calls `warm_up`, if it wants to hear of compiling, and then `run`, once. Any other
    thread may call `progress`, `findings` and `stop` at any time: before, during and after `run`.
    When `run` returns, `stop_reason` says why.
    """

    def __init__(self, checkpoints: Checkpoints | None) -> None:
        self.stop_reason: str | None = None
        self._checkpoints = checkpoints or Checkpoints()
        self._asked_to_stop: str | None = None
        self._deadline = Deadline()  # which passes when it is asked to stop
        self._inner: Searcher | None = None
        self._message = ""
        self._began: float | None = None  # set while the clock runs
        self._seconds_so_far = 0.0

    @abstractmethod
    def warm_up(self, notify: Notify) -> None:
        """Load the kernels, which `run` does too, before its clock starts."""

    @abstractmethod
    def run(self) -> Table | None:
        """Search until a stopping rule is met or `stop` is called.

        A stage that prepares a table for the next one returns it.
        """

    def progress(self) -> Progress:
        """How far it has got. This never waits for the search."""
        own, saving = self._progress(), self._checkpoints
        message = self._message or own.message or saving.trouble
        return replace(own, checkpoints=saving.count, message=message)

    def findings(self) -> Findings | None:
        """The best so far, if there is one yet."""
        found = self._findings()
        return found and found._replace(stop_reason=self.stop_reason or "running")

    def stop(self, reason: str) -> None:
        """Ask `run` to return. The first reason given is the one that is reported."""
        self._asked_to_stop = self._asked_to_stop or reason
        self._deadline.shorten(0)
        if inner := self._inner:
            inner.stop(self._asked_to_stop)
        self._interrupt()

    def _progress(self) -> Progress:
        return self._inner.progress() if self._inner else Progress()

    def _findings(self) -> Findings | None:
        return self._inner.findings() if self._inner else None

    def _interrupt(self) -> None:  # noqa: B027
        """Make its own part of `run` return soon."""

    def _run_inner(self, search: "Searcher") -> Table | None:
        """Run a search that it wraps, which is stopped with it."""
        self._inner = search
        if self._asked_to_stop:
            search.stop(self._asked_to_stop)
        return search.run()

    def _seconds_left(self, *ends: float | None) -> float | None:
        """Until the first of some times on its clock, of those that are known."""
        return min((max(end - self._seconds, 0.0) for end in ends if end), default=None)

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
