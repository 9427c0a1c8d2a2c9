"""Makes the islands of a method, and compiles its kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import event

from islands.config import GaSettings, MemeticSettings, Settings, make_settings
from islands.evolution.ga.island import GaIsland
from islands.evolution.island import Island
from islands.evolution.memetic.island import MemeticIsland
from islands.evolution.problem import Workspace, make_problem, new_stop_flag
from islands.tables.table import Table

COMPILING = "Compiling the search kernels. This takes up to half a minute, and happens only once."
_ISLANDS: dict[type[Settings], type[Island]] = {
    GaSettings: GaIsland,
    MemeticSettings: MemeticIsland,
}


def new_island(workspace: Workspace, index: int, state: dict[str, Any] | None = None) -> Island:
    island = _ISLANDS[type(workspace.problem.settings)](workspace, index)
    if state:
        island.restore(state)
    return island


def compile_kernels(method: str, notify: Callable[[str], object]) -> None:
    """Load the method's kernels by searching a toy table; `notify` hears if they must compile.

    Do this before the clock starts and before islands do: numba's cache has no lock.
    """

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _event: Any) -> None:
            if not self.announced:
                self.announced = True
                notify(COMPILING)

        def on_end(self, _event: Any) -> None:
            pass

    table = Table(("a", "b"), ((0, 1), (0, 1)), np.array([[0, 1], [0, 1]], np.uint16))
    settings = make_settings({"method": method, "islands": 1, "memory_mb": 1})
    with event.install_listener("numba:compile", Announcer()):
        new_island(Workspace(make_problem(table, settings), 1, new_stop_flag()), 0).rehearse()
