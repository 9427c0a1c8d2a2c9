"""Tables of labels and numbers together: what unrelated columns and seeds change, and the time.

DATA holds the folders `textbook` and `real`.
"""

import logging
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import islands
from scripts.measuring import Rows, learn_command, run_parts, saved
from scripts.synthetic import (
    Sample,
    linear_sample,
    published_network,
    random_network_sample,
    with_measurements,
)

_NETWORKS = "alarm", "insurance", "child", "hailfinder"


def labels(_data: Path) -> Rows:
    """CPDAG errors on three samples each: alone, with a noise column, with six measurements."""
    totals = np.zeros(3, int)
    for name in _NETWORKS:
        network = published_network(name)
        for rows in 500, 5000:
            errors = []
            for seed in 1, 2, 3:
                alone = Sample(network.sample(rows, seed).astype(str), network.arcs)
                noise = np.random.default_rng(seed).normal(size=rows)
                noisy = Sample(alone.frame.assign(noise=noise), alone.arcs)
                errors.append(list(map(_errors, (alone, noisy, with_measurements(alone, 6, seed)))))
            totals += np.sum(errors, axis=0)
            yield f"{name}, {rows:,} rows", "; ".join("{}, {}, {}".format(*own) for own in errors)
    yield "In all", "{}, {}, {}".format(*totals)


def additive(_data: Path) -> Rows:
    """CPDAG errors on three linear networks of 40 variables, some of which are cut into labels."""
    for share in 0.1, 0.4, 0.7:
        for rows in 500, 5000:
            errors = [_errors(linear_sample(40, 4, rows, seed, share)) for seed in range(3)]
            yield f"{share:.0%} labels, {rows:,} rows", ", ".join(map(str, errors))


def seeds(data: Path) -> Rows:
    """The edges that some of five seeds give, and not all."""
    for path in *sorted((data / "textbook").glob("*.csv*")), data / "real/bfi25.csv.gz":
        frame = pd.read_csv(path)
        found = [{*map(frozenset, _learn(frame, seed=seed).arcs)} for seed in range(5)]
        unsettled = set.union(*found) - set.intersection(*found)
        gaps = "with gaps" if frame.isna().any(axis=None) else "no gaps"
        yield (
            f"{path.name}, {frame.shape[1]} columns, {gaps}",
            f"{len(unsettled)} of {len(found[0])}",
        )


def speed(_data: Path) -> Rows:
    """The whole command on 200 variables and 5,000 rows, as the median of three runs."""
    for name, sample in _wide_samples():
        with saved(sample.frame) as path:
            seconds = statistics.median(
                learn_command(path, "--aim=structure").seconds for _ in range(3)
            )
        yield name, f"{seconds:.1f} s, {_errors(sample)} errors"


def _wide_samples() -> Iterator[tuple[str, Sample]]:
    for numbers in 0, 20, 100:
        frame, arcs = random_network_sample(200 - numbers, 5000)
        sample = with_measurements(Sample(frame.map("s{}".format), arcs), numbers, seed=0)
        yield f"Tables of probabilities, {numbers} measurements", sample
    for share in 1.0, 0.7, 0.4, 0.1:
        yield f"A linear network, {share:.0%} labels", linear_sample(200, 4, 5000, 0, share)


def _learn(frame: pd.DataFrame, **settings: Any) -> islands.Result:
    return islands.learn(frame, address="none", progress=False, **settings)


def _errors(sample: Sample) -> int:
    return islands.compare(_learn(sample.frame), sample.arcs).cpdag_distance


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, labels, additive, seeds, speed)
