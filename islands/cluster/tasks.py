"""Independent searches as Ray tasks, of one CPU each."""

import itertools
import pickle
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import ray
from ray.exceptions import RayError

from islands.cluster import capacity, placement
from islands.cluster.head import ON_HEAD, answer, on_head

if TYPE_CHECKING:  # a task signs in before it loads numba
    from islands.runs.host import OnWait
    from islands.runs.tasks import Task

_POLL_SECONDS = 0.2


def search_all(
    tasks: Iterable["Task"], on_wait: "OnWait", interrupted: threading.Event
) -> Iterator[tuple[Any, Any]]:
    unsent, sent = iter(tasks), dict[Any, Any]()
    register, within_reach = _RegisterOnHead.remote(), on_head(capacity.cpus_within_reach)
    wait, last_busy, told = placement.Wait(), time.monotonic(), (False, "")
    try:
        while not interrupted.is_set():
            # More than fit at once, so that no core idles and an autoscaler sees the demand.
            room = max(2 * int(capacity.all_cpus()) + 1, within_reach) - len(sent)
            for task in itertools.islice(unsent, max(room, 0)):
                sent[_search.remote(register, pickle.dumps(task))] = task.key
            if not sent:
                return
            ray.wait(list(sent), timeout=_POLL_SECONDS)
            ended = ray.wait(list(sent), num_returns=len(sent), timeout=0)[0]
            if busy := bool(ended) or _ask(register.has_anyone):
                wait, last_busy = placement.Wait(), time.monotonic()
            is_long = time.monotonic() - last_busy > placement.PATIENCE_SECONDS
            why = wait.explain("each search needs 1") if is_long else ""
            if told != (not busy, why):
                on_wait(*(told := (not busy, why)))
            for reference in ended:
                yield sent.pop(reference), answer(reference)
    finally:
        for reference in sent:
            ray.cancel(reference, force=True)
        ray.kill(register)


class _Register:
    """The tasks that have a CPU. Ray tells a caller when a task ends, but not when it starts."""

    def __init__(self) -> None:
        self._nodes: dict[str, str] = {}

    def sign_in(self, task: str, node: str) -> None:
        self._nodes[task] = node

    def sign_out(self, task: str) -> None:
        self._nodes.pop(task, None)

    def has_anyone(self) -> bool:
        """A task whose node was lost never signed out, and does not count."""
        return not set(self._nodes.values()).isdisjoint(capacity.nodes_with_cpus())


# Its calls are not retried: Ray would print a warning for any that meets its end.
_RegisterOnHead: Any = ray.remote(max_restarts=-1, **ON_HEAD)(_Register)


@ray.remote(num_cpus=1)  # Ray runs it again, up to three times, if its worker or node dies
def _search(register: Any, task: bytes) -> Any:
    context = ray.get_runtime_context()
    _ask(register.sign_in, context.get_task_id(), context.get_node_id())
    try:
        from islands.runs.in_process import stage_task

        searcher = stage_task(pickle.loads(task))
        searcher.run()
        return searcher.output
    finally:
        _ask(register.sign_out, context.get_task_id())


def _ask(method: Any, *arguments: object) -> Any:
    """None if the register has ended, or is being restarted."""
    with suppress(RayError):
        return ray.get(method.remote(*arguments))
