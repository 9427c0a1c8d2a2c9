"""Launch jobs on Ray and follow them, from any process."""

import os
import time
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self, Unpack

import ray
from ray.exceptions import ActorUnavailableError, RayActorError

from islands.cluster import placement, store
from islands.cluster.connection import NAMESPACE, connected
from islands.cluster.head import ON_HEAD, check_same_version, on_head
from islands.cluster.job_actor import JobActor
from islands.errors import ClusterError, InputError, JobFailedError
from islands.result import Result
from islands.runs.folder import RunFolder, run_files
from islands.runs.plan import plan_run
from islands.search.progress import Progress
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile
from islands.settings.keywords import LearnKeywords
from islands.tables.sources import Data

MAX_RESTARTS = 5  # of a job's coordinator
_RESTART_SECONDS = 60  # how long a call waits for one to come back
_GONE = object()


class Client:
    """A connection to Ray: a running one, or with "local" a private one that ends on `close`.

    `store` is a folder on the head node, or a storage URI, to keep new jobs in.
    """

    def __init__(
        self, address: str | None = None, store: str | os.PathLike[str] | None = None
    ) -> None:
        self._store = os.fspath(store) if store else None
        with ExitStack() as stack:
            stack.enter_context(connected(address))
            check_same_version()
            self._connection = stack.pop_all()

    @takes_settings("learn")
    def submit(
        self, data: Data, *, config: ConfigFile = None, **settings: Unpack[LearnKeywords]
    ) -> "Job":
        """Start a search that outlives this process. It takes the settings of `learn`."""
        run = plan_run(data, config, settings).for_cpus(int(placement.free_cpus()))
        return start_job(run_files(run), self._store, detached=True)

    def job(self, job_id: str) -> "Job":
        job = Job(job_id)
        job.progress()  # raises if there is none
        return job

    def jobs(self) -> list["Job"]:
        """Oldest first."""
        return [Job(job_id) for job_id in on_head(store.job_ids)]

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Job:
    """A handle on a job. Get one from a `Client`."""

    def __init__(self, job_id: str) -> None:
        self.id = job_id
        self._coordinator: Any = None

    def __repr__(self) -> str:
        return f"Job({self.id!r})"

    def progress(self) -> Progress:
        """Never waits for the search."""
        if (progress := self._ask("progress")) is not _GONE:
            return progress
        progress = on_head(store.read_status, self.id)
        if progress.done:
            return progress
        if (late := self._ask("progress")) is not _GONE:  # it was only just being launched
            return late
        placement.release(self.id)
        lost = (
            f"Its coordinator is gone: it died more than {MAX_RESTARTS} times, or Ray or the "
            f"process that owned it stopped. `islands resume {self.id}` continues it."
        )
        return replace(progress, state="failed", message=lost)

    def best(self) -> Result | None:
        """The best network so far, whatever the job's state; None before there is one."""
        return Result.from_files(files) if (files := self._best_files()) else None

    def result(self, timeout: float | None = None) -> Result:
        """Wait for the end. A cancelled job gives its best; a failed one raises."""
        return Result.from_files(self._final_files(timeout))

    def cancel(self) -> None:
        """Ask the job to stop and keep its best. Nothing happens to one that has ended."""
        self._ask("stop", "cancelled")

    def resume(
        self,
        *,
        generations: int | None = None,
        time_limit: float | None = None,
        patience: int | None = None,
    ) -> None:
        """Run an ended job on from its last checkpoint. A budget is for the job as a whole."""
        self._wait_until_gone("resume")
        budget = {"generations": generations, "time_limit": time_limit, "patience": patience}
        on_head(store.reopen, self.id, budget)
        self._launch(detached=True)

    def download(self, out: str | os.PathLike[str], *, overwrite: bool = False) -> Result:
        """Copy the best so far to a folder, with all that `islands.resume` needs."""
        if (files := self._best_files()) is None:
            raise ClusterError(f"Job {self.id} has no network yet.")
        result = Result.from_files(files)
        state, folder = on_head(store.read_state, self.id, True), RunFolder(out)
        folder.claim(overwrite)
        folder.write_state(state)
        result._write(folder.top, files)
        return result

    def delete(self) -> None:
        """Remove an ended job, with its table and result, from the store."""
        self._wait_until_gone("delete")
        on_head(store.delete, self.id)

    def _best_files(self) -> dict[str, bytes] | None:
        files = self._ask("result_files")
        return on_head(store.read_result, self.id) if files in (_GONE, None) else files

    def _final_files(self, timeout: float | None = None) -> dict[str, bytes]:
        began = time.monotonic()
        while not (progress := self.progress()).done:
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(f"Job {self.id} is still {progress.state} after {timeout:g} s.")
            time.sleep(0.1)
        if progress.state == "failed":
            raise JobFailedError(f"Job {self.id} failed. {progress.message}")
        if (files := self._best_files()) is None:
            raise JobFailedError(f"Job {self.id} was stopped before its search began.")
        return files

    def _launch(self, detached: bool) -> None:
        actor: Any = ray.remote(JobActor)
        self._coordinator = actor.options(
            name=self.id,
            namespace=NAMESPACE,
            lifetime="detached" if detached else None,
            max_restarts=MAX_RESTARTS,
            max_concurrency=4,
            **ON_HEAD,
        ).remote(self.id)

    def _ask(self, method: str, *arguments: object) -> Any:
        """The coordinator's answer, or _GONE: it exits once the job's end is in the store."""
        # Ray's own retries print a warning whenever a poll meets that exit.
        deadline = time.monotonic() + _RESTART_SECONDS
        while time.monotonic() < deadline:
            try:
                self._coordinator = self._coordinator or ray.get_actor(self.id, NAMESPACE)
                return ray.get(getattr(self._coordinator, method).remote(*arguments))
            except ActorUnavailableError:
                time.sleep(0.1)
            except (ValueError, RayActorError):
                break
        self._coordinator = None
        return _GONE

    def _wait_until_gone(self, action: str) -> None:
        if not self.progress().done:
            raise InputError(f"Job {self.id} has not ended. Cancel it before you {action} it.")
        if self._coordinator:
            ray.kill(self._coordinator)
        while self._ask("progress") is not _GONE:
            time.sleep(0.05)


def start_job(files: dict[str, bytes], location: str | None, detached: bool) -> Job:
    job = Job(store.new_job_id())
    on_head(store.create, job.id, location, files)
    job._launch(detached)
    return job
