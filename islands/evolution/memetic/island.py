"""One memetic population: what to refine next, and what to keep of it."""

from functools import cached_property
from typing import Any

import numpy as np

from islands.evolution.island import Island
from islands.evolution.memetic.breeder import Breeder
from islands.evolution.memetic.breeders import new_breeder
from islands.evolution.memetic.divided.division import Division
from islands.evolution.memetic.divided.sharing import is_divided
from islands.evolution.memetic.opening import Opening
from islands.evolution.memetic.pooled import room_for_whole
from islands.evolution.memetic.refinement import DONE, shuffle_turns
from islands.evolution.memetic.schedules import (
    FRESH,
    POLISH,
    SKETCH,
    Schedule,
    new_tuner,
    offspring_schedule,
)
from islands.evolution.messages import NO_SCORE, Bulletin, Individual, Outbox
from islands.evolution.workspace import Workspace
from islands.graphs.dag import arcs_of
from islands.search.findings import Find
from islands.settings.aims import very_wide
from islands.settings.search import MemeticSettings
from scoring.jit import Array, new_record
from scoring.random_streams import draw_uniform
from scoring.scorer import ScoredTable

_TUNER_MEMORY = 0.8
_LEAST_TRIES = 8  # offspring without gain, before a population counts as stalled
# Convergence counts at most this many generations for one individual. Otherwise a table on which
# one takes long would seem to have converged before a second was made.
_AGE_PER_INDIVIDUAL, _AGE_PER_PASS = 10, 2  # the latter for regions
_AGE_PER_LED = 20  # of a leader's where labels are counted, whose offspring gain little
_PROBING_STEP, _MOST_PROBING = 0.03, 0.5  # shares of the work; more the longer nothing improves


