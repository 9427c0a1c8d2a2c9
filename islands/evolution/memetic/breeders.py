"""Chooses the breeder for a kind of table."""

from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.pooled import PoolBreeder, Room
from islands.evolution.memetic.refinement import new_course
from islands.evolution.memetic.stepwise.annealing import StepwiseBreeder
from islands.evolution.messages import Individual
from islands.graphs.rules import Rules
from scoring.jit import Array
from scoring.scorer import ScoredTable, Scorer


def new_breeder(
    scored: ScoredTable,
    scorer: Scorer,
    rules: Rules,
    required: Individual,
    room: Room,
    share: tuple[int, int] = (0, 1),
    partners: Array | None = None,
) -> Breeder:
    """`share` is this one's place among the breeders that divide the survey, and their number.

    A lean table needs `partners`, as `Shared` has them.
    """
    if scored.stepwise:
        partners = partners if scored.lean and partners is not None else required.dag[:0, :1].copy()
        return StepwiseBreeder(scored, scorer, rules, required, partners)
    return PoolBreeder(scorer, scored.new_extender(), rules, required, room, new_course(*share))
