"""Ctrl-C, and SIGTERM, with which Kubernetes, Slurm and `ray job stop` ask a program to end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """Unless the program has a handler of its own. Ray's would end it as abruptly as none."""
    before = signal.getsignal(signal.SIGTERM)
    abrupt = before == signal.SIG_DFL or getattr(before, "__module__", "").startswith("ray.")
    if not (abrupt and _may_set_handlers()):
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def handling_ctrl_c(hear: Callable[[], None]) -> Iterator[None]:
    """Call `hear` at each signal that would otherwise raise KeyboardInterrupt."""
    both = (signal.SIGINT, signal.SIGTERM) if _may_set_handlers() else ()
    raising = [each for each in both if signal.getsignal(each) is signal.default_int_handler]
    try:
        for each in raising:
            signal.signal(each, lambda *_: hear())
        yield
    finally:
        for each in raising:
            signal.signal(each, signal.default_int_handler)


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
