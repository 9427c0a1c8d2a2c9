"""Routes migrants, holds the shared optima list and the best so far, and decides when to stop."""

from dataclasses import astuple
from typing import Any

import numpy as np

from islands.evolution.convergence import Convergence
from islands.evolution.epochs import Epochs
from islands.evolution.island import scored_individual
from islands.evolution.memetic.divided.sharing import is_divided, merge_changes, patched
from islands.evolution.messages import Bulletin, Changes, Inboxes, Individual, Optimum, Outbox
from islands.evolution.migration import route
from islands.evolution.optima import OptimaList, list_capacity, listing
from islands.evolution.record import Record
from islands.evolution.snapshots import rebuilt
from islands.graphs.dag import arcs_of
from islands.search.findings import Find, Findings
from islands.search.problem import Problem
from islands.search.progress import IslandProgress
from islands.settings.search import IslandSettings
from scoring.units import least_usable

# A search is mature once its later half, or this many generations, gained at most so many nats
# for each variable.
_MATURE_AGE, _MATURE_GAIN = 50, 0.25
_TIE = 1  # nats. The networks of one class may differ by so much, and so do its near twins


class Coordinator:
    """The loop calls `begin`, and then `due` and `absorb` in turn while epochs are under way."""

    def __init__(self, settings: IslandSettings, variables: int, unit: float) -> None:
        self.settings, self.unit = settings, unit
        self.epochs = Epochs(settings, variables)
        self.generation = 0
        self.record = Record(unit)
        self.best: Find | None = None  # that steers the search. The record may know a better one
        self.optima = OptimaList(list_capacity(settings))
        self._variables = variables
        self.islands: list[IslandProgress] = []
        self.seconds = 0.0  # into the search, when the last outboxes came
        self._breeding_islands = settings.breeding_islands(variables)
        self._nat_each = variables * unit  # a gain of one nat for each variable
        self._shared: Individual | None = None  # the network that a divided search works on
        self._base: Individual | None = None  # the same, as the islands began the last whole epoch
        self._mature = False
        self._optima_of_whole_epochs = 0
        self._agreeing = 0  # the islands that have reached the best score, each in its own way
        self._repair_rate = 0.0
        self._convergence = Convergence()

    def begin(self, problem: Problem) -> list[Inboxes]:
        """Returns the epochs that were under way at the checkpoint, to be given out again."""
        self.epochs.begin(problem.scored)
        if self._shared is None and is_divided(problem):
            self._shared = scored_individual(problem.scored.new_scorer(), problem.constraints.start)
            self._base = self._shared.copy()
        return list(map(self._within_budget, self.epochs.under_way()))

    def due(self) -> list[Inboxes]:
        """The epochs to start now. There are none while a stopping rule is met."""
        starting = [] if self.stop_reason() else self.epochs.start_more()
        return list(map(self._within_budget, starting))

    def absorb(self, outboxes: list[Outbox], seconds: float) -> bool:
        """Take in the reports on the oldest epoch, `seconds` into the search.

        Returns whether they cover all of it. If not, nothing that steers the search is changed,
        and the same epoch can be reported again later.
        """
        bulletin = self.epochs.oldest
        self.generation = max(self.generation, min(outbox.generation for outbox in outboxes))
        finds = [outbox.best for outbox in outboxes if outbox.best]
        self.best = max([*finds, self.best] if self.best else finds, key=lambda find: find.merit)
        optima = [optimum for outbox in outboxes for optimum in outbox.optima]
        self.optima.add(optima, least_usable(self.best.score, self._variables))
        base = self._hear(outboxes, [bulletin], seconds)
        self._repair_rate = sum(outbox.repair_rate for outbox in outboxes) / len(outboxes)
        if any(outbox.stopped or outbox.generation < bulletin.until for outbox in outboxes):
            return False

        changes, self._base = self._merge(outboxes), base
        self._optima_of_whole_epochs = len(self.optima)
        self._agreeing = self._count_agreeing(outboxes, self.best.score - _TIE * self.unit)
        self.record.end_epoch(bulletin.epoch, bulletin.until, seconds)
        mean = sum(outbox.mean_score for outbox in outboxes) / len(outboxes)
        self._convergence.note(min(outbox.age for outbox in outboxes), self.best.score, mean)
        self._mature |= self._convergence.reached(_MATURE_AGE, _MATURE_GAIN * self._nat_each)
        expansions = np.concatenate([outbox.expansions for outbox in outboxes])
        news = Bulletin(0, 0, self.best.score, listing(optima), expansions, changes, self._mature)
        emigrants = [outbox.emigrants for outbox in outboxes[: self._breeding_islands]]
        migrants = route(emigrants, self.settings, bulletin.epoch)
        migrants += [[] for _ in outboxes[self._breeding_islands :]]
        self.epochs.finish_oldest(Inboxes(news, migrants))
        return True

    def note_head_start(self, outboxes: list[Outbox], seconds: float) -> None:
        """Record what islands found in the next epoch, when the oldest was cut short for others."""
        self._hear(outboxes, [inboxes.bulletin for inboxes in self.epochs.under_way()], seconds)

    def stop_reason(self) -> str | None:
        """The rule that is met, of those that do not read a clock."""
        settings, tolerance = self.settings, self.settings.tolerance * self._nat_each
        if settings.optima and self._optima_of_whole_epochs >= settings.optima:
            return "optima"
        if settings.patience and self._convergence.reached(settings.patience, tolerance):
            return "convergence"
        if self._have_agreed:
            return "convergence"
        if settings.generations and self.generation >= settings.generations:
            return "generations"
        return None

    def findings(self) -> Findings | None:
        if self.best is None:
            return None
        best, history, trace = self.record.read(self.generation, self.seconds)
        optima = [optimum.find for optimum in self.optima.ranked()]
        found = Findings(best, self.unit, self.generation, self.seconds, history, optima, trace)
        is_agreed = self._have_agreed and best.score <= self.best.score + _TIE * self.unit
        agreeing = self._agreeing if is_agreed else 0
        return found._replace(repair_rate=self._repair_rate, agreeing=agreeing)

    def state(self) -> dict[str, Any]:
        return self.epochs.state() | {
            "generation": self.generation,
            "seconds": self.seconds,
            "best": self.best,
            "optima": self.optima.ranked(),
            "record": self.record.state(),
            "islands": [astuple(island) for island in self.islands],
            "marks": list(self._convergence.marks),
            "age": self._convergence.generation,
            "repair_rate": self._repair_rate,
            "optima_of_whole_epochs": self._optima_of_whole_epochs,
            "agreeing": self._agreeing,
            "shared": self._shared and self._shared.copy(),
            "base": self._base and self._base.copy(),
            "mature": self._mature,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.epochs.restore(state)
        self.generation = state["generation"]
        self.seconds, self.best = state["seconds"], Find(*state["best"])
        self.optima.add(rebuilt(list[Optimum], state["optima"]))
        self.record.restore(state["record"])
        self.islands = [IslandProgress(*island) for island in state["islands"]]
        self._convergence.marks = list(state["marks"])
        self._convergence.generation, self._mature = state["age"], state["mature"]
        self._repair_rate = state["repair_rate"]
        self._optima_of_whole_epochs = state["optima_of_whole_epochs"]
        self._agreeing = state["agreeing"]
        self._shared = state["shared"] and Individual(*state["shared"]).copy()
        self._base = state["base"] and Individual(*state["base"]).copy()

    @property
    def _have_agreed(self) -> bool:
        return 0 < (self.settings.agreement or 0) <= self._agreeing

    def _count_agreeing(self, outboxes: list[Outbox], least: float) -> int:
        """A migrant spreads the best network to all islands, so merely to hold it shows nothing."""
        unaided = {i for i, outbox in enumerate(outboxes) if outbox.unaided_score >= least}
        return len(unaided | {find.island for find in self.optima.scoring(least)})

    def _within_budget(self, inboxes: Inboxes) -> Inboxes:
        if not (budget := self.settings.generations):
            return inboxes
        until = min(inboxes.bulletin.until, max(budget, self.generation))
        return inboxes._replace(bulletin=inboxes.bulletin._replace(until=until))

    def _merge(self, outboxes: list[Outbox]) -> Changes | None:
        if self._shared is None or self.best is None:
            return None
        changes, island = merge_changes(self._shared, [outbox.changes for outbox in outboxes])
        if (score := self._shared.score) > self.best.score:
            self.best = Find(arcs_of(self._shared.dag), score, self.generation, island)
            self.record.add(self.best, self.seconds)
        return changes

    def _hear(
        self, outboxes: list[Outbox], bulletins: list[Bulletin], seconds: float
    ) -> Individual | None:
        """Record the reports on the last of the `bulletins`, which are of epochs under way.

        Returns the shared network, if there is one, as the islands began that epoch.
        """
        record, until = self.record, bulletins[-1].until
        span = record.span_until(until)
        if len(bulletins) > 1:
            span = range(bulletins[-2].until + 1, until + 1)
        record.hear(outboxes, span, self.seconds, seconds)
        base = self._base and patched(self._base, [bulletin.changes for bulletin in bulletins])
        top = max(range(len(outboxes)), key=lambda island: outboxes[island].best_score)
        if base and record.best and outboxes[top].best_score > record.best.score:
            # An island sends only its patches, and may have had more from them than a merge will.
            own = patched(base, [outboxes[top].changes])
            if own.score == outboxes[top].best_score:  # a checkpoint of format 2 had no base
                record.add(Find(arcs_of(own.dag), own.score, until, top), seconds)
        record.note_scores([outbox.best_score for outbox in outboxes])
        self.seconds = seconds
        self.islands = [*map(IslandProgress, record.held, (each.diversity for each in outboxes))]
        return base
