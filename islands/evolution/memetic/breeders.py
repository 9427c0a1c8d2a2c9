"""Chooses the breeder for a kind of table."""

from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.pooled import PoolBreeder, Room
from islands.evolution.memetic.refinement import new_course
from islands.evolution.memetic.stepwise.annealing import StepwiseBreeder
from islands.evolution.messages import Individual
from scoring.jit import Array
from scoring.scorer import ScoredTable, Scorer


def new_breeder(
    scored: ScoredTable,
    scorer: Scorer,
    rules: Array,
    required: Individual,
    room: Room,
    share: tuple[int, int] = (0, 1),
) -> Breeder:
    """`share` is this one's place among the breeders that divide the survey, and their number."""
    if scored.stepwise:
        return StepwiseBreeder(scored, scorer, rules, required)
    return PoolBreeder(scorer, scored.new_extender(), rules, required, room, new_course(*share))
