"""The cores that this process may use, and keeping linear algebra to the thread that calls it."""

import gc
import os
import threading
from contextlib import ContextDecorator, ExitStack
from functools import cache
from typing import Any


def start_light() -> None:
    """For a process that is all ours, before it imports numpy and numba."""
    gc.set_threshold(1_000_000)  # loading numba makes many objects, and none is worth collecting
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin as they start, unused
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it reads every package to find them


def usable_cpus() -> int:
    """Within the process's affinity, and its container's quota."""
    import loky  # slow to import

    return int(loky.cpu_count())


class _OneBlasThread(ContextDecorator):
    """BLAS's own threads spin while they wait, so beside ours or on a busy machine they crawl.

    Its limit is for the whole process. It is lifted when the last thread that set it is done.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


@cache
def _thread_pools() -> Any:
    import numpy  # noqa: F401  # only libraries that are loaded are found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


one_blas_thread = _OneBlasThread()
