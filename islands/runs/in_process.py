"""This process as a host: islands and tasks run on threads."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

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


def run_in_process(run: Run, folder: RunFolder | None, watch: Watch) -> Result:
    """Work on another thread, so that this one can report progress and hear Ctrl-C."""
    whole = WholeRun(run, ProcessHost(), folder.checkpoints(run) if folder else None)
    logger.info("Running in this process.")
    watch.announce("loading the kernels")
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
        waiting, cores = iter(tasks), self._threads
        running: dict[Future[Any], tuple[Any, TaskSearch]] = {}
        with ThreadPoolExecutor(cores, "task") as threads:
            try:
                while not self._interrupted:
                    for task in itertools.islice(waiting, cores + 1 - len(running)):
                        searcher = stage_task(task)
                        searcher.warm_up(lambda _: None)  # on one thread: numba's cache has no lock
                        running[threads.submit(searcher.run)] = task.key, searcher
                    if not running:
                        return
                    for done in wait(running, 0.1, FIRST_COMPLETED).done:
                        done.result()
                        key, searcher = running.pop(done)
                        yield key, searcher.output
            finally:
                for _, searcher in running.values():
                    searcher.stop("interrupted")

    def compute(self, work: Callable[[], T], deadline: Deadline, searching: bool = False) -> T:
        return deadline.run(work)

    def interrupt(self) -> None:
        self._interrupted = True
