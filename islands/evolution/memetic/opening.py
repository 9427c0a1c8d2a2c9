"""A memetic island that opens by taking one network as far as it readily goes."""

from typing import Any

from islands.evolution.memetic.island import MemeticIsland
from islands.evolution.memetic.schedules import POLISH, Schedule
from islands.evolution.messages import Bulletin, Individual
from islands.evolution.workspace import Workspace
from scoring.jit import new_record

_IDLE_POLISHES = 3
_HEAT = 0.025  # of the later polishes
_MOST_TURNS = 2000  # in one polish, unless that leaves fewer sweeps than `POLISH` has
# For one island, and for all. There is no checkpoint, and no progress is shown, until it is done.
_MOST_WORK, _MOST_WORK_IN_ALL = 10_000_000_000, 40_000_000_000


class StepwiseIsland(MemeticIsland):
    """The opening belongs to no generation. Islands have nothing to tell each other during it.

    So where they outnumber the cores, the first has a good network before the last has begun, and
    not all of them a poor one.
    """

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        self._opening = new_record(under_way=1, work=0)

    def _arrays(self) -> dict[str, Any]:
        return super()._arrays() | {"opening": self._opening}

    def _evolve(self, bulletin: Bulletin) -> None:
        if self._opening["under_way"]:
            self._breed(min(_MOST_WORK, _MOST_WORK_IN_ALL // self.settings.islands))
            if self.workspace.stop[0]:
                return
            self._opening["under_way"], self._opening["work"] = False, self.breeder.work
        super()._evolve(bulletin)

    def _has_work_before(self, until: int) -> bool:
        settled = self._opening["under_way"] and self._life["idle"] >= _IDLE_POLISHES
        return not settled and super()._has_work_before(until)

    def _plan(self) -> tuple[Individual, Schedule]:
        if self._opening["under_way"] and self.members:
            return self.members[0], self._polish()
        return super()._plan()

    def _polish(self) -> Schedule:
        """They grow longer, since a dense network has many optima that only slow cooling leaves."""
        variables, made = len(self.required.dag), int(self._life["made"])
        most = min(1.5 * (len(self.best.arcs) / variables) ** 2, _MOST_TURNS / variables)
        sweeps = int(min(POLISH.stages * 3 ** min(made - 2, 4), most))
        return POLISH._replace(heat=_HEAT, stages=sweeps) if sweeps > POLISH.stages else POLISH

    def _generation_at(self, work: int) -> int:
        return -1 if self._opening["under_way"] else super()._generation_at(work)

    @property
    def _work(self) -> int:
        return super()._work - int(self._opening["work"])
