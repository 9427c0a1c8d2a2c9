"""The main search, and then a lighter one on each of many resamples of the table."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from islands.runs.host import Host, Task
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings
from islands.tables.table import Table
from scoring.jit import Array

_MAIN_SHARE = 0.2  # the main search takes at most this share of a time limit
_PATIENCE, _MOST_MB = 20, 512  # of the search on each resample


def main_settings(settings: SearchSettings) -> SearchSettings:
    """The settings of the search on the whole table, which must leave time for the resamples."""
    limit = settings.time_limit
    main = settings.changed(
        time_limit=limit and limit * _MAIN_SHARE, bootstrap=None, threshold=None
    )
    rules = [rule for rule in STOP_RULES if getattr(main, rule, None)]
    if isinstance(main, IslandSettings) and rules == ["time_limit"]:
        return main.changed(patience=100)  # converging early leaves more time for the resamples
    return main


class Bootstrap(Searcher):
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
        self._wanted = settings.bootstrap or 0
        saved = self._checkpoints.saved.get("bootstrap", {"arcs": [], "seconds": 0.0})
        self._arcs: dict[int, Array] = dict(saved["arcs"])
        self._resampling_seconds = saved["seconds"]
        self._main_seconds: float | None = None
        self._running_clock = ExitStack()

    def warm_up(self, notify: Notify) -> None:
        self._main.warm_up(notify)

    def run(self) -> None:
        self._main.run()
        if not self._asked_to_stop:
            self._main_seconds = self._main.progress().seconds
            self._seconds_so_far = self._main_seconds + self._resampling_seconds
            with self._running_clock:
                self._on_wait(False, "")
                for number, found in self._host.search_all(self._tasks(), self._on_wait):
                    self._arcs = self._arcs | {number: found.best.arcs}  # a copy: threads read it
                    self._checkpoints.save(self._state)
            self._checkpoints.save(self._state, now=True)
        complete = len(self._arcs) == self._wanted and self._main_seconds is not None
        self.stop_reason = self._main.stop_reason if complete else self._asked_to_stop

    def progress(self) -> Progress:
        progress, done = self._main.progress(), len(self._arcs)
        if self._main_seconds is None:
            return replace(progress, resamples=done)
        estimates = [limit - self._seconds] if (limit := self._settings.time_limit) else []
        if done:
            estimates.append((self._seconds - self._main_seconds) * (self._wanted - done) / done)
        return replace(
            progress,
            seconds=self._seconds,
            seconds_left=max(min(estimates), 0) if estimates else None,
            resamples=done,
            stage=f"resample {done:,} of {self._wanted:,}",
            checkpoints=self._checkpoints.count,
            message=self._message or self._checkpoints.trouble,
        )

    def findings(self) -> Findings | None:
        found = self._main.findings()
        return found and found._replace(
            seconds=max(found.seconds, self._seconds),
            resamples=[arcs for _, arcs in sorted(self._arcs.items())],
            stop_reason=self.stop_reason or "running",
        )

    def _on_wait(self, waiting: bool, why: str) -> None:
        """Time in a queue is not time spent searching, so the clock stands still."""
        self._running_clock.close()
        self._notify(why)
        if not waiting:
            self._running_clock.enter_context(self._clock(self._settings.time_limit))

    def _tasks(self) -> Iterator[Task]:
        table, light = self._table, _lighter(self._settings)
        for number in range(self._wanted):
            if number not in self._arcs:
                seeds = np.random.SeedSequence(light.seed, spawn_key=(number, 0)).generate_state(4)
                # Unlike a Generator's, these draws are the same under every numpy version.
                counts = np.random.RandomState(seeds).multinomial(
                    table.row_count, table.counts / table.row_count
                )
                yield Task(number, table.recounted(counts), light.changed(seed=int(seeds[0])))

    def _state(self) -> State:
        seconds = self._seconds - (self._main_seconds or 0)
        return {"bootstrap": {"arcs": list(self._arcs.items()), "seconds": seconds}}

    def _interrupt(self) -> None:
        self._main.stop(self._asked_to_stop or "interrupted")
        self._host.interrupt()


def _lighter(settings: SearchSettings) -> SearchSettings:
    """The settings of the search on each resample.

    They ignore the run's own limits, so that resuming with other limits changes no resample.
    """
    settings = settings.changed(time_limit=None, bootstrap=None, threshold=None)
    if not isinstance(settings, IslandSettings):
        return settings
    return settings.changed(**dict.fromkeys((*STOP_RULES, "ensemble", "cluster_bits"))).changed(
        islands=1 if settings.method == "memetic" else min(settings.islands, 4),
        memory_mb=min(settings.memory_mb, _MOST_MB),
        generations=settings.resample_generations,
        patience=None if settings.resample_generations else _PATIENCE,
    )
