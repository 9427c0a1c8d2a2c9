"""The one search loop. It runs on one thread, while others poll it or stop it."""

import threading
import time
from collections.abc import Callable

from islands.config import IslandSettings
from islands.errors import SaveError
from islands.evolution.coordinator import Coordinator
from islands.evolution.hosts import Host, State
from islands.evolution.problem import make_problem
from islands.graphs.cpdag import cpdag_of
from islands.graphs.dag import dag_from_arcs
from islands.progress import Progress
from islands.result import Cpdag, HistoryRow, ListedOptimum, Result
from islands.tables.table import Table
from scoring.formulas import fixed_point_unit


class Search:
    def __init__(
        self,
        table: Table,
        settings: IslandSettings,
        host: Host,
        ran_on: str,
        saved: State | None = None,
        save: Callable[[State], None] | None = None,
    ) -> None:
        """Continues from the checkpoint `saved`, and hands new ones to `save`."""
        self._table, self._settings, self._host, self._ran_on = table, settings, host, ran_on
        self._save, self._saved_islands = save, saved["islands"] if saved else None
        unit = fixed_point_unit(*table.codes.shape)
        self._coordinator = Coordinator(settings, len(table.names), unit)
        if saved:
            self._coordinator.restore(saved["coordinator"])
        self._earlier_restarts = saved["restarts"] if saved else 0
        self._lock = threading.Lock()  # held while the coordinator changes
        self._began: float | None = None  # set while the clock runs
        self._asked_to_stop: str | None = None
        self._message = ""
        self._checkpoints = 0
        self.stop_reason: str | None = None

    def run(self) -> None:
        timer = None
        try:
            if not self._host.start(self._settings, self._notify):
                self.stop_reason = self._asked_to_stop
                return
            self._notify("")
            self._began = time.monotonic() - self._coordinator.seconds
            if limit := self._settings.time_limit:
                timer = threading.Timer(limit - self._seconds, self.stop, ["time_limit"])
                timer.start()
            self._host.settle(make_problem(self._table, self._settings), self._saved_islands)
            self._saved_islands = None
            self._loop()
        finally:
            self._began = None
            if timer:
                timer.cancel()
            self._host.close()

    def stop(self, reason: str) -> None:
        self._asked_to_stop = self._asked_to_stop or reason
        self._host.interrupt()

    def progress(self) -> Progress:
        coordinator = self._coordinator
        with self._lock:
            return Progress(
                state="pending" if self._began is None and not self.stop_reason else "running",
                generation=coordinator.generation,
                best_score=coordinator.best.score / coordinator.unit if coordinator.best else None,
                optima=len(coordinator.optima),
                seconds=self._seconds,
                seconds_left=self._seconds_left(),
                islands=tuple(coordinator.islands),
                restarts=self._earlier_restarts + self._host.restarts,
                checkpoints=self._checkpoints,
                message=self._message,
            )

    def result(self) -> Result | None:
        """The best so far, if there is one yet."""
        coordinator, table = self._coordinator, self._table
        with self._lock:
            best, optima = coordinator.best, coordinator.optima.ranked()
            history, generation = list(coordinator.history), coordinator.generation
            seconds = coordinator.seconds
        if best is None:
            return None
        score = best.score / coordinator.unit
        last = HistoryRow(max(generation, history[-1].generation), seconds, score, best.island)
        return Result(
            method=self._settings.method,
            seed=self._settings.seed,
            score=score,
            variables=list(table.names),
            arcs=table.named(best.arcs),
            cpdag=Cpdag(*map(table.named, cpdag_of(dag_from_arcs(best.arcs, len(table.names))))),
            generations=generation,
            best_generation=best.generation,
            search_seconds=seconds,
            stop_reason=self.stop_reason or "running",
            ran_on=self._ran_on,
            config=self._settings.model_dump(mode="json"),
            optima=[
                ListedOptimum(
                    f.score / coordinator.unit, f.generation, f.island, table.named(f.arcs)
                )
                for _, _, f in optima
            ],
            history=[*history, last],
        )

    def _loop(self) -> None:
        coordinator, saved_at = self._coordinator, time.monotonic()
        inboxes = coordinator.first_inboxes()
        while True:
            outboxes = self._host.step(*inboxes)
            with self._lock:
                coordinator.absorb(outboxes, self._seconds)
            self.stop_reason = coordinator.stop_reason() or self._asked_to_stop
            if self.stop_reason or time.monotonic() - saved_at >= self._settings.checkpoint_every:
                self._checkpoint()
                saved_at = time.monotonic()
            if self.stop_reason:
                return
            inboxes = coordinator.next_inboxes(outboxes)

    def _checkpoint(self) -> None:
        if not self._save:
            return
        state = {"coordinator": self._coordinator.state(), "islands": self._host.states()}
        try:
            self._save(state | {"restarts": self._earlier_restarts + self._host.restarts})
        except SaveError as error:
            self._notify(f"{error} The search goes on, and its last checkpoint is intact.")
        else:
            self._checkpoints += 1
            self._notify("")

    def _notify(self, message: str) -> None:
        self._message = message

    @property
    def _seconds(self) -> float:
        began = self._began
        return self._coordinator.seconds if began is None else time.monotonic() - began

    def _seconds_left(self) -> float | None:
        """Unknown where only convergence or the optima will end the search."""
        settings, coordinator, estimates = self._settings, self._coordinator, []
        if settings.time_limit:
            estimates.append(settings.time_limit - self._seconds)
        if settings.generations and coordinator.generation:
            pace = coordinator.seconds / coordinator.generation
            estimates.append(settings.generations * pace - self._seconds)
        return max(min(estimates), 0.0) if estimates else None
