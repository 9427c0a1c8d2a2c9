"""What a run saves. Each of its stages keeps its own keys in the one checkpoint."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from islands.errors import StorageError

State = dict[str, Any]
# What is saved under these keys tells of single rows, so a finished run keeps none of it. A stage
# must be able to go on without it.
ABOUT_ROWS = ("guesses", "trials")


class Checkpoints:
    def __init__(
        self,
        saved: State | None = None,
        write: Callable[[State], None] | None = None,
        every: float = 0,
    ) -> None:
        """Without `write`, nothing is ever saved."""
        self.saved, self._write, self.every = saved or {}, write, every
        self.count = 0
        self.trouble = ""
        self._saved_at = time.monotonic()
        self._writing: Future[None] | None = None

    @property
    def due(self) -> bool:
        """The wait for the next one starts when the last is written."""
        busy = self.every and self._writing and not self._writing.done()
        return bool(self._write) and not busy and time.monotonic() - self._saved_at >= self.every

    def within(self, key: str, identity: str) -> "Checkpoints":
        """For a second search, whose keys are those of the first. It goes on only if `identity`,
        which says what it began from, is the same."""

        def write(state: State) -> None:
            self.save({key: state | {"identity": identity}}.copy, now=True)

        saved = self.saved.get(key, {})
        own = saved if saved.get("identity") == identity else {}
        return Checkpoints(own, write if self._write else None, self.every)

    def save(self, parts: Callable[[], State], now: bool = False) -> None:
        """If one is due, or `now`. A failure is noted, and stops nothing."""
        if self._write and (now or self.due):
            self.begin_saving(parts())
            self.finish_saving()

    def begin_saving(self, parts: State) -> None:
        """On another thread, so `parts` must share nothing that the search goes on changing."""
        self.finish_saving()
        self.saved |= parts
        self._writing = ThreadPoolExecutor(1, "checkpoint").submit(self._save, self.saved.copy())

    def finish_saving(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def _save(self, state: State) -> None:
        assert self._write
        try:
            self._write(state)
        except StorageError as error:
            self.trouble = f"{error} The search goes on, and its last checkpoint is intact."
        else:
            self.count, self.trouble = self.count + 1, ""
        self._saved_at = time.monotonic()
