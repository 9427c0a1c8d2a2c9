"""`learn` and `resume`: run a search to its end, in this process or on Ray."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Unpack

from islands.cluster.addresses import choose_ray
from islands.cluster.remote_rows import read_on_ray
from islands.cores import one_blas_thread
from islands.errors import SaveError, StorageError, logger
from islands.result import Result, result_in
from islands.result.contents import holding
from islands.result.files import REPORT, RESULT_FILES, Files, format_files
from islands.runs.folder import KEPT_EARLIER, RunFolder
from islands.runs.host import Host
from islands.runs.in_process import ProcessHost, run_in_process
from islands.runs.plan import Run, plan_run
from islands.runs.signals import putting_off_sigterm
from islands.runs.watch import Watch
from islands.runs.whole import REPORTING
from islands.search.findings import UNFINISHED
from islands.search.progress import OnProgress
from islands.search.status_line import StatusLine
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile
from islands.settings.keywords import LearnKeywords
from islands.storage.outputs import spare_inputs
from islands.storage.retries import through_outage
from islands.tables.read.sources import Data

_OUTAGE_SECONDS = 60  # how long a result waits for an object store that is away


@takes_settings("learn")
def learn(
    data: Data,
    *,
    address: str | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    config: ConfigFile = None,
    on_progress: OnProgress = None,
    progress: bool = True,
    **settings: Unpack[LearnKeywords],
) -> Result:
    """Learn a Bayesian network from a table.

    The search looks for the arcs with the highest score, and the network's probabilities are then
    estimated from the table. The same table, settings and seed give the same network, unless a time
    limit or an interruption ends the search. Once the search has begun, Ctrl-C ends the run and
    returns the best network so far. If `out` is given or the search runs on Ray, the signal SIGTERM
    ends the run in the same way, and ends the program once any result is saved.

    Parameters
    ----------
    data : DataFrame, Arrow table, 2-D array, Ray Dataset or path
        The table, with a row for each case and a column for each variable. A path names a CSV,
        Excel, Parquet, Arrow, SPSS, Stata, SAS or ARFF file. CSV and Parquet may also be a folder
        of parts, or a URI.
    address : str, optional
        Where to run. "none" is this process, "local" is a private Ray that is started for this
        call, and "HOST:PORT" or "ray://HOST:PORT" is the Ray cluster there. By default, a running
        Ray is used if there is one, and otherwise this process.
    out : path or URI, optional
        A folder for the result's files and for the checkpoints that `resume` continues from. It
        holds the table's rows only until the run has finished.
    overwrite : bool, default False
        Whether to replace an earlier run in `out`. Without it, such a folder is refused. The
        earlier run stays until the new one has a result.
    config : path, optional
        A TOML file of settings, or the `result.json` of an earlier run. Keywords override it.
    on_progress : callable, optional
        A function that is called with a `Progress` as each phase begins, about ten times a second
        while the network is searched for and fitted, and at the end.
    progress : bool, default True
        Whether a run of over two seconds shows a line of progress, in a terminal or a notebook.
        It shows none if `on_progress` is given.
    **settings
        Keywords that control the search and the reading of the table, such as `method`, `seed` and
        `time_limit`. A value of None means unset.

    Returns
    -------
    Result
        The best network that was found, with its score and a record of the search.

    Raises
    ------
    InputError
        If the table, a setting or the folder `out` cannot be used.
    ClusterError
        If Ray cannot be reached, or the search fails on it.
    SaveError
        If `out` cannot be written. If the search had ended, the error's `result` holds its result.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(1000)
    >>> result = islands.learn(rows, address="none", generations=20, require=[("smoke", "lung")])
    >>> ("smoke", "lung") in result.arcs
    True
    >>> result.stop_reason
    'generations'
    """
    if out is not None:
        spare_inputs(out, data, names=RESULT_FILES)
    with _watched(on_progress, progress) as watch:
        with read_on_ray(data, address := choose_ray(address)) as rows:
            run = plan_run(rows, config, settings)
        if out is None:
            with putting_off_sigterm() if address else nullcontext():  # to clear the job away
                return _run(run, None, address, watch)
        folder = RunFolder(out)
        with putting_off_sigterm(), folder.claimed(overwrite):
            return _run(run, folder, address, watch)


def resume(
    folder: str | os.PathLike[str],
    *,
    data: "Data | None" = None,
    generations: int | None = None,
    time_limit: float | None = None,
    patience: int | None = None,
    address: str | None = None,
    on_progress: OnProgress = None,
    progress: bool = True,
) -> Result:
    """Continue a run from its last checkpoint, to finish it or to search for longer.

    The run may continue in this process or on Ray, wherever it began. A baseline method saves no
    checkpoints, so it starts again. If you give `generations`, `time_limit` or `patience`, they
    replace all the earlier stopping rules. Otherwise those rules stay.

    Parameters
    ----------
    folder : path or URI
        The folder that was given to `learn` as `out`, or to `Job.download`. The new result replaces
        the one in it, unless that has a better network.
    data : table, optional
        The table that the run was learned from, in any form that `learn` takes. A finished run
        keeps no rows, so it needs this if its file has moved, or its table was not a file.
    generations : int, optional
        Stop after this many generations in all, counted from the first start.
    time_limit : float, optional
        Stop after this many seconds in all, counted from the first start.
    patience : int, optional
        Stop when the scores have hardly improved for this many generations, or for half the run if
        that is longer.
    address : str, optional
        Where to run, as for `learn`.
    on_progress : callable, optional
        As for `learn`.
    progress : bool, default True
        As for `learn`.

    Returns
    -------
    Result
        The result of the whole run, including the part before it was resumed.

    Raises
    ------
    InputError
        If the folder holds no run, another process is using it, or its table is missing or has
        changed.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(1000)
    >>> islands.learn(rows, address="none", generations=20, out="run").generations
    20
    >>> islands.resume("run", data=rows, address="none", generations=50).generations
    50
    """
    stored = RunFolder(folder)
    with stored.reopened(), _watched(on_progress, progress) as watch:
        budget = {"generations": generations, "time_limit": time_limit, "patience": patience}
        run = stored.run_to_resume(data).with_budget(budget)
        with putting_off_sigterm():
            return _run(run, stored, choose_ray(address), watch)


@contextmanager
def host_at(address: str | None) -> Iterator[Host]:
    """Yield the host that runs a batch of searches: this process, or the Ray at `address`."""
    if (address := choose_ray(address)) is None:
        logger.info("Running in this process.")
        yield ProcessHost()
        return
    from islands.cluster.client import Client  # Ray is slow to import
    from islands.cluster.host import RayHost

    with Client(address):
        logger.info("Running on Ray.")
        yield RayHost("")


@contextmanager
def _watched(on_progress: OnProgress, progress: bool) -> Iterator[Watch]:
    with StatusLine(on=progress and not on_progress) as line, one_blas_thread:
        watch = Watch(on_progress or line.follow)
        watch.announce("reading the table")
        yield watch


def _run(run: Run, folder: RunFolder | None, address: str | None, watch: Watch) -> Result:
    with watch:
        files = None
        if address:
            from islands.cluster.attached import run_on_ray  # Ray is slow to import

            result = result_in(files := run_on_ray(run, folder, address, watch))
        else:
            result = run_in_process(run, folder, watch)
        for note in result.notes[len(run.table.notes) :]:
            logger.warning("%s", note)
        if folder:
            result = _keep(run, result, files or format_files(result), folder, watch)
        watch.end(result)
        return holding(result, run.table)


def _keep(run: Run, result: Result, files: Files, folder: RunFolder, watch: Watch) -> Result:
    """Returns the result that the folder then holds, with its report if there was time for one."""
    if watch.interrupted and REPORT not in files:  # a kill may follow at any moment
        _save(run, result, files, folder)
    try:
        if REPORT not in files:
            with watch.dispensable():
                watch.announce(REPORTING)
                files = {**files, REPORT: result.report().encode()}
    finally:  # whatever befalls the report, the result is saved
        kept = _save(run, result, files, folder)
    if kept is not result:
        logger.warning(KEPT_EARLIER)
    elif REPORT not in files:
        logger.warning("The result is saved without its report. `islands resume` writes that.")
    if result.stop_reason in UNFINISHED:
        advice = "Leave that out if you share the result."
        logger.warning("The run is unfinished, so %s keeps its rows. %s", folder.state, advice)
    return kept


def _save(run: Run, result: Result, files: Files, folder: RunFolder) -> Result:
    deadline = time.monotonic() + _OUTAGE_SECONDS

    def go_on(error: StorageError) -> bool:
        if waiting := error.may_pass and time.monotonic() < deadline:
            logger.warning("%s Trying again.", error)
        return waiting

    try:
        earlier = through_outage(partial(folder.keep_result, run, files, result.stop_reason), go_on)
        return result_in(earlier) if earlier else result
    except StorageError as error:
        failure = SaveError(str(error))
        failure.result, failure.may_pass = result, error.may_pass
        raise failure from None
