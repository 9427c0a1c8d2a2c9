"""Where a run's work is done. There are two hosts: this process, and Ray."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from islands.deadlines import Deadline, T
from islands.errors import logger
from islands.evolution.archipelago import Archipelago
from islands.runs.tasks import Task
from islands.search.checkpoints import Checkpoints
from islands.search.searcher import Searcher

NewSearch = Callable[[Checkpoints], Searcher]  # it may be sent to another process, so it pickles
OnWait = Callable[[bool, str], object]  # hears whether all tasks are queued, and why if it is long


def log_wait(_waiting: bool, why: str) -> None:
    if why:
        logger.info("%s", why)


class Host(Protocol):
    name: str  # for `Result.ran_on`

    def archipelago(self) -> Archipelago:
        """A place for the islands of one search."""

    def on_one_core(self, new_search: NewSearch, checkpoints: Checkpoints) -> Searcher:
        """The search that `new_search` makes, or a stand-in that runs it where there is a core."""

    def search_all(
        self, tasks: Iterable[Task], on_wait: OnWait = log_wait
    ) -> Iterator[tuple[Any, Any]]:
        """Yield each task's key and output as it ends. Tasks are drawn only as cores free up."""

    def compute(self, work: Callable[[], T], deadline: Deadline, searching: bool = False) -> T:
        """Do some work of one core, which pickles. It may be while the run is still `searching`."""

    def interrupt(self) -> None:
        """End `search_all` soon, abandoning the tasks under way. Any thread may call it."""
