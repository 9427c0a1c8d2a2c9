"""The islands of one search as actors. A dead one is brought back from its last snapshot."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import ray
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

import islands
from islands.cluster import placement
from islands.cluster.island_actor import IslandActor
from islands.errors import ClusterError
from islands.evolution.messages import Bulletin, Individual, Outbox
from islands.search.checkpoints import State
from islands.search.findings import Find
from islands.search.problem import Problem
from islands.search.progress import Notify
from islands.settings.search import IslandSettings

MAX_DEATHS = 3  # of one island between two snapshots
_SNAPSHOT_SECONDS = 60  # bounds the replay log when checkpoints are rarer
_DEATHS = (RayActorError, ObjectLostError, OutOfMemoryError)
_Actor: Any = ray.remote(IslandActor)


def _new_actor(**placing: Any) -> Any:
    return _Actor.options(max_concurrency=2, **placing).remote()  # one thread is for `interrupt`


class ActorArchipelago:
    def __init__(self, job_id: str) -> None:
        self.restarts = 0
        self._job_id = job_id
        self._interrupted = threading.Event()
        self._actors: list[Any] = []
        self._deaths: Counter[int] = Counter()
        self._problem: Any = None
        self._snapshots: list[Any] | None = None
        self._snapshot_time = time.monotonic()
        self._log: list[tuple[Any, list[list[Individual]]]] = []  # the steps since the snapshots

    def start(self, settings: IslandSettings, notify: Notify) -> bool:
        group = placement.reserve(self._job_id, settings.islands, notify, self._interrupted)
        if group is None:
            return False
        notify(f"Starting {settings.islands} island actors.")
        self._actors = [
            _new_actor(
                num_cpus=bundle["CPU"],
                scheduling_strategy=PlacementGroupSchedulingStrategy(group, index),
            )
            for index, bundle in enumerate(group.bundle_specs)
        ]
        places = self._ask(lambda actor, _: actor.whereabouts.remote())
        for node, version in places:
            if version != islands.__version__:
                raise ClusterError(
                    f"The node {node} has bn-islands {version}, and the head has "
                    f"{islands.__version__}. Install the same version on every node."
                )
        nodes = {node: index for index, (node, _) in enumerate(places)}
        notify(f"Loading kernels for {len(places)} islands on {', '.join(sorted(nodes))}.")
        # First one island per node: if it has to compile, the others find its work in the cache.
        for wave in (nodes.values(), None):
            self._ask(lambda actor, _: actor.warm_up.remote(settings.method), wave)
        return True

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        self._problem, self._snapshots = ray.put(problem), states
        self._ask(self._settle)

    def step(self, bulletin: Bulletin, migrants: list[list[Individual]]) -> list[Outbox]:
        if time.monotonic() - self._snapshot_time > _SNAPSHOT_SECONDS and self._log:
            self.states()
        shared = ray.put(bulletin)  # crosses the network once per node, not once per island
        outboxes = self._ask(lambda actor, index: actor.step.remote(shared, migrants[index]))
        self._log.append((shared, migrants))
        return outboxes

    def states(self) -> list[Any]:
        self._snapshots = self._ask(lambda actor, _: actor.state.remote())
        self._snapshot_time, self._log = time.monotonic(), []
        self._deaths.clear()
        return self._snapshots

    def populations(self) -> list[Find]:
        return [find for some in self._ask(lambda actor, _: actor.finds.remote()) for find in some]

    def interrupt(self) -> None:
        self._interrupted.set()
        for actor in self._actors:
            actor.interrupt.remote()

    def close(self) -> None:
        actors, self._actors = self._actors, []
        for actor in actors:
            ray.kill(actor)
        placement.release(self._job_id)

    def _ask(self, call: Callable[[Any, int], Any], whom: Iterable[int] | None = None) -> list[Any]:
        """The islands' answers to `call(actor, index)`, replacing any that die meanwhile."""
        indices = list(range(len(self._actors)) if whom is None else whom)
        answers: dict[int, Any] = {}
        while len(answers) < len(indices):
            asked = {i: call(self._actors[i], i) for i in indices if i not in answers}
            dead = []
            for index, answer in asked.items():
                try:
                    answers[index] = ray.get(answer)
                except _DEATHS as error:
                    self._count_death(index, error)
                    dead.append(index)
            self._replace(dead)
        return [answers[index] for index in indices]

    def _count_death(self, index: int, error: Exception) -> None:
        self._deaths[index] += 1
        self.restarts += 1
        if self._deaths[index] > MAX_DEATHS:
            cause = " ".join(str(error).split())
            raise ClusterError(f"Island {index} died {self._deaths[index]} times. Last: {cause}")

    def _replace(self, dead: list[int]) -> None:
        # The lost node's CPUs may never come back, so a replacement does not wait for any.
        fresh = {i: _new_actor(num_cpus=0, scheduling_strategy="SPREAD") for i in dead}
        if fresh and self._problem is not None:
            settling = {index: self._settle(actor, index) for index, actor in fresh.items()}
            for answer in settling.values():
                with contextlib.suppress(*_DEATHS):  # the next call finds out, and counts it
                    ray.get(answer)
        # Only now, or an interruption would cut the replay short.
        for index, actor in fresh.items():
            ray.kill(self._actors[index])
            self._actors[index] = actor
        if fresh and self._interrupted.is_set():
            self.interrupt()

    def _settle(self, actor: Any, index: int) -> Any:
        state = self._snapshots[index] if self._snapshots else None
        replay = [(bulletin, migrants[index]) for bulletin, migrants in self._log]
        return actor.settle.remote(self._problem, index, state, replay)
