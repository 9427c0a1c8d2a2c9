"""The main search, and then a lighter one on each of many resamples of the table."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from islands.networks.fitting import parent_lists
from islands.runs.host import Host, Task
from islands.runs.resamples import resample_task
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings
from islands.tables.table import Table
from scoring.jit import Array

_MAIN_SHARE = 0.2  # the main search takes at most this share of a time limit
_LEAST_TURNS = 8  # resamples, for each core
_LEAST_KEPT, _MOST_KEPT, _MOST_NUMBERS = 40, 1000, 1 << 22  # networks, and their probabilities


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
        self._networks: dict[int, bytes] = dict(saved.get("networks", ()))
        self._hurried: int = saved.get("hurried", 0)
        self._resampling_seconds = saved["seconds"]
        self._main_seconds: float | None = None
        self._running_clock = ExitStack()

    def warm_up(self, notify: Notify) -> None:
        self._main.warm_up(notify)

    def run(self) -> None:
        self._main.run()
        if not self._asked_to_stop and (main := self._main.findings()):
            self._main_seconds = self._main.progress().seconds
            self._seconds_so_far = self._main_seconds + self._resampling_seconds
            with self._running_clock:
                self._on_wait(False, "")
                for number, found in self._host.search_all(self._tasks(main), self._on_wait):
                    self._take(number, found)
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
            resample_networks=[network for _, network in sorted(self._networks.items())],
            hurried=self._hurried,
            stop_reason=self.stop_reason or "running",
        )

    def _on_wait(self, waiting: bool, why: str) -> None:
        """Time in a queue is not time spent searching, so the clock stands still."""
        self._running_clock.close()
        self._notify(why)
        if not waiting:
            self._running_clock.enter_context(self._clock(self._settings.time_limit))

    def _tasks(self, main: Findings) -> Iterator[Task]:
        kept, seconds = _networks_to_keep(self._table, main), self._seconds_for_each(main)
        for number in range(self._wanted):
            # A checkpoint of version 1 has no networks, so its resamples are searched again.
            if number not in self._arcs or (number < kept and number not in self._networks):
                task = resample_task(self._table, self._settings, number)
                settings = task.settings.changed(time_limit=seconds)
                yield task._replace(settings=settings, fitted=number < kept)

    def _seconds_for_each(self, main: Findings) -> float | None:
        """Under a time limit, each core should finish several, even if none of them converges."""
        if not (limit := self._settings.time_limit):
            return None
        first, last = main.history[0].best_score, main.history[-1].best_score
        nearly = next(
            row for row in main.history if last - row.best_score <= abs(last - first) / 10
        )
        share = 0.9 * (limit - main.seconds) / min(self._wanted, _LEAST_TURNS)
        return max(share, min(2 * nearly.seconds, 2 * _MAIN_SHARE * limit), 1e-3)

    def _take(self, number: int, found: Findings) -> None:
        """The dictionaries are copied, since other threads read them."""
        if found.network:
            self._networks = self._networks | {number: found.network}
        self._hurried += found.stop_reason == "time_limit"
        self._arcs = self._arcs | {number: found.best.arcs}
        self._checkpoints.save(self._state)

    def _state(self) -> State:
        return {
            "bootstrap": {
                "arcs": list(self._arcs.items()),
                "networks": list(self._networks.items()),
                "hurried": self._hurried,
                "seconds": self._seconds - (self._main_seconds or 0),
            }
        }

    def _interrupt(self) -> None:
        self._main.stop(self._asked_to_stop or "interrupted")
        self._host.interrupt()


def _networks_to_keep(table: Table, main: Findings) -> int:
    """As many as fit in a file of reasonable size, if they are like the main search's."""
    sizes, size_of = table.arities.clip(1).tolist(), sum if table.linear else math.prod
    families = enumerate(parent_lists(table, main.best.arcs))
    numbers = sum(size_of(sizes[each] for each in (child, *some)) for child, some in families)
    return min(max(_MOST_NUMBERS // (numbers + 20 * len(sizes)), _LEAST_KEPT), _MOST_KEPT)
