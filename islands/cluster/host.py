"""Ray as a host: islands and independent searches, each on a warm worker.

Work for one core stays in the calling process if the head has CPUs, which saves starting another.
"""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import ray
from ray import cloudpickle

from islands.cluster import capacity, placement
from islands.cluster.archipelago import ActorArchipelago
from islands.cluster.head import answer
from islands.cluster.tasks import search_all
from islands.cluster.warm import family_of
from islands.cluster.worker_search import WorkerSearch
from islands.deadlines import Deadline, T
from islands.evolution.archipelago import Archipelago
from islands.runs.host import NewSearch, OnWait, log_wait
from islands.runs.tasks import Task
from islands.search.checkpoints import Checkpoints
from islands.search.searcher import Searcher

_POLL_SECONDS = 0.1


class RayHost:
    name = "ray"

    def __init__(self, job_id: str, family: str = "") -> None:
        """It borrows the workers of that `family`, or else those that serve no job store."""
        self._job_id, self._interrupted = job_id, threading.Event()
        self._family = family or family_of()

    def archipelago(self) -> Archipelago:
        return ActorArchipelago(self._job_id, self._family)

    def on_one_core(self, new_search: NewSearch, checkpoints: Checkpoints) -> Searcher:
        if capacity.head_has_cpus():
            return new_search(checkpoints)
        return WorkerSearch(self._job_id, self._family, new_search, checkpoints)

    def search_all(
        self, tasks: Iterable[Task], on_wait: OnWait = log_wait
    ) -> Iterator[tuple[Any, Any]]:
        return search_all(tasks, self._family, on_wait, self._interrupted)

    def interrupt(self) -> None:
        self._interrupted.set()

    def compute(self, work: Callable[[], T], deadline: Deadline, searching: bool = False) -> T:
        """While the job is `searching`, the work shares its CPUs."""
        if capacity.head_has_cpus():
            return deadline.run(work)
        try:
            if not searching:
                placement.reserve_if_free(self._job_id)
            on_worker = _compute.options(**placement.beside_reservation(self._job_id))
            while True:  # a worker cannot hear that the deadline has moved, so it starts again
                at, sent = deadline.at, on_worker.remote(cloudpickle.dumps((deadline, work)))
                while deadline.at == at:
                    if ray.wait([sent], timeout=_POLL_SECONDS)[0]:
                        return pickle.loads(answer(sent))
                ray.cancel(sent)
        finally:
            if not searching:
                placement.release(self._job_id)


@ray.remote
def _compute(deadline_and_work: bytes) -> bytes:
    """As a pickle, because Ray's own arrays arrive read-only."""
    return pickle.dumps(Deadline.run(*pickle.loads(deadline_and_work)))
