"""The one search loop of the evolutionary methods."""

import threading

from islands.evolution.archipelago import Archipelago
from islands.evolution.coordinator import Coordinator
from islands.evolution.methods import compile_kernels
from islands.search.checkpoints import Checkpoints, State
from islands.search.copies import with_copies_as_leaves
from islands.search.exhaustive import MOST_VARIABLES, best_network, is_within_reach
from islands.search.findings import Find, Findings
from islands.search.problem import Problem, TableKind, make_problem
from islands.search.progress import Notify, Progress
from islands.search.scored_tables import score_unit
from islands.search.searcher import Searcher
from islands.search.warm_up import rehearse_enumeration, telling_of_compilation
from islands.settings.search import IslandSettings, MemeticSettings
from islands.tables import Table


class IslandSearch(Searcher):
    def __init__(
        self,
        table: Table,
        settings: IslandSettings,
        archipelago: Archipelago,
        checkpoints: Checkpoints | None = None,
        seconds: float = 0.0,
        exhaustive: bool = False,
    ) -> None:
        """Continues from what `checkpoints` has saved. Otherwise its clock starts at `seconds`.

        If it is `exhaustive`, a small table's search starts from the best of all networks.
        """
        super().__init__(checkpoints)
        unit, saved = score_unit(table), self._checkpoints.saved
        if "coordinator" in saved and isinstance(settings, MemeticSettings):  # go on as it began
            settings = settings.changed(divide=saved["coordinator"]["shared"] is not None)
        self._table, self._settings, self._archipelago = table, settings, archipelago
        self._coordinator = Coordinator(settings, len(table.names), unit)
        self._coordinator.seconds = seconds
        if "coordinator" in saved:
            self._coordinator.restore(saved["coordinator"])
        self._seconds_so_far = self._coordinator.seconds
        self._earlier_restarts = saved.get("restarts", 0)
        self._lock = threading.Lock()  # held while the coordinator changes
        self._population: list[Find] = []
        self._kind = TableKind.of(table, settings)
        self._exhaustive = exhaustive and len(table.names) <= MOST_VARIABLES
        self._best_possible: int | None = None  # the score that no network can beat, if it is known

    def warm_up(self, notify: Notify) -> None:
        compile_kernels(self._settings, self._kind, notify)
        if self._exhaustive:
            with telling_of_compilation(notify):
                rehearse_enumeration(self._kind._replace(variables=0))

    def run(self) -> None:
        settings, archipelago = self._settings, self._archipelago
        try:
            self.warm_up(self._notify)
            if not archipelago.start(settings, self._kind, self._notify):
                self.stop_reason = self._asked_to_stop
                return
            with self._clock(settings.time_limit):
                self._loop(self._problem())
            if settings.wants_ensemble:
                self._population = archipelago.populations()
        finally:
            archipelago.close()
            self._checkpoints.finish_saving()

    def _progress(self) -> Progress:
        coordinator = self._coordinator
        with self._lock:
            best, done = coordinator.record.best, coordinator.generation
            end = (self._settings.generations or 0) * coordinator.seconds / done if done else None
            return Progress(
                state="pending" if self._began is None and not self.stop_reason else "running",
                generation=coordinator.generation,
                best_score=best.score / coordinator.unit if best else None,
                optima=len(coordinator.optima),
                seconds=self._seconds,
                seconds_left=self._seconds_left(self._settings.time_limit, end),
                islands=tuple(coordinator.islands),
                restarts=self._restarts,
            )

    def _findings(self) -> Findings | None:
        with self._lock:
            found = self._coordinator.findings()
        proven = bool(found and found.best.score == self._best_possible)
        return found and found._replace(population=self._population, proven=proven)

    def _problem(self) -> Problem:
        table, settings = self._table, self._settings
        problem = make_problem(table, settings)
        if self._exhaustive and is_within_reach(problem):
            arcs, self._best_possible = best_network(problem)
            return problem.starting_from(arcs)
        if isinstance(settings, MemeticSettings) and settings.aim == "structure":
            return problem._replace(constraints=with_copies_as_leaves(problem.constraints, table))
        return problem

    def _loop(self, problem: Problem) -> None:
        coordinator, archipelago = self._coordinator, self._archipelago
        archipelago.settle(problem, self._checkpoints.saved.get("islands"))
        archipelago.send(coordinator.begin(problem) + coordinator.due())
        while coordinator.epochs.under_way():
            outboxes = archipelago.receive()
            with self._lock:
                if not coordinator.absorb(outboxes, self._seconds):
                    break
            if self._checkpoints.due:
                self._checkpoints.begin_saving(self._state(go_on=True))
            else:
                archipelago.send(coordinator.due())
        if len(coordinator.epochs.under_way()) > 1:
            outboxes = archipelago.receive()
            with self._lock:
                coordinator.note_head_start(outboxes, self._seconds)
        self.stop_reason = coordinator.stop_reason() or self._asked_to_stop
        self._checkpoints.save(self._state, now=True)

    def _state(self, go_on: bool = False) -> State:
        """With `go_on`, the islands start the next epoch while this is gathered and written."""
        coordinator = self._coordinator.state()
        islands = self._archipelago.states(then=self._coordinator.due() if go_on else [])
        return {"coordinator": coordinator, "islands": islands, "restarts": self._restarts}

    def _interrupt(self) -> None:
        self._archipelago.interrupt()

    @property
    def _restarts(self) -> int:
        return self._earlier_restarts + self._archipelago.restarts
