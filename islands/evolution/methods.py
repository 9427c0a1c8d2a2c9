"""Makes the islands of a method, and compiles its kernels."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from islands.config import (
    GaSettings,
    IslandSettings,
    MemeticSettings,
    Settings,
    SpeciatedSettings,
    make_settings,
)
from islands.evolution.ga.island import GaIsland
from islands.evolution.island import Island
from islands.evolution.memetic.island import MemeticIsland
from islands.evolution.problem import Workspace, make_problem, new_stop_flag
from islands.evolution.speciated.island import SpeciatedIsland
from islands.tables.table import Table
from islands.tables.variable import Variable
from scoring.jit import announcing_compilation

Notify = Callable[[str], object]
COMPILING = "Compiling the search kernels. This takes up to half a minute, and happens only once."
TOY = Table(
    (Variable("a", (0, 1)), Variable("b", (0, 1))),
    np.array([[0, 1], [0, 1]], np.uint16),
    np.array([9, 9]),
)
_ISLANDS: dict[type[Settings], type[Island]] = {
    GaSettings: GaIsland,
    MemeticSettings: MemeticIsland,
    SpeciatedSettings: SpeciatedIsland,
}


def new_island(workspace: Workspace, index: int, state: dict[str, Any] | None = None) -> Island:
    island = _ISLANDS[type(workspace.problem.settings)](workspace, index)
    if state:
        island.restore(state)
    return island


def compile_kernels(method: str, notify: Notify) -> None:
    """Load the method's kernels by searching a toy table; `notify` hears if they must compile.

    Do this before the clock starts and before islands do: numba's cache has no lock.
    """
    with announcing_compilation(lambda: notify(COMPILING)):
        _rehearse(method)


@cache
def _rehearse(method: str) -> None:
    settings = make_settings({"method": method, "islands": 1, "memory_mb": 1})
    assert isinstance(settings, IslandSettings)
    new_island(Workspace(make_problem(TOY, settings), 1, new_stop_flag()), 0).rehearse()
