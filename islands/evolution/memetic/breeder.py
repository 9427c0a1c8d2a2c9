"""What turns a starting network into a refined one. Each kind of table has its own way."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from islands.evolution.memetic.crossover import differences, merge_patch, new_crosser
from islands.evolution.memetic.refinement import DONE
from islands.evolution.memetic.schedules import Schedule
from islands.evolution.messages import Individual
from scoring.jit import Array, Record


class Breeder(ABC):
    """The caller sets `turns`, calls `begin`, calls `refine` until it is `done`, and reads `peak`.

    `course` has at least the fields work, phase, peak_score and peak_work.
    """

    def __init__(self, required: Individual, course: Record) -> None:
        self.course = course
        self.turns = np.arange(len(required.dag))  # an order, to which `begin` keeps close
        self.peak = required.copy()
        self._crosser = new_crosser(len(required.dag))

    @property
    def work(self) -> int:
        """Counted over the island's whole life."""
        return int(self.course["work"])

    @property
    @abstractmethod
    def last_work(self) -> int:
        """That of the latest refinement."""

    @property
    def done(self) -> bool:
        return self.course["phase"] == DONE

    @abstractmethod
    def begin(self, start: Individual, schedule: Schedule, arc_gain: float, probing: float) -> None:
        """`probing` is the work to spend first on parents that help only jointly."""

    @abstractmethod
    def refine(self, until: int, to_beat: int, stream: Array, stop: Array) -> None:
        """Work up to `until`. Returns early if done, stopped, or above `to_beat` after a sweep."""

    def cross(self, one: Individual, other: Individual) -> Individual:
        """At least as good as either."""
        child = one.copy()
        _, work = merge_patch(child, differences(one, other), self._crosser)
        self.course["work"] += work
        return child

    def take_in(self, expansions: Array) -> None:  # noqa: B027 (not every breeder shares counts)
        """Start an epoch with what all islands counted in the last."""

    @property
    def outgoing(self) -> Array:
        """What this one has counted since."""
        return np.empty((0, 2), np.int64)

    def restore_outgoing(self, outgoing: Array) -> None:  # noqa: B027
        """It is not among the `arrays`, because its length varies."""

    @abstractmethod
    def arrays(self) -> dict[str, Any]:
        """The state that kernels update in place."""
