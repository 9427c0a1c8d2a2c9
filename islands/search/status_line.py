"""One line on standard error that says how far a search has got."""

import datetime
import logging
import shutil
import sys
import threading
import time
from typing import Self

from islands.search.progress import Progress

_PATIENT_SECONDS = 2  # a run that is over by then shows nothing
_PLAIN_SECONDS, _NOTEBOOK_SECONDS = 5, 0.5  # between updates


class StatusLine:
    """It rewrites itself in a terminal or a notebook. Raising the logger's level silences it."""

    def __init__(self, level: int = logging.WARNING, plain: bool = False, on: bool = True) -> None:
        self._terminal = bool(sys.stderr and sys.stderr.isatty())
        self._live = self._terminal or type(sys.stderr).__module__.startswith("ipykernel")
        self._on = on and (self._live or plain) and logging.getLogger("islands").isEnabledFor(level)
        self._plain, self._width = plain, 0
        self._due = time.monotonic() + _PATIENT_SECONDS
        self._lock = threading.RLock()
        self._waiting: threading.Timer | None = None  # shows the latest line once it is due

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._on = False
            if self._waiting:
                self._waiting.cancel()
            if self._width:
                self._rewrite("")

    def show(self, line: str, last: bool = False) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.cancel()
            if not self._on:
                return
            if (early := self._due - time.monotonic()) > 0 and not (last and self._plain):
                self._waiting = threading.Timer(early, self.show, [line])
                self._waiting.start()
                return
            if self._live:
                self._rewrite(line[: shutil.get_terminal_size((200, 0)).columns - 1])
            else:
                print(line, file=sys.stderr, flush=True)
            pause = 0 if self._terminal else _NOTEBOOK_SECONDS if self._live else _PLAIN_SECONDS
            self._due = time.monotonic() + pause

    def follow(self, progress: Progress) -> None:
        if progress.best_score is not None or progress.stage:
            self.show(describe(progress), progress.done)

    def _rewrite(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)


def describe(progress: Progress) -> str:
    if progress.best_score is None:
        elapsed = f", {_duration(progress.seconds)} elapsed" if progress.seconds else ""
        return (progress.stage or progress.state) + elapsed
    parts = [
        f"generation {progress.generation:,}",
        f"best {progress.best_score:,.2f}",
        f"optima {progress.optima:,}",
        f"{_duration(progress.seconds)} elapsed",
    ]
    if progress.seconds_left is not None and not progress.done:
        parts.append(f"{_duration(progress.seconds_left)} left")
    if progress.stage:
        parts.append(progress.stage)
    if progress.restarts:
        parts.append(f"restarts {progress.restarts}")
    return ", ".join(parts)


def _duration(seconds: float) -> str:
    return str(datetime.timedelta(seconds=round(seconds)))
