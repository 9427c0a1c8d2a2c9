"""Refine one individual by sweeps of reversals. It can pause after any turn, and go on later.

In a variable's turn it finds better parents, and then moves. The first sweeps are hot, and may put
a toll on every arc: a rough order needs far too many, which are slow and hide the strong ones. The
last sweeps are cold, and go on for as long as they gain.
"""

import math
from typing import Any, NamedTuple

from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.refinement import DONE, GROWING, MOVING
from islands.evolution.memetic.schedules import Schedule
from islands.evolution.memetic.stepwise.layout import (
    Arrangement,
    adopt,
    link_children,
    new_layout,
    spread_out,
)
from islands.evolution.memetic.stepwise.reversals import Reverser, move, new_reverser, regrow
from islands.evolution.messages import NO_SCORE, Individual
from islands.graphs.dag import Walk, sort_topologically
from islands.graphs.rules import Rules
from scoring.bundles import bundle
from scoring.jit import Array, Record, inline, kernel, new_record
from scoring.primitives import copy, rank
from scoring.scorer import ScoredTable, Scorer

_COLD = 0.01  # nats: above the rounding in estimates, so that ties are broken by the seed alone
# The next five are multiples of the price of a coefficient. A wrong order loses little fit but
# needs more arcs, so that price is the scale of all that annealing has to overcome.
_FRESH_TEMPERATURE, _HOTTEST, _LAST_TEMPERATURE = 1.0, 6.0, 0.4
_LEAST_TOLL, _LEAST_GAIN = 0.75, 0.3
_FRESH_SWEEPS, _FRESH_TOLL, _TOLL = 5, 8, 3  # the tolls are multiples of the first temperature
_NARROW = 100  # variables. With more, a new peak is not worth copying after each turn


@bundle
class Annealer(NamedTuple):
    layout: Arrangement
    turns: Array  # int64[variables]: the variables, in the sequence of this sweep
    peak: Individual  # the best that this refinement has passed through
    course: Record


class StepwiseBreeder(Breeder):
    def __init__(
        self,
        scored: ScoredTable,
        scorer: Scorer,
        rules: Rules,
        required: Individual,
        partners: Array,
    ) -> None:
        self._price = price = scored.parameter_price * scorer.unit
        course = new_record(
            work=0,  # counted over the island's whole life
            refinements=0,
            began=0,  # the work at which this one did
            phase=DONE,
            turn=0,  # the next place in `turns`
            temperature=0.0,
            cooling=1.0,  # the factor from one sweep to the next
            coldest=_COLD * scorer.unit,
            hot_sweeps=0,  # that are left
            toll=0,  # on each arc; it halves with each sweep
            least_toll=int(_LEAST_TOLL * price),  # below which it is lifted
            sweep_score=NO_SCORE,  # at the start of this sweep
            least_gain=int(_LEAST_GAIN * price),  # of a cold sweep, for there to be another
            peak_score=NO_SCORE,
            peak_work=0,
        )
        super().__init__(required, course)
        self._annealer = Annealer(new_layout(required), self.turns, self.peak, course)
        self._reverser = new_reverser(
            scorer, scored.new_extender(), rules, partners, required, course
        )

    @property
    def last_work(self) -> int:
        return self.work - int(self.course["began"])

    def begin(self, start: Individual, schedule: Schedule, arc_gain: float, probing: float) -> None:
        course, price = self.course, self._price
        fresh = (start.dag[:, 0] == self._reverser.required.dag[:, 0]).all()
        first = price * (_FRESH_TEMPERATURE if fresh else _HOTTEST * math.sqrt(schedule.heat))
        sweeps = _FRESH_SWEEPS if fresh else schedule.stages
        course["temperature"], course["hot_sweeps"] = max(first, course["coldest"]), sweeps
        last = min(_LAST_TEMPERATURE * price, course["temperature"])
        course["cooling"] = (last / course["temperature"]) ** (1 / max(sweeps - 1, 1))
        # A toll frees an order that is badly wrong, but misleads one that is nearly right.
        course["toll"] = first * (_FRESH_TOLL if fresh else _TOLL * (course["refinements"] % 2))
        course["refinements"], course["began"] = course["refinements"] + 1, self.work
        _load(self._annealer, start, self._crosser.walk, self._reverser.roots)
        course["phase"] = GROWING if fresh else MOVING

    def refine(self, until: int, to_beat: int, stream: Array, stop: Array) -> None:
        _refine(self._annealer, self._reverser, stream, stop, until, to_beat)

    def arrays(self) -> dict[str, Any]:
        layout = self._annealer.layout._asdict()
        del layout["first"], layout["following"]
        return {"annealer": self._annealer._asdict() | {"layout": layout}}


