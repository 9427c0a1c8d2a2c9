"""Runs a baseline as the evolutionary methods are run: polled, timed and stoppable."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from islands.baselines.ges import ges
from islands.baselines.greedy import greedy_search
from islands.baselines.ordered import k2_random, k2_tree, mwst
from islands.baselines.pc import pc
from islands.baselines.workbench import Families, Steps, StoppedError, Workbench
from islands.graphs.paths import arcs_in
from islands.search.findings import Find, Findings
from islands.search.problem import TableKind, make_problem, new_stop_flag
from islands.search.progress import HistoryRow, Notify, Progress
from islands.search.searcher import Searcher
from islands.search.warm_up import telling_of_compilation, toy_problem
from islands.settings.search import SearchSettings
from islands.tables import Table

_METHODS: dict[str, Callable[[Workbench], Steps]]
_METHODS = {"mwst": mwst, "k2-t": k2_tree, "k2-r": k2_random, "gs": greedy_search}
_METHODS |= {"ges": ges, "pc": pc}


class _Step(NamedTuple):
    families: Families
    score: int
    number: int
    unit: float


class BaselineSearch(Searcher):
    """A baseline saves no checkpoint. If resumed, it starts again and finds the same network."""

    def __init__(self, table: Table, settings: SearchSettings, seconds: float = 0.0) -> None:
        super().__init__(None)
        self._table, self._settings, self._seconds_so_far = table, settings, seconds
        self._stop = new_stop_flag()
        self._steps = 0
        self._latest: _Step | None = None
        self._history: list[HistoryRow] = []

    def warm_up(self, notify: Notify) -> None:
        with telling_of_compilation(notify):
            kind = TableKind.of(self._table, self._settings)
            _rehearse(self._settings.method, kind._replace(variables=0))

    def run(self) -> None:
        self.warm_up(self._notify)
        with self._clock(self._settings.time_limit):
            bench = Workbench(make_problem(self._table, self._settings), self._stop)
            self._note(bench, bench.start)
            with suppress(StoppedError):
                for families in _METHODS[self._settings.method](bench):
                    self._steps += 1
                    self._note(bench, families)
                    bench.check_stop()
                self.stop_reason = "completed"
            self.stop_reason = self.stop_reason or self._asked_to_stop

    def _progress(self) -> Progress:
        latest = self._latest
        return Progress(
            state="running" if latest else "pending",
            generation=self._steps,
            best_score=latest.score / latest.unit if latest else None,
            seconds=self._seconds,
            seconds_left=self._seconds_left(self._settings.time_limit),
        )

    def _findings(self) -> Findings | None:
        if not (latest := self._latest):
            return None
        arcs = np.array(arcs_in([*map(sorted, latest.families)]), np.uint16).reshape(-1, 2)
        best = Find(arcs, latest.score, latest.number, 0)
        return Findings(best, latest.unit, self._steps, self._seconds, list(self._history))

    def _note(self, bench: Workbench, families: Families) -> None:
        if self._latest and families == self._latest.families:
            return
        score = bench.total(families)
        self._history.append(HistoryRow(self._steps, self._seconds, score / bench.unit, 0))
        self._latest = _Step(families, score, self._steps, bench.unit)

    def _interrupt(self) -> None:
        self._stop[0] = True


@cache
def _rehearse(method: str, shape: TableKind) -> None:
    bench = Workbench(toy_problem(method, shape), new_stop_flag())
    for families in _METHODS[method](bench):
        bench.total(families)
