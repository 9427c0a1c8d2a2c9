"""Independent searches, each on a warm worker with one CPU."""

import itertools
import pickle
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import ray

from islands.cluster import capacity, placement
from islands.cluster.head import answer, on_head
from islands.cluster.workers import DEATHS, Deaths, Worker, borrow, give_back
from islands.runs.host import OnWait
from islands.runs.in_process import stage_task
from islands.runs.tasks import Task

_POLL_SECONDS = 0.2
_TURN_SECONDS = 5  # after which a CPU is given up between two tasks, in case another job waits


class HostedTasks:
    def run(self, task: bytes) -> Any:
        """It comes as a pickle, because Ray's own arrays arrive read-only."""
        searcher = stage_task(pickle.loads(task))
        searcher.run()
        return searcher.output


class _Seat:
    """One CPU that is asked for, and the worker on it once it is granted."""

    def __init__(self) -> None:
        self.group = ray.util.placement_group([{"CPU": 1}])
        self.granted, self.since = self.group.ready(), time.monotonic()
        self.worker: Worker | None = None
        self.task: Task | None = None
        self.output: Any = None  # a reference to it

    def start(self, task: Task, family: str) -> None:
        if self.worker is None:
            [self.worker] = borrow(family, self.group, placement.nodes_of(self.group), HostedTasks)
            self.since = time.monotonic()
        self.task, self.output = task, self.worker.call("run", pickle.dumps(task))

    def take_output(self) -> Any:
        assert self.worker
        answer(self.worker.address)  # which fails on a node that has another version
        output, self.task, self.output = answer(self.output), None, None
        return output

    def leave(self) -> None:
        if self.worker and self.task:
            self.worker.kill()
        elif self.worker:
            give_back([self.worker])
        ray.util.remove_placement_group(self.group)


def search_all(
    tasks: Iterable[Task], family: str, on_wait: OnWait, interrupted: threading.Event
) -> Iterator[tuple[Any, Any]]:
    unseen, waiting, seats = map(_with_kernels, tasks), deque[Task](), list[_Seat]()
    within_reach, deaths = on_head(capacity.cpus_within_reach), Deaths()
    patience = _Patience(on_wait)
    try:
        while not interrupted.is_set():
            # Seats that wait are what makes an autoscaler add nodes.
            most = max(int(capacity.all_cpus()), within_reach, 1)
            waiting += itertools.islice(unseen, max(most - len(waiting), 0))
            if waiting and not seats:
                placement.let_releases_settle()
            _fill_seats(seats, waiting, most, family)
            if not seats:
                return
            patience.note(busy=any(seat.task for seat in seats))
            ray.wait([seat.output or seat.granted for seat in seats], timeout=_POLL_SECONDS)
            for seat in [seat for seat in seats if seat.output and _is_ready(seat.output)]:
                task = seat.task
                assert task
                try:
                    yield task.key, seat.take_output()
                except DEATHS as error:
                    deaths.count(f"The worker of search {task.key}", error)
                    waiting.appendleft(task)
                if seat.task or time.monotonic() - seat.since > _TURN_SECONDS:
                    seats.remove(seat)
                    seat.leave()
    finally:
        for seat in seats:
            seat.leave()


def _with_kernels(task: Task) -> Task:
    """They are loaded here, so that the workers can be sent them."""
    stage_task(task).warm_up(lambda _: None)
    return task


def _fill_seats(seats: list[_Seat], waiting: deque[Task], most: int, family: str) -> None:
    """Start tasks on the seats that are free, and keep only as many others as there are tasks."""
    for seat in seats:
        if waiting and not seat.task and _is_ready(seat.granted):
            seat.start(waiting.popleft(), family)
    empty = [seat for seat in seats if not seat.task]
    for seat in empty[len(waiting) :]:
        seats.remove(seat)
        seat.leave()
    seats += [_Seat() for _ in range(min(len(waiting) - len(empty), most - len(seats)))]


def _is_ready(reference: Any) -> bool:
    return bool(ray.wait([reference], timeout=0)[0])


class _Patience:
    """Tells the stage when all of its tasks are queued, and why if that lasts."""

    def __init__(self, on_wait: OnWait) -> None:
        self._on_wait, self._told = on_wait, (False, "")
        self._wait, self._last_busy = placement.Wait(), time.monotonic()

    def note(self, busy: bool) -> None:
        if busy:
            self._wait, self._last_busy = placement.Wait(), time.monotonic()
        is_long = time.monotonic() - self._last_busy > placement.PATIENCE_SECONDS
        news = not busy, self._wait.explain("each search needs 1") if is_long else ""
        if news != self._told:
            self._told = news
            self._on_wait(*news)
