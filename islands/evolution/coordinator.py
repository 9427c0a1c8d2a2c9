"""Routes migrants, holds the shared optima list and the best so far, and decides when to stop."""

import time
from dataclasses import astuple
from typing import Any

import numpy as np

from islands.evolution.convergence import Convergence
from islands.evolution.messages import NO_SCORE, Bulletin, Individual, Outbox
from islands.evolution.migration import route
from islands.evolution.optima import OptimaList, list_capacity, listing, restore_optima
from islands.search.findings import Find, Findings
from islands.search.progress import HistoryRow, IslandProgress
from islands.settings.search import IslandSettings

_TRACE_ROWS, _LEAST_TRACED_EPOCHS = 2000, 20


class Coordinator:
    def __init__(self, settings: IslandSettings, variables: int, unit: float) -> None:
        self.settings, self.unit = settings, unit
        self._tolerance = settings.tolerance * variables * unit
        self.epoch = 0
        self.generation = 0
        self.best: Find | None = None
        self.optima = OptimaList(list_capacity(settings))
        self.history: list[HistoryRow] = []
        self.islands: list[IslandProgress] = []
        self._trace: list[tuple[int, float, list[float]]] = []  # generation, seconds, islands' best
        self._trace_every = 1  # epochs
        self._repair_rate = 0.0
        self._convergence = Convergence()
        self.seconds = 0.0  # into the search, when the last outboxes came

    def first_inboxes(self) -> tuple[Bulletin, list[list[Individual]]]:
        """They repeat the current epoch, because restored islands are still in the middle of it."""
        return self._bulletin(), [[] for _ in range(self.settings.islands)]

    def next_inboxes(self, outboxes: list[Outbox]) -> tuple[Bulletin, list[list[Individual]]]:
        migrants = route([outbox.emigrants for outbox in outboxes], self.settings, self.epoch)
        self.epoch += 1
        listed = listing([optimum for outbox in outboxes for optimum in outbox.optima])
        expansions = np.concatenate([outbox.expansions for outbox in outboxes])
        return self._bulletin()._replace(listed=listed, expansions=expansions), migrants

    def absorb(self, outboxes: list[Outbox], seconds: float) -> None:
        """Take in what the islands report, `seconds` into the search. A repeat is harmless."""
        self.generation = min(outbox.generation for outbox in outboxes)
        finds = [outbox.best for outbox in outboxes if outbox.best]
        self.best = max([*finds, self.best] if self.best else finds, key=lambda find: find.merit)
        self.optima.add([optimum for outbox in outboxes for optimum in outbox.optima])
        self._extend_history(outboxes, seconds)
        self.islands = [
            IslandProgress(
                outbox.best.score / self.unit if outbox.best else self.islands[island].best_score,
                outbox.diversity,
            )
            for island, outbox in enumerate(outboxes)
        ]
        self._repair_rate = sum(outbox.repair_rate for outbox in outboxes) / len(outboxes)
        if self._epoch_complete:
            self._extend_trace()
            mean = sum(outbox.mean_score for outbox in outboxes) / len(outboxes)
            self._convergence.note(min(outbox.age for outbox in outboxes), self.best.score, mean)

    def stop_reason(self) -> str | None:
        """The rule that is met, of those that do not read a clock."""
        settings = self.settings
        if self._epoch_complete:
            if settings.optima and len(self.optima) >= settings.optima:
                return "optima"
            if settings.patience and self._convergence.reached(settings.patience, self._tolerance):
                return "convergence"
        if settings.generations and self.generation >= settings.generations:
            return "generations"
        return None

    def findings(self) -> Findings | None:
        if self.best is None:
            return None
        points = [*self._trace, self._trace_point()]
        return Findings(
            self.best,
            self.unit,
            self.generation,
            self.seconds,
            list(self.history),
            optima=[optimum.find for optimum in self.optima.ranked()],
            trace=[
                HistoryRow(generation, seconds, score, island)
                for generation, (seconds, scores) in {g: (s, x) for g, s, x in points}.items()
                for island, score in enumerate(scores)
            ],
            repair_rate=self._repair_rate,
        )

    def state(self) -> dict[str, Any]:
        """Taken between `absorb` and `next_inboxes`, so no message is under way."""
        return {
            "epoch": self.epoch,
            "generation": self.generation,
            "seconds": self.seconds,
            "best": self.best,
            "optima": self.optima.ranked(),
            "history": list(self.history),
            "islands": [astuple(island) for island in self.islands],
            "marks": list(self._convergence.marks),
            "trace": list(self._trace),
            "trace_every": self._trace_every,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.epoch, self.generation = state["epoch"], state["generation"]
        self.seconds, self.best = state["seconds"], Find(*state["best"])
        self.optima.add(restore_optima(state["optima"]))
        self.history = [HistoryRow(*row) for row in state["history"]]
        self.islands = [IslandProgress(*island) for island in state["islands"]]
        self._convergence.marks = list(state["marks"])
        self._trace, self._trace_every = list(state["trace"]), state["trace_every"]

    @property
    def _epoch_end(self) -> int:
        """Epoch 0 only sets the islands up."""
        return self.epoch * self.settings.migration_interval

    @property
    def _epoch_complete(self) -> bool:
        return self.generation == self._epoch_end

    def _bulletin(self) -> Bulletin:
        until = min(self._epoch_end, self.settings.generations or self._epoch_end)
        return Bulletin(self.epoch, until, self.best.score if self.best else NO_SCORE)

    def _trace_point(self) -> tuple[int, float, list[float]]:
        return self.generation, self.seconds, [island.best_score for island in self.islands]

    def _extend_trace(self) -> None:
        """Thinned as it grows, so that a long run costs no more than a short one."""
        if self.epoch % self._trace_every == 0:
            self._trace.append(self._trace_point())
        if len(self._trace) > max(_TRACE_ROWS // len(self.islands), _LEAST_TRACED_EPOCHS):
            self._trace, self._trace_every = self._trace[::2], 2 * self._trace_every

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
