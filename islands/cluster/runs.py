"""A run's folder: its settings, encoded table and checkpoints, and in the end its result."""

import fnmatch
import functools
import hashlib
import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import filelock

from islands.config import STOP_RULES, Config, Settings, make_settings, read_config
from islands.errors import InputError
from islands.evolution.checkpoints import Checkpoints
from islands.networks.files import graph_in
from islands.packing import DamagedError, pack, unpack
from islands.result import REPORT, RESULT_FILES, Result
from islands.storage import Folder, parse_versioned
from islands.tables.columns import Names
from islands.tables.reading import log_notes, read_table
from islands.tables.sources import Data
from islands.tables.table import Table

if TYPE_CHECKING:
    from islands.evolution.findings import Findings

FORMAT_VERSION = 1
SETTINGS, TABLE = "settings.json", "table.msgpack"
_CHECKPOINT = "checkpoint-"
_KEPT_CHECKPOINTS = 2

logger = logging.getLogger(__name__)


class Run(NamedTuple):
    """All that defines a search."""

    table: Table
    settings: Settings
    source: str | None  # the data file, to notice on resuming that it has changed
    auto_islands: bool = False

    def key(self) -> str:
        """Ties a checkpoint to the table, and to the settings that a resumed run cannot change."""
        fixed = self.settings.model_dump_json(
            exclude={*STOP_RULES, "checkpoint_every"}, exclude_defaults=True
        )
        return hashlib.sha256((self.table.fingerprint() + fixed).encode()).hexdigest()

    def with_budget(self, budget: Mapping[str, Any]) -> "Run":
        """With its stopping rules replaced by those in `budget`, if that has any."""
        if all(value is None for value in budget.values()):
            return self
        options = self.settings.model_dump() | dict.fromkeys(STOP_RULES) | dict(budget)
        return self._replace(settings=make_settings(options))

    def for_cpus(self, free_cpus: int) -> "Run":
        """Settle `islands="auto"` for a cluster."""
        if not self.auto_islands:
            return self
        settings = make_settings(self.settings.model_dump() | {"islands": max(free_cpus, 1)})
        return Run(self.table, settings, self.source)

    def result(self, found: "Findings | None", ran_on: str) -> Result | None:
        from islands.learning.results import (
            make_result,
        )  # loads numba, which a client can do without

        return found and make_result(self.table, self.settings, found, ran_on, self.source)


def gather_options(config: Config, options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    given = (read_config(config) if config else {}) | given
    return given | {"start": graph_in(given["start"])[1]} if "start" in given else given


def plan_run(data: Data, config: Config, options: Mapping[str, Any]) -> Run:
    """The front door: read and check all that the user gave, before anything starts."""
    from islands.graphs.constraints import make_constraints  # loads numba

    settings = make_settings(given := gather_options(config, options))
    table = log_notes(read_table(data, settings))
    make_constraints(table, settings)
    for name in filter(None, (getattr(settings, "target", None), *getattr(settings, "hidden", ()))):
        Names(table.names).index(name, "target or hidden")
    source = (
        str(Path(data).expanduser().absolute()) if isinstance(data, str | os.PathLike) else None
    )
    return Run(table, settings, source, given.get("islands") == "auto")


def check_source(run: Run) -> None:
    """A resumed run uses its stored table, which must not pass for a file that has moved on."""
    if run.source is None or not Path(run.source).is_file():
        return
    with suppress(InputError):
        if read_table(run.source, run.settings).fingerprint() == run.table.fingerprint():
            return
    raise InputError(
        f"The data in {run.source} has changed since the run began. Start a new run, "
        "or move that file away to continue on the data as it was."
    )


def run_files(run: Run) -> dict[str, bytes]:
    return {TABLE: pack(run.table.to_dict()), SETTINGS: settings_file(run)}


def settings_file(run: Run) -> bytes:
    values = {
        "format_version": FORMAT_VERSION,
        "source": run.source,
        "table_sha256": run.table.fingerprint(),
        "config": run.settings.model_dump(mode="json"),
    }
    return json.dumps(values, indent=2).encode()


class RunFolder:
    """The result's files are at the top; what resuming needs is under `resume/`."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.top = Folder(location)
        self.state = self.top / "resume"

    def claim(self, overwrite: bool) -> None:
        """Make sure that no earlier run is lost by writing here."""
        earlier = [name for name in self.top.names() if name in (*RESULT_FILES, REPORT)]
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
        return Run(table, make_settings(stored["config"]), stored["source"])

    def checkpoints(self, run: Run) -> Checkpoints:
        """For a search that continues from this folder's last one, and saves its own here."""
        key = run.key()
        save = functools.partial(self.save_checkpoint, key)
        return Checkpoints(self.load_checkpoint(key), save, run.settings.checkpoint_every)

    def save_checkpoint(self, run_key: str, state: dict[str, Any]) -> None:
        newest = self._checkpoints()[:1]
        number = int(newest[0].removeprefix(_CHECKPOINT).partition(".")[0]) + 1 if newest else 1
        self.write_state({f"{_CHECKPOINT}{number:08}.msgpack": pack(state | {"run": run_key})})

    def load_checkpoint(self, run_key: str) -> dict[str, Any] | None:
        """The newest that is intact, or None if the run never reached one."""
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
        """Newest first."""
        pattern = f"{_CHECKPOINT}{'[0-9]' * 8}.msgpack"
        return fnmatch.filter(self.state.names(), pattern)[::-1]
