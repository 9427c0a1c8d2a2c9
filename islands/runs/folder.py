"""A run's folder: its settings and checkpoints, its rows until it finishes, and its result."""

import fnmatch
import functools
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import filelock

from islands.errors import InputError, IslandsError, SaveError, logger
from islands.result.files import (
    RESULT_FILES,
    Files,
    read_result_files,
    read_summary,
    refuse_other_files,
    write_result_files,
)
from islands.runs.plan import FLEXIBLE, Run
from islands.runs.stored import StoredRun
from islands.search.checkpoints import ABOUT_ROWS, Checkpoints
from islands.search.findings import UNFINISHED
from islands.storage.folder import Folder, Location, partial_name
from islands.storage.migrations import current_checkpoint
from islands.storage.packing import DamagedError, pack, unpack
from islands.storage.replacement import Replacement, finish_replacing, unfinished_plan
from islands.tables import Table
from islands.tables.read.sources import Data

SETTINGS, TABLE = "settings.json", "table.msgpack"
_CHECKPOINT = "checkpoint-"
_CHECKPOINTS = f"{_CHECKPOINT}{'[0-9]' * 8}.msgpack"
_KEPT_CHECKPOINTS = 2
_STATE, _NEXT_STATE = "resume", "resume/next"
KEPT_EARLIER = "The network that this run had stored is better than the new one, so it stays."


def run_files(run: Run) -> dict[str, bytes]:
    return {TABLE: pack(run.table.to_dict()), SETTINGS: StoredRun.of(run).to_file()}


