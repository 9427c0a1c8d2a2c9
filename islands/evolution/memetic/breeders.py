"""Chooses the breeder for a kind of table."""

from islands.evolution.island import scored_individual
from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.drafting import DraftingBreeder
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
    drafts: bool = False,
) -> Breeder:
    """`share` is this one's place among the breeders that divide the survey, and their number.

    A lean table needs `partners`, as `Shared` has them. A region has no `drafts`, since it never
    begins from nothing.
    """
    no_partners = required.dag[:0, :1].copy()
    if scored.stepwise:
        partners = partners if scored.lean and partners is not None else no_partners
        return StepwiseBreeder(scored, scorer, rules, required, partners)
    pooled = PoolBreeder(scorer, scored.new_extender(), rules, required, room, new_course(*share))
    if scored.draft is None or not drafts:
        return pooled
    rough = scored.draft.new_scorer()
    blank = scored_individual(rough, required.dag)
    drafter = StepwiseBreeder(scored.draft, rough, rules, blank, no_partners)
    return DraftingBreeder(drafter, pooled, scorer, required)
