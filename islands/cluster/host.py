"""Ray as a host: islands as actors, and independent searches as tasks."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import ray

from islands.cluster.archipelago import ActorArchipelago
from islands.evolution.archipelago import Archipelago, ThreadArchipelago
from islands.runs.host import Task
from islands.runs.in_process import stage_task
from islands.search.findings import Findings
from islands.settings.search import IslandSettings


@ray.remote(num_cpus=1)  # Ray runs it again, up to three times, if its worker or node dies
def _search(task: Task) -> Findings | None:
    searcher = stage_task(task)
    searcher.run()
    return searcher.findings()


class RayHost:
    name = "ray"

    def __init__(self, job_id: str) -> None:
        self._job_id, self._interrupted = job_id, False

    def archipelago(self, settings: IslandSettings) -> Archipelago:
        return ActorArchipelago(self._job_id) if settings.islands > 1 else ThreadArchipelago()

    def search_all(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Findings]]:
        waiting, running = iter(tasks), dict[Any, Any]()
        try:
            while not self._interrupted:
                # More than fit at once, so that no core idles and an autoscaler sees the demand.
                room = 2 * int(ray.cluster_resources().get("CPU", 0)) + 1 - len(running)
                for task in itertools.islice(waiting, max(room, 0)):
                    running[_search.remote(task)] = task.key
                if not running:
                    return
                ray.wait(list(running), timeout=0.2)
                for ended in ray.wait(list(running), num_returns=len(running), timeout=0)[0]:
                    yield running.pop(ended), ray.get(ended)
        finally:
            for reference in running:
                ray.cancel(reference, force=True)

    def interrupt(self) -> None:
        self._interrupted = True
