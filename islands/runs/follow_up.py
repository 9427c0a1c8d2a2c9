"""A stage that runs the main search, and then many small searches under the same clock."""

from abc import abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from islands.cores import one_blas_thread
from islands.runs.host import Host
from islands.runs.tasks import Task
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings, Learned
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings
from islands.tables import Table

Outputs = dict[Any, Any]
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
    """A subclass gives its tasks to `_map`, which keeps their outputs in the checkpoints."""

    def __init__(
        self,
        table: Table,
        settings: SearchSettings,
        main: Searcher,
        host: Host,
        checkpoints: Checkpoints,
    ) -> None:
        super().__init__(checkpoints)
        self._table, self._settings, self._main, self._host = table, settings, main, host
        self._earlier_seconds = checkpoints.saved.get("task_seconds", 0.0)
        self._main_seconds: float | None = None
        self._running_clock = ExitStack()
        self._outputs: dict[str, Outputs] = {}

    def warm_up(self, notify: Notify) -> None:
        self._main.warm_up(notify)

    @one_blas_thread
    def run(self) -> None:
        self._run_inner(self._main)
        complete = False
        if not self._asked_to_stop and (main := self._main.findings()):
            self._main_seconds = self._main.progress().seconds
            self._seconds_so_far = self._main_seconds + self._earlier_seconds
            with self._running_clock:
                self._on_wait(False, "")
                complete = self._follow(main)
            self._checkpoints.save(self._state, now=True)
        self.stop_reason = self._main.stop_reason if complete else self._asked_to_stop

    def _progress(self) -> Progress:
        progress = self._main.progress()
        if self._main_seconds is None:
            return progress
        stage, done = self._stage()
        end = self._main_seconds + self._own_seconds / done if done else None
        left = self._seconds_left(self._settings.time_limit, end)
        return replace(progress, seconds=self._seconds, seconds_left=left, stage=stage)

    def _findings(self) -> Findings | None:
        found = self._main.findings()
        seconds = max(found.seconds, self._seconds) if found else 0
        return found and self._with_outputs(found)._replace(seconds=seconds)

    @abstractmethod
    def _follow(self, main: Findings) -> bool:
        """Run the small searches, and say whether all were done."""

    @abstractmethod
    def _stage(self) -> tuple[str, float]:
        """What it is doing, and the share of that which is done, or 0 if that is unknown."""

    @abstractmethod
    def _with_outputs(self, main: Findings) -> Findings: ...

    def _map(self, name: str, tasks: Iterable[Task]) -> None:
        """Run the tasks that have no output yet under this name."""
        done = self._done(name)
        left = (task for task in tasks if not (task.key in done and task.is_done(done[task.key])))
        for key, output in self._host.search_all(left, self._on_wait):
            self._outputs[name] = self._done(name) | {key: output}  # a copy: other threads read it
            self._checkpoints.save(self._state)

    def _done(self, name: str) -> Outputs:
        """The outputs by their tasks' keys. A checkpoint gives a named tuple back as a list."""
        if name not in self._outputs:
            saved = self._checkpoints.saved.get(name, ())
            self._outputs.setdefault(name, {_hashable(key): output for key, output in saved})
        return self._outputs[name]

    def _learned(self, name: str) -> dict[int, Learned]:
        return {number: Learned(*output) for number, output in sorted(self._done(name).items())}

    def _state(self) -> State:
        outputs = {name: list(own.items()) for name, own in list(self._outputs.items())}
        return outputs | {"task_seconds": self._own_seconds}

    @property
    def _own_seconds(self) -> float:
        return self._seconds - (self._main_seconds or 0)

    def _on_wait(self, waiting: bool, why: str) -> None:
        """Time in a queue is not time spent searching, so the clock stands still."""
        self._running_clock.close()
        self._notify(why)
        if not waiting:
            self._running_clock.enter_context(self._clock(self._settings.time_limit))

    def _interrupt(self) -> None:
        self._host.interrupt()


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
