"""Routes migrants, holds the shared optima list and the best so far, and decides when to stop."""

import time
from dataclasses import astuple
from typing import Any

import numpy as np

from islands.evolution.convergence import Convergence
from islands.evolution.epochs import Epochs
from islands.evolution.island import scored_individual
from islands.evolution.memetic.divided.sharing import is_divided, merge_changes
from islands.evolution.messages import (
    Bulletin,
    Changes,
    Inboxes,
    Individual,
    Optimum,
    Outbox,
)
from islands.evolution.migration import route
from islands.evolution.optima import OptimaList, list_capacity, listing
from islands.evolution.snapshots import rebuilt
from islands.evolution.trace import Point, Trace
from islands.graphs.dag import arcs_of
from islands.search.findings import Find, Findings
from islands.search.problem import Problem
from islands.search.progress import HistoryRow, IslandProgress
from islands.settings.search import IslandSettings
from scoring.units import least_usable

# A search is mature once its later half, or this many generations, gained at most so many nats
# for each variable.
_MATURE_AGE, _MATURE_GAIN = 50, 0.25
_NOT_IN_FORMAT_1 = {
    "age": 0,
    "repair_rate": 0.0,
    "optima_of_whole_epochs": 0,
    "shared": None,
    "mature": False,
}


class Coordinator:
    """The loop calls `begin`, and then `due` and `absorb` in turn while epochs are under way."""

    def __init__(self, settings: IslandSettings, variables: int, unit: float) -> None:
        self.settings, self.unit = settings, unit
        self.epochs = Epochs(settings, variables)
        self.generation = 0
        self.best: Find | None = None
        self.optima = OptimaList(list_capacity(settings))
        self._variables = variables
        self.history: list[HistoryRow] = []
        self.islands: list[IslandProgress] = []
        self.seconds = 0.0  # into the search, when the last outboxes came
        self._breeding_islands = settings.breeding_islands(variables)
        self._nat_each = variables * unit  # a gain of one nat for each variable
        self._shared: Individual | None = None  # the network that a divided search works on
        self._mature = False
        self._optima_of_whole_epochs = 0
        self._trace = Trace()
        self._repair_rate = 0.0
        self._convergence = Convergence()

    def begin(self, problem: Problem) -> list[Inboxes]:
        """Returns the epochs that were under way at the checkpoint, to be given out again."""
        self.epochs.begin(problem.scored)
        if self._shared is None and is_divided(problem):
            self._shared = scored_individual(problem.scored.new_scorer(), problem.constraints.start)
        return list(map(self._within_budget, self.epochs.under_way()))

    def due(self) -> list[Inboxes]:
        """The epochs to start now. There are none while a stopping rule is met."""
        return (
            [] if self.stop_reason() else list(map(self._within_budget, self.epochs.start_more()))
        )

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
        self._extend_history(outboxes, seconds)
        self.islands = [IslandProgress(o.best_score / self.unit, o.diversity) for o in outboxes]
        self._repair_rate = sum(outbox.repair_rate for outbox in outboxes) / len(outboxes)
        if any(outbox.stopped or outbox.generation < bulletin.until for outbox in outboxes):
            return False

        changes = self._merge(outboxes)
        self._optima_of_whole_epochs = len(self.optima)
        self._trace.extend(bulletin.epoch, self._trace_point(), outboxes, self.unit)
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

    def stop_reason(self) -> str | None:
        """The rule that is met, of those that do not read a clock."""
        settings, tolerance = self.settings, self.settings.tolerance * self._nat_each
        if settings.optima and self._optima_of_whole_epochs >= settings.optima:
            return "optima"
        if settings.patience and self._convergence.reached(settings.patience, tolerance):
            return "convergence"
        if settings.generations and self.generation >= settings.generations:
            return "generations"
        return None

    def findings(self) -> Findings | None:
        if self.best is None:
            return None
        return Findings(
            self.best,
            self.unit,
            self.generation,
            self.seconds,
            list(self.history),
            optima=[optimum.find for optimum in self.optima.ranked()],
            trace=self._trace.rows(self._trace_point()),
            repair_rate=self._repair_rate,
        )

    def state(self) -> dict[str, Any]:
        return self.epochs.state() | {
            "generation": self.generation,
            "seconds": self.seconds,
            "best": self.best,
            "optima": self.optima.ranked(),
            "history": list(self.history),
            "islands": [astuple(island) for island in self.islands],
            "marks": list(self._convergence.marks),
            "trace": list(self._trace.points),
            "trace_every": self._trace.every,
            "age": self._convergence.generation,
            "repair_rate": self._repair_rate,
            "optima_of_whole_epochs": self._optima_of_whole_epochs,
            "shared": self._shared and self._shared.copy(),
            "mature": self._mature,
        }

    def restore(self, state: dict[str, Any]) -> None:
        state = _NOT_IN_FORMAT_1 | state
        self.epochs.restore(state)
        self.generation = state["generation"]
        self.seconds, self.best = state["seconds"], Find(*state["best"])
        self.optima.add(rebuilt(list[Optimum], state["optima"]))
        self.history = [HistoryRow(*row) for row in state["history"]]
        self.islands = [IslandProgress(*island) for island in state["islands"]]
        self._convergence.marks = list(state["marks"])
        self._trace = Trace(state["trace"], state["trace_every"])
        self._convergence.generation, self._mature = state["age"], state["mature"]
        self._repair_rate = state["repair_rate"]
        self._optima_of_whole_epochs = state["optima_of_whole_epochs"]
        self._shared = state["shared"] and Individual(*state["shared"]).copy()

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
            self.history.append(
                HistoryRow(self.generation, self.seconds, score / self.unit, island)
            )
        return changes

    def _trace_point(self) -> Point:
        return self.generation, self.seconds, [island.best_score for island in self.islands]

    def _extend_history(self, outboxes: list[Outbox], seconds: float) -> None:
        began = time.time() - seconds
        events = [(*event, i) for i, outbox in enumerate(outboxes) for event in outbox.improvements]
        for moment, generation, score, island in sorted(events):
            last = self.history[-1] if self.history else None
            if last is None or score / self.unit > last.best_score:
                # Another host's clock may be off, but the event was within this epoch.
                moment = min(max(moment - began, self.seconds), seconds)
                generation = max(generation, last.generation if last else 0)
                self.history.append(HistoryRow(generation, moment, score / self.unit, island))
        self.seconds = seconds
