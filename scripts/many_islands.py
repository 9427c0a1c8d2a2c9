"""How long each of 1,000 islands would wait for the others, and for the one coordinator.

Forty real islands are recorded first. Then the real coordinator serves 1,000 simulated ones through
Ray. Each sleeps for as long as a real one worked, and answers with what that one reported.

That is done twice: with all equally fast, which leaves only the cost of coordination, and with the
speeds as they were recorded, where the slowest sets the pace.
"""

import argparse
import asyncio
import pickle
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from types import SimpleNamespace
from typing import Any, NamedTuple

import ray

import islands
from islands.cluster.archipelago import ActorArchipelago
from islands.evolution.archipelago import ThreadArchipelago
from islands.evolution.island import Island
from islands.evolution.loop import IslandSearch
from islands.evolution.messages import Inboxes, Outbox
from islands.preparation.prepare import prepared_table
from islands.search.checkpoints import Checkpoints, State
from islands.search.problem import Problem
from islands.settings.methods import make_settings
from islands.storage.packing import Part, pack
from islands.tables.table import Table
from scripts.measuring import Rows, print_table

_BREEDING, _REAL = 32, 40  # later islands never breed, so the last eight stand for all of those
_PROCESSES = 2  # that hold the simulated islands


class Answer(NamedTuple):
    seconds: float
    content: Any


class Recording(NamedTuple):
    steps: list[Answer]  # the outbox of each epoch
    snapshot: Answer


def timed(call: Callable[[], Any]) -> Answer:
    began, content = time.thread_time(), call()
    return Answer(time.thread_time() - began, content)


def model_of(island: int) -> int:
    return island if island < _REAL else _BREEDING + island % (_REAL - _BREEDING)


def as_sent_by(island: int, outbox: Outbox) -> Outbox:
    """The real islands scout every variable between them, so their copies report no partners."""
    changes = outbox.changes._replace(partners=outbox.changes.partners[:0])
    return outbox if island < _REAL else outbox._replace(changes=changes)


class Recorder(ThreadArchipelago):
    """A few real islands, which the coordinator takes for as many as the settings have."""

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        self._count, self._steps = problem.settings.islands, defaultdict(list)
        super().settle(
            problem._replace(settings=make_settings({"aim": "score", "islands": _REAL})), states
        )
        for island in self.islands:
            island.step = partial(self._step, island, island.step)

    def send(self, epochs: list[Inboxes]) -> None:
        super().send([Inboxes(bulletin, migrants[:_REAL]) for bulletin, migrants in epochs])

    def receive(self) -> list[Outbox]:
        outboxes = super().receive()
        return [as_sent_by(island, outboxes[model_of(island)]) for island in range(self._count)]

    def close(self) -> None:
        self._wait_for_all()
        whole = min(sum(not s.content.stopped for s in steps) for steps in self._steps.values())
        self.recordings = [
            Recording(self._steps[island][:whole], timed(lambda i=island: Part(i.state())))
            for island in self.islands
        ]
        super().close()

    def _step(self, island: Island, step: Callable[..., Outbox], *inbox: Any) -> Outbox:
        self._steps[island].append(answer := timed(partial(step, *inbox)))
        return answer.content


