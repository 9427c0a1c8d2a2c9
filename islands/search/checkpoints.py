"""What a run saves. Each of its stages keeps its own keys in the one checkpoint."""

import time
from collections.abc import Callable
from typing import Any

from islands.errors import SaveError

State = dict[str, Any]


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

    @property
    def due(self) -> bool:
        return bool(self._write) and time.monotonic() - self._saved_at >= self.every

    def save(self, parts: Callable[[], State], now: bool = False) -> None:
        """If one is due, or `now`. A failure is noted, and stops nothing."""
        if not self._write or not (now or self.due):
            return
        self.saved |= parts()
        try:
            self._write(self.saved)
        except SaveError as error:
            self.trouble = f"{error} The search goes on, and its last checkpoint is intact."
        else:
            self.count, self.trouble = self.count + 1, ""
        self._saved_at = time.monotonic()
