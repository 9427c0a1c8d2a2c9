"""Ctrl-C, and SIGTERM, with which Kubernetes, Slurm and `ray job stop` ask a program to end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from islands.errors import IslandsError, logger


def _interrupt() -> None:
    raise KeyboardInterrupt


class _PutOff:
    """A handler of SIGTERM that acts as Ctrl-C does, and remembers that the program must end."""

    def __init__(self) -> None:
        self.came = False
        self.hear: Callable[[], None] = _interrupt

    def __call__(self, *_: object) -> None:
        self.came = True
        self.hear()


@contextmanager
def putting_off_sigterm() -> Iterator[None]:
    """SIGTERM counts as Ctrl-C within, and ends the program afterwards.

    A handler of the program's own is left alone. Ray's would end it as abruptly as none.
    """
    before = signal.getsignal(signal.SIGTERM)
    abrupt = before == signal.SIG_DFL or getattr(before, "__module__", "").startswith("ray.")
    if not (abrupt and _may_set_handlers()):
        yield
        return
    handler = _PutOff()
    try:
        signal.signal(signal.SIGTERM, handler)
        yield
    except IslandsError as error:
        if handler.came:  # the caller will never get to see it
            logger.error("%s", error)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
        if handler.came:
            signal.raise_signal(signal.SIGTERM)
            raise SystemExit(128 + signal.SIGTERM)  # a container's first process outlives that


@contextmanager
def handling_ctrl_c(hear: Callable[[], None]) -> Iterator[None]:
    """Call `hear` at each signal that would otherwise raise KeyboardInterrupt."""
    both = (signal.SIGINT, signal.SIGTERM) if _may_set_handlers() else ()
    with ExitStack() as undo:
        for each in both:
            handler = signal.getsignal(each)
            if handler is signal.default_int_handler:
                undo.callback(signal.signal, each, handler)
                signal.signal(each, lambda *_: hear())
            elif isinstance(handler, _PutOff):
                undo.callback(setattr, handler, "hear", handler.hear)
                handler.hear = hear
        yield


@contextmanager
def keeping_sigterm_handler() -> Iterator[None]:
    """Put the handler back afterwards, if there is one. `ray.init` replaces it."""
    before = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if callable(before) and _may_set_handlers():
            signal.signal(signal.SIGTERM, before)


def _may_set_handlers() -> bool:
    return threading.current_thread() is threading.main_thread()
