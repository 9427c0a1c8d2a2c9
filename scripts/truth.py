"""How close the answers come to the truth: graphs and experiments.

DATA holds sachs_interventions.csv.gz and generating/sachs.csv, and the folder continuous.
"""

import logging
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum

import islands
from scripts.measuring import Rows, run_parts
from scripts.synthetic import Sample, linear_sample, published_network

Arcs = list[tuple[str, str]]
# The score was chosen on other samples of the first eight, and never saw the rest.
CHOSEN_ON = ("child", "insurance", "water", "alarm", "hailfinder", "hepar2", "win95pts", "barley")
UNSEEN = ("sachs", "mildew", "pathfinder", "munin1", "andes")
_SEEDS = (1, 2)


def graphs(_data: Path) -> Rows:
    """CPDAG distances from the true graph, as means over the samples."""
    learners = {
        "score": _ours(aim="score"),
        "BDeu": _ours(aim="structure", score="bdeu"),
        "structure": _ours(aim="structure"),
        "MIIC": lambda frame: _pyagrum(frame, "useMIIC"),
        "hill climbing": lambda frame: _pyagrum(frame, "useGreedyHillClimbing"),
    }
    for group in CHOSEN_ON, UNSEEN:
        samples = {
            f"{name}, {rows:,} rows": [
                Sample(network.sample(rows, seed).astype(str), network.arcs) for seed in _SEEDS
            ]
            for name, network in zip(group, map(published_network, group), strict=True)
            for rows in (500, 5000)
        }
        yield from _compared(samples, learners)


def linear(data: Path) -> Rows:
    """The same on continuous and mixed tables."""
    samples = {}
    for name in ("ecoli70_2000", "magic-niab_2000", "sangiovese_2000", "mehra_2000"):
        frame = pd.read_csv(data / f"continuous/{name}.csv.gz")
        for rows in (200, 2000):
            truth = data / f"continuous/generating/{name}.csv"
            samples[f"{name}, {rows:,} rows"] = [Sample(frame[:rows], truth)]
    for discrete in (0, 0.4):
        for rows in (200, 2000):
            some = [linear_sample(50, 4, rows, seed, discrete) for seed in _SEEDS]
            samples[f"Simulated, {discrete:.0%} discrete, {rows:,} rows"] = some
    options = {
        "score": {"aim": "score"},
        "penalty 2": {"penalty": 2},
        "structure": {"aim": "structure"},
    }
    yield from _compared(samples, {k: _ours(numbers="continuous", **o) for k, o in options.items()})


def noise(_data: Path) -> Rows:
    for numbers in ("bins", "continuous"):
        frames = [np.random.default_rng(seed).normal(size=(64, 1000)) for seed in range(5)]
        for aim, some in ("score", frames[:1]), ("structure", frames):
            learn = _ours(numbers=numbers, aim=aim, time_limit=10, patience=100)
            yield f"Arcs in noise: {numbers}, {aim}", ", ".join(str(len(learn(f))) for f in some)


def sachs(data: Path) -> Rows:
    for options in {"score": "bdeu"}, {"aim": "structure"}, {"aim": "score"}:
        table = data / "sachs_interventions.csv.gz"
        result = islands.learn(table, intervened="intervened", address="none", **options)
        accepted = set(pd.read_csv(data / "generating/sachs.csv").itertuples(False, None))
        right = len(accepted & set(result.cpdag.directed))
        others = len(result.arcs) - right
        yield f"{options}", f"{right} accepted arcs, and {others} others; score {result.score:,.2f}"


def hurried(data: Path) -> Rows:
    """A bootstrap of 200 within 30 s, on wide tables."""
    for name in ("link_5000", "ad"):
        began = time.perf_counter()
        result = islands.learn(
            data / f"{name}.csv.gz", address="none", bootstrap=200, time_limit=30
        )
        arcs = statistics.mean(len(member.arcs) for member in result.bootstrap.members)
        done = f"{result.confidence.resamples} resamples in {time.perf_counter() - began:.0f} s"
        yield name, f"{done}, with {arcs:,.0f} arcs each; the best has {len(result.arcs):,}"


def _compared(samples: dict[str, list[Sample]], learners: dict[str, Callable[..., Arcs]]) -> Rows:
    yield "", "; ".join(learners)
    errors = []
    for name, some in samples.items():
        own = [
            [_distance(learn(frame), arcs) for learn in learners.values()] for frame, arcs in some
        ]
        errors += own
        yield name, _row(np.mean(own, axis=0), "g")
    means = np.exp(np.log(np.array(errors) + 1).mean(axis=0))
    yield "Geometric mean of errors + 1, against the first", _row(means / means[0], ".2f")


def _distance(learned: Arcs, true: Arcs) -> int:
    return islands.compare(learned, true).cpdag_distance


def _row(figures: Iterable[float], form: str) -> str:
    return "; ".join(format(figure, form) for figure in figures)


def _ours(**options: Any) -> Callable[[Any], Arcs]:
    return lambda frame: islands.learn(frame, address="none", **options).arcs


def _pyagrum(frame: pd.DataFrame, algorithm: str) -> Arcs:
    """With its defaults. It refuses constant columns, which can have no arcs anyway."""
    learner = pyagrum.BNLearner(frame.loc[:, frame.nunique() > 1].radd("s"))
    getattr(learner, algorithm)()
    return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, graphs, linear, noise, sachs, hurried)
