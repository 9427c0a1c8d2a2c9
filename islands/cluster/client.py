"""Launch jobs on Ray and follow them, from any process."""

import os
import time
from contextlib import ExitStack
from functools import partial
from typing import Self, Unpack

from islands.cluster import capacity, lifecycle, store
from islands.cluster.connection import connected
from islands.cluster.head import greet_head, on_head
from islands.cluster.job_handle import GONE, JobHandle
from islands.cluster.remote_rows import read_on_ray
from islands.errors import ClusterError, JobFailedError
from islands.result import Result, result_in, write_with_report
from islands.runs.folder import RunFolder, run_files
from islands.runs.plan import plan_run
from islands.search.progress import OnProgress, Progress
from islands.search.status_line import StatusLine
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile
from islands.settings.keywords import LearnKeywords
from islands.tables.read.sources import Data

POLL_SECONDS = 0.1


class Client:
    """A connection to Ray, through which you start searches as jobs and look them up later.

    A job runs on the cluster, and goes on after the process that submitted it has ended. Use the
    client in a `with` block, or call `close`.

    Parameters
    ----------
    address : str, optional
        The Ray to use. "HOST:PORT" names a running one, and "ray://HOST:PORT" reaches one from a
        machine outside it. "local" starts a private one on this machine, which stops, with any
        running jobs, when the client is closed. By default, the client uses the Ray that this
        process is connected to, or else that of `RAY_ADDRESS`, or else one that `ray start` began
        on this machine.
    store : path or URI, optional
        Where new jobs keep their checkpoints and results, and their rows until they finish: a
        folder on the cluster's head node, or a storage URI such as `s3://bucket/jobs`. The default
        is the head node's `$ISLANDS_STORE`, or else `~/.local/share/bn-islands/jobs`.

    Raises
    ------
    ClusterError
        If Ray cannot be reached, or has another version of this library.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(1000)
    >>> with islands.Client("local") as client:
    ...     job = client.submit(rows, islands=1, generations=20)
    ...     result = job.result()
    ...     job.delete()
    >>> result.ran_on, result.generations
    ('ray', 20)
    """

    def __init__(
        self, address: str | None = None, store: str | os.PathLike[str] | None = None
    ) -> None:
        self._store = os.fspath(store) if store else None
        with ExitStack() as stack:
            stack.enter_context(connected(address))
            greet_head()
            self._connection = stack.pop_all()

    @takes_settings("learn")
    def submit(
        self, data: Data, *, config: ConfigFile = None, **settings: Unpack[LearnKeywords]
    ) -> "Job":
        """Start a search as a job, and return without waiting for it.

        Parameters
        ----------
        data : table
            The table, in any form that `learn` takes. It is read here and sent with the job, so a
            file need not be on the cluster. A tall one at a URI, or a Ray Dataset, is read there.
        config : path, optional
            A file of settings, as for `learn`. Keywords override it.
        **settings
            The keywords of `learn` that control the search and the reading of the table. A value of
            None means unset.

        Returns
        -------
        Job
            A handle with which to follow the job and fetch its result.

        Raises
        ------
        InputError
            If the table or a setting cannot be used.
        """
        with read_on_ray(data, "auto") as rows:
            run = plan_run(rows, config, settings).for_cpus(on_head(capacity.cpus_within_reach))
        job = Job(store.new_job_id(), self)
        on_head(lifecycle.start, job.id, self._store, run_files(run))
        return job

    def job(self, job_id: str) -> "Job":
        """Look up a job, which any process may have submitted.

        Parameters
        ----------
        job_id : str
            The job's `id`.

        Returns
        -------
        Job
            A handle on the job.

        Raises
        ------
        InputError
            If the cluster has no such job.
        """
        job = Job(job_id, self)
        job.progress()  # raises an InputError if there is no such job
        return job

    def jobs(self) -> list["Job"]:
        """List the cluster's jobs, including those that have ended and are not yet deleted.

        Returns
        -------
        list of Job
            The jobs, oldest first.
        """
        return [Job(job_id, self) for job_id in on_head(store.job_ids)]

    def close(self) -> None:
        """Close the client. Jobs go on, unless they run on a private Ray that this stops.

        The clients of a process share one connection, which ends when the last is closed. A
        connection that you made yourself with `ray.init` stays open.
        """
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Job:
    """A handle on a search that runs, or has run, on Ray.

    Get one from `Client.submit`, `Client.job` or `Client.jobs`, and use it while the client is
    open.

    Attributes
    ----------
    id : str
        The job's identifier, by which `Client.job` and the command line find it.
    """

    def __init__(self, job_id: str, client: Client | None = None) -> None:
        self.id, self._handle = job_id, JobHandle(job_id)
        self._client = client  # which would disconnect if nothing referred to it

    def __repr__(self) -> str:
        return f"Job({self.id!r})"

    def progress(self) -> Progress:
        """Report how far the job has got, without waiting for its search.

        Returns
        -------
        Progress
            The job's present state. A job that was lost, as when Ray stopped, is reported as
            "failed", and `resume` continues it. So is one whose folder cannot be read. The
            `message` says which it is.
        """
        return self._progress_within(0)

    def best(self) -> Result | None:
        """Fetch the best network so far, whether the job is running or has ended.

        Returns
        -------
        Result or None
            The result as it stands, or None if the job has no network yet.
        """
        return result_in(files) if (files := self._best_files()) else None

    def result(self, timeout: float | None = None, *, progress: bool = True) -> Result:
        """Wait for the job to end, and return its result.

        Parameters
        ----------
        timeout : float, optional
            The most seconds to wait. By default there is no limit.
        progress : bool, default True
            Whether a long wait shows a line of progress, in a terminal or a notebook.

        Returns
        -------
        Result
            The final result. A cancelled job gives the best network that it had found.

        Raises
        ------
        TimeoutError
            If the job has not ended in time. The job itself goes on.
        JobFailedError
            If the job failed, or was cancelled before its search began.
        """
        with StatusLine(on=progress) as line:
            return result_in(self._final_files(timeout, line.follow))

    def cancel(self) -> None:
        """Ask the job to stop and keep its best network so far.

        This does not wait for the job to stop, as `result` does. It has no effect on a job that has
        ended.
        """
        self._handle.ask("stop", "cancelled")

    def resume(
        self,
        *,
        data: "Data | None" = None,
        generations: int | None = None,
        time_limit: float | None = None,
        patience: int | None = None,
    ) -> None:
        """Continue a job that has ended from its last checkpoint, without waiting for it.

        If you give `generations`, `time_limit` or `patience`, they replace all the earlier stopping
        rules. Otherwise those rules stay.

        Parameters
        ----------
        data : table, optional
            The table that the job was learned from. A finished job keeps no rows, so they are read
            again here, from its own file. It needs this if that is not here, or there was none.
        generations : int, optional
            Stop after this many generations in all, counted from the first start.
        time_limit : float, optional
            Stop after this many seconds in all, counted from the first start.
        patience : int, optional
            Stop when the scores have hardly improved for this many generations, or for half the run
            if that is longer.

        Raises
        ------
        InputError
            If the job has not ended, as when another client has just resumed it, or its table is
            missing or has changed.
        """
        budget = {"generations": generations, "time_limit": time_limit, "patience": patience}
        if data is None and on_head(lifecycle.resume, self.id, budget, {}):
            return
        run = on_head(store.stored_run, self.id).read_again(data)
        on_head(lifecycle.resume, self.id, budget, run_files(run.with_budget(budget)))

    def download(self, out: str | os.PathLike[str], *, overwrite: bool = False) -> Result:
        """Copy the job's best result so far to a folder, from which `islands.resume` can continue.

        Parameters
        ----------
        out : path or URI
            The folder, which receives the result's files and the checkpoints and, unless the job
            has finished, its rows.
        overwrite : bool, default False
            Whether to replace an earlier run in `out`.

        Returns
        -------
        Result
            The result that was copied.

        Raises
        ------
        ClusterError
            If the job has no network yet.
        InputError
            If `out` holds an earlier run, and `overwrite` is False.
        """
        if (files := self._best_files()) is None:
            raise ClusterError(f"Job {self.id} has no network yet.")
        result = result_in(files)
        state, folder = on_head(store.read_state, self.id, True), RunFolder(out)
        with folder.claimed(overwrite):
            folder.write_state(state)
            write = partial(folder.write_result, stop_reason=result.stop_reason)
            write_with_report(result, files, write)
        return result

    def delete(self) -> None:
        """Remove a job that has ended from the cluster, with all that is stored of it.

        Raises
        ------
        InputError
            If the job has not ended. Cancel it first, and wait for it to stop.
        """
        on_head(lifecycle.delete, self.id)

    def _progress_within(self, seconds: float) -> Progress:
        progress = self._handle.ask("progress_within", seconds)
        return on_head(lifecycle.progress, self.id) if progress is GONE else progress

    def _best_files(self) -> dict[str, bytes] | None:
        files = self._handle.ask("result_files")
        return on_head(store.read_result, self.id) if files in (GONE, None) else files

    def _final_files(
        self, timeout: float | None = None, follow: OnProgress = None
    ) -> dict[str, bytes]:
        began = time.monotonic()
        while not (progress := self._progress_within(POLL_SECONDS)).done:
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(f"Job {self.id} is still {progress.state} after {timeout:g} s.")
            if follow:
                follow(progress)
        if progress.state == "failed":
            raise JobFailedError(f"Job {self.id} failed. {progress.message}")
        if (files := self._best_files()) is None:
            raise JobFailedError(f"Job {self.id} was stopped before its search began.")
        return files
