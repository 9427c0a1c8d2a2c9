"""The machinery that turns a starting network into a refined one, within a memory bound."""

from typing import Any

import numpy as np

from islands.evolution.memetic.crossover import MOST_BLOCK, cross_blocks
from islands.evolution.memetic.expansions import new_expansions, take_in
from islands.evolution.memetic.growth import Grower
from islands.evolution.memetic.orders import new_order
from islands.evolution.memetic.pool import gene_bytes, new_pool
from islands.evolution.memetic.refinement import DONE, Refiner, load, new_course, refine
from islands.evolution.memetic.schedules import Schedule
from islands.evolution.messages import Individual
from islands.graphs.dag import new_walk
from islands.search.problem import Problem
from islands.settings.search import MemeticSettings
from scoring.jit import Array, frozen
from scoring.scorer import Scorer

_LAST_TEMPERATURE = 2  # nats
_MOST_SHARED_BYTES = 8 << 20  # by all islands in one epoch


class Breeder:
    def __init__(
        self,
        problem: Problem,
        settings: MemeticSettings,
        scorer: Scorer,
        required: Individual,
        island: int,
    ) -> None:
        variables, width = required.dag.shape
        # Of an island's memory: 6/16 for its pool, 8/16 for expansions, 2/16 for the score cache.
        part = (settings.memory_mb << 20) // settings.islands // 16
        capacity = max(min(settings.pool_size, 6 * part // variables // gene_bytes(width)), 8)
        pool, self.index = new_pool(required, capacity)
        order, self._events = new_order(required, capacity)
        self.course = new_course(island, settings.islands)
        self.refiner = Refiner(pool, order, np.arange(variables), required.copy(), self.course)
        self.expansions = new_expansions(
            7 * part, min(part, _MOST_SHARED_BYTES // settings.islands)
        )
        self.grower = Grower(
            scorer,
            problem.scored.new_extender(),
            self.expansions,
            problem.constraints.rules,
            required,
            np.zeros((2, width), np.uint16),
        )
        self._walk = new_walk(variables)

    @property
    def work(self) -> int:
        """Counted over the island's whole life."""
        return int(self.course["work"])

    @property
    def done(self) -> bool:
        return self.course["phase"] == DONE

    def begin(
        self, start: Individual, schedule: Schedule, arc_gain: float, probing: float, stream: Array
    ) -> None:
        """`probing` is the work to spend first on parents that help only jointly."""
        first = schedule.heat * arc_gain
        last = min(_LAST_TEMPERATURE * self.grower.scorer.unit, first)
        course = self.course
        course["temperature"], course["probe_work"] = first, probing
        course["stages"], course["sweeps"] = schedule.stages, schedule.sweeps
        course["cold_stages"] = schedule.cold_stages
        course["cooling"] = (last / first) ** (1 / max(schedule.stages - 1, 1)) if first else 1
        load(self.refiner, start, stream, self._walk)

    def refine(self, until: int, to_beat: int, stream: Array, stop: Array) -> None:
        refine(self.refiner, self.grower, self.index, self._events, stream, stop, until, to_beat)

    def cross(self, one: Individual, other: Individual) -> Individual:
        """At least as good as either."""
        base, donor = (other, one) if one.score < other.score else (one, other)
        child, block = base.copy(), np.empty(MOST_BLOCK, np.int64)
        self.course["work"] += cross_blocks(child, base.copy(), donor, block, self._walk)
        return child

    def take_in(self, expansions: Array) -> None:
        """Start an epoch with what all islands counted in the last."""
        self.expansions.filled["outgoing"] = 0
        take_in(self.expansions, frozen(expansions))

    @property
    def outgoing(self) -> Array:
        return self.expansions.outgoing[: self.expansions.filled["outgoing"]].copy()

    def state(self) -> dict[str, Any]:
        """What `arrays` leaves out because its length varies."""
        return {"outgoing": self.outgoing}

    def restore(self, state: dict[str, Any]) -> None:
        self.expansions.filled["outgoing"] = rows = len(state["outgoing"])
        self.expansions.outgoing[:rows] = state["outgoing"]

    def arrays(self) -> dict[str, Any]:
        return {"refiner": self.refiner, "known": self.expansions.known}
