"""Ray as a host: islands as actors, and independent searches as tasks.

Work for one core stays in the calling process if the head has CPUs, which saves starting another.
"""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import ray
from ray import cloudpickle

from islands.cluster import capacity, placement
from islands.cluster.archipelago import ActorArchipelago
from islands.cluster.head import answer
from islands.cluster.tasks import search_all
from islands.cluster.worker import WorkerSearch
from islands.evolution.archipelago import Archipelago
from islands.runs.host import NewSearch, OnWait, Task, log_wait
from islands.search.checkpoints import Checkpoints
from islands.search.findings import Findings
from islands.search.searcher import Searcher

T = TypeVar("T")


class RayHost:
    name = "ray"

    def __init__(self, job_id: str) -> None:
        self._job_id, self._interrupted = job_id, threading.Event()

    def archipelago(self) -> Archipelago:
        return ActorArchipelago(self._job_id)

    def on_one_core(self, new_search: NewSearch, checkpoints: Checkpoints) -> Searcher:
        if capacity.head_has_cpus():
            return new_search(checkpoints)
        return WorkerSearch(self._job_id, new_search, checkpoints)

    def search_all(
        self, tasks: Iterable[Task], on_wait: OnWait = log_wait
    ) -> Iterator[tuple[Any, Findings]]:
        return search_all(tasks, on_wait, self._interrupted)

    def interrupt(self) -> None:
        self._interrupted.set()

    def compute(self, work: Callable[[], T], searching: bool) -> T:
        """Do some work of one core. While the job is `searching`, the work shares its CPUs."""
        if capacity.head_has_cpus():
            return work()
        try:
            if not searching:
                placement.reserve_if_free(self._job_id)
            placing = placement.beside_reservation(self._job_id)
            return answer(_compute.options(**placing).remote(cloudpickle.dumps(work)))
        finally:
            if not searching:
                placement.release(self._job_id)


@ray.remote
def _compute(work: bytes) -> Any:
    return pickle.loads(work)()
