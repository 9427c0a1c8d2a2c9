"""The job store: one run folder per job. These functions run on the head node.

A job kept in another store leaves a pointer in the default one, so its id is enough to find it.
"""

import json
import os
import secrets
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from islands.cluster.addresses import STATUS, is_job_id
from islands.errors import InputError
from islands.result.files import read_result_files
from islands.runs.folder import SETTINGS, RunFolder, settings_file
from islands.search.progress import Progress
from islands.storage.folder import Folder
from islands.storage.versions import parse_versioned

FORMAT_VERSION = 1
_POINTER = "location.txt"


def default_store() -> str:
    return os.environ.get("ISLANDS_STORE") or str(Path.home() / ".local/share/bn-islands/jobs")


def new_job_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"


def job_ids() -> list[str]:
    return [name for name in Folder(default_store()).names() if is_job_id(name)]


def create(job_id: str, store: str | None, files: dict[str, bytes]) -> None:
    home = Folder(default_store()) / job_id
    folder = RunFolder(str(Folder(store) / job_id if store else home))
    folder.write_state(files)
    write_status(folder, Progress())
    if str(folder.top) != str(home):
        home.write(_POINTER, str(folder.top).encode())


def locate(job_id: str) -> RunFolder:
    if job_id not in job_ids():
        raise InputError(f"There is no job {job_id!r} on this cluster. `islands jobs` lists them.")
    home = Folder(default_store()) / job_id
    return RunFolder(home.read(_POINTER).decode() if _POINTER in home.names() else str(home))


def write_status(folder: RunFolder, progress: Progress) -> None:
    status = {"format_version": FORMAT_VERSION} | asdict(progress)
    folder.top.write(STATUS, json.dumps(status).encode())


def read_status(job_id: str) -> Progress:
    top = locate(job_id).top
    return Progress.from_dict(parse_versioned(top.read(STATUS), f"{top}/{STATUS}", FORMAT_VERSION))


def read_result(job_id: str) -> dict[str, bytes] | None:
    return read_result_files(locate(job_id).top)


def read_state(job_id: str, everything: bool) -> dict[str, bytes]:
    return locate(job_id).read_state(everything)


def reopen(job_id: str, budget: dict[str, Any]) -> None:
    """Make an ended job ready to run on, with new stopping rules if `budget` has any."""
    folder = locate(job_id)
    run = folder.load_run()
    folder.write_state({SETTINGS: settings_file(run.with_budget(budget))})
    write_status(folder, replace(read_status(job_id), state="pending", message=""))


def delete(job_id: str) -> None:
    locate(job_id).top.delete_all()
    if job_id in job_ids():
        (Folder(default_store()) / job_id).delete_all()
