"""The part of an island that improves the network which all islands share.

Each generation goes to scouting and then to regions or, once the search is mature, perhaps to the
island's own breeding. Whatever gains becomes a patch for the coordinator.

A region cannot change the order of the variables around it, and on dense or nearly deterministic
networks the last large gains need just that. So the first few islands lead: they breed at once.
"""

from typing import Any

import numpy as np

from islands.evolution.island import score_genes, scored_individual
from islands.evolution.memetic.crossover import differences, merge_patch, new_crosser
from islands.evolution.memetic.divided.cutting import cut_out, new_cutter
from islands.evolution.memetic.divided.regions import HEATS, SIZES, Region, plan_region
from islands.evolution.memetic.divided.scouting import explore, new_scout
from islands.evolution.memetic.divided.sharing import MOST_PARTNERS, new_changes, new_shared
from islands.evolution.memetic.divided.sifting import sift
from islands.evolution.memetic.schedules import new_tuner
from islands.evolution.messages import NO_SCORE, Changes, Individual, Patch
from islands.evolution.snapshots import copy_in, copy_out, rebuilt
from islands.evolution.workspace import Workspace
from islands.graphs.dag import dag_from_arcs
from islands.search.findings import Find
from scoring.jit import Array, new_record
from scoring.random_streams import draw_uniform
from scoring.scorer import MOST_POOLED_PARTNERS, Scorer

_CHECKING_SHARE, _ROAMING_SHARE = 0.35, 0.2  # of a generation that goes to regions, at most
_SIFTING_SHARE, _ROWS_PER_PARTNER = 0.5, 5  # on a lean table
_MOST_LED = 3000  # discrete variables. With more, counting for whole networks takes too long
_PER_LEADER, _MOST_LEADERS = 4, 4  # islands. Several leaders share their counts, and so are quicker
_LEAST_SHARE = 0.2  # of a mature search's generations, for regions and for breeding
_TUNER_MEMORY, _GAINS_MEMORY = 0.97, 0.998  # at each region, and at each generation
_NEVER = 2**62


