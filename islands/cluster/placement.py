"""Reserve CPUs for all of a job's islands at once, so that two jobs never each hold half."""

import contextlib
import itertools
import math
import threading
import time
from typing import Any

import ray
from ray.util.placement_group import PlacementGroup
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from islands.cluster import capacity
from islands.cluster.head import ON_HEAD
from islands.errors import ClusterError
from islands.search.progress import Notify

PATIENCE_SECONDS = 2  # a longer wait is explained to the user
_LEAST_SHARE = 0.01
_REPORT_SECONDS = 0.3  # until Ray counts released CPUs as free. Nodes report every tenth


def cpu_share(islands: int, free_cpus: float) -> float:
    """What each island reserves: a whole CPU, if there are enough.

    Otherwise the islands take turns on the cores anyway. They then reserve half of what is free,
    so that the next job can start too.
    """
    if islands <= free_cpus:
        return 1.0
    return max(math.floor(free_cpus / 2 / islands * 100) / 100, _LEAST_SHARE)


def reserve(
    job_id: str, islands: int, notify: Notify, interrupted: threading.Event
) -> PlacementGroup | None:
    """One bundle per island, spread over the nodes. Waits for room, unless interrupted."""
    wait = Wait()
    _start_afresh(job_id)  # a coordinator or a worker that died leaves its reservation
    if group := _grow(job_id, islands, notify, interrupted):
        return group
    for attempt in itertools.count():
        if interrupted.is_set():
            break
        # Asking for less on each attempt gets past CPUs that are free only in scattered fractions.
        share = cpu_share(islands, capacity.free_cpus() / 2 ** (attempt % 4))
        if (group := _request(job_id, islands, share)).wait(PATIENCE_SECONDS):
            return group
        notify(wait.explain(f"the search needs at least {islands * _LEAST_SHARE:g}"))
    return None


def reserve_if_free(job_id: str) -> None:
    """Reserve one CPU, for work that should not wait for other jobs."""
    if not _request(job_id, 1, 1.0).wait(PATIENCE_SECONDS):
        release(job_id)


def release(job_id: str) -> None:
    """By name, because a reservation can outlive the coordinator that made it."""
    if group := _reservation(job_id):
        ray.util.remove_placement_group(group)


def let_releases_settle() -> None:
    """Ray would refuse CPUs that were released a moment ago, and try again only a second later."""
    deadline, cpus = time.monotonic() + _REPORT_SECONDS, capacity.all_cpus()
    while capacity.free_cpus() < cpus and time.monotonic() < deadline:
        time.sleep(0.01)


def nodes_of(group: PlacementGroup) -> list[str]:
    """One for each bundle."""
    nodes = ray.util.placement_group_table(group)["bundles_to_node_id"]
    return [nodes[bundle] for bundle in sorted(nodes)]


def sign_of_life() -> PlacementGroup:
    """A reservation of next to nothing, which Ray removes if this process dies."""
    return ray.util.placement_group([ON_HEAD["resources"]])


def beside_reservation(job_id: str) -> dict[str, Any]:
    """Options for a task that shares the job's CPUs, so that it never waits for the job itself.

    If the job holds none, the task shares any node that has CPUs, or failing that the head.
    """
    nodes = capacity.nodes_with_cpus()
    if group := _reservation(job_id):
        reserved = nodes_of(group)
        nodes = [node for node in nodes if node in reserved] or nodes
    strategy = NodeAffinitySchedulingStrategy(nodes[0], soft=True) if nodes else "DEFAULT"
    return {"num_cpus": 0, "scheduling_strategy": strategy}


class Wait:
    """A wait for CPUs. Other jobs end in time, but a first node with CPUs may never come."""

    def __init__(self) -> None:
        self._had_cpus = time.monotonic()

    def explain(self, need: str) -> str:
        """Why the wait goes on. Raises an error once there is no hope."""
        if cpus := capacity.all_cpus():
            self._had_cpus, free = time.monotonic(), capacity.free_cpus()
            return f"Waiting for CPUs: {need}, and {free:g} of the cluster's {cpus:g} are free."
        if time.monotonic() - self._had_cpus > capacity.node_wait():
            raise ClusterError(
                f"The cluster has no CPUs, and no node with any joined in {capacity.node_wait():g} "
                "s. `ray status` shows what became of its nodes."
            )
        return "Waiting for a node: the cluster has no CPUs yet."


def _grow(
    job_id: str, islands: int, notify: Notify, interrupted: threading.Event
) -> PlacementGroup | None:
    """Have an autoscaler add a CPU for each island. Returns their reservation, if it got them all.

    An autoscaler adds nodes for a reservation that waits, but only if it can meet all of it.
    """
    seconds, group, asked = capacity.node_wait(), None, 0
    deadline = time.monotonic() + seconds
    while (to_come := capacity.cpus_to_come()) and time.monotonic() < deadline:
        wanted = min(islands, capacity.whole_free_cpus() + to_come)  # other jobs come and go
        if group is None or wanted != asked:
            group, asked = _request(job_id, wanted, 1.0), wanted
        if group.wait(PATIENCE_SECONDS) or interrupted.is_set():
            break
        notify(
            f"Waiting up to {seconds:g} s for the cluster to grow: the search asks for "
            f"{asked} CPU{'s' * (asked > 1)}, and {capacity.free_cpus():g} are free."
        )
    if group and asked == islands and group.wait(PATIENCE_SECONDS):
        return group
    _start_afresh(job_id)
    return None


def _start_afresh(job_id: str) -> None:
    if _reservation(job_id):
        release(job_id)
        time.sleep(_REPORT_SECONDS)


def _reservation(job_id: str) -> PlacementGroup | None:
    with contextlib.suppress(ValueError):
        return ray.util.get_placement_group(job_id)
    return None


def _request(job_id: str, bundles: int, share: float) -> PlacementGroup:
    release(job_id)
    return ray.util.placement_group([{"CPU": share}] * bundles, "SPREAD", name=job_id)
