"""Borrow workers for a reservation of CPUs, give them back, and count their deaths."""

from collections import Counter
from typing import Any

import ray
from ray.exceptions import (
    ActorUnschedulableError,
    ObjectLostError,
    OutOfMemoryError,
    RayActorError,
    RayError,
)
from ray.util.placement_group import PlacementGroup
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import islands
from islands.cluster import warm
from islands.cluster.worker_actor import URGENT, WorkerActor
from islands.errors import ClusterError
from scoring.jit import compiled_here

MAX_DEATHS = 3  # of one actor between two checkpoints
DEATHS = (RayActorError, ActorUnschedulableError, ObjectLostError, OutOfMemoryError)
_RELEASE_SECONDS = 5
_OPTIONS: Any = {"concurrency_groups": {URGENT: 1}, "num_cpus": 0}
_Actor: Any = ray.remote(**_OPTIONS)(WorkerActor)


class Worker:
    """A borrowed actor. It reserves nothing itself, and works on a node where its job has."""

    def __init__(self, actor: Any, holder: str, guest: type, kernels: Any) -> None:
        self._actor, self._holder = actor, holder
        self.address = actor.host.remote(self._holder, islands.__version__, guest, kernels)

    def call(self, method: str, *arguments: object) -> Any:
        """One of its guest's. Returns a reference to the answer."""
        return self._actor.call.remote(self._holder, method, *arguments)

    def interrupt(self) -> None:
        self._actor.interrupt.remote(self._holder)

    def release(self) -> Any:
        return self._actor.release.remote(self._holder)

    def kill(self) -> None:
        ray.kill(self._actor)


def borrow(family: str, group: PlacementGroup, nodes: list[str], guest: type) -> list[Worker]:
    """A worker on each of the `nodes`: an idle one, if there is any.

    Each is sent the kernels that this process has loaded, so a cluster compiles them only once.
    """
    known, holder, actors = warm.names(f"worker-{family}"), group.id.hex(), {}
    for node, count in Counter(nodes).items():
        prefix, here = f"worker-{family}-{node}", NodeAffinitySchedulingStrategy(node, soft=False)
        own = list(warm.claim_some([n for n in known if n.startswith(prefix)], count, holder))
        while len(own) < count:
            own.append(warm.start(_Actor, warm.new_name(prefix), holder, scheduling_strategy=here))
        actors[node] = iter(own)
    kernels = ray.put(compiled_here())
    return [Worker(next(actors[node]), holder, guest, kernels) for node in nodes]


def give_back(workers: list[Worker]) -> None:
    """Before their reservation goes. One that does not soon finish its calls is ended."""
    releases = [worker.release() for worker in workers]
    done = set(ray.wait(releases, num_returns=len(releases), timeout=_RELEASE_SECONDS)[0])
    for worker, release in zip(workers, releases, strict=True):
        if release not in done:
            worker.kill()


class Deaths:
    def __init__(self) -> None:
        self.in_all, self.lately = 0, Counter[str]()

    def count(self, who: str, error: RayError) -> None:
        self.in_all, self.lately[who] = self.in_all + 1, self.lately[who] + 1
        if self.lately[who] > MAX_DEATHS:
            cause = " ".join(str(error).split())
            raise ClusterError(f"{who} died {self.lately[who]} times. Last: {cause}")
