"""The job store: one run folder per job. These functions run on the head node.

A job kept in another store leaves a pointer in the default one, so its id is enough to find it.
"""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from islands.cluster.addresses import STATUS, is_job_id
from islands.errors import InputError, SaveError, StorageError
from islands.result.files import read_result_files
from islands.runs.folder import SETTINGS, RunFolder
from islands.runs.stored import StoredRun
from islands.search.progress import IslandProgress, Progress
from islands.storage.folder import Folder
from islands.storage.versions import format_versioned, parse_versioned

FORMAT_VERSION = 1
_POINTER = "location.txt"


def default_store() -> str:
    return os.environ.get("ISLANDS_STORE") or str(Path.home() / ".local/share/bn-islands/jobs")


def new_job_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"


def job_ids() -> list[str]:
    return [name for name in Folder(default_store()).names() if is_job_id(name)]


def create(job_id: str, store: str | None, files: dict[str, bytes]) -> str:
    """Returns where the job's folder is. What a failure leaves is listed as a broken job."""
    home = Folder(default_store()) / job_id
    folder = RunFolder(Folder(store) / job_id if store else home)
    try:
        if str(folder.top) != str(home):
            home.write(_POINTER, str(folder.top).encode())
        folder.write_state(files)
        write_status(folder, Progress())
    except StorageError as error:
        with suppress(StorageError):
            folder.top.delete_all()
            home.delete_all()
        raise SaveError(f"{error} On the head, ISLANDS_STORE says where jobs are listed.") from None
    return str(folder.top)


def require_job(job_id: str, listed: bool = True) -> None:
    """Unless it must be `listed` already, the form of its id is enough."""
    if not is_job_id(job_id) or (listed and job_id not in job_ids()):
        raise InputError(f"There is no job {job_id!r} on this cluster. `islands jobs` lists them.")


def locate(job_id: str) -> RunFolder:
    require_job(job_id)
    home = Folder(default_store()) / job_id
    return RunFolder(home.read(_POINTER).decode() if home.has(_POINTER) else home)


def write_status(folder: RunFolder, progress: Progress) -> None:
    folder.top.write(STATUS, format_versioned(asdict(progress), FORMAT_VERSION).encode())


def read_status(job_id: str) -> Progress:
    top = locate(job_id).top
    fields = parse_versioned(top.read(STATUS), f"{STATUS} in {top}", FORMAT_VERSION)
    try:
        islands = tuple(IslandProgress(**island) for island in fields["islands"])
        return replace(Progress(**fields), islands=islands)
    except (KeyError, TypeError):
        raise InputError(f"{STATUS} in {top} is damaged.") from None


def read_result(job_id: str) -> dict[str, bytes] | None:
    return read_result_files(locate(job_id).top)


def read_state(job_id: str, everything: bool) -> dict[str, bytes]:
    return locate(job_id).read_state(everything)


def stored_run(job_id: str) -> StoredRun:
    return locate(job_id).stored_run()


def reopen(job_id: str, budget: dict[str, Any], files: dict[str, bytes]) -> bool:
    """Make an ended job ready to run on, with new stopping rules if `budget` has any.

    The `files` bring a finished job's rows back. Without its rows, this returns False.
    """
    folder, status = locate(job_id), read_status(job_id)
    folder.write_state(files)
    if not folder.has_rows:
        return False
    folder.write_state({SETTINGS: StoredRun.of(folder.load_run().with_budget(budget)).to_file()})
    write_status(folder, replace(status, state="pending", message=""))
    return True


def delete(job_id: str) -> None:
    """The pointer goes last, so that whatever a failure leaves can still be found and deleted."""
    require_job(job_id)
    home = Folder(default_store()) / job_id
    location = home.read(_POINTER).decode(errors="replace") if home.has(_POINTER) else ""
    if job_id in location:  # a damaged pointer could name any folder
        try:
            Folder(location).delete_all()
        except StorageError as error:
            raise SaveError(f"{error} If that store is gone for good, remove {home}.") from None
    home.delete_all()
