"""`learn` and `resume`: run a search to its end, in this process or on Ray."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Unpack

from islands.cluster.addresses import choose_ray
from islands.errors import SaveError, StorageError
from islands.result import Result
from islands.result.files import Files
from islands.runs.folder import KEPT_EARLIER, RunFolder
from islands.runs.host import Host
from islands.runs.in_process import ProcessHost, run_in_process
from islands.runs.plan import Run, plan_run
from islands.runs.signals import sigterm_as_ctrl_c
from islands.search.progress import OnProgress
from islands.search.status_line import StatusLine
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile
from islands.settings.keywords import LearnKeywords
from islands.storage.folder import through_outage
from islands.tables.sources import Data

_OUTAGE_SECONDS = 60  # how long a result waits for an object store that is away

logger = logging.getLogger(__name__)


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
    limit or an interruption ends the search. Ctrl-C stops the search and returns the best network
    so far. So does the signal SIGTERM, if `out` is given or the search runs on Ray.

    Parameters
    ----------
    data : DataFrame, Arrow table, 2-D array or path
        The table, with a row for each case and a column for each variable. A path names a CSV,
        Excel, Parquet, Arrow, SPSS, Stata, SAS or ARFF file.
    address : str, optional
        Where to run. "none" is this process, "local" is a private Ray that is started for this
        call, and "HOST:PORT" or "ray://HOST:PORT" is the Ray cluster there. By default, a running
        Ray is used if there is one, and otherwise this process.
    out : path or URI, optional
        A folder for the result's files and for the checkpoints that `resume` continues from.
    overwrite : bool, default False
        Whether to replace an earlier run in `out`. Without it, such a folder is refused. The
        earlier run stays until the new one has a result.
    config : path, optional
        A TOML file of settings, or the `result.json` of an earlier run. Keywords override it.
    on_progress : callable, optional
        A function that is called with a `Progress` about ten times a second, and at the end.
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
    run, address = plan_run(data, config, settings), choose_ray(address)
    if out is None:
        return _run(run, None, address, on_progress, progress)
    folder = RunFolder(out)
    with folder.claimed(overwrite):
        return _run(run, folder, address, on_progress, progress)


def resume(
    folder: str | os.PathLike[str],
    *,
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
    generations : int, optional
        Stop after this many generations in all, counted from the first start.
    time_limit : float, optional
        Stop after this many seconds of searching in all, counted from the first start.
    patience : int, optional
        Stop when the scores have hardly improved for this many generations, or for half the run if
        that is longer.
    address : str, optional
        Where to run, as for `learn`.
    on_progress : callable, optional
        A function that is called with a `Progress` about ten times a second, and at the end.
    progress : bool, default True
        Whether a run of over two seconds shows a line of progress, in a terminal or a notebook.
        It shows none if `on_progress` is given.

    Returns
    -------
    Result
        The result of the whole run, including the part before it was resumed.

    Raises
    ------
    InputError
        If the folder holds no run, another process is using it, or the data file has changed.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(1000)
    >>> islands.learn(rows, address="none", generations=20, out="run").generations
    20
    >>> islands.resume("run", address="none", generations=50).generations
    50
    """
    stored = RunFolder(folder)
    with stored.reopened():
        run = stored.load_run()
        stored.check_source(run)
        budget = {"generations": generations, "time_limit": time_limit, "patience": patience}
        return _run(run.with_budget(budget), stored, choose_ray(address), on_progress, progress)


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


def _run(
    run: Run, folder: RunFolder | None, address: str | None, on_progress: OnProgress, progress: bool
) -> Result:
    with sigterm_as_ctrl_c() if folder or address else nullcontext():
        with StatusLine(on=progress) as line:
            files, follow = None, on_progress or line.follow
            if address:
                from islands.cluster.attached import run_on_ray  # Ray is slow to import

                result = Result.from_files(files := run_on_ray(run, folder, address, follow))
            else:
                result = run_in_process(run, folder, follow)
        for note in result.notes[len(run.table.notes) :]:
            logger.warning("%s", note)
        return _save(run, result, files or result.to_files(), folder) if folder else result


def _save(run: Run, result: Result, files: Files, folder: RunFolder) -> Result:
    """Returns the result that the folder then holds."""
    deadline = time.monotonic() + _OUTAGE_SECONDS

    def save() -> Result:
        if earlier := folder.better_result(run, files):
            logger.warning(KEPT_EARLIER)
            return Result.from_files(earlier)
        result._write(files, folder.write_result)
        return result

    def go_on(error: StorageError) -> bool:
        if waiting := error.may_pass and time.monotonic() < deadline:
            logger.warning("%s Trying again.", error)
        return waiting

    try:
        return through_outage(save, go_on)
    except StorageError as error:
        failure = SaveError(str(error))
        failure.result, failure.may_pass = result, error.may_pass
        raise failure from None
