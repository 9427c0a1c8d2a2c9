"""A job on Ray that this process owns and waits for, as `learn` and `resume` do."""

import ray
from ray.exceptions import RayError

from islands.cluster import capacity, lifecycle, placement, ray_internals, store
from islands.cluster.client import POLL_SECONDS, Client, Job
from islands.cluster.head import on_head
from islands.errors import InputError, IslandsError, StorageError, logger
from islands.runs.folder import RunFolder, run_files
from islands.runs.plan import Run
from islands.runs.watch import Watch
from islands.search.progress import Progress


def run_on_ray(run: Run, folder: RunFolder | None, address: str, watch: Watch) -> dict[str, bytes]:
    """Returns the result's files."""
    if address == "local":
        logger.info("Starting a private Ray.")
    watch.announce("connecting to Ray")
    with Client(address):
        run = run.for_cpus(on_head(capacity.cpus_within_reach))
        files = run_files(run)
        if folder:
            folder.write_run(run)
            folder.load_checkpoint(run)  # a damaged one is named here, not on the cluster
            files = folder.read_state() | files
        job = _OwnedJob(folder, files)
        try:
            ray_internals.prepare_shutdown()
            watch.follow(job.poll, job.interrupt)
            files = job._final_files()
        except BaseException:
            job.clear_away(failed=True)
            raise
        job.clear_away(failed=False)
        return files


class _OwnedJob(Job):
    """`folder` may not exist on the cluster, so checkpoints are copied to it as they appear."""

    def __init__(self, folder: RunFolder | None, files: dict[str, bytes]) -> None:
        super().__init__(store.new_job_id())
        self._folder, self._presence = folder, placement.sign_of_life()
        self._place = on_head(lifecycle.start, self.id, None, files, self._presence.id.hex())
        self._saved = self._copied = 0  # checkpoints
        logger.info("Running on Ray, as job %s.", self.id)
        logger.info("The head keeps the table in %s, which stays if this is killed.", self._place)

    def poll(self) -> Progress:
        progress = self._progress_within(POLL_SECONDS)
        self._saved = max(self._saved, progress.checkpoints)
        if self._folder and (progress.checkpoints not in (0, self._copied) or progress.done):
            try:
                newest = on_head(store.read_state, self.id, False)
            except InputError:
                return progress  # newer ones have replaced it, or the store is away: next time
            try:
                self._folder.write_state(newest)
            except StorageError as error:
                logger.warning("%s The last checkpoint there is intact.", error)
            self._copied = progress.checkpoints
        return progress

    def interrupt(self) -> None:
        self._handle.ask("stop", "interrupted")

    def clear_away(self, failed: bool) -> None:
        """Remove the job and its copy of the table, unless it has a run's only checkpoints."""
        try:
            self._handle.kill()
            ray.util.remove_placement_group(self._presence)
            if not (failed and self._saved and self._folder is None):
                on_head(lifecycle.delete, self.id)
                return
        except (IslandsError, RayError) as error:
            logger.warning("%s", error)
        logger.warning(
            "The table and the checkpoints stay in %s on the head. `islands resume %s` continues "
            "the run, and `islands delete %s` removes them.",
            *(self._place, self.id, self.id),
        )
