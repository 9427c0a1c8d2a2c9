"""This process as a host: islands run on threads, and so do most tasks."""

import itertools
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakSet

from islands.cores import usable_cpus
from islands.deadlines import Deadline, T
from islands.errors import logger
from islands.evolution.archipelago import Archipelago, ThreadArchipelago
from islands.result import Result
from islands.runs.folder import RunFolder
from islands.runs.host import NewSearch, OnWait, log_wait
from islands.runs.plan import Run
from islands.runs.stages import stage
from islands.runs.tasks import Task, TaskSearch
from islands.runs.watch import Watch
from islands.runs.whole import WholeRun
from islands.search.checkpoints import Checkpoints
from islands.search.progress import Progress, ended
from islands.search.searcher import Searcher
from scoring.jit import announcing_compilation

_IDLE_SECONDS = 10  # after which a process ends, as it must if this one was killed


def run_in_process(run: Run, folder: RunFolder | None, watch: Watch) -> Result:
    """Work on another thread, so that this one can report progress and hear Ctrl-C."""
    whole = WholeRun(run, ProcessHost(), folder.checkpoints(run) if folder else None)
    logger.info("Running in this process.")
    watch.announce("loading the kernels")
    with announcing_compilation(lambda number: watch.announce(f"compiling function {number}")):
        whole.search.warm_up(logger.info)  # compile on this thread, where Ctrl-C can stop it
    if folder:
        folder.write_run(run)

    def work() -> Result | None:
        whole.search.run()
        return whole.result()

    with ThreadPoolExecutor(1, "run") as thread:
        running = thread.submit(work)

        def poll() -> Progress:
            if not wait([running], 0.1).done:
                return whole.progress()
            running.result()
            return ended(whole.progress(), whole.search.stop_reason)

        try:
            watch.follow(poll, lambda: whole.stop("interrupted"))
        finally:
            whole.stop("interrupted")  # whatever went wrong, the threads must end
    if (result := running.result()) is None:  # a finished run was still drawing its gaps again
        raise KeyboardInterrupt
    return result


def stage_task(task: Task) -> TaskSearch:
    return TaskSearch(task, partial(stage, host=ProcessHost(threads=1)))


class ProcessHost:
    name = "process"

    def __init__(self, threads: int | None = None) -> None:
        self._threads, self._interrupted = threads or usable_cpus(), False

    def archipelago(self) -> Archipelago:
        return ThreadArchipelago(self._threads)

    def on_one_core(self, new_search: NewSearch, checkpoints: Checkpoints) -> Searcher:
        return new_search(checkpoints)

    def search_all(
        self, tasks: Iterable[Task], on_wait: OnWait = log_wait
    ) -> Iterator[tuple[Any, Any]]:
        waiting = iter(tasks)
        if (first := next(waiting, None)) is None:
            return
        waiting, running = itertools.chain([first], waiting), dict[Future[Any], Any]()
        crew = _on_processes if self._threads > 1 and first.holds_the_lock else _on_threads
        with crew(self._threads) as start:
            while not self._interrupted:
                for task in itertools.islice(waiting, self._threads + 1 - len(running)):
                    stage_task(task).warm_up(lambda _: None)  # here, as numba's cache has no lock
                    running[start(task)] = task.key
                if not running:
                    return
                for done in wait(running, 0.1, FIRST_COMPLETED).done:
                    yield running.pop(done), done.result()

    def compute(self, work: Callable[[], T], deadline: Deadline, searching: bool = False) -> T:
        return deadline.run(work)

    def interrupt(self) -> None:
        self._interrupted = True


def _output_of(searcher: TaskSearch) -> Any:
    searcher.run()
    return searcher.output


def _run_task(task: Task) -> Any:
    return _output_of(stage_task(task))


@contextmanager
def _on_threads(count: int) -> Iterator[Callable[[Task], Future[Any]]]:
    searchers = WeakSet[TaskSearch]()

    def start(task: Task) -> Future[Any]:
        searchers.add(searcher := stage_task(task))
        return threads.submit(_output_of, searcher)

    with ThreadPoolExecutor(count, "task") as threads:
        try:
            yield start
        finally:
            for searcher in list(searchers):
                searcher.stop("interrupted")


@contextmanager
def _on_processes(count: int) -> Iterator[Callable[[Task], Future[Any]]]:
    """They leave Ctrl-C to this process, which ends them."""
    import loky  # slow to import

    deaf = signal.SIGINT, signal.SIG_IGN
    processes = loky.ProcessPoolExecutor(
        count, timeout=_IDLE_SECONDS, initializer=signal.signal, initargs=deaf
    )
    try:
        yield partial(processes.submit, _run_task)
    finally:
        processes.shutdown(kill_workers=True)
