"""The one record of the best. The result, its history and its trace are all read from it.

It steers nothing, so it may hear of networks that the coordinator has yet to act on.
"""

import math
import time
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from islands.evolution.messages import Outbox
from islands.evolution.trace import Trace
from islands.search.findings import Find
from islands.search.progress import HistoryRow


class Record:
    def __init__(self, unit: float) -> None:
        self.best: Find | None = None
        self.held: list[float] = []  # the best score that each island has had
        self._unit = unit
        self._history: list[HistoryRow] = []
        self._trace = Trace()
        self._reached = -1  # the generation at which the last whole epoch ended
        self._gains: list[HistoryRow] = []  # of any island, in the reports that were last heard

    def hear(self, outboxes: list[Outbox], span: range, since: float, now: float) -> None:
        """Take in reports on the generations in `span`, which were run between those seconds."""
        began, self._gains = time.time() - now, []
        self.held = self.held or [-math.inf] * len(outboxes)
        for island, outbox in enumerate(outboxes):
            for moment, generation, score in outbox.improvements:
                # Another host's clock may be off, and work may run a little past its generation.
                seconds = min(max(moment - began, since), now)
                self._gain(_within(span, generation), seconds, score, island)
            if find := outbox.best:
                self._keep(find._replace(generation=_within(span, find.generation)), now)
        self._extend_history(self._gains)

    def add(self, find: Find, seconds: float) -> None:
        """A network that was in no island's outbox."""
        self._keep(find, seconds)
        self._extend_history(self._gains[-1:])

    def note_scores(self, scores: list[int]) -> None:
        """Each island's own account, which includes the networks that it was sent."""
        assert self.best
        pairs = zip(self.held, scores, strict=True)
        self.held = [max(held, min(score, self.best.score) / self._unit) for held, score in pairs]

    def end_epoch(self, epoch: int, generation: int, seconds: float) -> None:
        known = self._history[self._place_of(generation + 1) - 1].best_score
        held = [min(score, known) for score in self.held]  # it may have heard of the next epoch
        self._trace.extend(epoch, (generation, seconds, held), self._gains)
        self._reached = generation

    def span_until(self, generation: int) -> range:
        """The generations of the epoch after the last whole one."""
        return range(min(self._reached + 1, generation), generation + 1)

    def read(
        self, generation: int, seconds: float
    ) -> tuple[Find, list[HistoryRow], list[HistoryRow]]:
        """The best network, the history and the trace, for a search that ends at `generation`."""
        assert self.best
        return (
            self.best._replace(generation=min(self.best.generation, generation)),
            [row._replace(generation=min(row.generation, generation)) for row in self._history],
            self._trace.rows((generation, seconds, self.held)),
        )

    def state(self) -> dict[str, Any]:
        return {
            "best": self.best,
            "held": list(self.held),
            "history": list(self._history),
            "trace": list(self._trace.points),
            "trace_every": self._trace.every,
            "reached": self._reached,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.best, self._reached = Find(*state["best"]), state["reached"]
        self.held = [min(score, self.best.score / self._unit) for score in state["held"]]
        self._history = [HistoryRow(*row) for row in state["history"]]
        self._trace = Trace(state["trace"], state["trace_every"])

    def _keep(self, find: Find, seconds: float) -> None:
        if self.best is None or find.merit > self.best.merit:
            self.best = find
        self._gain(find.generation, seconds, find.score, find.island)

    def _gain(self, generation: int, seconds: float, score: int, island: int) -> None:
        self._gains.append(HistoryRow(generation, seconds, score / self._unit, island))
        self.held[island] = max(self.held[island], score / self._unit)

    def _extend_history(self, gains: list[HistoryRow]) -> None:
        """Its rows follow the generations, which the seed decides, and not the islands' clocks.

        A row's seconds are those by which any island had its score, or a better one.
        """
        if not gains:
            return
        start = self._place_of(min(gain.generation for gain in gains))
        rows = [*self._history[start:], *gains]
        del self._history[start:]
        soonest = _soonest_by_score(rows)
        for row in sorted(rows, key=lambda row: (row.generation, row.best_score, row.island)):
            last = self._history[-1] if self._history else None
            if last is None or row.best_score > last.best_score:
                seconds = max(soonest[row.best_score], last.seconds if last else 0)
                self._history.append(row._replace(seconds=seconds))

    def _place_of(self, generation: int) -> int:
        return bisect_left(self._history, generation, key=lambda row: row.generation)


def _within(span: range, generation: int) -> int:
    return min(max(generation, span[0]), span[-1])


def _soonest_by_score(rows: Iterable[HistoryRow]) -> dict[float, float]:
    soonest, seconds = {}, math.inf
    for row in sorted(rows, key=lambda row: -row.best_score):
        soonest[row.best_score] = seconds = min(seconds, row.seconds)
    return soonest
