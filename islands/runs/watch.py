"""The caller's side of a run: it hears of each phase, and its Ctrl-C ends none of them badly."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Self

from islands.errors import logger
from islands.result import Result
from islands.runs.signals import handling_ctrl_c
from islands.search.progress import Progress, ended


class Watch:
    """Until the search begins there is nothing to keep, and Ctrl-C raises as usual.

    From then on the first one is only noted, wherever it strikes, and a second one raises.
    """

    def __init__(self, on_progress: Callable[[Progress], object]) -> None:
        self.interrupted = False
        self._on_progress, self._progress = on_progress, Progress()
        self._raising = True
        self._handlers = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.close()

    def announce(self, stage: str) -> None:
        self._tell(replace(self._progress, stage=stage))

    def follow(self, poll: Callable[[], Progress], interrupt: Callable[[], object]) -> None:
        """Poll a search until it has ended. Ctrl-C calls `interrupt`, which asks it to stop."""
        self._handlers.enter_context(handling_ctrl_c(self._hear))
        self._raising, asked = False, False
        while True:
            if self.interrupted and not asked:
                logger.warning("Interrupted: keeping the best network so far.")
                interrupt()
                asked = True
            progress = poll()
            if progress.message not in ("", self._progress.message) and progress.state != "failed":
                level = logging.INFO if progress.state == "pending" else logging.WARNING
                logger.log(level, "%s", progress.message)
            if progress.done and progress.state != "failed":  # but the run has yet to be saved
                self._progress = replace(progress, state="running")
                return
            self._tell(progress)
            if progress.done:
                return

    @contextmanager
    def dispensable(self) -> Iterator[None]:
        """For work that the result can do without. Any Ctrl-C ends it, and only it."""
        try:
            self._raising = True
            yield
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            self._raising = False

    def end(self, result: Result) -> None:
        self._tell(ended(replace(self._progress, best_score=result.score), result.stop_reason))

    def _tell(self, progress: Progress) -> None:
        self._progress = progress
        try:
            self._on_progress(progress)
        except KeyboardInterrupt:
            self._hear()

    def _hear(self) -> None:
        if self._raising or self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True
