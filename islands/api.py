"""`learn` and `resume`: run a search to its end, in this process or on Ray."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack

from islands.cluster.addresses import choose_ray
from islands.errors import SaveError
from islands.result import Result
from islands.runs.folder import RunFolder
from islands.runs.host import Host
from islands.runs.in_process import ProcessHost, run_in_process
from islands.runs.plan import Run, check_source, plan_run
from islands.search.progress import OnProgress
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile
from islands.settings.keywords import LearnKeywords
from islands.tables.sources import Data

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
    **settings: Unpack[LearnKeywords],
) -> Result:
    """Learn a Bayesian network from a DataFrame, an array, or a CSV, Excel, Parquet or Arrow file.

    `settings` are those of `islands learn`, such as `method`, `seed` and `time_limit`; they win
    over the TOML file `config`. `address` is unset (a running Ray if there is one, otherwise this
    process), "none" (this process), "local" (a private Ray) or a Ray address. The folder `out`
    gets checkpoints and the result. Ctrl-C ends the search and returns the best so far.
    """
    run, address = plan_run(data, config, settings), choose_ray(address)
    if out is None:
        return _run(run, None, address, on_progress)
    folder = RunFolder(out)
    with folder.locked():
        folder.claim(overwrite)
        return _run(run, folder, address, on_progress)


def resume(
    folder: str | os.PathLike[str],
    *,
    generations: int | None = None,
    time_limit: float | None = None,
    patience: int | None = None,
    address: str | None = None,
    on_progress: OnProgress = None,
) -> Result:
    """Continue the run in `folder` from its last checkpoint, wherever it began.

    A budget replaces the run's stopping rules, and counts from the run's first start.
    """
    stored = RunFolder(folder)
    stored.require_run()
    with stored.locked():
        run = stored.load_run()
        check_source(run)
        budget = {"generations": generations, "time_limit": time_limit, "patience": patience}
        return _run(run.with_budget(budget), stored, choose_ray(address), on_progress)


@contextmanager
def host_at(address: str | None) -> Iterator[Host]:
    """Where to run many searches that this process waits for."""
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
    run: Run, folder: RunFolder | None, address: str | None, on_progress: OnProgress
) -> Result:
    files = None
    if address:
        from islands.cluster.attached import run_on_ray  # Ray is slow to import

        result = Result.from_files(files := run_on_ray(run, folder, address, on_progress))
    else:
        result = run_in_process(run, folder, on_progress)
    for note in result.notes[len(run.table.notes) :]:
        logger.warning("%s", note)
    if folder:
        try:
            result._write(folder.top, files or result.to_files())
        except SaveError as error:
            error.result = result
            raise
    return result