@ray.remote(num_cpus=0, max_concurrency=10_000)
class Simulated:
    """Many islands in one process. Each takes its calls one at a time, as a real actor does."""

    def __init__(self, recordings: list[Recording]) -> None:
        self._recordings, self._turns = recordings, defaultdict(asyncio.Lock)
        self._began, self._ended, self._worked = {}, {}, defaultdict(float)

    async def step(self, island: int, sent: bytes, _migrants: bytes) -> bytes:
        bulletin = pickle.loads(sent)
        steps, epoch = self._recordings[model_of(island)].steps, bulletin.epoch
        later = steps[len(steps) // 2 :]  # repeated once the recording has run out
        seconds, outbox = steps[epoch] if epoch < len(steps) else later[epoch % len(later)]
        async with self._turns[island]:
            self._began.setdefault(island, time.perf_counter())
            await asyncio.sleep(seconds)
            self._ended[island] = time.perf_counter()
        self._worked[island] += seconds
        return pickle.dumps(as_sent_by(island, outbox._replace(generation=bulletin.until)))

    async def state(self, island: int) -> Part:
        seconds, snapshot = self._recordings[model_of(island)].snapshot
        async with self._turns[island]:
            await asyncio.sleep(seconds)
        return snapshot

    async def waiting_shares(self) -> list[float]:
        """Taking a snapshot counts as waiting."""
        return [1 - self._worked[i] / (self._ended[i] - self._began[i]) for i in self._began]


class Replay(ActorArchipelago):
    def __init__(self, processes: list[Any], count: int) -> None:
        super().__init__("replay", "")

        def call(island: int, name: str, *arguments: object) -> Any:
            return getattr(processes[island % len(processes)], name).remote(island, *arguments)

        self._actors = [SimpleNamespace(call=partial(call, island)) for island in range(count)]

    def _nothing(self, *_: object) -> bool:
        return True

    start = settle = interrupt = close = _nothing


def record(table: Table, count: int, seconds: float) -> list[Recording]:
    recorder = Recorder()
    IslandSearch(
        table, make_settings({"aim": "score", "islands": count, "time_limit": seconds}), recorder
    ).run()
    return recorder.recordings


def equally_fast(recordings: list[Recording]) -> list[Recording]:
    epochs = zip(*(recording.steps for recording in recordings), strict=True)
    usual = [mean(step.seconds for step in steps) for steps in epochs]
    return [
        r._replace(steps=[Answer(t, s.content) for t, s in zip(usual, r.steps, strict=True)])
        for r in recordings
    ]


def replay(table: Table, count: int, recordings: list[Recording], epochs: int) -> Rows:
    *_, before, last = (step.content.generation for step in recordings[0].steps)
    settings = make_settings(
        {"aim": "score", "islands": count, "generations": epochs * (last - before)}
    )
    processes = [Simulated.remote(recordings) for _ in range(_PROCESSES)]
    ray.get([process.waiting_shares.remote() for process in processes])
    with tempfile.NamedTemporaryFile() as file:
        write, began = Path(file.name).write_bytes, time.thread_time()
        checkpoints = Checkpoints({}, lambda state: write(pack(state)), settings.checkpoint_every)
        IslandSearch(table, settings, Replay(processes, count), checkpoints).run()
        busy, size = time.thread_time() - began, len(file.read())
    shares = [s for some in ray.get([p.waiting_shares.remote() for p in processes]) for s in some]
    steps = [recordings[model_of(island)].steps[-1] for island in range(count)]
    traffic = sum(len(pickle.dumps(as_sent_by(i, s.content))) for i, s in enumerate(steps))
    yield "An island's work in one epoch", f"{mean(step.seconds for step in steps):.2f} s"
    yield "The coordinator's CPU time for one epoch", f"{busy / epochs:.2f} s"
    yield "All the islands' reports on one epoch", f"{traffic / 1e6:.1f} MB"
    yield "Checkpoints, and the size of one", f"{checkpoints.count}, {size / 1e6:.0f} MB"
    yield (
        "The share of its time that an island waits: mean, most",
        (f"{mean(shares):.1%}, {max(shares):.1%}"),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="of 512 variables or more")
    parser.add_argument("--islands", type=int, default=1000)
    parser.add_argument("--record", type=float, default=200, help="seconds")
    parser.add_argument("--epochs", type=int, default=60, help="to simulate")
    given = parser.parse_args()
    table = prepared_table(given.table)
    recordings = record(table, given.islands, given.record)
    with islands.Client("local"):
        even, uneven = (
            dict(replay(table, given.islands, some, given.epochs))
            for some in (equally_fast(recordings), recordings)
        )
    rows = ((measure, even[measure], uneven[measure]) for measure in even)
    print_table(["Measure", "Equally fast", "As recorded"], rows)
