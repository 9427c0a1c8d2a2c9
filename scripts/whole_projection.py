"""How much sooner a whole plain command would end with many cores, and an island on each.

The command runs on one core, and its islands and tasks take turns. Each turn is timed, and placed
on the clock of a core of its own, so an epoch lasts as long as its slowest island. All else counts
as serial: reading, the coordinator, the fit and the report. Ray's own costs are left out.
"""

import argparse
import heapq
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import islands
from islands.cores import start_light
from islands.evolution.archipelago import ThreadArchipelago
from islands.evolution.messages import Inboxes, Outbox
from islands.runs.in_process import ProcessHost, stage_task
from islands.runs.tasks import Task
from islands.search.checkpoints import State
from islands.search.problem import Problem
from islands.storage.packing import Part
from scripts.measuring import cores, print_table
from scripts.synthetic import linear_sample, random_network_sample, tiled_sample

TABLES = {
    "tiled_3246": lambda: tiled_sample(6, 5000),
    "discrete_10000": lambda: random_network_sample(10_000, 5000),
    "linear_25000": lambda: linear_sample(25_000, 4),
    "munin3": lambda: tiled_sample(1, 5000, ["munin3"]),
    "munin4": lambda: tiled_sample(1, 5000, ["munin4"]),
}


class Clock:
    """The projected seconds: this process's, less what other cores would have done meanwhile."""

    def __init__(self) -> None:
        self._offset, self.waited = -time.process_time(), Counter[str]()

    def now(self) -> float:
        return time.process_time() + self._offset

    def elsewhere(self, work: Callable[[], Any]) -> tuple[Any, float]:
        """Its outcome and its seconds, during which this clock stands still."""
        began, outcome = time.process_time(), work()
        self._offset -= (seconds := time.process_time() - began)
        return outcome, seconds

    def wait_until(self, moment: float, why: str) -> None:
        seconds = max(moment - self.now(), 0)
        self._offset, self.waited[why] = self._offset + seconds, self.waited[why] + seconds


class TimedArchipelago(ThreadArchipelago):
    def __init__(self, clock: Clock) -> None:
        super().__init__(1)
        self._clock, self._sent = clock, deque[tuple[float, Inboxes]]()

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        settle = super().settle
        _, seconds = self._clock.elsewhere(lambda: settle(problem, states))
        self._free = [self._clock.now() + seconds / len(self.islands)] * len(self.islands)

    def send(self, epochs: list[Inboxes]) -> None:
        self._sent += ((self._clock.now(), inboxes) for inboxes in epochs)

    def receive(self) -> list[Outbox]:
        sent_at, (bulletin, migrants) = self._sent.popleft()
        return self._on_each(lambda island: island.step(bulletin, migrants[island.index]), sent_at)

    def states(self, then: list[Inboxes]) -> list[Part]:
        return self._on_each(lambda island: Part(island.state()), self._clock.now())

    def _on_each(self, call: Callable[[Any], Any], asked_at: float) -> list[Any]:
        answers = []
        for place, island in enumerate(self.islands):
            answer, seconds = self._clock.elsewhere(lambda island=island: call(island))
            self._free[place] = max(self._free[place], asked_at) + seconds
            answers.append(answer)
        self._clock.wait_until(max(self._free), "islands")
        return answers


class TimedHost(ProcessHost):
    def __init__(self, clock: Clock, count: int) -> None:
        super().__init__(1)
        self._clock, self._count = clock, count

    def archipelago(self) -> TimedArchipelago:
        return TimedArchipelago(self._clock)

    def search_all(self, tasks: Iterable[Task], on_wait: Any = None) -> Iterator[tuple[Any, Any]]:
        free = [self._clock.now()] * self._count
        for task in tasks:
            _, seconds = self._clock.elsewhere((searcher := stage_task(task)).run)
            heapq.heapreplace(free, free[0] + seconds)
            yield task.key, searcher.output
        self._clock.wait_until(max(free), "tasks")


def project(
    table: Path, count: int, work: int | None
) -> tuple[islands.Result, float, Counter[str]]:
    """With one core, it is the plain command as it is, whose islands take turns."""
    clock, began = Clock(), time.process_time()
    host = TimedHost(clock, count)

    def new_host(threads: int | None = None) -> ProcessHost:
        return ProcessHost(threads) if threads else host

    own = {"islands": count if count > 1 else None, "checkpoint_every": 1e9}
    if work:  # a stopping rule of one's own has four islands
        own["generations"] = work // (count if count > 1 else 4)
    with patch("islands.runs.in_process.ProcessHost", new_host):
        out = table.with_name(f"{count}")
        result = islands.learn(table, address="none", out=out, progress=False, **own)
    return result, clock.now() if count > 1 else time.process_time() - began, clock.waited


def measure(names: list[str], counts: list[int], work: int | None) -> Iterator[list[str]]:
    for name in names:
        frame, arcs = TABLES[name]()
        with tempfile.TemporaryDirectory() as folder:
            frame.to_parquet(table := Path(folder, "table.parquet"))
            alone = None
            for count in (1, *counts):
                result, seconds, waited = project(table, count, work)
                alone = alone or seconds
                parts = seconds - waited.total(), waited["islands"], waited["tasks"]
                errors = islands.compare(result.arcs, arcs).cpdag_distance
                shown = ", ".join(f"{part:.0f}" for part in parts) if count > 1 else ""
                yield [name, count, f"{seconds:.0f} s", f"{alone / seconds:.1f}", shown, errors]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--cores", nargs="+", type=int, default=[16, 64])
    parser.add_argument("--work", type=int, help="Generations, of all the islands together.")
    given = parser.parse_args()
    header = ["Table", "Cores", "Time", "Times sooner", "Serial, islands, resamples (s)", "Errors"]
    start_light()  # as the command does
    with cores(1):
        print_table(header, measure(given.tables, given.cores, given.work))
