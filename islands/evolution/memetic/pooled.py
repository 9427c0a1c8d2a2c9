"""The breeder for discrete tables, which keeps a pool of scored genes within a memory bound."""

from typing import Any, NamedTuple

import numpy as np

from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.expansions import new_expansions, take_in
from islands.evolution.memetic.growth import Grower
from islands.evolution.memetic.orders import new_order
from islands.evolution.memetic.pool import gene_bytes, new_pool
from islands.evolution.memetic.refinement import Refiner, load, refine
from islands.evolution.memetic.schedules import Schedule
from islands.evolution.messages import Individual
from islands.graphs.rules import Rules
from islands.settings.search import MemeticSettings
from scoring.jit import Array, Record, frozen
from scoring.scorer import Extender, Scorer

_LAST_TEMPERATURE = 2  # nats
_MOST_SHARED_BYTES = 8 << 20  # by all islands in one epoch


class Room(NamedTuple):
    """The memory that a breeder may use."""

    genes: int  # in the pool, for each variable
    expansion_bytes: int
    outgoing_bytes: int


def room_for_whole(settings: MemeticSettings, required: Individual) -> Room:
    """Of an island's memory, 6/16 is for its pool, 8/16 for expansions, and 2/16 for the cache."""
    variables, width = required.dag.shape
    part = (settings.memory_mb << 20) // settings.islands // 16
    genes = max(min(settings.pool_size, 6 * part // variables // gene_bytes(width)), 8)
    outgoing = _MOST_SHARED_BYTES // settings.breeding_islands(variables)
    return Room(genes, 7 * part, min(part, outgoing))


class PoolBreeder(Breeder):
    def __init__(
        self,
        scorer: Scorer,
        extender: Extender,
        rules: Rules,
        required: Individual,
        room: Room,
        course: Record,
    ) -> None:
        super().__init__(required, course)
        pool, self.index = new_pool(required, room.genes)
        order, self._events = new_order(required, room.genes)
        self.refiner = Refiner(pool, order, self.turns, self.peak, course)
        self.expansions = new_expansions(room.expansion_bytes, room.outgoing_bytes)
        scratch = np.zeros((2, required.dag.shape[1]), required.dag.dtype)
        self.grower = Grower(scorer, extender, self.expansions, rules, required, scratch)

    @property
    def last_work(self) -> int:
        return self.work - int(self.course["probe_until"])

    def begin(self, start: Individual, schedule: Schedule, arc_gain: float, probing: float) -> None:
        first = schedule.heat * arc_gain
        last = min(_LAST_TEMPERATURE * self.grower.scorer.unit, first)
        course = self.course
        course["temperature"], course["probe_work"] = first, probing
        course["stages"], course["sweeps"] = schedule.stages, schedule.sweeps
        course["cold_stages"] = schedule.cold_stages
        course["cooling"] = (last / first) ** (1 / max(schedule.stages - 1, 1)) if first else 1
        load(self.refiner, start, self._crosser.walk)

    def refine(self, until: int, to_beat: int, stream: Array, stop: Array) -> None:
        refine(self.refiner, self.grower, self.index, self._events, stream, stop, until, to_beat)

    def take_in(self, expansions: Array) -> None:
        self.expansions.filled["outgoing"] = 0
        take_in(self.expansions, frozen(expansions))

    @property
    def outgoing(self) -> Array:
        return self.expansions.outgoing[: self.expansions.filled["outgoing"]].copy()

    def restore_outgoing(self, outgoing: Array) -> None:
        self.expansions.filled["outgoing"] = len(outgoing)
        self.expansions.outgoing[: len(outgoing)] = outgoing

    def arrays(self) -> dict[str, Any]:
        return {"refiner": self.refiner, "known": self.expansions.known}
