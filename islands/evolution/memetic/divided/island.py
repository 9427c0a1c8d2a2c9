"""A memetic island that shares one network with the others, and chooses how to improve it."""

from typing import Any

import numpy as np

from islands.evolution.memetic.crossover import differences, merge_patch, new_crosser
from islands.evolution.memetic.divided.cutting import cut_out, new_cutter
from islands.evolution.memetic.divided.regions import HEATS, SIZES, Region, plan_region
from islands.evolution.memetic.divided.scouting import explore, new_scout
from islands.evolution.memetic.divided.sharing import new_changes, new_shared
from islands.evolution.memetic.island import MemeticIsland
from islands.evolution.memetic.refinement import DONE
from islands.evolution.memetic.schedules import Schedule, new_tuner
from islands.evolution.messages import NO_SCORE, Bulletin, Individual, Outbox, Patch
from islands.evolution.snapshots import copy_in, copy_out, rebuilt
from islands.evolution.workspace import Workspace
from islands.graphs.dag import dag_from_arcs
from scoring.jit import new_record

_CHECKING_SHARE, _ROAMING_SHARE = 0.35, 0.2  # of a generation that goes to regions, at most
_LEAST_SHARE = 0.2  # of a mature search's generations, for regions and for breeding
_AGE_PER_PASS = 2
_TUNER_MEMORY, _GAINS_MEMORY = 0.97, 0.998  # at each region, and at each generation
_NEVER = 2**62


