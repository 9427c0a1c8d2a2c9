"""All the islands of one search, stepped together. Here they are threads; on Ray, actors."""

from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from islands.evolution.island import Island
from islands.evolution.messages import Bulletin, Individual, Outbox
from islands.evolution.methods import new_island
from islands.evolution.workspace import Workspace
from islands.search.checkpoints import State
from islands.search.findings import Find
from islands.search.problem import Problem, new_stop_flag
from islands.search.progress import Notify
from islands.settings.methods import usable_cpus
from islands.settings.search import IslandSettings
from islands.storage.packing import Part


class Archipelago(Protocol):
    """The search loop calls `start`, `settle`, `step` once an epoch, and at last `close`."""

    restarts: int  # islands brought back from the dead

    def start(self, settings: IslandSettings, notify: Notify) -> bool:
        """Get ready, before the clock runs. False if interrupted first."""

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        """Create the islands, new or from a checkpoint."""

    def step(self, bulletin: Bulletin, migrants: list[list[Individual]]) -> list[Outbox]:
        """Step every island, and return the outboxes in island order."""

    def states(self) -> list[Part]:
        """For a checkpoint, from which they come back as `settle` takes them."""

    def populations(self) -> list[Find]:
        """Every island's individuals, as candidates for an ensemble."""

    def interrupt(self) -> None:
        """Make this step and all later ones return early. Any thread may call it."""

    def close(self) -> None:
        """Free all that the islands hold."""


class ThreadArchipelago:
    """Kernels release the GIL, so islands on threads use every core."""

    restarts = 0

    def __init__(self, threads: int | None = None) -> None:
        self.islands: list[Island] = []
        self._threads = ThreadPoolExecutor(threads or usable_cpus(), "island")
        self._stop = new_stop_flag()

    def start(self, settings: IslandSettings, notify: Notify) -> bool:
        return True

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        assert isinstance(problem.settings, IslandSettings)
        count = problem.settings.islands
        workspace = Workspace(problem, count, self._stop)
        self.islands = [
            new_island(workspace, i, states[i] if states else None) for i in range(count)
        ]

    def step(self, bulletin: Bulletin, migrants: list[list[Individual]]) -> list[Outbox]:
        steps = [
            self._threads.submit(island.step, bulletin, arrivals)
            for island, arrivals in zip(self.islands, migrants, strict=True)
        ]
        return [step.result() for step in steps]

    def states(self) -> list[Part]:
        """Compressed one by one, so that there is never a second copy of all the pools."""
        return [Part(island.state()) for island in self.islands]

    def populations(self) -> list[Find]:
        return [find for island in self.islands for find in island.finds()]

    def interrupt(self) -> None:
        self._stop[0] = True

    def close(self) -> None:
        self.interrupt()
        self._threads.shutdown(cancel_futures=True)
        self.islands = []
