"""A search of one core, run by an actor on a worker node for a head that has no CPUs.

Values cross as pickles, because Ray's own arrays arrive read-only and numba would compile again.
"""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from islands.cluster import placement
from islands.cluster.head import answer
from islands.cluster.workers import DEATHS, Deaths, Worker, borrow, give_back
from islands.runs.host import NewSearch
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.storage.packing import pack, unpack
from islands.tables import Table

_POLL_SECONDS = 0.1


class _Report(NamedTuple):
    progress: Progress
    checkpoint: State | None  # if there is a new one
    done: bool
    stop_reason: str | None


class HostedSearch:
    """Runs the search on a thread, and answers its `WorkerSearch` beside it."""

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


class WorkerSearch(Searcher):
    """Stands in for the search on the head. A dead worker is replaced from the last checkpoint."""

    def __init__(
        self, job_id: str, family: str, new_search: NewSearch, checkpoints: Checkpoints
    ) -> None:
        super().__init__(checkpoints)
        self._job_id, self._family, self._new_search = job_id, family, new_search
        self._interrupted = threading.Event()
        self._worker: Worker | None = None  # set while it runs the search
        self._reported, self._deaths = Progress(), Deaths()
        self._found: Findings | None = None
        self._asking = threading.Lock()  # so that no other thread asks a worker that has left

    def warm_up(self, notify: Notify) -> None:
        """The worker loads its own kernels."""

    def run(self) -> Table | None:
        try:
            while group := placement.reserve(self._job_id, 1, self._notify, self._interrupted):
                self._notify("Starting the search on a worker.")
                [worker] = borrow(self._family, group, placement.nodes_of(group), HostedSearch)
                try:
                    outcome = self._run_on(worker)
                except DEATHS as error:
                    self._deaths.count("The search's worker", error)
                else:  # after any fault, it ends with its reservation instead
                    give_back([worker])
                    return outcome
            self.stop_reason = self._asked_to_stop
            return None
        finally:
            placement.release(self._job_id)

    def _progress(self) -> Progress:
        return replace(self._reported, restarts=self._reported.restarts + self._deaths.in_all)

    def _findings(self) -> Findings | None:
        with suppress(*DEATHS):
            with self._asking:
                found = self._worker and pickle.loads(answer(self._worker.call("findings")))
            if found:
                return found
        return self._found

    def _run_on(self, worker: Worker) -> Table | None:
        answer(worker.address)
        saved, every = pack(self._checkpoints.saved), self._checkpoints.every
        answer(worker.call("begin", pickle.dumps(self._new_search), saved, every))
        self._worker, self._message = worker, ""
        try:
            return self._follow(worker)
        finally:
            with self._asking:
                self._worker = None

    def _follow(self, worker: Worker) -> Table | None:
        while True:
            report = answer(worker.call("report", self._asked_to_stop))
            if report.checkpoint or report.done:  # to have a result, should the worker die
                self._found = pickle.loads(answer(worker.call("findings")))
            if report.checkpoint:
                self._checkpoints.save(report.checkpoint.copy, now=True)
                self._deaths.lately.clear()
            self._reported = report.progress
            if report.done:
                outcome = pickle.loads(answer(worker.call("outcome")))
                self.stop_reason = report.stop_reason
                return outcome

    def _interrupt(self) -> None:
        self._interrupted.set()
