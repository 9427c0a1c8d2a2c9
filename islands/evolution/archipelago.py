"""All the islands of one search, stepped together. Here they are threads; on Ray, actors."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import repeat
from typing import Protocol

from islands.cores import usable_cpus
from islands.evolution.island import Island
from islands.evolution.messages import Bulletin, Inboxes, Individual, Outbox
from islands.evolution.methods import new_island
from islands.evolution.workspace import Workspace
from islands.search.checkpoints import State
from islands.search.findings import Find
from islands.search.problem import Problem, TableKind, new_stop_flag
from islands.search.progress import Notify
from islands.settings.search import IslandSettings
from islands.storage.packing import Part


class Archipelago(Protocol):
    """The search loop calls `start`, `settle`, `send` and `receive` for each epoch, and `close`."""

    @property
    def restarts(self) -> int:
        """How many islands it has brought back from the dead."""

    def start(self, settings: IslandSettings, shape: TableKind, notify: Notify) -> bool:
        """Get ready, before the clock runs. False if interrupted first."""

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        """Create the islands, new or from a checkpoint."""

    def send(self, epochs: list[Inboxes]) -> None:
        """Have every island run these epochs in turn, after any that it has still to finish."""

    def receive(self) -> list[Outbox]:
        """Wait for the oldest epoch that was sent, and return its outboxes in island order."""

    def states(self, then: list[Inboxes]) -> list[Part]:
        """The islands once they have done all that was sent, as `settle` takes them back.

        Each island goes straight on to the epochs in `then`.
        """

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
        self._under_way: deque[list[Future[Outbox]]] = deque()

    def start(self, settings: IslandSettings, shape: TableKind, notify: Notify) -> bool:
        return True

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        assert isinstance(problem.settings, IslandSettings)
        count = problem.settings.islands
        workspace = Workspace(problem, count, self._stop)
        self.islands = [
            new_island(workspace, i, states[i] if states else None) for i in range(count)
        ]

    def send(self, epochs: list[Inboxes]) -> None:
        for bulletin, migrants in epochs:
            earlier = self._under_way[-1] if self._under_way else [None] * len(self.islands)
            steps = zip(earlier, self.islands, repeat(bulletin), migrants)
            self._under_way.append([self._threads.submit(_step_after, *step) for step in steps])

    def receive(self) -> list[Outbox]:
        wait(self._under_way[0])
        return [step.result() for step in self._under_way.popleft()]

    def states(self, then: list[Inboxes]) -> list[Part]:
        """Compressed one by one, so that there is never a second copy of all the pools."""
        self._wait_for_all()
        states = [Part(island.state()) for island in self.islands]
        self.send(then)
        return states

    def populations(self) -> list[Find]:
        self._wait_for_all()
        return [find for island in self.islands for find in island.finds()]

    def interrupt(self) -> None:
        self._stop[0] = True

    def close(self) -> None:
        self.interrupt()
        self._threads.shutdown(cancel_futures=True)
        self.islands = []

    def _wait_for_all(self) -> None:
        wait([step for steps in self._under_way for step in steps])


def _step_after(
    before: Future[Outbox] | None, island: Island, bulletin: Bulletin, migrants: list[Individual]
) -> Outbox:
    """Threads take steps in the order of their sending, so `before` has at least begun."""
    if before:
        before.result()
    return island.step(bulletin, migrants)
