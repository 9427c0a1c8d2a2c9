"""Reserve CPUs for all of a job's islands at once, so that two jobs never each hold half."""

import contextlib
import itertools
import math
import threading

import ray
from ray.util.placement_group import PlacementGroup

from islands.search.progress import Notify

_LEAST_SHARE = 0.01
_PATIENCE_SECONDS = 2


def cpu_share(islands: int, free_cpus: float) -> float:
    """What each island reserves: a whole CPU, if there are enough.

    Otherwise the islands take turns on the cores anyway. They then reserve half of what is free,
    so that the next job can start too.
    """
    if islands <= free_cpus:
        return 1.0
    return max(math.floor(free_cpus / 2 / islands * 100) / 100, _LEAST_SHARE)


def free_cpus() -> float:
    return ray.available_resources().get("CPU", 0.0)


def reserve(
    job_id: str, islands: int, notify: Notify, interrupted: threading.Event
) -> PlacementGroup | None:
    """One bundle per island, spread over the nodes. Waits for room, unless interrupted."""
    for attempt in itertools.count():
        if interrupted.is_set():
            break
        release(job_id)
        # Asking for less on each attempt gets past CPUs that are free only in scattered fractions.
        share = cpu_share(islands, free_cpus() / 2 ** (attempt % 4))
        group = ray.util.placement_group([{"CPU": share}] * islands, "SPREAD", name=job_id)
        if group.wait(_PATIENCE_SECONDS):
            return group
        notify(
            f"Waiting for CPUs: {islands} islands need at least {islands * _LEAST_SHARE:g}, and "
            f"{free_cpus():g} of the cluster's {ray.cluster_resources().get('CPU', 0):g} are free."
        )
    return None


def release(job_id: str) -> None:
    """By name, because a reservation can outlive the coordinator that made it."""
    with contextlib.suppress(ValueError):
        ray.util.remove_placement_group(ray.util.get_placement_group(job_id))
