"""A job on Ray: one named actor that runs the search on a thread, and answers polls beside it.

The search's `Coordinator` lives here, so this is the actor that routes migrants and holds the
optima list. Messages and the manual call it the job's coordinator.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import ray

from islands.cluster import store
from islands.errors import IslandsError, StorageError
from islands.result.files import REPORT, read_summary
from islands.runs.folder import KEPT_EARLIER, RunFolder
from islands.runs.plan import Run
from islands.search.progress import Progress
from islands.storage.folder import through_outage

if TYPE_CHECKING:
    from islands.search.findings import Findings
    from islands.search.searcher import Searcher

T = TypeVar("T")

logger = logging.getLogger(__name__)


class JobActor:
    """Takes only the job's id. All else is in the store, so Ray can restart it with no client."""

    def __init__(self, job_id: str) -> None:
        self._job_id = job_id
        self._status = Progress()
        self._search: Searcher | None = None
        self._run_of_job: Run | None = None
        self._stop_reason: str | None = None
        self._final_files: dict[str, bytes] | None = None
        self._stored = False
        context = ray.get_runtime_context()
        arguments = context.current_actor, context.was_current_actor_reconstructed
        threading.Thread(target=self._run, args=arguments, daemon=True).start()

    def progress(self) -> Progress:
        if self._search is None or self._status.done:
            return self._status
        progress = self._search.progress()
        return replace(progress, restarts=progress.restarts + self._status.restarts)

    def result_files(self) -> dict[str, bytes] | None:
        """Those of the best so far; None before there is one, and once they are in the store."""
        return None if self._stored else self._final_files or self._build(final=False)

    def is_stored(self) -> bool:
        return self._stored

    def stop(self, reason: str) -> None:
        self._stop_reason = reason
        if self._search:
            self._search.stop(reason)

    def _build(self, final: bool) -> dict[str, bytes] | None:
        if not (self._run_of_job and self._search and (found := self._search.findings())):
            return None
        from islands.cluster.host import RayHost  # the search has loaded numba by now

        work = partial(_result_files, self._run_of_job, found, with_report=final)
        return RayHost(self._job_id).compute(work, searching=not final)

    def _run(self, myself: "ray.actor.ActorHandle[JobActor]", restarted: bool) -> None:
        try:
            folder, status = self._when_store_answers(self._open)
            if not status.done:
                self._status = replace(
                    status, state="pending", restarts=status.restarts + restarted
                )
                if restarted:
                    with suppress(StorageError):  # the next checkpoint reports it
                        store.write_status(folder, self._status)
                self._keep(folder, self._search_to_the_end(folder))
        except Exception:
            logger.exception("Job %s is lost", self._job_id)
        finally:  # with no actor, a job can never seem to be running
            ray.kill(myself)

    def _open(self) -> tuple[RunFolder, Progress]:
        return store.locate(self._job_id), store.read_status(self._job_id)

    def _when_store_answers(self, read: Callable[[], T]) -> T:
        def go_on(error: StorageError) -> bool:
            self._status = replace(self._status, message=f"{error} Waiting for the store.")
            return error.may_pass and not self._stop_reason

        return through_outage(read, go_on)

    def _search_to_the_end(self, folder: RunFolder) -> Progress:
        # Here rather than at the top, so that polls are answered while numba loads.
        from islands.cluster.host import RayHost
        from islands.runs.stages import stage

        try:
            self._run_of_job = run = self._when_store_answers(folder.load_run)
            checkpoints = self._when_store_answers(partial(folder.checkpoints, run))
            self._search = stage(run.table, run.settings, RayHost(self._job_id), checkpoints)
            if self._stop_reason:
                self._search.stop(self._stop_reason)
            self._search.run()
        except Exception as error:
            logger.exception("Job %s failed", self._job_id)
            reason = str(error) if isinstance(error, IslandsError) else f"{error!r}"
            if self._search:
                self._search.stop_reason = "failed"
            return replace(self.progress(), state="failed", seconds_left=None, message=reason)
        return self.progress().ended(self._search.stop_reason)

    def _keep(self, folder: RunFolder, end: Progress) -> None:
        """Store the outcome. While the store is full or away, serve it from memory."""
        try:
            self._final_files = self._build(final=True)
        except Exception as error:
            logger.exception("Job %s has no result", self._job_id)
            end = replace(end, state="failed", message=f"{error!r}")

        def write() -> Progress:
            status, run, files = end, self._run_of_job, self._final_files
            if run and files and (earlier := folder.better_result(run, files)):
                score = read_summary(earlier)["score"]
                status = replace(end, best_score=score, message=end.message or KEPT_EARLIER)
            elif files:
                folder.write_result(files)
            store.write_status(folder, status)
            return status

        def hold(error: StorageError) -> bool:
            held = f"{error} The result is held in memory until it can be saved."
            self._status = replace(end, message=f"{end.message} {held}" if failed else held)
            return True

        failed = end.state == "failed"
        stored = through_outage(write, hold)
        self._stored, self._status = True, stored


def _result_files(run: Run, found: "Findings", with_report: bool) -> dict[str, bytes]:
    from islands.runs.building import make_result

    result = make_result(run, found, "ray")
    return result.to_files() | ({REPORT: result.report().encode()} if with_report else {})
