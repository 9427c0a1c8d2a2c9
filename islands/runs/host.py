"""Where a run's work is done. There are two hosts: this process, and Ray."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from islands.evolution.archipelago import Archipelago
from islands.search.findings import Findings
from islands.settings.search import IslandSettings, SearchSettings
from islands.tables.table import Table


class Task(NamedTuple):
    """One of many independent searches, such as a resample or a fold. It uses one core."""

    key: Any
    table: Table
    settings: SearchSettings


class Host(Protocol):
    name: str  # for `Result.ran_on`

    def archipelago(self, settings: IslandSettings) -> Archipelago:
        """A place for the islands of one search."""

    def search_all(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Findings]]:
        """Yield each task's key and findings as it ends. Tasks are drawn only as cores free up."""

    def interrupt(self) -> None:
        """End `search_all` soon, abandoning the tasks under way. Any thread may call it."""
