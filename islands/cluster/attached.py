"""A job on Ray that this process owns and waits for, as `learn` and `resume` do."""

import logging
import time

from islands.cluster import capacity, store
from islands.cluster.client import Client, start_job
from islands.cluster.head import on_head
from islands.errors import InputError, SaveError
from islands.runs.folder import RunFolder, run_files
from islands.runs.plan import Run
from islands.search.progress import OnProgress, Progress, follow

logger = logging.getLogger(__name__)


def run_on_ray(
    run: Run,
    folder: RunFolder | None,
    address: str,
    on_progress: OnProgress,
) -> dict[str, bytes]:
    """Returns the result's files.

    `folder` may not exist on the cluster, so checkpoints are copied to it as they appear.
    """
    if address == "local":
        logger.info("Starting a private Ray.")
    with Client(address):
        run = run.for_cpus(on_head(capacity.cpus_within_reach))
        files = run_files(run)
        if folder:
            folder.write_run(run)
            folder.load_checkpoint(run.key())  # a damaged one is named here, not on the cluster
            files = folder.read_state()
        job = start_job(files, None, detached=False)
        logger.info("Running on Ray, as job %s.", job.id)
        copied = 0

        def poll() -> Progress:
            nonlocal copied
            time.sleep(0.1)
            progress = job.progress()
            if folder and (progress.checkpoints not in (0, copied) or progress.done):
                try:
                    folder.write_state(on_head(store.read_state, job.id, False))
                except SaveError as error:
                    logger.warning("%s The last checkpoint there is intact.", error)
                except InputError:
                    return progress  # newer ones have replaced it: take those next time
                copied = progress.checkpoints
            return progress

        follow(poll, lambda: job._ask("stop", "interrupted"), on_progress)
        files = job._final_files()
        job.delete()
        return files
