"""A task is one of many small, independent searches. Its output is all that comes back of it."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from islands.cores import one_blas_thread
from islands.deadlines import Deadline, OverdueError
from islands.networks.blend import Blend
from islands.networks.formats import native
from islands.runs.building import make_result
from islands.runs.plan import Run
from islands.search.findings import Findings, Learned
from islands.search.problem import new_stop_flag
from islands.search.progress import Notify
from islands.search.searcher import Searcher
from islands.settings.search import SearchSettings
from islands.storage.packing import pack
from islands.tables import Table
from islands.tables.folds import Folds
from scoring.jit import Array

_FITTING_SHARE = 0.25  # of a task's time limit, on top of it: one may run over and another not


@dataclass
class Task:
    """It pickles, and uses one core. A kind of task overrides what it does otherwise."""

    key: Hashable
    table: Table
    settings: SearchSettings
    patience: float = field(default=math.inf, kw_only=True)  # for its output, in time limits

    @property
    def holds_the_lock(self) -> bool:
        """Whether its work is mostly Python's, at which threads take turns, and it can wait."""
        return self.table.linear and self.table.has_gaps and not self.settings.time_limit

    def likeness(self) -> tuple[Table, SearchSettings]:
        """A quick stand-in for `searched`, which needs the same kernels."""
        return self.table, self.settings

    def searched(self) -> tuple[Table, SearchSettings]:
        """Called once, on the core that runs it."""
        return self.table, self.settings

    def model(self, found: Findings) -> Blend:
        result = make_result(Run(self.table, self.settings), found, "")
        return (result.ensemble or result.network).blend

    def output(self, found: Findings) -> Any:
        return found

    def is_done(self, output: Any) -> bool:
        """Whether an output that a checkpoint has kept will do."""
        return True


class Computation(Task):
    """A task that needs no search of its own."""

    def rehearse(self) -> None:
        """Load its kernels."""

    def compute(self, stop: Array) -> Any:
        """Its output. It may return anything, soon, once the flag `stop` is set."""
        raise NotImplementedError


class Learner(Task):
    """A task whose output is a network for an ensemble."""

    kept = True  # whether that has more than the arcs

    def output(self, found: Findings) -> Learned:
        network = pack(native.fields_of(self.model(found).members[0])) if self.kept else None
        ancestral = found.ancestral.answer if found.ancestral else None
        return Learned(found.best.arcs, network, found.stop_reason == "time_limit", ancestral)

    def is_done(self, output: Any) -> bool:
        return not self.kept or Learned(*output).network is not None  # format 1 kept none


@dataclass
class Fold(Task):
    """Another task, whose model is judged on rows that it has not seen."""

    learner: Task
    held_out: Table
    judge: Callable[[Blend, Table, Findings], Any]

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
    judge: Callable[[Blend, Table, Findings], Any],
) -> Iterator[Task]:
    """A task for each candidate and fold, keyed by both. `learner` also gets the training rows."""
    for candidate in candidates:
        for fold, held_out in enumerate(folds.held_out):
            task = learner(candidate, folds.training(fold), fold)
            same = task.table, task.settings
            yield Fold((candidate, fold), *same, task, held_out, judge, patience=task.patience)


class TaskSearch(Searcher):
    """Runs a task. Its `output` stays None if it is stopped, or given up as too slow."""

    def __init__(self, task: Task, new_search: Callable[[Table, SearchSettings], Searcher]) -> None:
        super().__init__(None)
        self.output: Any = None
        self._task, self._new_search, self._stop = task, new_search, new_stop_flag()

    def warm_up(self, notify: Notify) -> None:
        if isinstance(self._task, Computation):
            self._task.rehearse()
        else:
            self._new_search(*self._task.likeness()).warm_up(notify)

    @one_blas_thread
    def run(self) -> None:
        with self._deadline, suppress(OverdueError):
            if isinstance(self._task, Computation):
                output = self._task.compute(self._stop)
                self.output = None if self._asked_to_stop else output
            else:
                self._search()

    def _search(self) -> None:
        self._run_inner(search := self._new_search(*self._task.searched()))
        limit = self._task.settings.time_limit
        if not self._asked_to_stop and (found := search.findings()):
            with Deadline(limit and _FITTING_SHARE * limit, self._task.patience * (limit or 1)):
                self.output = self._task.output(found)

    def _interrupt(self) -> None:
        self._stop[0] = True