@kernel
def _load(annealer: Annealer, start: Individual, walk: Walk, roots: Array) -> None:
    """Begin at the topological order of `start` that is closest to `annealer.turns`."""
    layout, turns, course = annealer.layout, annealer.turns, annealer.course
    link_children(layout)
    sort_topologically(start.dag, turns, walk)
    for place in range(len(turns)):
        turns[len(turns) - 1 - place] = variable = walk.path[place]
        adopt(layout, variable, start.dag[variable], start.scores[variable])
    spread_out(layout, turns, roots)
    course["turn"], course["sweep_score"], course["peak_score"] = 0, NO_SCORE, NO_SCORE


@kernel
def _refine(
    annealer: Annealer, reverser: Reverser, stream: Array, stop: Array, until: int, to_beat: int
) -> None:
    """Work up to `until`. Returns early if done, stopped, or above `to_beat` after a sweep."""
    layout, turns, course = annealer.layout, annealer.turns, annealer.course
    link_children(layout)
    while course["phase"] != DONE and course["work"] < until and not stop[0]:
        variable, began = turns[course["turn"]], course["work"]
        # Past the rules, it is on the border of a region.
        if variable < len(reverser.rules.kinds) and not reverser.roots[variable]:
            course["work"] += regrow(reverser, layout, variable)
            if course["phase"] == MOVING:
                course["work"] += move(reverser, layout, stream, variable)
        score = layout.total["score"]
        looks = (len(turns) - 1 - course["turn"]) % (1 + len(turns) // _NARROW) == 0
        if looks and score > course["peak_score"] and (not course["hot_sweeps"] or score > to_beat):
            course["peak_score"], course["peak_work"] = score, began
            _copy_changes(layout, annealer.peak)
        course["turn"] += 1
        if course["turn"] == len(turns):
            _end_sweep(annealer, reverser.roots)
            if course["peak_score"] > to_beat:
                return


@inline
def _copy_changes(layout: Arrangement, peak: Individual) -> None:
    for variable in range(len(layout.changed)):
        if layout.changed[variable]:
            copy(layout.network.dag[variable], peak.dag[variable])
            peak.scores[variable], layout.changed[variable] = layout.network.scores[variable], False


@inline
def _end_sweep(annealer: Annealer, roots: Array) -> None:
    layout, course = annealer.layout, annealer.course
    rank(annealer.turns, layout.positions)
    spread_out(layout, annealer.turns, roots)
    course["turn"] = 0
    course["work"] += 100 * len(annealer.turns)
    if course["phase"] == GROWING:
        course["phase"] = MOVING
    elif course["hot_sweeps"]:
        course["hot_sweeps"] -= 1
        course["temperature"] *= course["cooling"]
        course["toll"] = course["toll"] // 2 if course["toll"] > 2 * course["least_toll"] else 0
        if not course["hot_sweeps"]:
            course["temperature"], course["toll"] = course["coldest"], 0
    elif layout.total["score"] <= course["sweep_score"] + course["least_gain"]:
        course["phase"] = DONE
    course["sweep_score"] = layout.total["score"]
