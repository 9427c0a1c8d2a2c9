"""What the service costs: polling, checkpoints and coordination, leaks, and many islands."""

import itertools
import os
import pickle
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import ray

import islands
from islands.evolution.coordinator import Coordinator
from islands.evolution.messages import Outbox
from islands.evolution.methods import new_island
from islands.evolution.workspace import Workspace
from islands.search.problem import make_problem, new_stop_flag
from islands.settings.methods import make_settings
from islands.tables.reading import read_table
from scripts.measuring import ALARM, Rows, run_parts


def overhead(folder: Path) -> Rows:
    """The seed fixes the work, so all that differs is Ray, checkpoints and being polled."""
    client, data, waits, costs = islands.Client(), folder / "bbc.csv.gz", [], []
    for _ in range(5):
        bare = islands.learn(data, time_limit=60, address="none")
        job = client.submit(data, generations=bare.generations)
        waits += _poll_to_the_end(job)
        costs.append(job.result().search_seconds / bare.search_seconds - 1)
    usual, slow, slowest = 1000 * np.percentile(waits, [50, 99, 100])
    yield "A poll: median, 99th percentile, slowest", f"{usual:.0f}, {slow:.0f}, {slowest:.0f} ms"
    yield (
        "bbc, 60 s: a polled job on Ray against threads with no checkpoints, in five pairs",
        ", ".join(f"{cost:+.1%}" for cost in costs),
    )


def _poll_to_the_end(job: islands.Job) -> Iterator[float]:
    while True:
        began, progress = time.perf_counter(), job.progress()
        if progress.done:
            return
        if progress.state == "running":
            yield time.perf_counter() - began
        time.sleep(0.2)


def leaks(_folder: Path) -> Rows:
    client, sizes = islands.Client(), []
    for _ in range(20):
        client.submit(ALARM, islands=2, generations=20).result()
        time.sleep(1)  # for the actors to exit
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        # Idle workers come and go as Ray sees fit.
        lasting = [p for p in family if p.is_running() and not p.name().startswith("ray::IDLE")]
        sizes.append(sum(process.memory_full_info().uss for process in lasting) / 2**20)
    shown = ", ".join(f"{sizes[job - 1]:,.0f}" for job in (5, 10, 15, 20))
    yield "Memory of Ray and the client after 5, 10, 15 and 20 jobs", f"{shown} MiB"


@ray.remote(num_cpus=0)
class Echo:
    """Stands for many islands: it answers at once, with an outbox that a real one sent."""

    def __init__(self, outbox: Outbox) -> None:
        self.outbox = outbox

    def step(self, _bulletin: object, _migrants: object) -> Outbox:
        return self.outbox


def many_islands(folder: Path) -> Rows:
    table = read_table(folder / "bbc.csv.gz")
    for count in (10, 100, 1000):
        settings = make_settings({"islands": count, "memory_mb": 128 * count})
        # One real island, with the share of the traffic that it would have among `count`.
        island = new_island(Workspace(make_problem(table, settings), 1, new_stop_flag()), 0)
        coordinator = Coordinator(settings, len(table.names), 1.0)
        bulletin, migrants = coordinator.first_inboxes()
        for _ in range(4):
            outbox = island.step(bulletin, migrants[0])
            coordinator.absorb([outbox] * count, 0.0)
            bulletin, migrants = coordinator.next_inboxes([outbox] * count)
        echoes, own, calls = [Echo.remote(outbox) for _ in range(2)], [], []
        for _ in range(5):
            began, shared = time.perf_counter(), ray.put(bulletin)
            pairs = zip(itertools.cycle(echoes), migrants)
            outboxes = ray.get([echo.step.remote(shared, arrivals) for echo, arrivals in pairs])
            calls.append(time.perf_counter() - began)
            coordinator.absorb(outboxes, 0.0)
            bulletin, migrants = coordinator.next_inboxes(outboxes)
            own.append(time.perf_counter() - began - calls[-1])
        size = len(pickle.dumps(outbox)) + len(pickle.dumps(migrants[0]))
        yield (
            f"An epoch of {count:,} islands: own work, Ray calls; traffic to islands, to a node",
            f"{1000 * np.median(own):.1f} ms, {1000 * np.median(calls):.0f} ms; "
            f"{count * size / 1e6:.1f} MB, {len(pickle.dumps(bulletin)) / 1e6:.1f} MB",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store:
        os.environ["ISLANDS_STORE"] = store
        with islands.Client("local"):
            run_parts(__doc__, overhead, leaks, many_islands)
