"""A job on Ray: one named actor that runs the search on a thread, and answers polls beside it.

The search's `Coordinator` lives here, so this is the actor that routes migrants and holds the
optima list. Messages and the manual call it the job's coordinator.
"""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import ray

from islands.cluster import store
from islands.errors import IslandsError, SaveError
from islands.result.files import REPORT, write_result_files
from islands.runs.plan import Run
from islands.search.progress import Progress

if TYPE_CHECKING:
    from islands.search.findings import Findings
    from islands.search.searcher import Searcher

_RETRY_SECONDS = 2

logger = logging.getLogger(__name__)


class JobActor:
    """Takes only the job's id. All else is in the store, so Ray can restart it with no client."""

    def __init__(self, job_id: str) -> None:
        self._job_id = job_id
        self._folder = store.locate(job_id)
        self._status = store.read_status(job_id)
        if ray.get_runtime_context().was_current_actor_reconstructed and not self._status.done:
            self._status = replace(
                self._status, state="pending", restarts=self._status.restarts + 1
            )
            with suppress(SaveError):  # the next checkpoint reports a full disk
                store.write_status(self._folder, self._status)
        self._search: Searcher | None = None
        self._run_of_job: Run | None = None
        self._stop_reason: str | None = None
        self._final_files: dict[str, bytes] | None = None
        self._stored = False
        myself = ray.get_runtime_context().current_actor
        threading.Thread(target=self._run, args=[myself], daemon=True).start()

    def progress(self) -> Progress:
        if self._search is None or self._status.done:
            return self._status
        progress = self._search.progress()
        return replace(progress, restarts=progress.restarts + self._status.restarts)

    def result_files(self) -> dict[str, bytes] | None:
        """Those of the best so far; None before there is one, and once they are in the store."""
        return None if self._stored else self._final_files or self._build(final=False)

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

    def _run(self, myself: "ray.actor.ActorHandle[JobActor]") -> None:
        if not self._status.done:
            self._keep(self._search_to_the_end())
        ray.kill(myself)

    def _search_to_the_end(self) -> Progress:
        # Here rather than at the top, so that polls are answered while numba loads.
        from islands.cluster.host import RayHost
        from islands.runs.stages import stage

        try:
            self._run_of_job = run = self._folder.load_run()
            host, checkpoints = RayHost(self._job_id), self._folder.checkpoints(run)
            self._search = stage(run.table, run.settings, host, checkpoints)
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

    def _keep(self, end: Progress) -> None:
        """Store the outcome. On a full disk, serve it from memory until there is room."""
        try:
            self._final_files = self._build(final=True)
        except Exception as error:
            logger.exception("Job %s has no result", self._job_id)
            end = replace(end, state="failed", message=f"{error!r}")
        while True:
            try:
                if self._final_files:
                    write_result_files(self._folder.top, self._final_files)
                store.write_status(self._folder, end)
            except SaveError as error:
                self._status = replace(end, message=f"{error} The result is held in memory.")
                time.sleep(_RETRY_SECONDS)
            else:
                self._stored, self._status = True, end
                return


def _result_files(run: Run, found: "Findings", with_report: bool) -> dict[str, bytes]:
    from islands.runs.building import make_result

    result = make_result(run, found, "ray")
    return result.to_files() | ({REPORT: result.report().encode()} if with_report else {})
