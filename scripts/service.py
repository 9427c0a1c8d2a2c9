"""What the service costs: starting jobs, polling, checkpoints and coordination, and leaks."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import ray

import islands
from islands.cluster.loopback import loopback_environment
from islands.cluster.warm import named, names
from scripts.measuring import ALARM, Rows, learn_command, run_parts

_PAIRS, _WARM_PAIRS = 5, 3


def warm(folder: Path) -> Rows:
    """Whole commands. The later jobs take turns with those in process."""
    address = f"--address={ray.get_runtime_context().gcs_address}"
    for flags in ["--aim=structure"], ["--aim=structure", "--bootstrap=200"], ["--method=ga-hn"]:
        with tempfile.TemporaryDirectory() as scratch:
            environment = loopback_environment(Path(scratch))
            command = partial(learn_command, folder / "alarm_2000.csv.gz", *flags, **environment)
            command()  # which compiles
            _end_warm_actors()
            first = command(address)
            pairs = [(command(address), command()) for _ in range(_WARM_PAIRS)]
        assert {run.result.score for pair in pairs for run in pair} == {first.result.score}
        there, here = np.median([[run.seconds for run in pair] for pair in pairs], axis=0)
        yield (
            f"{flags[-1]}: first job, later jobs, in process",
            f"{first.seconds:.1f} s, {there:.1f} s, {here:.1f} s ({there / here:.2f} times)",
        )


def _end_warm_actors() -> None:
    for actor in filter(None, map(named, names())):
        ray.kill(actor)
    time.sleep(2)


def overhead(folder: Path) -> Rows:
    """The seed fixes the work, so all that differs is Ray, checkpoints and being polled."""
    client, data, waits, costs = islands.Client(), folder / "bbc.csv.gz", [], []
    for _ in range(_PAIRS):
        bare = islands.learn(data, aim="score", time_limit=60, address="none")
        job = client.submit(data, aim="score", generations=bare.generations)
        waits += _poll_to_the_end(job)
        costs.append(job.result().search_seconds / bare.search_seconds - 1)
    usual, slow, slowest = 1000 * np.percentile(waits, [50, 99, 100])
    yield "A poll: median, 99th percentile, slowest", f"{usual:.0f}, {slow:.0f}, {slowest:.0f} ms"
    yield (
        "bbc, 60 s: a polled job on Ray against threads with no checkpoints, in pairs",
        ", ".join(f"{cost:+.1%}" for cost in costs) + f"; median {np.median(costs):+.1%}",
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
        client.submit(ALARM, aim="score", islands=2, generations=20).result()
        time.sleep(1)  # for the actors to exit
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        # Idle workers come and go as Ray sees fit.
        lasting = [p for p in family if p.is_running() and not p.name().startswith("ray::IDLE")]
        sizes.append(sum(process.memory_full_info().uss for process in lasting) / 2**20)
    shown = ", ".join(f"{sizes[job - 1]:,.0f}" for job in (5, 10, 15, 20))
    yield "Memory of Ray and the client after 5, 10, 15 and 20 jobs", f"{shown} MiB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store:
        os.environ["ISLANDS_STORE"] = store
        with islands.Client("local"):
            run_parts(__doc__, warm, overhead, leaks)
