"""`learn` and `resume`: run a search to its end, in this process or on Ray."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from islands.cluster.addresses import choose_ray
from islands.cluster.runs import Run, RunFolder, check_source, plan_run
from islands.config import Config
from islands.errors import SaveError
from islands.learning.bootstrap import new_run
from islands.learning.places import Place, ThisProcess
from islands.progress import Progress, follow
from islands.result import Result
from islands.tables.sources import Data

OnProgress = Callable[[Progress], object] | None

logger = logging.getLogger(__name__)


def learn(
    data: Data,
    *,
    address: str | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    config: Config = None,
    on_progress: OnProgress = None,
    **settings: Any,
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
def place_at(address: str | None) -> Iterator[Place]:
    """Where to run many searches that this process waits for."""
    if (address := choose_ray(address)) is None:
        logger.info("Running in this process.")
        yield ThisProcess()
        return
    from islands.cluster.client import Client  # Ray is slow to import
    from islands.cluster.ray_place import RayPlace

    with Client(address):
        logger.info("Running on Ray.")
        yield RayPlace("")


def _run(
    run: Run, folder: RunFolder | None, address: str | None, on_progress: OnProgress
) -> Result:
    if address:
        from islands.cluster.attached import run_on_ray  # Ray is slow to import

        result = run_on_ray(run, folder, address, on_progress)
    else:
        result = _run_in_process(run, folder, on_progress)
    for note in result.notes[len(run.table.notes) :]:
        logger.warning("%s", note)
    if folder:
        try:
            result.save(folder.top.location)
        except SaveError as error:
            error.result = result
            raise
    return result


def _run_in_process(run: Run, folder: RunFolder | None, on_progress: OnProgress) -> Result:
    checkpoints = folder.checkpoints(run) if folder else None
    search = new_run(run.table, run.settings, ThisProcess(), checkpoints)
    if folder:
        folder.write_run(run)
    logger.info("Running in this process.")
    search.warm_up(logger.info)  # here, where Ctrl-C can stop it
    with ThreadPoolExecutor(1, "search") as thread:
        running = thread.submit(search.run)

        def poll() -> Progress:
            if not wait([running], 0.1).done:
                return search.progress()
            running.result()
            return search.progress().ended(search.stop_reason)

        try:
            follow(poll, lambda: search.stop("interrupted"), on_progress)
        finally:
            search.stop("interrupted")  # whatever went wrong, the threads must end
    result = run.result(search.findings(), "process")
    assert result is not None  # islands on threads always report their starting network
    return result
