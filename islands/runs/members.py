"""The task that learns one member of an ensemble, and tests it if it is only a trial."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from islands.cores import one_blas_thread
from islands.deadlines import OverdueError
from islands.networks.fitting import stored_size
from islands.prediction.clustering import with_cluster
from islands.prediction.member import Member, brief, tested
from islands.prediction.recipes import Recipe
from islands.runs.host import Task
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.search import MemeticSettings, SearchSettings
from islands.storage.packing import pack
from islands.tables.table import Table


class MemberSearch(Searcher):
    def __init__(
        self, task: Task, recipe: Recipe, new_search: Callable[[Table, SearchSettings], Searcher]
    ) -> None:
        super().__init__(None)
        assert isinstance(task.settings, MemeticSettings)
        self._task, self._settings, self._recipe = task, task.settings, recipe
        self._new_search = new_search
        self._search: Searcher | None = None
        self._found: Findings | None = None

    def warm_up(self, notify: Notify) -> None:
        table = self._task.table
        if self._recipe.clusters > 1:  # the number of variables can decide which kernels it needs
            table = with_cluster(table, np.zeros_like(table.counts), self._recipe.clusters)
        self._new_search(table, brief(self._settings)).warm_up(notify)

    @one_blas_thread
    def run(self) -> None:
        with self._deadline, suppress(OverdueError):
            self._learn(Member.planned(self._recipe, self._task.table, self._settings))

    def _learn(self, member: Member) -> None:
        self._search = search = self._new_search(member.searched, member.settings)
        if self._asked_to_stop:
            search.stop(self._asked_to_stop)
        search.run()
        self.stop_reason = search.stop_reason
        if self._asked_to_stop or not (found := search.findings()):
            return
        arcs, self._found = found.best.arcs, found._replace(guesses=None)
        with self._task.time_to_fit():
            network = member.fitted(arcs, found.guesses)
            if self._task.held_out is None:
                self._found = self._found._replace(network=pack(network.to_dict()))
            else:  # if this is given up, the findings have no trial
                logs = tested(network, self._task.held_out, self._settings)
                self._found = self._found._replace(trial=(logs, stored_size(member.table, arcs)))

    def progress(self) -> Progress:
        return self._search.progress() if self._search else Progress()

    def findings(self) -> Findings | None:
        return self._found

    def _interrupt(self) -> None:
        if search := self._search:
            search.stop(self._asked_to_stop or "interrupted")