class RunFolder:
    """The result's files are at the top; what resuming needs is under `resume/`.

    A run that is to replace another keeps its own state in `resume/next/` until it has a result.
    """

    def __init__(self, location: Location | Folder) -> None:
        self.top = location if isinstance(location, Folder) else Folder(location)
        self._usual, self._next = self.top / _STATE, self.top / _NEXT_STATE
        self.state = self._usual

    @contextmanager
    def claimed(self, overwrite: bool) -> Iterator[None]:
        """Hold the folder for a new run. Nothing of an earlier one goes until `write_result`."""
        refuse_other_files(self.top)
        with self._locked():
            if set(RESULT_FILES) & set(self.top.names()) or self._checkpoints():
                if not overwrite:
                    raise InputError(
                        f"{self.top} holds an earlier run. Choose another folder, continue that "
                        "run with `islands resume`, or replace it with `overwrite=True`."
                    )
                self.state = self._next
            self._forget_next()
            try:
                yield
            except BaseException:
                with suppress(IslandsError):
                    if not (self._checkpoints() or unfinished_plan(self.top)):
                        self._forget_next()  # it came to nothing, so `resume` means the earlier run
                raise

    @contextmanager
    def reopened(self) -> Iterator[None]:
        """Hold the folder, to continue the latest run in it."""
        if not (self._usual.has(SETTINGS) or self._next.has(SETTINGS)):
            raise InputError(f"{self.top} holds no run to resume.")
        with self._locked():
            self.state = self._next if self._next.has(SETTINGS) else self._usual
            yield

    def keep_result(self, run: Run, files: Files, stop_reason: str) -> Files | None:
        """Write it, unless the same run has stored a better one here. That is then returned."""
        stored, better = read_result_files(self.top) if self.state is self._usual else None, None
        with suppress(InputError, KeyError, TypeError):  # a damaged result is better replaced
            if stored and _outranks(read_summary(stored), read_summary(files), run.table.has_gaps):
                better = stored
        self.write_result(better or files, stop_reason)
        return better

    def write_result(self, files: Files, stop_reason: str) -> None:
        """If the run has finished, its rows go in the same change that brings the result."""
        finish_replacing(self.top)
        kept = _state_files(self.state)
        if stop_reason not in UNFINISHED and kept and not self.stored_run().keeps_rows:
            self._clear_checkpoints_of_rows()
            kept = [name for name in kept if name != TABLE]
        replacing = self.state is self._next and bool(kept)
        moves = {f"{_STATE}/{name}": f"{_NEXT_STATE}/{name}" for name in kept if replacing}
        torn = fnmatch.filter(self._usual.names(), partial_name("*"))
        gone = (n for n in _state_files(self._usual) if kept and (replacing or n not in kept))
        deletions = [f"{_STATE}/{name}" for name in (*gone, *torn)]
        if replacing and TABLE not in kept:
            deletions.append(f"{_NEXT_STATE}/{TABLE}")
        write_result_files(self.top, files, Replacement(deletions, moves))
        if self.state is self._next:
            self.state = self._usual
            self._forget_next()

    def write_run(self, run: Run) -> None:
        """A run can resume on a nearly full disk.

        So this leaves alone what is there already, and does without rows that are in a file too.
        """
        present = self.state.names()
        for name, content in run_files(run).items():
            dispensable = (
                name == TABLE and name not in present and SETTINGS in present and run.source
            )
            if name not in present or self.state.read(name) != content:
                with suppress(SaveError) if dispensable else nullcontext():
                    self.write_state({name: content})

    def write_state(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            self.state.write(name, content, private=name != SETTINGS)
        for name in self._checkpoints()[_KEPT_CHECKPOINTS:]:
            self.state.delete(name)

    def read_state(self, everything: bool = True) -> dict[str, bytes]:
        """The files that resuming needs, or only the newest checkpoint."""
        names = _state_files(self.state) if everything else self._checkpoints()[:1]
        return {name: self.state.read(name) for name in names}

    @property
    def has_rows(self) -> bool:
        return self.state.has(TABLE)

    def stored_run(self) -> StoredRun:
        stored = StoredRun.parse(self.state.read(SETTINGS), f"{self.state}/{SETTINGS}")
        if stored.variables or not self.has_rows:
            return stored
        return StoredRun.of(self._with_own_rows(stored))

    def load_run(self) -> Run:
        """With the rows that it keeps here."""
        return self._with_own_rows(self.stored_run())

    def run_to_resume(self, data: "Data | None") -> Run:
        """Refuses if the data file has changed, as the result would not describe it."""
        stored = self.stored_run()
        if data is not None or not self.has_rows:
            return stored.read_again(data)
        if stored.source and (source := Path(stored.source)).exists():
            state = self.state.local_path
            written = (state / TABLE).stat().st_mtime if state and source.is_file() else 0
            times = source.stat()  # on Windows, st_ctime is when the file was made
            if max(times.st_ctime, times.st_mtime) >= written:  # or else it need not be read
                try:
                    stored.read_again(None)
                except InputError as error:
                    advice = "Or move that file away, to continue on the data as it was."
                    raise InputError(f"{error} {advice}") from None
        return self._with_own_rows(stored)

    def checkpoints(self, run: Run) -> Checkpoints:
        """Let a search continue from this folder's last checkpoint, and save new ones here."""
        save = functools.partial(self.save_checkpoint, json.dumps(run.identity()).encode())
        return Checkpoints(self.load_checkpoint(run), save, run.settings.checkpoint_every)

    def save_checkpoint(self, identity: bytes, state: dict[str, Any]) -> None:
        newest = self._checkpoints()[:1]
        number = int(newest[0].removeprefix(_CHECKPOINT).partition(".")[0]) + 1 if newest else 1
        self.write_state({f"{_CHECKPOINT}{number:08}.msgpack": pack(state | {"run": identity})})

    def load_checkpoint(self, run: Run) -> dict[str, Any] | None:
        """The newest checkpoint that is intact, or None if the run never saved one."""
        damaged: list[str] = []
        for name in self._checkpoints():
            try:
                state = unpack(self.state.read(name), f"{self.state}/{name}")
            except DamagedError:
                damaged.append(name)
                continue
            state, own = current_checkpoint(state, run.config()), run.identity()
            # A setting that only one of them has was added, or taken away, by a later version.
            if any(own.get(key, value) != value for key, value in json.loads(state["run"]).items()):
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

    def _with_own_rows(self, stored: StoredRun) -> Run:
        table = Table.from_dict(unpack(self.state.read(TABLE), f"{self.state}/{TABLE}"))
        if table.fingerprint != stored.table_sha256:
            raise InputError(f"The data has changed: {self.state}/{TABLE} is another run's table.")
        return stored.with_rows(table)

    def _clear_checkpoints_of_rows(self) -> None:
        """They are then no more private than the result."""
        for name in self._checkpoints():
            try:
                state = unpack(self.state.read(name), name, shallow=True)
            except DamagedError:
                self.state.delete(name)
                continue
            if state.keys() & ABOUT_ROWS:
                kept = {key: value for key, value in state.items() if key not in ABOUT_ROWS}
                self.state.write(name, pack(kept))
            elif here := self.state.local_path:
                with suppress(OSError):  # some disks have no modes
                    shutil.copymode(here / SETTINGS, here / name)

    def _checkpoints(self) -> list[str]:
        """The names of the checkpoint files, newest first."""
        return fnmatch.filter(self.state.names(), _CHECKPOINTS)[::-1]

    def _forget_next(self) -> None:
        self._next.delete(SETTINGS)  # first, since it is what makes the rest a run
        self._next.delete_all()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep a second process out of a local folder, and finish what a failed one began."""
        with ExitStack() as stack:
            try:
                if path := self._usual.local_path:
                    stack.enter_context(filelock.FileLock(path / "lock").acquire(blocking=False))
            except filelock.Timeout:
                raise InputError(f"Another process is running a search in {self.top}.") from None
            except OSError as error:
                raise InputError(f"Cannot write in {self.top}: {error.strerror}.") from None
            finish_replacing(self.top)
            yield


def _state_files(state: Folder) -> list[str]:
    names = state.names()
    return [*fnmatch.filter(names, _CHECKPOINTS), *(n for n in (TABLE, SETTINGS) if n in names)]


def _outranks(earlier: dict[str, Any], later: dict[str, Any], gaps: bool) -> bool:
    """Whether the earlier of two summaries is of the same run, and has the better network."""

    def identity(summary: dict[str, Any]) -> tuple[Any, ...]:
        fixed = {name: summary["config"].get(name) for name in earlier["config"].keys() - FLEXIBLE}
        return summary["variables"], summary["rows"], fixed

    if later["stop_reason"] == "completed":  # a baseline's whole answer, which PC does not score
        return False
    if gaps and earlier["stop_reason"] in UNFINISHED:  # its score may be on another filling
        return False
    return identity(earlier) == identity(later) and earlier["score"] > later["score"]
