"""An island as the guest of a worker, which makes it a Ray actor."""

import pickle
from typing import Any

import numpy as np
import ray

from islands.evolution.methods import compile_kernels, new_island
from islands.evolution.workspace import Workspace
from islands.search.findings import Find
from islands.search.problem import Problem, TableKind, new_stop_flag
from islands.settings.search import IslandSettings
from islands.storage.packing import Part, unpack


class HostedIsland:
    def __init__(self) -> None:
        self._stop = new_stop_flag()
        # Until glibc has freed one large block, it gives every region's arrays back to the system.
        np.empty(30 << 20, np.uint8)

    def warm_up(self, settings: IslandSettings, shape: TableKind) -> None:
        compile_kernels(settings, shape, lambda _message: None)

    def settle(
        self,
        problem: Problem,
        index: int,
        state: Part | dict[str, Any] | None,
        replay: list[tuple["bytes | ray.ObjectRef[bytes]", bytes]],
    ) -> None:
        saved = unpack(state.packed, "A snapshot") if isinstance(state, Part) else state
        self._island = new_island(Workspace(problem, 1, self._stop), index, saved)
        for bulletin, migrants in replay:
            self.step(bulletin if isinstance(bulletin, bytes) else ray.get(bulletin), migrants)

    def step(self, bulletin: bytes, migrants: bytes) -> bytes:
        """All three are pickles."""
        return pickle.dumps(self._island.step(pickle.loads(bulletin), pickle.loads(migrants)))

    def state(self) -> Part:
        """Compressed here, or the coordinator would stall its polls doing it for every island."""
        return Part(self._island.state())

    def finds(self) -> list[Find]:
        return self._island.finds()

    def interrupt(self) -> None:
        self._stop[0] = True
