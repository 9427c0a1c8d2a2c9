"""The processes that assemble functions on the other cores."""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from scoring.compiler import assembler

_MOST_PROCESSES = 3  # numba cannot keep more of them busy
_IDLE_SECONDS = 2
_waiting: "SimpleQueue[Job]" = SimpleQueue()
_threads: list[threading.Thread] = []


class Job:
    """One call of `assemble`. Whoever comes to it first does it: the crew, or its caller."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments
        self.claim = threading.Lock()
        self.outcome = Future[bytes | None]()

    def offer(self) -> None:
        _waiting.put(self)
        _threads[:] = filter(threading.Thread.is_alive, _threads)
        if len(_threads) < _spare_cores():
            _threads.append(threading.Thread(target=_feed_a_process, daemon=True))
            _threads[-1].start()

    def do_unless_claimed(self) -> None:
        if self.claim.acquire(blocking=False):
            try:
                self.outcome.set_result(assembler.assemble(*self.arguments))
            except BaseException:
                self.claim.release()  # after Ctrl-C, the next who needs it tries again
                raise

    def result(self) -> bytes:
        self.do_unless_claimed()
        return self.outcome.result() or assembler.assemble(*self.arguments)


def _spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min((cores or 1) - 1, _MOST_PROCESSES)


def _feed_a_process() -> None:
    """It ends with its input, so it cannot outlive this process. If it fails, no job is lost."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = sys.executable, "-P", assembler.__file__
    with (
        suppress(Empty, OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, stderr=subprocess.DEVNULL, **pipes) as process,
    ):
        while True:
            job = _waiting.get(timeout=_IDLE_SECONDS)
            if job.claim.acquire(blocking=False):
                _have_it_done(job, process)


def _have_it_done(job: Job, process: Any) -> None:
    code = None
    try:
        pickle.dump(job.arguments, process.stdin)
        process.stdin.flush()
        code = pickle.load(process.stdout)
    finally:
        job.outcome.set_result(code)
