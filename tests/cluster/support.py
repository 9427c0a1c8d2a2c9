"""Disturbed runs have no budget of their own, so that no machine ends them before the fault."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import ray
from ray.exceptions import RayError

from islands.cluster import warm
from islands.cluster.worker_actor import URGENT
from tests.support import (
    ALARM,
    ISLAND_METHODS,
    assert_as_if_undisturbed,
    wait_for,
)

every_search = pytest.mark.parametrize(
    "search",
    [*({"method": method} for method in ISLAND_METHODS), {"method": "memetic", "divide": True}],
    ids=[*ISLAND_METHODS, "divided"],
)


def free_port():
    """Above Ray's own ranges, and below the ports that the system may hand out meanwhile."""
    while True:
        port = 25_000 + secrets.randbelow(7_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


@contextmanager
def started_head(*flags, port=None, **variables):
    """A real `ray start --head`. Yields its addresses, and an environment that finds it."""
    port, client_port = port or free_port(), free_port()
    with tempfile.TemporaryDirectory(prefix="isl", dir="/tmp") as scratch:
        environment = os.environ | {"RAY_TMPDIR": scratch}
        command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block", *flags]
        command += [f"--port={port}", f"--ray-client-server-port={client_port}"]
        process = psutil.Popen(
            [*command, "--include-dashboard=false"],
            env=environment | variables,
            stdout=subprocess.DEVNULL,
        )
        try:
            wait_for(Path(scratch, "ray/ray_current_cluster").exists)
            yield {
                "address": f"127.0.0.1:{port}",
                "ray://": f"ray://127.0.0.1:{client_port}",
                "env": environment,
                "process": process,
            }
        finally:
            family = [*process.children(recursive=True), process]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()


def warm_actors(prefix, describe):
    """What `describe` says of each of our actors that answers soon."""
    options = {"concurrency_group": URGENT}
    asked = [
        actor.__ray_call__.options(**options if name.startswith("worker") else {}).remote(describe)
        for name in warm.names(prefix)
        if (actor := warm.named(name))
    ]
    found = []
    for reference in asked:
        with suppress(RayError):
            found.append(ray.get(reference, timeout=10))
    return found


def actor_processes(kind=""):
    """Those of the actors at work: for a "Job", an "Island", a "Search" or "Tasks"."""

    def describe(actor):
        guest = getattr(actor, "_guest", actor)
        return os.getpid(), actor._holder and type(guest).__name__

    found = []
    for pid, role in warm_actors("", describe):
        if role and kind in role:
            with suppress(psutil.NoSuchProcess):
                found.append(psutil.Process(pid))
    return found


@contextmanager
def all_cpus_taken():
    hog = ray.util.placement_group([{"CPU": 1}] * int(ray.cluster_resources()["CPU"]))
    try:
        ray.get(hog.ready())
        yield
    finally:
        ray.util.remove_placement_group(hog)


def submit_endless(client, method, **options):
    return client.submit(ALARM, method=method, islands=2, seed=7, time_limit=1e6, **options)


def run_on(job):
    """Wait until the search has moved on from where it is now."""
    before = job.progress().generation
    wait_for(lambda: job.progress().generation > before)


def finish_in_process(job):
    run_on(job)
    job.cancel()
    assert job.result().stop_reason == "cancelled"
    job.download("copy")
    assert_as_if_undisturbed("copy")


def assert_nothing_left():
    def all_cpus_are_free():
        return ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"]

    wait_for(lambda: not actor_processes() and all_cpus_are_free())
