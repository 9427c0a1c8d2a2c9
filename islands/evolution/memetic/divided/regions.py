"""Anneal one region, with a breeder and a table that are only as large as the region needs."""

from typing import Any

from islands.evolution.memetic.breeders import new_breeder
from islands.evolution.memetic.divided.cutting import Cutout, patch_of
from islands.evolution.memetic.pooled import Room
from islands.evolution.memetic.schedules import Schedule, Tuner
from islands.evolution.messages import Patch
from islands.evolution.snapshots import copy_in, copy_out, rebuilt
from islands.graphs.rules import Rules
from scoring.jit import Array, frozen
from scoring.scorer import ScoredTable

SIZES = (12, 24, 48, 96, 192)  # in variables
HEATS = (0.3, 1.0, 3.0, 9.0)
_PASSES_PER_SIZE = 4  # a rough network has small faults everywhere, so large regions come later
_STAGES, _SWEEPS, _COLD_STAGES = 5, 7, 2
_FIRST_PASSES, _FIRST_SCHEDULE = 3, Schedule(0.3, 3, 3, _COLD_STAGES)
_POOLED_GENES, _EXPANSION_BYTES = 64, 1 << 14  # for each variable
_SET_UP_WORK = 700_000  # mostly Python's


def plan_region(tuner: Tuner, stream: Array, passes: int) -> tuple[int, Schedule]:
    """The size and the schedule of the next region. Its cost is in step with its size."""
    heat, size = tuner.choose(stream, SIZES[: 1 + passes // _PASSES_PER_SIZE])
    if passes < _FIRST_PASSES:
        return SIZES[size], _FIRST_SCHEDULE
    return SIZES[size], Schedule(HEATS[heat], _STAGES, _SWEEPS, _COLD_STAGES)


class Region:
    def __init__(self, scored: ScoredTable, cutout: Cutout) -> None:
        table, work = scored.part(cutout.members)
        room = Room(_POOLED_GENES, _EXPANSION_BYTES * len(cutout.rules), outgoing_bytes=0)
        self.cutout, self._variables, rules = cutout, scored.variables, Rules.one_each(cutout.rules)
        self.breeder = new_breeder(table, table.new_scorer(), rules, cutout.required, room)
        self.breeder.course["work"] = work + _SET_UP_WORK

    def begin(self, schedule: Schedule) -> None:
        start, required = self.cutout.start, self.cutout.required
        arcs = int(start.dag[: len(self.cutout.rules), 0].sum())
        self.breeder.turns[:] = self.cutout.order
        self.breeder.begin(start, schedule, max(start.score - required.score, 0) / max(arcs, 1), 0)

    def patch(self) -> Patch:
        return patch_of(self.cutout, self.breeder.peak, self._variables)

    def state(self) -> dict[str, Any]:
        return {"cutout": self.cutout, "arrays": copy_out(self.breeder.arrays())}

    @classmethod
    def restored(cls, scored: ScoredTable, state: dict[str, Any]) -> "Region":
        saved = rebuilt(Cutout, state["cutout"])
        own = saved._replace(required=saved.required.copy(), rules=frozen(saved.rules.copy()))
        region = cls(scored, own._replace(members=saved.members.copy()))
        copy_in(state["arrays"], region.breeder.arrays())
        return region
