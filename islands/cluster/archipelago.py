"""The islands of one search as actors. A dead one is brought back from its last snapshot."""

import contextlib
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import ray

from islands.cluster import capacity, placement
from islands.cluster.head import answer
from islands.cluster.hosted_island import HostedIsland
from islands.cluster.workers import DEATHS, Deaths, Worker, borrow, give_back
from islands.errors import ClusterError
from islands.evolution.messages import Inboxes, Outbox
from islands.search.checkpoints import State
from islands.search.findings import Find
from islands.search.problem import Problem, TableKind
from islands.search.progress import Notify
from islands.settings.search import IslandSettings

_SNAPSHOT_SECONDS = 60  # bounds the replay log when checkpoints are rarer
_PATIENCE_SECONDS = 2
_MOST_INLINE_BYTES = 20_000


class _Request:
    """A call to every island. A replacement is given those under way again, in their order."""

    def __init__(self, method: str, arguments: Callable[[int], tuple[Any, ...]]) -> None:
        self._method, self.arguments = method, arguments
        self.answers: dict[int, Any] = {}  # as promised by each island

    def give_to(self, actor: Worker, index: int) -> None:
        self.answers[index] = actor.call(self._method, *self.arguments(index))


def _epoch(inboxes: Inboxes) -> _Request:
    """As plain pickles, which take Ray a fraction of the time that its own way of packing does."""
    bulletin: Any = pickle.dumps(inboxes.bulletin)
    if len(bulletin) > _MOST_INLINE_BYTES:
        bulletin = ray.put(bulletin)  # and so sent once to each node
    migrants = list(map(pickle.dumps, inboxes.migrants))
    return _Request("step", lambda index: (bulletin, migrants[index]))


class ActorArchipelago:
    def __init__(self, job_id: str, family: str) -> None:
        self._job_id, self._family = job_id, family
        self._group: Any = None  # the reservation of CPUs
        self._interrupted = threading.Event()
        self._actors: list[Worker] = []
        self._deaths = Deaths()
        self._problem: Any = None
        self._snapshots: list[Any] | None = None
        self._snapshot_time = time.monotonic()
        self._under_way: deque[_Request] = deque()
        self._log: list[_Request] = []  # the epochs that have ended since the snapshots
        self._notify: Notify = lambda _message: None

    @property
    def restarts(self) -> int:
        return self._deaths.in_all

    def start(self, settings: IslandSettings, shape: TableKind, notify: Notify) -> bool:
        self._notify = notify
        group = placement.reserve(self._job_id, settings.islands, notify, self._interrupted)
        if group is None:
            return False
        notify(f"Starting {settings.islands} island actors.")
        self._group = group
        self._actors = borrow(self._family, group, placement.nodes_of(group), HostedIsland)
        places = self._ask(lambda actor, _: actor.address)
        nodes = {node: index for index, node in enumerate(places)}
        notify(f"Loading kernels for {len(places)} islands on {', '.join(sorted(nodes))}.")
        # A node with another kind of processor must compile, and one island does that for all.
        for wave in (nodes.values(), None):
            self._ask(lambda actor, _: actor.call("warm_up", settings, shape), wave)
        if self._interrupted.is_set():  # before the islands could hear it
            self.interrupt()
        return True

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        self._problem, self._snapshots = ray.put(problem), states
        self._ask(self._settle)

    def send(self, epochs: list[Inboxes]) -> None:
        if time.monotonic() - self._snapshot_time > _SNAPSHOT_SECONDS and self._log:
            self.states(then=epochs)
        else:
            self._request(*map(_epoch, epochs))

    def receive(self) -> list[Outbox]:
        outboxes = self._collect(epoch := self._under_way[0])
        self._log.append(epoch)
        return list(map(pickle.loads, outboxes))

    def states(self, then: list[Inboxes]) -> list[Any]:
        self._request(snapshots := _Request("state", lambda _: ()), *map(_epoch, then))
        self._snapshots = self._collect(snapshots)
        self._snapshot_time, self._log = time.monotonic(), []
        self._deaths.lately.clear()
        return self._snapshots

    def populations(self) -> list[Find]:
        return [find for some in self._ask(lambda actor, _: actor.call("finds")) for find in some]

    def interrupt(self) -> None:
        self._interrupted.set()
        for actor in self._actors:
            actor.interrupt()

    def close(self) -> None:
        if self._under_way:
            self.interrupt()
        actors, self._actors, self._problem = self._actors, [], None
        give_back(actors)
        placement.release(self._job_id)

    def _request(self, *requests: _Request) -> None:
        self._under_way += requests
        for index, actor in enumerate(self._actors):
            for request in requests:
                request.give_to(actor, index)

    def _collect(self, request: _Request) -> list[Any]:
        answers = self._ask(lambda _, index: request.answers[index])
        self._under_way.remove(request)
        request.answers.clear()
        return answers

    def _ask(
        self, call: Callable[[Worker, int], Any], whom: Iterable[int] | None = None
    ) -> list[Any]:
        """The islands' answers to `call(actor, index)`, replacing any that die meanwhile."""
        indices = list(range(len(self._actors)) if whom is None else whom)
        answers: dict[int, Any] = {}
        while len(answers) < len(indices):
            asked = {i: call(self._actors[i], i) for i in indices if i not in answers}
            dead = []
            for index, reference in asked.items():
                try:
                    answers[index] = answer(reference)
                except DEATHS as error:
                    self._deaths.count(f"Island {index}", error)
                    dead.append(index)
            self._replace(dead)
        return [answers[index] for index in indices]

    def _replace(self, dead: list[int]) -> None:
        if not dead:
            return
        # The lost node's CPUs may never come back, so a replacement does not wait to reserve any.
        nodes = self._nodes_with_cpus()
        turns = range(self._deaths.in_all - len(dead), self._deaths.in_all)
        places = [nodes[turn % len(nodes)] for turn in turns]
        fresh = dict(
            zip(dead, borrow(self._family, self._group, places, HostedIsland), strict=True)
        )
        settling = [actor.address for actor in fresh.values()]
        if self._problem is not None:
            settling += [self._settle(actor, index) for index, actor in fresh.items()]
        for reference in settling:
            with contextlib.suppress(*DEATHS):  # the next call finds out, and counts it
                answer(reference)
        # Only now, or an interruption would cut the replay short.
        for index, actor in fresh.items():
            self._actors[index].kill()
            self._actors[index] = actor
            for request in self._under_way:
                request.give_to(actor, index)
        if self._interrupted.is_set():
            self.interrupt()

    def _nodes_with_cpus(self) -> list[str]:
        """If none is left, this waits for one to join."""
        while not (nodes := capacity.nodes_with_cpus()):
            self._notify("Waiting for a node with CPUs: the islands' nodes have gone.")
            if self._interrupted.wait(_PATIENCE_SECONDS):
                raise ClusterError("The islands' nodes have gone, and no other node has CPUs.")
        self._notify("")
        return nodes

    def _settle(self, actor: Worker, index: int) -> Any:
        state = self._snapshots[index] if self._snapshots else None
        replay = [epoch.arguments(index) for epoch in self._log]
        return actor.call("settle", self._problem, index, state, replay)