def generation_work(scored: ScoredTable) -> int:
    """The work in one generation, which is a few milliseconds' worth.

    That is enough to outweigh an exchange of messages, and little enough to share counts soon.
    """
    least = min(5000 * scored.variables**2, 2_500_000)  # a narrow table needs little work
    if very_wide(scored.variables):  # where a message takes long too
        return 4000 * scored.variables
    return min(max(scored.sweep_work // 3, least), 12_000_000)


class MemeticIsland(Island):
    """It has a `breeder` that suits the table, and may have a `division` and an opening."""

    settings: MemeticSettings

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        problem = workspace.problem
        self.required = self.scored(self.constraints.required)
        self.members: list[Individual] = []  # best first
        self._founders: list[Find] = []  # the first individuals that were not bred
        self._unaided_score = NO_SCORE  # of the best individual that it made from nothing
        self._tuner = new_tuner()
        self._generation_work = generation_work(problem.scored)
        self._regresses = problem.scored.regresses
        self._origin = self.required.copy()  # of the individual being refined
        self._elite = self.required.copy()  # every individual so far, crossed together
        self._life = new_record(
            made=0,
            bred=0,  # whether the individual being refined is an offspring
            fresh=len(FRESH) - 1,  # individuals still to make from nothing
            last_work=0,
            best_before=NO_SCORE,  # the individual being refined
            idle=0,  # individuals since the island's best rose
            stalled=0,  # individuals since the population's best rose
            gained_at=0,  # and the generation when it did
        )
        self.division: Division | None = None
        if is_divided(problem):
            work = self._generation_work
            self.division = Division(workspace, index, self.scorer, self.stream, work)
        opens = problem.scored.stepwise and not self._follows
        self._opening = Opening(bool(self.division)) if opens else None

    @cached_property
    def breeder(self) -> Breeder:
        """It holds most of the island's memory, so it is made only when it is first needed."""
        scored, rules = self.workspace.problem.scored, self.constraints.rules
        room = room_for_whole(self.settings, self.required)
        share = self.index, self.settings.islands
        partners = self.division.shared.partners if self.division else None
        return new_breeder(
            scored, self.scorer, rules, self.required, room, share, partners, drafts=True
        )

    def population(self) -> tuple[Array, Array]:
        return np.array([m.dag for m in self.members]), np.array([m.scores for m in self.members])

    def finds(self) -> list[Find]:
        """Breeding makes the members alike, and an ensemble gains from networks that differ."""
        return super().finds() + self._founders

    def state(self) -> dict[str, Any]:
        own = {"members": list(self.members), "founders": list(self._founders)}
        own["unaided_score"] = self._unaided_score
        own |= self.division.state() if self.division else {}
        return super().state() | own | ({"outgoing": self.breeder.outgoing} if self._breeds else {})

    def restore(self, state: dict[str, Any]) -> None:
        if "outgoing" in state:
            self.breeder.restore_outgoing(state["outgoing"])
        super().restore(state)
        self.members = [Individual(*member).copy() for member in state["members"]]
        self._founders = [Find(*founder) for founder in state["founders"]]
        self._unaided_score = state["unaided_score"]
        if self.division:
            self.division.restore(state)

    def rehearse(self) -> None:
        self._generation_work = 1
        if self.division:
            self.division.generation_work = 1
        super().rehearse()
        self._cross(self.required, self.required)
        self._chance(0)
        if self.division:
            self.division.rehearse()
            self._breed(self._work + 1)
        drafts = self.workspace.problem.scored.draft is not None
        while drafts and self._life["made"] < 3:  # until the pool has refined a draft
            self._breed(self._work + 1)

    def _arrays(self) -> dict[str, Any]:
        own: dict[str, Any] = {"tuner": self._tuner, "origin": self._origin, "elite": self._elite}
        own |= self.breeder.arrays() if self._breeds else {}
        own |= {"opening": self._opening.record} if self._opening else {}
        return super()._arrays() | own | {"life": self._life}

    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        if self.division:
            self.division.begin_epoch(bulletin.changes, self.best, self._leader)
            if not self._breeds:
                return
            news = self.division.news()
            migrants = [*migrants, *news] if self.members else migrants
        self.breeder.take_in(bulletin.expansions)
        self.members = [member for member in self.members if not self._is_listed(member)]
        for migrant in map(Individual.copy, migrants):  # Ray's arrays are read-only
            if self._is_new(migrant):
                if self.members and self.settings.crossover_rate:
                    migrant = self._cross(migrant, self.members[0])
                self._admit(migrant)

    def _outbox(self) -> Outbox:
        outbox = super()._outbox()._replace(unaided_score=self._unaided_score)
        if self._most_age < self.generation:
            # With individuals this slow, a wait for the mean to catch up would double the run.
            outbox = outbox._replace(age=self._most_age, mean_score=self._top_score)
        if division := self.division:
            emigrants, changes = outbox.emigrants if division.emigrating else [], division.changes()
            outbox = outbox._replace(
                best_score=self._top_score,
                mean_score=self._top_score,  # a population that starts late is no sign of progress
                emigrants=emigrants,
                changes=changes,
            )
        return outbox._replace(expansions=self.breeder.outgoing) if self._breeds else outbox

    def _evolve(self, bulletin: Bulletin) -> None:
        stop, until = self.workspace.stop, bulletin.until * self._generation_work
        if self._opening and self._opening.free:
            self._breed(self._opening.budget)
            if stop[0]:
                return
            self._opening.record["work"] = self.breeder.work
        if self.division:
            may_breed = self.index < self.settings.breeding_islands(len(self.required.dag))
            self._divide(self.division, until, bulletin.mature and may_breed)
        else:
            if self.epoch == 0:  # the survey, which counts as no work
                self.breeder.refine(1, NO_SCORE, self.stream, stop)
            self._breed(until)
        self.generation = min(self._clock, bulletin.until)

    def _divide(self, division: Division, until: int, mature: bool) -> None:
        division.scout()  # at first this is the survey, which belongs to no generation
        while self._work < until and not self.workspace.stop[0]:
            if self._work >= division.until:
                division.plan_generation(self._clock + 1, mature)
            division.scout()
            if not division.breeding:
                division.refine_regions(division.work + division.until - self._work)
            elif self._work < division.until:
                self._breed(division.until)
        division.end_epoch(self._leader)

    def _breed(self, until: int) -> None:
        """Refine one individual after another, until the island's work reaches `until`."""
        if self.division and not self._breeds:
            self.breeder.course["phase"] = DONE  # the scouts have made the survey
        breeder, course, stop = self.breeder, self.breeder.course, self.workspace.stop
        other_work = self._work - breeder.work
        while self._has_work_before(until) and not stop[0]:
            if breeder.done:
                self._begin()
            breeder.refine(until - other_work, self._top_score, self.stream, stop)
            if course["peak_score"] > self._top_score:
                found_in = self._generation_at(int(course["peak_work"]) + other_work) + 1
                self._consider(breeder.peak, found_in)
            if breeder.done:
                self._finish(breeder.peak.copy())

    def _has_work_before(self, until: int) -> bool:
        settled = self._opening and self._opening.free and not self._opening.under_way
        return self._work < until and not settled

    def _generation_at(self, work: int) -> int:
        return -1 if self._opening and self._opening.free else work // self._generation_work

    def _consider(self, individual: Individual, generation: int) -> None:
        if not self.division or individual.score >= self.division.network.score:
            super()._consider(individual, generation)

    @property
    def _breeds(self) -> bool:
        return "breeder" in vars(self)

    @property
    def _work(self) -> int:
        bred = self.breeder.work if self._breeds else 0
        opened = int(self._opening.record["work"]) if self._opening else 0
        return bred - opened + (self.division.work if self.division else 0)

    @property
    def _clock(self) -> int:
        """The generation by counted work, which unlike `generation` no budget cuts short."""
        return max(self._generation_at(self._work), 0)

    @property
    def _most_age(self) -> int:
        age, division = _AGE_PER_INDIVIDUAL * int(self._life["made"]), self.division
        if not division or (division.leads and self._regresses):
            return age
        if division.leads:
            return _AGE_PER_LED * int(self._life["made"])
        return self.generation if division.is_led else age + _AGE_PER_PASS * division.shared.passes

    @property
    def _follows(self) -> bool:
        """Whether it begins with regions."""
        return bool(self.division and not self.division.leads)

    @property
    def _top_score(self) -> int:
        """That of the best network that the island knows."""
        return max(self.best.score, self.division.network.score if self.division else NO_SCORE)

    @property
    def _arc_gain(self) -> float:
        """What the average arc of a good network gains, which is the scale of temperatures."""
        score, arcs = self.best.score, len(self.best.arcs)
        if self.division and self.division.network.score > score:
            score, arcs = self.division.network.score, int(self.division.network.dag[:, 0].sum())
        return (score - self.required.score) / max(arcs, 1)

    def _begin(self) -> None:
        life = self._life
        life["bred"], life["best_before"] = False, self._top_score
        start, schedule = self._plan()
        life["made"] += 1
        self._origin = start.copy()
        probing = min(_PROBING_STEP * (1 + life["idle"]), _MOST_PROBING) * life["last_work"]
        shuffle_turns(self.breeder.turns, self.stream)
        self.breeder.begin(start, schedule, max(self._arc_gain, 0), probing)

    def _plan(self) -> tuple[Individual, Schedule]:
        life = self._life
        if self.division and self._follows and life["made"] == 0:  # regions have made the sketch
            life["made"], self.members = 1, [self.division.network.copy()]
        if self._opening and self._opening.under_way and self.members:
            size = len(self.required.dag), len(self.best.arcs)
            return self.members[0], self._opening.polish(*size, int(life["made"]))
        if life["made"] == 0:
            return self.scored(self.constraints.start), SKETCH
        if life["made"] == 1 and self.members:
            return self.members[0], POLISH
        if life["fresh"] > 0 or not self.members or self._chance(self.settings.restart_rate):
            life["fresh"] -= 1
            return self.required, FRESH[(self.index + life["made"]) % len(FRESH)]
        life["bred"], start = True, self._select()
        if self._chance(self.settings.crossover_rate):
            start = self._cross(start, self._select())
        return start, offspring_schedule(self._tuner, self.stream)

    def _finish(self, child: Individual) -> None:
        life, leader = self._life, self._leader
        if self.division:
            self.division.take_from(child)
        life["last_work"] = self.breeder.last_work
        if not life["bred"] and life["made"] > 1:  # the first is only a sketch
            self._keep_founder(child)
            if self._origin.score == self.required.score:
                self._unaided_score = max(self._unaided_score, child.score)
        if self.settings.crossover_rate:
            if life["bred"]:  # annealing gains in some places and loses in others
                child = self._cross(child, self._origin)
            self._elite = self._cross(child, self._elite)
        if life["bred"]:
            self._tuner.credit(child.score - self._origin.score, life["last_work"], _TUNER_MEMORY)
        self._admit(child)
        life["idle"] = 0 if self._top_score > life["best_before"] else life["idle"] + 1
        if self._opening:
            self._opening.note_individual(int(life["idle"]))
        life["stalled"] += 1
        if self._leader > leader:
            life["stalled"], life["gained_at"] = 0, self._clock
        waited = self._clock - life["gained_at"] >= self.settings.stall_generations
        if waited and life["stalled"] >= _LEAST_TRIES and self.members and self.settings.niching:
            self._list_optimum(self.members[0], self._clock)
            self.members, life["stalled"], life["fresh"] = [], 0, len(FRESH)

    @property
    def _leader(self) -> int:
        return self.members[0].score if self.members else NO_SCORE

    def _select(self) -> Individual:
        """By rank, as `ga.operators.select_rank` does (Brouard et al., Eq. 5)."""
        count = len(self.members)
        one, other = (int(draw_uniform(self.stream) * among) for among in (count + 1, count))
        return self.members[min(one, other + (other >= one))]

    def _chance(self, rate: float) -> bool:
        return draw_uniform(self.stream) < rate

    def _cross(self, one: Individual, other: Individual) -> Individual:
        child = self.breeder.cross(one, other)
        self._consider(child, self._clock)
        return child

    def _is_new(self, individual: Individual) -> bool:
        return all(member.score != individual.score for member in self.members)

    def _keep_founder(self, individual: Individual) -> None:
        known = [founder.score for founder in self._founders]
        if len(known) < self.settings.population and individual.score not in known:
            arcs = arcs_of(individual.dag)
            self._founders.append(Find(arcs, individual.score, self._clock, self.index))

    def _admit(self, individual: Individual) -> None:
        if self._is_new(individual) and not self._is_listed(individual):
            ranked = sorted([*self.members, individual], key=lambda member: -member.score)
            self.members = ranked[: self.settings.population]
