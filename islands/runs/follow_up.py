"""A stage that runs the main search, and then many small searches under the same clock."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from islands.runs.host import Host, Task
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings

MAIN_SHARE = 0.2  # the main search takes at most this share of a time limit


def main_settings(settings: SearchSettings, share: float = MAIN_SHARE) -> SearchSettings:
    """The settings of the search on the whole table, which must leave time for the others."""
    limit = settings.time_limit
    main = settings.changed(time_limit=limit and limit * share, bootstrap=None, threshold=None)
    rules = [rule for rule in STOP_RULES if getattr(main, rule, None)]
    if isinstance(main, IslandSettings) and rules == ["time_limit"]:
        return main.changed(patience=100)  # converging early leaves more time for them
    return main


class FollowUp(Searcher):
    def __init__(
        self,
        time_limit: float | None,
        main: Searcher,
        host: Host,
        checkpoints: Checkpoints,
        seconds: float,
    ) -> None:
        """`seconds` are those that it spent after the main search, before it was resumed."""
        super().__init__(checkpoints)
        self._time_limit, self._main, self._host = time_limit, main, host
        self._earlier_seconds = seconds
        self._main_seconds: float | None = None
        self._running_clock = ExitStack()

    def warm_up(self, notify: Notify) -> None:
        self._main.warm_up(notify)

    def run(self) -> None:
        self._main.run()
        complete = False
        if not self._asked_to_stop and (main := self._main.findings()):
            self._main_seconds = self._main.progress().seconds
            self._seconds_so_far = self._main_seconds + self._earlier_seconds
            with self._running_clock:
                self._on_wait(False, "")
                complete = self._follow(main)
            self._checkpoints.save(self._state, now=True)
        self.stop_reason = self._main.stop_reason if complete else self._asked_to_stop

    def progress(self) -> Progress:
        progress = self._main.progress()
        if self._main_seconds is None:
            return progress
        stage, done = self._stage()
        estimates = [limit - self._seconds] if (limit := self._time_limit) else []
        if done:
            estimates.append(self._own_seconds * (1 - done) / done)
        return replace(
            progress,
            seconds=self._seconds,
            seconds_left=max(min(estimates), 0) if estimates else None,
            stage=stage,
            checkpoints=self._checkpoints.count,
            message=self._message or self._checkpoints.trouble,
        )

    @abstractmethod
    def _follow(self, main: Findings) -> bool:
        """Run the small searches, and say whether all were done."""

    @abstractmethod
    def _stage(self) -> tuple[str, float]:
        """What it is doing, and the share of that which is done, or 0 if that is unknown."""

    @abstractmethod
    def _state(self) -> State: ...

    @property
    def _own_seconds(self) -> float:
        return self._seconds - (self._main_seconds or 0)

    def _search_all(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Findings]]:
        return self._host.search_all(tasks, self._on_wait)

    def _on_wait(self, waiting: bool, why: str) -> None:
        """Time in a queue is not time spent searching, so the clock stands still."""
        self._running_clock.close()
        self._notify(why)
        if not waiting:
            self._running_clock.enter_context(self._clock(self._time_limit))

    def _interrupt(self) -> None:
        self._main.stop(self._asked_to_stop or "interrupted")
        self._host.interrupt()
