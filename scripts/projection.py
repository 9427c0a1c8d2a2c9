"""How much sooner many islands would reach a good score, if each had a core of its own.

All the islands take turns on one core. The time that they take is divided by their number, and the
coordinator's time is not. Ray's costs are left out; `scripts/service.py` measures those.
"""

import argparse
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import islands
from islands.evolution.archipelago import ThreadArchipelago
from islands.evolution.loop import IslandSearch
from islands.evolution.messages import Inboxes, Outbox
from islands.preparation.prepare import prepared_table
from islands.search.checkpoints import State
from islands.search.problem import Problem
from islands.settings.methods import make_settings
from islands.tables.table import Table
from scripts.measuring import cores, print_table, read_reference
from scripts.synthetic import linear_sample, random_network_sample, tiled_sample

GAP = 1000  # below the best known score
_BEST_KNOWN = {"random_2000": -6_502_700.0, "tiled_3246": -7_075_900.0}  # from long searches
_BEST_KNOWN |= {"munin3": -893_750.0, "munin4": -1_004_700.0}
_NAMES = "link_5000", "munin3", "munin4", "random_2000", "tiled_3246", "linear_2000"
_LINEAR_PENALTY = 2
_SINGLES = {
    "One island, undivided": {"islands": 1, "divide": False},
    "One island, divided": {"islands": 1, "divide": True},
}
_COUNTS = (16, 64)


class Point(NamedTuple):
    seconds: float  # projected
    serial_seconds: float  # the coordinator's part of them
    generation: int
    score: float


class TakingTurns(ThreadArchipelago):
    """Runs the islands one after another on the coordinator's thread, and adds up their time."""

    def __init__(self, before_epoch: Callable[[float], None]) -> None:
        super().__init__(1)
        self._before_epoch, self._seconds, self._waiting = before_epoch, 0.0, deque[Inboxes]()

    def settle(self, problem: Problem, states: list[State] | None) -> None:
        with self._timed():
            super().settle(problem, states)

    def send(self, epochs: list[Inboxes]) -> None:
        self._waiting += epochs

    def receive(self) -> list[Outbox]:
        self._before_epoch(self._seconds)
        bulletin, migrants = self._waiting.popleft()
        with self._timed():
            return [i.step(bulletin, m) for i, m in zip(self.islands, migrants, strict=True)]

    @contextmanager
    def _timed(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self._seconds += time.thread_time() - began


def project(table: Table, target: float, most_seconds: float, **given: Any) -> list[Point]:
    """The best score after each epoch, up to `target` or to so many projected seconds."""
    given["penalty"] = _LINEAR_PENALTY if table.linear else 1
    settings, points = make_settings(given | {"aim": "score", "generations": 10**9}), []

    def note(islands_seconds: float) -> None:
        serial, progress = time.thread_time() - began - islands_seconds, search.progress()
        seconds, score = serial + islands_seconds / settings.islands, progress.best_score
        points.append(Point(seconds, serial, progress.generation, score or -math.inf))
        if points[-1].score >= target or seconds > most_seconds:
            search.stop("done")

    search = IslandSearch(table, settings, TakingTurns(note))
    search.warm_up(print)
    began = time.thread_time()
    search.run()
    return points


def seconds_to(target: float, points: list[Point]) -> float:
    return next((point.seconds for point in points if point.score >= target), math.inf)


def table_named(name: str, folder: Path) -> tuple[Table, float]:
    """With its best known score. For the linear one, that is the generating network's."""
    if name == "link_5000":
        best = float(read_reference(folder, None)[name]["best_known"])
        return prepared_table(folder / f"{name}.csv.gz"), best
    if name == "linear_2000":
        frame, arcs = linear_sample(2000, 4)
        return prepared_table(frame), islands.score(frame, arcs, penalty=_LINEAR_PENALTY)
    if name == "random_2000":
        return prepared_table(random_network_sample(2000, 5000).frame), _BEST_KNOWN[name]
    sample = tiled_sample(6, 5000) if name == "tiled_3246" else tiled_sample(1, 5000, [name])
    return prepared_table(sample.frame), _BEST_KNOWN[name]


def compare(options: argparse.Namespace) -> Iterator[list[str]]:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure, gains = Figure(figsize=(12, 7), layout="constrained"), []
    runs = _SINGLES | {f"{count} islands": {"islands": count} for count in _COUNTS}
    for place, name in enumerate(options.tables, 1):
        table, best = table_named(name, options.folder)
        axes, times, target = figure.add_subplot(2, 3, place, title=name), [], best - GAP
        for label, settings in runs.items():
            most = options.limit / settings["islands"]
            curves = [
                project(table, target, most, seed=s, **settings) for s in range(options.seeds)
            ]
            times.append(median(seconds_to(target, curve) for curve in curves))
            seconds, gaps = zip(*((p.seconds, best - p.score) for p in curves[0][1:]), strict=True)
            axes.plot(seconds, gaps, label=label, marker="o", markevery=[-1])
        axes.axhline(GAP, color="grey", linewidth=0.5)
        axes.set(xscale="log", yscale="log", xlabel="projected seconds")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter="{x:g}")
        axes.tick_params(which="minor", labelbottom=False)
        single, many = min(times[: len(_SINGLES)]), times[len(_SINGLES) :]
        gains.append([single / seconds for seconds in many])
        yield [
            name,
            *(f"{seconds:.1f} s" for seconds in times[: len(_SINGLES)]),
            *(f"{seconds:.2f} s ({single / seconds:.1f} times)" for seconds in many),
        ]
    means = (f"{geometric_mean(column):.1f} times" for column in zip(*gains, strict=True))
    yield ["Geometric mean", *[""] * len(_SINGLES), *means]
    figure.axes[0].set_ylabel("BIC below the best known")
    figure.legend(figure.axes[0].lines[: len(runs)], runs, loc="outside upper center", ncols=4)
    figure.savefig(options.plot, dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with reference.tsv and link_5000.csv.gz")
    parser.add_argument("--seeds", type=int, default=5, help="the median of so many is shown")
    parser.add_argument("--limit", type=float, default=150, help="seconds on the core, for one run")
    parser.add_argument("--tables", nargs="+", choices=_NAMES, default=_NAMES)
    parser.add_argument("--plot", default="projection.png")
    with cores(1):
        header = ["Table", *_SINGLES, *(f"{count} islands" for count in _COUNTS)]
        print_table(header, compare(parser.parse_args()))
