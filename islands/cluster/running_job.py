"""One job inside its coordinator, from the store and back to it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from islands.cluster import store
from islands.deadlines import Deadline
from islands.errors import IslandsError, StorageError, logger
from islands.result import Result
from islands.result.files import REPORT, format_files, read_result_files, read_summary
from islands.runs.folder import KEPT_EARLIER, RunFolder
from islands.runs.plan import Run
from islands.search.progress import Progress, ended
from islands.storage.retries import through_outage

if TYPE_CHECKING:
    from islands.runs.whole import WholeRun

T = TypeVar("T")


class RunningJob:
    """One thread calls `run`. Any other may call the rest."""

    def __init__(self, job_id: str, family: str) -> None:
        self.id, self._family = job_id, family
        self._status = Progress()
        self._whole: WholeRun | None = None
        self._run_of_job: Run | None = None
        self._stop_reason: str | None = None
        self._final_files: dict[str, bytes] | None = None
        self._stored, self._ended = False, threading.Event()

    def progress_within(self, seconds: float) -> Progress:
        """As it is after so many seconds, or as soon as the job has ended."""
        self._ended.wait(seconds)
        return self.progress()

    def progress(self) -> Progress:
        if (whole := self._whole) is None or self._status.done:
            return self._status
        progress = whole.progress()
        return replace(progress, restarts=progress.restarts + self._status.restarts)

    def result_files(self) -> dict[str, bytes] | None:
        """Those of the best so far; None before there is one, and once they are in the store."""
        whole, files = self._whole, self._final_files
        if self._stored or files or not whole:
            return None if self._stored else files
        return format_files(result) if (result := whole.result_so_far()) else None

    def is_stored(self) -> bool:
        return self._stored

    def has_failed(self) -> bool:
        return self._status.state == "failed"

    def stop(self, reason: str) -> None:
        self._stop_reason = reason
        if whole := self._whole:
            whole.stop(reason)

    def run(self, restarted: bool) -> None:
        try:
            folder, status = self._when_store_answers(self._open)
            if not status.done and self._had_finished(folder):
                store.write_status(folder, ended(status, None))
            elif not status.done:
                restarts = status.restarts + restarted
                self._status = replace(status, state="pending", restarts=restarts)
                if restarted:
                    with suppress(StorageError):  # the next checkpoint reports it
                        store.write_status(folder, self._status)
                self._keep(folder, self._search_to_the_end(folder))
        except Exception:
            logger.exception("Job %s is lost", self.id)
        if self._stored:  # a poll may still refer to this, but the rows must go
            self._whole = self._run_of_job = self._final_files = None
        self._ended.set()

    def _open(self) -> tuple[RunFolder, Progress]:
        return store.locate(self.id), store.read_status(self.id)

    def _had_finished(self, folder: RunFolder) -> bool:
        """Whether an earlier actor died between storing the result and saying so."""
        return not self._when_store_answers(
            lambda: folder.has_rows or not read_result_files(folder.top)
        )

    def _tell(self, message: str) -> None:
        self._status = replace(self._status, message=message)

    def _when_store_answers(self, read: Callable[[], T]) -> T:
        def go_on(error: StorageError) -> bool:
            self._tell(f"{error} Waiting for the store.")
            return error.may_pass and not self._stop_reason

        return through_outage(read, go_on)

    def _search_to_the_end(self, folder: RunFolder) -> Progress:
        # Here rather than at the top, so that polls are answered while numba loads.
        from islands.cluster.host import RayHost
        from islands.runs.whole import WholeRun

        try:
            self._run_of_job = run = self._when_store_answers(folder.load_run)
            checkpoints = self._when_store_answers(partial(folder.checkpoints, run))
            whole = WholeRun(run, RayHost(self.id, self._family), checkpoints)
            whole.search.warm_up(self._tell)  # before any clock runs
            self._whole = whole
            if self._stop_reason:
                self._whole.stop(self._stop_reason)
            self._whole.search.run()
        except Exception as error:
            logger.exception("Job %s failed", self.id)
            reason = str(error) if isinstance(error, IslandsError) else f"{error!r}"
            if self._whole:
                self._whole.search.stop_reason = "failed"
            return replace(self.progress(), state="failed", seconds_left=None, message=reason)
        return ended(self.progress(), self._whole.search.stop_reason)

    def _finish(self, whole: "WholeRun") -> Result | None:
        from islands.cluster.host import RayHost
        from islands.runs.whole import REPORTING

        if result := whole.result():
            self._final_files, whole.after_search = format_files(result), REPORTING
            report = RayHost(self.id, self._family).compute(result.report, Deadline())
            self._final_files = self._final_files | {REPORT: report.encode()}
        return result

    def _keep(self, folder: RunFolder, end: Progress) -> None:
        """Store the outcome. While the store is full or away, serve it from memory."""
        stop_reason = "failed"
        try:
            if (result := self._whole and self._finish(self._whole)) and end.state != "failed":
                stop_reason = result.stop_reason
                end = ended(replace(end, best_score=result.score), stop_reason)
        except Exception as error:
            logger.exception("Job %s has no whole result", self.id)
            end = replace(end, state="failed", message=f"{error!r}")

        def write() -> Progress:
            status, run, files = end, self._run_of_job, self._final_files
            if run and files and (earlier := folder.keep_result(run, files, stop_reason)):
                score = read_summary(earlier)["score"]
                status = replace(end, best_score=score, message=end.message or KEPT_EARLIER)
            store.write_status(folder, status)
            return status

        def hold(error: StorageError) -> bool:
            held = f"{error} The result is held in memory until it can be saved."
            self._status = replace(end, message=f"{end.message} {held}" if failed else held)
            return True

        failed = end.state == "failed"
        stored = through_outage(write, hold)
        self._stored, self._status = True, stored
