"""One line on standard error that says how far a search has got."""

import datetime
import logging
import sys
import threading
from typing import Self

from islands.errors import logger
from islands.search.progress import Progress

_PATIENT_SECONDS = 2  # a run that is over by then shows nothing
_LIVE_SECONDS, _PLAIN_SECONDS = 0.2, 5  # between updates


class StatusLine:
    """It rewrites itself in a terminal or a notebook. Raising the logger's level silences it.

    Elsewhere it shows only if it is `plain`, as a new line now and then.
    """

    def __init__(self, level: int = logging.WARNING, plain: bool = False, on: bool = True) -> None:
        notebook = type(sys.stderr).__module__.startswith("ipykernel")
        self._live = notebook or bool(sys.stderr and sys.stderr.isatty())
        self._on = on and (self._live or plain) and logger.isEnabledFor(level)
        self._line, self._last, self._ended = "", False, threading.Event()
        self._drawing = threading.Thread(target=self._draw, daemon=True)

    def __enter__(self) -> Self:
        self._drawing.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._drawing.join()

    def show(self, line: str, last: bool = False) -> None:
        self._line, self._last = line, last

    def follow(self, progress: Progress) -> None:
        if progress.best_score is not None or progress.stage:
            self.show(describe(progress), progress.done)

    def _draw(self) -> None:
        """On its own thread, so that a phase which reports only its start is shown too."""
        brief = self._ended.wait(_PATIENT_SECONDS)
        if self._on and self._live and not brief:
            from tqdm import tqdm  # slow to import

            with tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True) as bar:
                while not self._ended.wait(_LIVE_SECONDS):
                    bar.set_description_str(self._line)
                bar.set_description_str(self._line)
        elif self._on and not self._live:
            while not self._ended.is_set():
                if self._line:
                    print(self._line, file=sys.stderr, flush=True)
                self._ended.wait(_PLAIN_SECONDS if self._line else _LIVE_SECONDS)
            if self._last:
                print(self._line, file=sys.stderr, flush=True)


def describe(progress: Progress) -> str:
    if progress.best_score is None:
        elapsed = f", {_duration(progress.seconds)} elapsed" if progress.seconds else ""
        return (progress.stage or progress.state) + elapsed
    parts = [f"generation {progress.generation:,}", f"best {progress.best_score:,.2f}"]
    parts += [f"optima {progress.optima:,}", f"{_duration(progress.seconds)} elapsed"]
    if progress.seconds_left is not None and not progress.done:
        parts.append(f"{_duration(progress.seconds_left)} left")
    if progress.stage:
        parts.append(progress.stage)
    if progress.restarts:
        parts.append(f"restarts {progress.restarts}")
    return ", ".join(parts)


def _duration(seconds: float) -> str:
    return str(datetime.timedelta(seconds=round(seconds)))
