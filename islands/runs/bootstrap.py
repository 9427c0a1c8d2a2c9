"""The main search, and then a lighter one on each of many resamples of the table."""

from collections.abc import Iterator
from dataclasses import replace

from islands.networks.fitting import stored_size
from islands.runs.follow_up import MAIN_SHARE, FollowUp
from islands.runs.host import Host, Task
from islands.runs.resamples import resample_task
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings
from islands.search.progress import Progress
from islands.search.searcher import Searcher
from islands.settings.search import SearchSettings
from islands.tables.table import Table
from scoring.jit import Array

_LEAST_TURNS = 8  # resamples, for each core
_LEAST_KEPT, _MOST_KEPT, _MOST_NUMBERS = 40, 1000, 1 << 22  # networks, and their probabilities


class Bootstrap(FollowUp):
    def __init__(
        self,
        table: Table,
        settings: SearchSettings,
        main: Searcher,
        host: Host,
        checkpoints: Checkpoints,
    ) -> None:
        saved = checkpoints.saved.get("bootstrap", {"arcs": [], "seconds": 0.0})
        super().__init__(settings.time_limit, main, host, checkpoints, saved["seconds"])
        self._table, self._settings, self._wanted = table, settings, settings.bootstrap or 0
        self._arcs: dict[int, Array] = dict(saved["arcs"])
        self._networks: dict[int, bytes] = dict(saved.get("networks", ()))
        self._hurried: int = saved.get("hurried", 0)

    def progress(self) -> Progress:
        return replace(super().progress(), resamples=len(self._arcs))

    def findings(self) -> Findings | None:
        found = self._main.findings()
        return found and found._replace(
            seconds=max(found.seconds, self._seconds),
            resamples=[arcs for _, arcs in sorted(self._arcs.items())],
            resample_networks=[network for _, network in sorted(self._networks.items())],
            hurried=self._hurried,
            stop_reason=self.stop_reason or "running",
        )

    def _follow(self, main: Findings) -> bool:
        for number, found in self._search_all(self._tasks(main)):
            self._take(number, found)
        return len(self._arcs) == self._wanted

    def _stage(self) -> tuple[str, float]:
        done = len(self._arcs)
        return f"resample {done:,} of {self._wanted:,}", done / self._wanted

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
        return max(share, min(2 * nearly.seconds, 2 * MAIN_SHARE * limit), 1e-3)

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
                "seconds": self._own_seconds,
            }
        }


def _networks_to_keep(table: Table, main: Findings) -> int:
    """As many as fit in a file of reasonable size, if they are like the main search's."""
    return min(max(_MOST_NUMBERS // stored_size(table, main.best.arcs), _LEAST_KEPT), _MOST_KEPT)
