"""A run's folder: its settings, encoded table and checkpoints, and in the end its result."""

import fnmatch
import functools
import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import filelock

from islands.errors import InputError
from islands.result.files import RESULT_FILES
from islands.runs.plan import Run
from islands.search.checkpoints import Checkpoints
from islands.settings.methods import make_settings
from islands.settings.tables import TableSettings
from islands.storage.folder import Folder
from islands.storage.packing import DamagedError, pack, unpack
from islands.storage.versions import parse_versioned
from islands.tables.table import Table

FORMAT_VERSION = 1
SETTINGS, TABLE = "settings.json", "table.msgpack"
_CHECKPOINT = "checkpoint-"
_KEPT_CHECKPOINTS = 2

logger = logging.getLogger(__name__)


def run_files(run: Run) -> dict[str, bytes]:
    return {TABLE: pack(run.table.to_dict()), SETTINGS: settings_file(run)}


def settings_file(run: Run) -> bytes:
    values = {
        "format_version": FORMAT_VERSION,
        "source": run.source,
        "table_sha256": run.table.fingerprint(),
        "config": run.config(),
    }
    return json.dumps(values, indent=2).encode()


class RunFolder:
    """The result's files are at the top; what resuming needs is under `resume/`."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.top = Folder(location)
        self.state = self.top / "resume"

    def claim(self, overwrite: bool) -> None:
        """Make sure that no earlier run is lost by writing here."""
        earlier = [name for name in self.top.names() if name in RESULT_FILES]
        state = self._checkpoints()
        if (earlier or state) and not overwrite:
            raise InputError(
                f"{self.top} holds an earlier run. Choose another folder, continue that run "
                "with `islands resume`, or replace it with --overwrite (overwrite=True)."
            )
        for name in earlier:
            self.top.delete(name)
        for name in state:
            self.state.delete(name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second process from running in the same local folder."""
        if (path := self.state.local_path) is None:
            yield
            return
        try:
            lock = filelock.FileLock(path / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"Another process is running a search in {self.top}.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self.top}: {error.strerror}.") from None
        with lock:
            yield

    def write_run(self, run: Run) -> None:
        """Leaves alone what is there already, so that a run can resume on a nearly full disk."""
        present = self.state.names()
        for name, content in run_files(run).items():
            if name not in present or self.state.read(name) != content:
                self.state.write(name, content)

    def write_state(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            self.state.write(name, content)
        for name in self._checkpoints()[_KEPT_CHECKPOINTS:]:
            self.state.delete(name)

    def read_state(self, everything: bool = True) -> dict[str, bytes]:
        """The files that resuming needs, or only the newest checkpoint."""
        names = [TABLE, SETTINGS, *self._checkpoints()] if everything else self._checkpoints()[:1]
        return {name: self.state.read(name) for name in names}

    def require_run(self) -> None:
        if SETTINGS not in self.state.names():
            raise InputError(f"{self.top} holds no run to resume.")

    def load_run(self) -> Run:
        name = f"{self.state}/{SETTINGS}"
        stored = parse_versioned(self.state.read(SETTINGS), name, FORMAT_VERSION)
        if not {"source", "table_sha256", "config"} <= stored.keys():
            raise InputError(f"{name} is damaged.")
        table = Table.from_dict(unpack(self.state.read(TABLE), f"{self.state}/{TABLE}"))
        if table.fingerprint() != stored["table_sha256"]:
            raise InputError(f"The data has changed: {self.state}/{TABLE} is another run's table.")
        config = stored["config"]
        return Run(table, make_settings(config), TableSettings.pick(config), stored["source"])

    def checkpoints(self, run: Run) -> Checkpoints:
        """Let a search continue from this folder's last checkpoint, and save new ones here."""
        key = run.key()
        save = functools.partial(self.save_checkpoint, key)
        return Checkpoints(self.load_checkpoint(key), save, run.settings.checkpoint_every)

    def save_checkpoint(self, run_key: str, state: dict[str, Any]) -> None:
        newest = self._checkpoints()[:1]
        number = int(newest[0].removeprefix(_CHECKPOINT).partition(".")[0]) + 1 if newest else 1
        self.write_state({f"{_CHECKPOINT}{number:08}.msgpack": pack(state | {"run": run_key})})

    def load_checkpoint(self, run_key: str) -> dict[str, Any] | None:
        """The newest checkpoint that is intact, or None if the run never saved one."""
        damaged: list[str] = []
        for name in self._checkpoints():
            try:
                state = unpack(self.state.read(name), f"{self.state}/{name}")
            except DamagedError:
                damaged.append(name)
                continue
            if state["run"] != run_key:
                raise InputError(f"{self.state}/{name} was saved for other data or settings.")
            for torn in damaged:
                logger.warning("%s is damaged; continuing from %s.", torn, name)
                self.state.delete(torn)  # or it would count as one of those kept
            return state
        if damaged:
            raise InputError(
                f"Every checkpoint in {self.state} is damaged: {', '.join(damaged)}. "
                "Delete them to run again from the start."
            )
        return None

    def _checkpoints(self) -> list[str]:
        """The names of the checkpoint files, newest first."""
        pattern = f"{_CHECKPOINT}{'[0-9]' * 8}.msgpack"
        return fnmatch.filter(self.state.names(), pattern)[::-1]
