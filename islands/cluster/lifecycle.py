"""The life of a job. These functions run on the head node, where clients take turns at each job.

    (none)  --start-->  pending  -->  running  -->  finished, cancelled or failed
                           ^                          |                  |
                           +---------resume-----------+                  +--delete-->  (none)

While a job has an actor, the actor alone knows its state and writes in its folder. Otherwise its
state is the one in the store. A job that has no actor, and has not ended by the store's account, or
whose folder cannot be read, counts as failed.
"""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import filelock

from islands.cluster import placement, store
from islands.cluster.job_handle import GONE, MAX_RESTARTS, JobHandle, launch
from islands.cluster.postings import Posting, withdraw
from islands.cluster.warm import family_of
from islands.errors import InputError, IslandsError, SaveError
from islands.search.progress import Progress


def start(job_id: str, location: str | None, files: dict[str, bytes], client: str = "") -> str:
    """Returns where the job's folder is. `client` is as in a `Posting`."""
    with _turn(job_id):
        place = store.create(job_id, location, files)
        _launch(job_id, client)
        return place


def progress(job_id: str) -> Progress:
    """For a client that has found no actor."""
    if (stored := _stored(job_id)).done and stored.state != "failed":
        return stored
    with _turn(job_id):  # another client may be half way through starting or deleting it
        if (live := JobHandle(job_id).ask("progress")) is not GONE:
            return live
        if (stored := _stored(job_id)).done:
            return stored
        placement.release(job_id)
    lost = (
        f"Its coordinator is gone: it died more than {MAX_RESTARTS} times, or Ray or the process "
        f"that owned it stopped. `islands resume {job_id}` continues it, and `islands delete "
        f"{job_id}` removes it with its copy of the table."
    )
    return replace(stored, state="failed", message=lost)


def resume(job_id: str, budget: dict[str, Any], files: dict[str, bytes]) -> bool:
    """False if the job had finished, so that it needs its rows among the `files`."""
    with _turn(job_id):
        _dismiss_actor(job_id, "resume")
        if ready := store.reopen(job_id, budget, files):
            _launch(job_id, client="")
        return ready


def delete(job_id: str) -> None:
    with _turn(job_id) as lock:
        _dismiss_actor(job_id, "delete")
        store.delete(job_id)
    with suppress(OSError):  # Windows cannot delete a file that any client still has open
        Path(lock.lock_file).unlink()


def _launch(job_id: str, client: str) -> None:
    own_store = str(store.locate(job_id).top).replace(job_id, "")
    launch(Posting(job_id, family_of(own_store), client))


def _turn(job_id: str) -> filelock.BaseFileLock:
    """Not in the store, which may be an object store, full or away."""
    store.require_job(job_id, listed=False)
    return filelock.FileLock(Path(tempfile.gettempdir(), f"bn-islands-{job_id}.lock"))


def _stored(job_id: str) -> Progress:
    store.require_job(job_id)
    try:
        return store.read_status(job_id)
    except IslandsError as error:
        return Progress(state="failed", message=f"Its folder is broken or out of reach. {error}")


def _dismiss_actor(job_id: str, action: str) -> None:
    handle = JobHandle(job_id)
    while (live := handle.ask("progress")) is not GONE:
        if not live.done:
            raise InputError(f"Job {job_id} has not ended. Cancel it before you {action} it.")
        if action == "resume" and handle.ask("is_stored") is False:
            raise SaveError(f"Job {job_id} cannot resume yet. {live.message}")
        handle.kill()
    withdraw(job_id)
    placement.release(job_id)
