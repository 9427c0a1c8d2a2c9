"""The breeder for a table of labels and numbers, which drafts a new network by regressions alone.

Those take microseconds where counts take a pass over the rows, and they find nearly the same
skeleton. The breeder that it wraps then refines the draft under the true score.
"""

from typing import Any

import numpy as np

from islands.evolution.island import scored_individual
from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.refinement import GROWING
from islands.evolution.memetic.schedules import POLISH, SKETCH, Schedule
from islands.evolution.messages import NO_SCORE, Individual
from scoring.jit import Array, new_record
from scoring.scorer import Scorer

_NEVER = np.iinfo(np.int64).max
_PASSES = 2  # over a draft: one to make it, and one to polish it


class DraftingBreeder(Breeder):
    def __init__(
        self, drafter: Breeder, breeder: Breeder, scorer: Scorer, required: Individual
    ) -> None:
        """The `scorer` and the scores in `required` are those of the `breeder`."""
        super().__init__(required, breeder.course)
        self.turns, self.peak = breeder.turns, breeder.peak
        self._drafter, self._breeder, self._scorer = drafter, breeder, scorer
        self._blank = drafter.peak.copy()
        self._draft = new_record(passes=0, arc_gain=0.0, probing=0.0)  # the passes that are left

    @property
    def last_work(self) -> int:
        return self._breeder.last_work

    def begin(self, start: Individual, schedule: Schedule, arc_gain: float, probing: float) -> None:
        if (start.dag[:, 0] != self._blank.dag[:, 0]).any():
            self._breeder.begin(start, schedule, arc_gain, probing)
            return
        self._draft["passes"], self._draft["arc_gain"] = _PASSES, arc_gain
        self._draft["probing"] = probing
        self._drafter.turns[:] = self.turns
        self._drafter.begin(self._blank, SKETCH, 0, 0)
        self.course["phase"], self.course["peak_score"] = GROWING, NO_SCORE

    def refine(self, until: int, to_beat: int, stream: Array, stop: Array) -> None:
        drafter, draft = self._drafter, self._draft
        if not draft["passes"]:
            self._breeder.refine(until, to_beat, stream, stop)
            return
        before = drafter.work
        drafter.refine(before + until - self.work, _NEVER, stream, stop)
        self.course["work"] += drafter.work - before
        if not drafter.done:
            return
        draft["passes"] -= 1
        network = scored_individual(self._scorer, drafter.peak.dag)
        if not draft["passes"]:
            self._breeder.begin(network, SKETCH, draft["arc_gain"], draft["probing"])
            return
        drafter.begin(drafter.peak.copy(), POLISH, 0, 0)
        self.peak.dag[:], self.peak.scores[:] = network  # so a run that ends now has an answer
        self.course["peak_score"], self.course["peak_work"] = network.score, self.work

    def take_in(self, expansions: Array) -> None:
        self._breeder.take_in(expansions)

    @property
    def outgoing(self) -> Array:
        return self._breeder.outgoing

    def restore_outgoing(self, outgoing: Array) -> None:
        self._breeder.restore_outgoing(outgoing)

    def arrays(self) -> dict[str, Any]:
        return self._breeder.arrays() | {"drafter": self._drafter.arrays(), "draft": self._draft}
