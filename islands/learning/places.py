"""Where a run's work is done. The place here is this process; `islands.cluster` has one on Ray."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple, Protocol

from islands.config import Settings, usable_cpus
from islands.evolution.findings import Findings, Searcher
from islands.evolution.hosts import Host, ThreadHost
from islands.learning.gaps import new_search
from islands.tables.table import Table


class Task(NamedTuple):
    """One of many independent searches. It uses one core."""

    key: Any
    table: Table
    settings: Settings

    def searcher(self) -> Searcher:
        return new_search(self.table, self.settings, ThreadHost(1))


class Place(Protocol):
    name: str

    def host(self, settings: Settings) -> Host:
        """For the islands of one search."""

    def search_all(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Findings]]:
        """Each task's key and findings, as it ends. Tasks are taken only as there is room."""

    def interrupt(self) -> None:
        """End `search_all` soon, without the tasks under way. Any thread may call it."""


class ThisProcess:
    name = "process"

    def __init__(self) -> None:
        self._interrupted = False

    def host(self, settings: Settings) -> Host:
        return ThreadHost()

    def search_all(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Findings]]:
        waiting, cores = iter(tasks), usable_cpus()
        running: dict[Future[None], tuple[Any, Searcher]] = {}
        with ThreadPoolExecutor(cores, "task") as threads:
            try:
                while not self._interrupted:
                    for task in itertools.islice(waiting, cores + 1 - len(running)):
                        searcher = task.searcher()
                        searcher.warm_up(lambda _: None)  # here, since numba's cache has no lock
                        running[threads.submit(searcher.run)] = task.key, searcher
                    if not running:
                        return
                    for ended in wait(running, 0.1, FIRST_COMPLETED).done:
                        ended.result()
                        key, searcher = running.pop(ended)
                        yield key, searcher.findings()  # type: ignore[misc]  # threads always report
            finally:
                for _, searcher in running.values():
                    searcher.stop("interrupted")

    def interrupt(self) -> None:
        self._interrupted = True