class Division:
    def __init__(
        self, workspace: Workspace, index: int, scorer: Scorer, stream: Array, generation_work: int
    ) -> None:
        """It shares its island's `scorer` and random `stream`."""
        self._problem, self._stop = workspace.problem, workspace.stop
        self._scorer, self._stream, self.generation_work = scorer, stream, generation_work
        self._required = scored_individual(scorer, self._problem.constraints.required)
        variables, width = self._required.dag.shape
        self._own = slice(index, None, workspace.settings.islands)  # the variables that it scouts
        scored, partners = self._problem.scored, MOST_PARTNERS
        if scored.lean:
            partners = min(MOST_POOLED_PARTNERS, 1 + scored.row_count // _ROWS_PER_PARTNER)
        self.is_led = scored.regresses or variables < _MOST_LED
        leaders = min(max(workspace.settings.islands // _PER_LEADER, 1), _MOST_LEADERS)
        self.leads = self.is_led and index < (1 if scored.regresses else leaders)
        start = scored_individual(scorer, self._problem.constraints.start)
        self.shared = new_shared(start, partners)
        self.network = self.shared.network.copy()  # with this epoch's patches
        self._scout = new_scout(np.arange(variables)[self._own].copy(), start.dag)
        self._extender = self._problem.scored.new_extender()
        self._cutter, self._crosser = new_cutter(variables, width), new_crosser(variables)
        self._region: Region | None = None
        self._tuner = new_tuner(len(HEATS), len(SIZES))
        self._gains = np.zeros((2, 2))  # of regions and of breeding: fading gain and generations
        self._patches: list[Patch] = []
        self._visits = np.zeros(variables, np.int32)  # by this epoch's regions
        self._agenda = new_record(
            region_work=0,  # of the regions that are finished
            until=0,  # the island's work at which the generation ends
            breeding=0,  # whether it goes to breeding; if not, to scouting and then to regions
            scouting=1,
            scouting_began=0,  # the scout's work at the start of the generation
            offered=NO_SCORE,  # the shared network's score when it last joined the population
            sent=NO_SCORE,  # the score of the last emigrant
            emigrating=0,
        )

    @property
    def work(self) -> int:
        regions = self._agenda["region_work"] + (self._region.breeder.work if self._region else 0)
        return int(regions + self._scout.course["work"])

    @property
    def until(self) -> int:
        return int(self._agenda["until"])

    @property
    def breeding(self) -> bool:
        return bool(self._agenda["breeding"])

    @property
    def emigrating(self) -> bool:
        return bool(self._agenda["emigrating"])

    def state(self) -> dict[str, Any]:
        region = self._region and self._region.state()
        own = {"patches": list(self._patches), "region": region}
        return own | {"divided": copy_out(self._arrays())}

    def restore(self, state: dict[str, Any]) -> None:
        copy_in(state["divided"], self._arrays())
        self._patches, region = rebuilt(list[Patch], state["patches"]), state["region"]
        self._region = region and Region.restored(self._problem.scored, region)

    def rehearse(self) -> None:
        self.refine_regions(self.work + 2 * self._start_region().breeder.work)
        self._apply(self._rescored(self._start_region().patch()))

    def begin_epoch(self, changes: Changes | None, best: Find, leader: int) -> None:
        """`best` is the island's own best network, and `leader` the score of its fittest member."""
        shared, agenda = self.shared.network, self._agenda
        if agenda["emigrating"]:
            agenda["sent"], agenda["emigrating"] = leader, False
        if changes:
            self.shared.update(changes, self._own)
        self.network.dag[:], self.network.scores[:] = shared.dag, shared.scores
        self._patches, self._visits[:], self._scout.news[:] = [], 0, False
        if best.score > shared.score:  # other islands' patches got in the way of this one's
            dag = dag_from_arcs(best.arcs, len(shared.dag), self._problem.constraints.most_parents)
            self.take_from(scored_individual(self._scorer, dag))

    def news(self) -> list[Individual]:
        """The shared network, for the island's population, if it has gained since the last time."""
        shared, agenda = self.shared.network, self._agenda
        gained, agenda["offered"] = shared.score > agenda["offered"], shared.score
        return [shared] if gained else []

    def end_epoch(self, leader: int) -> None:
        """A whole network is a large message, so it goes only if the neighbours cannot know it."""
        agenda = self._agenda
        agenda["emigrating"] = leader not in (agenda["sent"], agenda["offered"], NO_SCORE)

    def changes(self) -> Changes:
        scouted = self._scout.found.variables[self._scout.news]
        partners = self.shared.partners[scouted]
        partners = np.column_stack([scouted.astype(partners.dtype), partners])
        return new_changes(self._patches, self.network, partners, self._visits)

    def plan_generation(self, generation: int, mature: bool) -> None:
        """A mature search shares its generations out by what regions and breeding have gained."""
        agenda = self._agenda
        if mature:
            rates = self._gains[:, 0] / np.maximum(self._gains[:, 1], 1)
            share = rates[1] / rates.sum() if rates.any() else 0.5
            share = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
            agenda["breeding"] = draw_uniform(self._stream) < share
            self._gains *= _GAINS_MEMORY
            self._gains[agenda["breeding"], 1] += 1
        else:
            self._gains[:], agenda["breeding"] = 0, self.leads
        agenda["until"] = generation * self.generation_work
        agenda["scouting"] = not (mature and self.breeding)
        agenda["scouting_began"] = self._scout.course["work"]

    def scout(self) -> None:
        agenda, found = self._agenda, self._scout.found
        if not agenda["scouting"]:
            return
        began, length = int(agenda["scouting_began"]), self.generation_work * bool(self.until)
        if self._problem.scored.lean:
            return self._sift(began, length)
        shares = _CHECKING_SHARE, 0 if self.breeding else _ROAMING_SHARE
        marks = (began + int(share * length) for share in shares)
        counting = self._scorer, self._extender, self._problem.constraints.rules
        knowledge = self.network, self.shared.partners, self._crosser.walk
        if explore(self._scout, *counting, *knowledge, self._stream, self._stop, *marks):
            if (better := found.scores > self.network.scores[found.variables]).any():
                self._apply(Patch(*(part[better] for part in found)))
            found.scores[:], agenda["scouting"] = NO_SCORE, False

    def _sift(self, began: int, length: int) -> None:
        """Here the survey takes long, so it counts as work, and has whole generations."""
        scout, problem = self._scout, self._problem
        surveying = scout.course["turns"] < len(scout.found.variables)
        until = began + int(length * (1 if surveying else _SIFTING_SHARE))
        known = problem.scored, problem.constraints.rules, self.network.dag, self.shared.partners
        self._agenda["scouting"] = not sift(scout, *known, self._cutter, self._stop, until)

    def refine_regions(self, until: int) -> None:
        """Until its own `work` is that much."""
        while self.work < until and not self._stop[0]:
            region = self._region or self._start_region()
            breeder = region.breeder
            breeder.refine(breeder.work + until - self.work, _NEVER, self._stream, self._stop)
            if breeder.done:
                gain = self._apply(self._rescored(region.patch()))
                self._tuner.credit(gain, breeder.work, _TUNER_MEMORY)
                self._agenda["region_work"] += breeder.work
                self._region = None

    def take_from(self, whole: Individual) -> None:
        """Patch the network with whatever in another gains."""
        self._apply(differences(self.network, whole))

    def _start_region(self) -> Region:
        size, schedule = plan_region(self._tuner, self._stream, self.shared.passes)
        size, rules = min(size, len(self._visits)), self._problem.constraints.rules
        known = self.network, self._required, rules, self.shared
        cutout = cut_out(*known, self._cutter, self._stream, size)
        self._visits[cutout.members[:size]] += 1
        self._region = Region(self._problem.scored, cutout)
        self._region.begin(schedule)
        return self._region

    def _rescored(self, patch: Patch) -> Patch:
        """A regression rounds otherwise in a region, whose columns are in another order."""
        if self._problem.scored.regresses:
            score_genes(self._scorer, *patch)
        return patch

    def _apply(self, patch: Patch) -> int:
        """Merge it into the island's copy, and keep what that took for the coordinator."""
        variables, network = patch.variables, self.network
        before = network.dag[variables]
        gain, _ = merge_patch(network, patch, self._crosser)
        if gain:
            changed = (network.dag[variables] != before).any(axis=1)
            self._patches.append(Patch.of(network, variables[changed]))
            self._gains[self._agenda["breeding"], 0] += gain
        return gain

    def _arrays(self) -> dict[str, Any]:
        own = {name: getattr(self, f"_{name}") for name in ("scout", "tuner", "gains", "visits")}
        return own | {"shared": self.shared, "network": self.network, "agenda": self._agenda}
