"""A task is one of many small, independent searches. Its output is all that comes back of it."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from islands.cores import one_blas_thread
from islands.deadlines import Deadline, OverdueError
from islands.networks.model import Model
from islands.runs.building import make_result
from islands.runs.plan import Run
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.search import SearchSettings
from islands.tables.folds import Folds
from islands.tables.table import Table

_FITTING_SHARE = 0.25  # of a task's time limit, on top of it: one may run over and another not


@dataclass
class Task:
    """It pickles, and uses one core. A kind of task overrides what it does otherwise."""

    key: Hashable
    table: Table
    settings: SearchSettings
    patience: float = field(default=math.inf, kw_only=True)  # for its output, in time limits

    def likeness(self) -> tuple[Table, SearchSettings]:
        """A quick stand-in for `searched`, which needs the same kernels."""
        return self.table, self.settings

    def searched(self) -> tuple[Table, SearchSettings]:
        """Called once, on the core that runs it."""
        return self.table, self.settings

    def model(self, found: Findings) -> Model:
        result = make_result(Run(self.table, self.settings), found, "")
        return result.ensemble or result.network

    def output(self, found: Findings) -> Any:
        return found

    def is_done(self, output: Any) -> bool:
        """Whether an output that a checkpoint has kept will do."""
        return True


@dataclass
class Fold(Task):
    """Another task, whose model is judged on rows that it has not seen."""

    learner: Task
    held_out: Table
    judge: Callable[[Model, Table, Findings], Any]

    def likeness(self) -> tuple[Table, SearchSettings]:
        return self.learner.likeness()

    def searched(self) -> tuple[Table, SearchSettings]:
        return self.learner.searched()

    def output(self, found: Findings) -> Any:
        return self.judge(self.learner.model(found), self.held_out, found)


def cross_validation(
    folds: Folds,
    candidates: Iterable[Hashable],
    learner: Callable[[Any, Table, int], Task],
    judge: Callable[[Model, Table, Findings], Any],
) -> Iterator[Task]:
    """A task for each candidate and fold, keyed by both. `learner` also gets the training rows."""
    for candidate in candidates:
        for fold, held_out in enumerate(folds.held_out):
            task = learner(candidate, folds.training(fold), fold)
            yield Fold(
                (candidate, fold),
                task.table,
                task.settings,
                task,
                held_out,
                judge,
                patience=task.patience,
            )


class TaskSearch(Searcher):
    """Runs a task. Its `output` stays None if it is stopped, or given up as too slow."""

    def __init__(self, task: Task, new_search: Callable[[Table, SearchSettings], Searcher]) -> None:
        super().__init__(None)
        self.output: Any = None
        self._task, self._new_search = task, new_search
        self._search: Searcher | None = None

    def warm_up(self, notify: Notify) -> None:
        self._new_search(*self._task.likeness()).warm_up(notify)

    @one_blas_thread
    def run(self) -> None:
        with self._deadline, suppress(OverdueError):
            self._search = search = self._new_search(*self._task.searched())
            if self._asked_to_stop:
                search.stop(self._asked_to_stop)
            search.run()
            limit = self._task.settings.time_limit
            if not self._asked_to_stop and (found := search.findings()):
                with Deadline(limit and _FITTING_SHARE * limit, self._task.patience * (limit or 1)):
                    self.output = self._task.output(found)

    def progress(self) -> Progress:
        return self._search.progress() if self._search else Progress()

    def findings(self) -> Findings | None:
        return self._search.findings() if self._search else None

    def _interrupt(self) -> None:
        if search := self._search:
            search.stop(self._asked_to_stop or "interrupted")
