"""Makes the islands of a method, and compiles its kernels."""

from functools import cache
from typing import Any

from islands.evolution.ancestral.island import AncestralIsland, DrawingIsland
from islands.evolution.ga.island import GaIsland
from islands.evolution.island import Island
from islands.evolution.memetic.island import MemeticIsland
from islands.evolution.speciated.island import SpeciatedIsland
from islands.evolution.workspace import Workspace
from islands.search.problem import TableKind, new_stop_flag
from islands.search.progress import Notify
from islands.search.warm_up import telling_of_compilation, toy_problem
from islands.settings.search import (
    AncestralSettings,
    DrawingSettings,
    GaSettings,
    IslandSettings,
    MemeticSettings,
    SearchSettings,
    SpeciatedSettings,
)

ANCESTRAL = "ancestral"  # the method of `AncestralSettings`
_ISLANDS: dict[type[SearchSettings], type[Island]] = {
    AncestralSettings: AncestralIsland,
    DrawingSettings: DrawingIsland,
    GaSettings: GaIsland,
    MemeticSettings: MemeticIsland,
    SpeciatedSettings: SpeciatedIsland,
}


def new_island(workspace: Workspace, index: int, state: dict[str, Any] | None = None) -> Island:
    island = _ISLANDS[type(workspace.settings)](workspace, index)
    if state:
        island.restore(state)
    return island


def compile_kernels(settings: IslandSettings, shape: TableKind, notify: Notify) -> None:
    """Load the method's kernels by searching a toy table; `notify` hears if they must compile.

    Do this before the clock starts and before islands do: numba's cache has no lock.
    """
    with telling_of_compilation(notify):
        divided = isinstance(settings, MemeticSettings) and settings.divides(shape.variables)
        _rehearse(settings.method, shape._replace(variables=0), divided)


@cache
def _rehearse(method: str, shape: TableKind, divided: bool) -> None:
    if method == ANCESTRAL:
        problem = toy_problem("memetic", shape)._replace(settings=AncestralSettings(memory_mb=1))
    else:
        problem = toy_problem(method, shape, islands=1, memory_mb=1, divide=divided or None)
    new_island(Workspace(problem, 1, new_stop_flag()), 0).rehearse()
