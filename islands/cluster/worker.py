"""A search of one core, run by an actor on a worker node for a head that has no CPUs.

Values cross as pickles, because Ray's own arrays arrive read-only and numba would compile again.
"""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import ray
from ray.exceptions import OutOfMemoryError, RayActorError
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

import islands
from islands.cluster import placement
from islands.cluster.archipelago import MAX_DEATHS
from islands.cluster.head import answer
from islands.errors import ClusterError
from islands.runs.host import NewSearch
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.storage.packing import pack, unpack
from islands.tables.table import Table

_POLL_SECONDS = 0.1
_DEATHS = (RayActorError, OutOfMemoryError)


class _Report(NamedTuple):
    progress: Progress
    checkpoint: State | None  # if there is a new one
    done: bool
    stop_reason: str | None


class WorkerActor:
    """Runs the search on a thread, and answers its `WorkerSearch` beside it."""

    def version(self) -> str:
        return islands.__version__

    def begin(self, new_search: bytes, saved: bytes, every: float) -> None:
        self._unsent: dict[str, State] = {}
        checkpoints = Checkpoints(unpack(saved, "A checkpoint"), self._hold, every)
        self._search: Searcher = pickle.loads(new_search)(checkpoints)
        self._running = ThreadPoolExecutor(1, "search").submit(self._search.run)

    def report(self, stop_reason: str | None) -> _Report:
        if stop_reason:
            self._search.stop(stop_reason)
        done = bool(wait([self._running], _POLL_SECONDS).done)
        checkpoint = self._unsent.pop("newest", None)
        return _Report(self._search.progress(), checkpoint, done, self._search.stop_reason)

    def findings(self) -> bytes:
        return pickle.dumps(self._search.findings())

    def outcome(self) -> bytes:
        """What `run` returned. If it raised an error, so does this."""
        return pickle.dumps(self._running.result())

    def _hold(self, state: State) -> None:
        self._unsent["newest"] = pickle.loads(pickle.dumps(state))  # the search goes on changing it


_Actor: Any = ray.remote(WorkerActor)


class WorkerSearch(Searcher):
    """Stands in for the search on the head. A dead worker is replaced from the last checkpoint."""

    def __init__(self, job_id: str, new_search: NewSearch, checkpoints: Checkpoints) -> None:
        super().__init__(checkpoints)
        self._job_id, self._new_search = job_id, new_search
        self._interrupted = threading.Event()
        self._actor: Any = None  # set while a worker runs the search
        self._progress = Progress()
        self._findings: Findings | None = None
        self._restarts = self._deaths = 0  # in all, and since the last checkpoint

    def warm_up(self, notify: Notify) -> None:
        """The worker loads its own kernels."""

    def run(self) -> Table | None:
        try:
            while group := placement.reserve(self._job_id, 1, self._notify, self._interrupted):
                self._notify("Starting the search on a worker.")
                actor = _Actor.options(
                    num_cpus=group.bundle_specs[0]["CPU"],
                    scheduling_strategy=PlacementGroupSchedulingStrategy(group),
                ).remote()
                try:
                    return self._run_on(actor)
                except _DEATHS as error:
                    self._count_death(error)
                finally:
                    self._actor = None
                    ray.kill(actor)
            self.stop_reason = self._asked_to_stop
            return None
        finally:
            placement.release(self._job_id)

    def progress(self) -> Progress:
        progress = self._progress
        return replace(
            progress,
            restarts=progress.restarts + self._restarts,
            checkpoints=self._checkpoints.count,
            message=self._message or progress.message or self._checkpoints.trouble,
        )

    def findings(self) -> Findings | None:
        found = None
        if actor := self._actor:
            with suppress(*_DEATHS):
                found = pickle.loads(answer(actor.findings.remote()))
        found = found or self._findings
        return found and found._replace(stop_reason=self.stop_reason or "running")

    def _run_on(self, actor: Any) -> Table | None:
        if (version := answer(actor.version.remote())) != islands.__version__:
            raise ClusterError(
                f"A worker node has bn-islands {version}, and the head has "
                f"{islands.__version__}. Install the same version on every node."
            )
        saved, every = pack(self._checkpoints.saved), self._checkpoints.every
        answer(actor.begin.remote(pickle.dumps(self._new_search), saved, every))
        self._actor, self._message = actor, ""
        while True:
            report = answer(actor.report.remote(self._asked_to_stop))
            if report.checkpoint or report.done:  # to have a result, should the worker die
                self._findings = pickle.loads(answer(actor.findings.remote()))
            if report.checkpoint:
                self._checkpoints.save(report.checkpoint.copy, now=True)
                self._deaths = 0
            self._progress = report.progress
            if report.done:
                outcome = pickle.loads(answer(actor.outcome.remote()))
                self.stop_reason = report.stop_reason
                return outcome

    def _count_death(self, error: Exception) -> None:
        self._restarts, self._deaths = self._restarts + 1, self._deaths + 1
        if self._deaths > MAX_DEATHS:
            cause = " ".join(str(error).split())
            raise ClusterError(f"The search's worker died {self._deaths} times. Last: {cause}")

    def _interrupt(self) -> None:
        self._interrupted.set()
