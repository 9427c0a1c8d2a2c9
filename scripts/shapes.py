"""The plain command on numbers of every shape: its errors, beside those of other settings.

DATA holds the folders `continuous` and `real`, and the discrete tables with their true networks.
"""

import logging
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import islands
from scripts.continuous import boss
from scripts.measuring import Rows, learn_command, run_parts, saved
from scripts.synthetic import SHAPES, linear_sample, shaped_sample

_BINS = {"aim": "score", "numbers": "bins", "smoothing": 1}
_STRAIGHT = {"numbers": "continuous"}


def simulated(_data: Path) -> Rows:
    """CPDAG errors, summed over three networks of 20 variables, with 500 and with 5,000 rows."""
    for sd in 1.0, 0.55:
        yield from _simulated(sd)


def _simulated(sd: float) -> Rows:
    totals = np.zeros(2, int)
    for shape in SHAPES:
        errors = np.zeros((2, 2), int)
        for size, rows in enumerate((500, 5000)):
            for seed in range(3):
                frame, arcs = shaped_sample(shape, 20, rows, seed, sd)
                errors[:, size] += [_errors(frame, arcs, **own) for own in ({}, _BINS)]
        totals += errors.sum(axis=1) * (shape in SHAPES[:7])
        yield f"{shape}, noise {sd}", "plain {}; bins {}".format(*(f"{a} / {b}" for a, b in errors))
    yield "The first seven", "plain {}; bins {}".format(*totals)


def known(data: Path) -> Rows:
    """CPDAG errors on the tables that have a true graph."""

    truths = {path.stem: path for path in sorted((data / "continuous/generating").glob("*.csv"))}
    for name, truth in (truths | {"sachs_raw": data / "generating/sachs.csv"}).items():
        frame = pd.read_csv(data / f"continuous/{name}.csv.gz")
        numbers = list(frame.select_dtypes("number"))
        others: list[dict[str, Any]] = [_STRAIGHT, _STRAIGHT | {"transform": "rank"}]
        others += [{"numbers": "bins"}, {"numbers": "bins", "continuous": numbers}]
        others += [own | {"aim": "score", "penalty": 2} for own in others]
        best = min(_errors(frame, truth, **own) for own in others)
        peer = islands.compare(boss(frame), truth).cpdag_distance
        yield name, f"plain {_errors(frame, truth)}; best of other flags {best}; BOSS {peer}"


def discrete(data: Path) -> Rows:
    """The same on tables of labels."""
    others: list[dict[str, Any]] = [_BINS, {"penalty": 2}, {"score": "bdeu"}]
    others.append({"score": "bdeu", "aim": "structure"})
    for truth in sorted((data / "generating").glob("*.csv")):
        table = data / f"{truth.stem}.csv.gz"
        errors = ", ".join(str(_errors(table, truth, **own)) for own in others)
        yield truth.stem, f"plain {_errors(table, truth)}; other flags {errors}"


def noise(_data: Path) -> Rows:
    """Arcs among independent columns."""
    random = np.random.default_rng(0)
    draws: dict[str, Callable[[tuple[int, int]], Any]] = {
        "normal": random.standard_normal,
        "heavy tails": random.standard_cauchy,
        "skewed": lambda size: random.lognormal(0, 1.5, size),
        "two labels": lambda size: random.choice(["a", "b"], size),
        "three labels": lambda size: random.choice(["a", "b", "c"], size),
        "five points": lambda size: random.integers(1, 6, size),
        "counts": lambda size: random.poisson(0.7, size),
    }
    for name, draw in draws.items():
        found = []
        for size, weighted in ((64, 1000), False), ((1000, 15), True), ((1000, 200), True):
            frame = pd.DataFrame(draw(size)).add_prefix("v")
            weights = random.lognormal(0, 1.2, size[0]) if weighted else 1.0
            found.append(len(_learn(frame.assign(w=weights), weights="w").arcs))
        yield (
            name,
            "{} in 64 x 1,000; weighted, {} in 1,000 x 15 and {} in 1,000 x 200".format(*found),
        )


def held_out(data: Path) -> Rows:
    """Over five folds: R squared of `predict`, and the share within the 90% intervals."""
    for name, target in ("airfoil", "Pressure"), ("bfi25", "N3"), ("nmes", "visits"):
        frame = pd.read_csv(data / f"real/{name}.csv.gz").dropna(subset=target)
        fold, errors, inside = np.random.default_rng(0).permutation(len(frame)) % 5, [], []
        for each in range(5):
            network, rows = _learn(frame[fold != each]).network, frame[fold == each]
            errors += (network.predict(rows, target, unknown="gap") - rows[target]).tolist()
            ends = network.predict_summary(rows, target, (0.05, 0.95), unknown="gap")
            inside += rows[target].between(ends["5%"], ends["95%"]).tolist()
        explained = 1 - np.mean(np.square(errors)) / frame[target].var()
        yield f"{name}, {target}", f"R² {explained:.3f}; {np.mean(inside):.1%} within the intervals"


def cost(_data: Path) -> Rows:
    """The whole command's time on straight data, as a multiple of that with `continuous`."""
    for variables, rows in (20, 5000), (200, 2000), (1000, 1000), (50, 200_000):
        with saved(linear_sample(variables, 4, rows).frame) as path:
            flags: Any = ["--aim=structure"], ["--aim=structure", "--numbers=continuous"]
            times = [[learn_command(path, *own).seconds for own in flags] for _ in range(3)]
        auto, plain = map(statistics.median, zip(*times, strict=True))
        yield f"{rows:,} x {variables:,}", f"{auto / plain:.2f}: {auto:.1f} s and {plain:.1f} s"


def _learn(frame: Any, **settings: Any) -> islands.Result:
    return islands.learn(frame, address="none", progress=False, **settings)


def _errors(frame: Any, truth: Any, **settings: Any) -> int:
    return islands.compare(_learn(frame, **settings), truth).cpdag_distance


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, simulated, known, discrete, noise, held_out, cost)