class DividedIsland(MemeticIsland):
    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        variables, width = self.required.dag.shape
        self._breeders = self.settings.breeding_islands(variables)
        self._own = slice(index, None, self.settings.islands)  # the variables that it scouts
        self._shared = new_shared(self.scored(self.constraints.start))
        self._network = self._shared.network.copy()  # with this epoch's patches
        self._scout = new_scout(np.arange(variables)[self._own].copy(), width)
        self._extender = workspace.problem.scored.new_extender()
        self._cutter, self._crosser = new_cutter(variables, width), new_crosser(variables)
        self._region: Region | None = None
        self._region_tuner = new_tuner(len(HEATS), len(SIZES))
        self._gains = np.zeros((2, 2))  # of regions and of breeding: fading gain and generations
        self._patches: list[Patch] = []
        self._visits = np.zeros(variables, np.int32)  # by this epoch's regions
        self._agenda = new_record(
            region_work=0,  # of the regions that are finished
            until=0,  # the work at which the generation ends
            breeding=0,  # whether it goes to breeding; if not, to scouting and then to regions
            scouting=1,
            scouting_began=0,  # the scout's work at the start of the generation
            offered=NO_SCORE,  # the shared network's score when it last joined the population
            sent=NO_SCORE,  # the score of the last emigrant
            emigrating=0,
        )

    def state(self) -> dict[str, Any]:
        own = {"patches": list(self._patches), "region": self._region and self._region.state()}
        return super().state() | own | {"divided": copy_out(self._own_arrays())}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        if "divided" in state:  # format 1 has only whole networks, which `_receive` then shares
            copy_in(state["divided"], self._own_arrays())
            self._patches = rebuilt(list[Patch], state["patches"])
            scored = self.workspace.problem.scored
            self._region = state["region"] and Region.restored(scored, state["region"])

    def rehearse(self) -> None:
        super().rehearse()
        self._refine_regions(self._work + 2 * self._start_region().breeder.work)
        self._breed(self._work + 1)
        self._apply(self._start_region().patch())

    def _own_arrays(self) -> dict[str, Any]:
        return {
            "shared": self._shared,
            "network": self._network,
            "scout": self._scout,
            "tuner": self._region_tuner,
            "gains": self._gains,
            "visits": self._visits,
            "agenda": self._agenda,
        }

    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        shared, agenda = self._shared.network, self._agenda
        if agenda["emigrating"]:
            agenda["sent"], agenda["emigrating"] = self._leader, False
        if bulletin.changes:
            self._shared.update(bulletin.changes, self._own)
        self._network.dag[:], self._network.scores[:] = shared.dag, shared.scores
        self._patches, self._visits[:], self._scout.news[:] = [], 0, False
        if self.best.score > shared.score:  # other islands' patches got in the way of this one's
            dag = dag_from_arcs(self.best.arcs, len(shared.dag), self.constraints.most_parents)
            self._apply(differences(shared, self.scored(dag)))
        if self._breeds:
            news, agenda["offered"] = shared.score > agenda["offered"], shared.score
            super()._receive(bulletin, [*migrants, shared] if news and self.members else migrants)

    def _outbox(self) -> Outbox:
        outbox, scouted = super()._outbox(), self._scout.found.variables[self._scout.news]
        partners = np.column_stack([scouted.astype(np.uint16), self._shared.partners[scouted]])
        return outbox._replace(
            best_score=self._top_score,
            emigrants=outbox.emigrants if self._agenda["emigrating"] else [],
            changes=new_changes(self._patches, self._network, partners, self._visits),
        )

    def _evolve(self, bulletin: Bulletin) -> None:
        agenda, stop, until = (
            self._agenda,
            self.workspace.stop,
            bulletin.until * self._generation_work,
        )
        self._go_scouting()  # at first this is the survey, which belongs to no generation
        while self._work < until and not stop[0]:
            if self._work >= agenda["until"]:
                self._plan_generation(bulletin.mature and self.index < self._breeders)
            if agenda["breeding"]:
                self._breed(int(agenda["until"]))
            else:
                self._go_scouting()
                self._refine_regions(int(agenda["until"]))
        self.generation = min(self._clock, bulletin.until)
        # A whole network is a large message, so it goes only if the neighbours cannot know it.
        agenda["emigrating"] = self._leader not in (agenda["sent"], agenda["offered"], NO_SCORE)

    def _plan_generation(self, mature: bool) -> None:
        """A mature search shares its generations out by what regions and breeding have gained."""
        agenda = self._agenda
        if mature:
            rates = self._gains[:, 0] / np.maximum(self._gains[:, 1], 1)
            share = rates[1] / rates.sum() if rates.any() else 0.5
            agenda["breeding"] = self._chance(min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE))
            self._gains *= _GAINS_MEMORY
            self._gains[agenda["breeding"], 1] += 1
        else:
            self._gains[:] = 0
        agenda["until"] = (self._clock + 1) * self._generation_work
        agenda["scouting"], agenda["scouting_began"] = (
            not agenda["breeding"],
            self._scout.course["work"],
        )

    def _go_scouting(self) -> None:
        agenda, found = self._agenda, self._scout.found
        if not agenda["scouting"]:
            return
        began, length = int(agenda["scouting_began"]), self._generation_work * bool(agenda["until"])
        marks = (began + int(share * length) for share in (_CHECKING_SHARE, _ROAMING_SHARE))
        counting = self.scorer, self._extender, self.constraints.rules
        knowledge = self._network, self._shared.partners, self._crosser.walk
        if explore(self._scout, *counting, *knowledge, self.stream, self.workspace.stop, *marks):
            if (better := found.scores > self._network.scores[found.variables]).any():
                self._apply(
                    Patch(found.variables[better], found.genes[better], found.scores[better])
                )
            found.scores[:], agenda["scouting"] = NO_SCORE, False

    def _refine_regions(self, until: int) -> None:
        stop = self.workspace.stop
        while self._work < until and not stop[0]:
            region = self._region or self._start_region()
            breeder = region.breeder
            breeder.refine(breeder.work + until - self._work, _NEVER, self.stream, stop)
            if breeder.done:
                self._region_tuner.credit(self._apply(region.patch()), breeder.work, _TUNER_MEMORY)
                self._agenda["region_work"] += breeder.work
                self._region = None

    def _start_region(self) -> Region:
        size, schedule = plan_region(self._region_tuner, self.stream, self._shared.passes)
        size, rules = min(size, len(self._visits)), self.constraints.rules
        cutout = cut_out(
            self._network, self.required, rules, self._shared, self._cutter, self.stream, size
        )
        self._visits[cutout.members[:size]] += 1
        self._region = Region(self.workspace.problem.scored, cutout)
        self._region.begin(schedule)
        return self._region

    def _apply(self, patch: Patch) -> int:
        """Merge it into the island's copy, and keep what that took for the coordinator."""
        variables, network = patch.variables, self._network
        before = network.dag[variables]
        gain, _ = merge_patch(network, patch, self._crosser)
        if gain:
            changed = (network.dag[variables] != before).any(axis=1)
            self._patches.append(Patch.of(network, variables[changed]))
            self._gains[self._agenda["breeding"], 0] += gain
        return gain

    def _plan(self) -> tuple[Individual, Schedule]:
        if self._life["made"] == 0:  # regions have done what the sketch does on a narrow table
            self._life["made"], self.members = 1, [self._network.copy()]
        return super()._plan()

    def _breed(self, until: int) -> None:
        if not self._breeds:
            self.breeder.course["phase"] = DONE  # the scouts have made the survey
        super()._breed(until)

    def _finish(self, child: Individual) -> None:
        self._apply(differences(self._network, child))
        super()._finish(child)

    def _consider(self, individual: Individual, generation: int) -> None:
        if individual.score >= self._network.score:
            super()._consider(individual, generation)

    @property
    def _work(self) -> int:
        regions = self._agenda["region_work"] + (self._region.breeder.work if self._region else 0)
        return super()._work + int(regions + self._scout.course["work"])

    @property
    def _most_age(self) -> int:
        return super()._most_age + _AGE_PER_PASS * self._shared.passes

    @property
    def _top_score(self) -> int:
        return max(self.best.score, self._network.score)

    @property
    def _arc_gain(self) -> float:
        arcs = int(self._network.dag[:, 0].sum())
        return (self._network.score - self.required.score) / max(arcs, 1)
