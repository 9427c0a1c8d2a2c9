"""Continuous and mixed tables: the race against FLOP, large tables, and distance from the truth.

DATA holds NAME.csv.gz for each table, and its true arcs in generating/NAME.csv.
"""

import statistics
import subprocess
import time
from pathlib import Path

import andrey
import flopsearch
import numpy as np
import pandas as pd

import islands
from islands.graphs.marked import MarkedGraph
from scripts.measuring import (
    COMMAND,
    Rows,
    cores,
    learn_command,
    run_parts,
    saved,
    seconds_to_reach,
)
from scripts.synthetic import Sample, linear_sample

Arcs = list[tuple[str, str]]
_PENALTY = 2  # FLOP's authors recommend it
_FLAGS = "--numbers=continuous", f"--penalty={_PENALTY}"
_ROUNDING = 1e-3  # nats


def race(_data: Path) -> Rows:
    """Each of ours is a fresh command with default settings. Neither clock counts reading."""
    means = []
    for variables, degree, graphs in (
        (50, 8, 5),
        (200, 8, 3),
        (100, 16, 3),
        (500, 8, 1),
        (500, 16, 1),
    ):
        pairs = []
        for seed in range(graphs):
            with saved(linear_sample(variables, degree, seed=seed).frame) as path, cores(1):
                seconds, score, _ = _flop(path, restarts=0)
                ours = learn_command(path, *_FLAGS, f"--time-limit={min(seconds, 60)}").result
            # A miss counts as no sooner, and is shown.
            pairs.append((seconds, seconds_to_reach(ours, score - _ROUNDING)))
        means.append(statistics.geometric_mean(max(a / b, 1) for a, b in pairs))
        each = "; ".join(f"{theirs:.2f} s and {own:.3f} s" for theirs, own in pairs)
        yield f"{variables} variables, degree {degree}", f"{means[-1]:.1f} times sooner: {each}"
    yield "Geometric mean", f"{statistics.geometric_mean(means):.1f}"


def restarts(data: Path) -> Rows:
    """Our score less FLOP's, in the time of its 20 restarts."""
    for variables, degree, graphs in (25, 16, 10), (50, 8, 5), (200, 8, 1), (100, 16, 1):
        gains = []
        for seed in range(graphs):
            with saved(linear_sample(variables, degree, seed=seed).frame) as path:
                gains.append(f"{_against_restarts(path)[0]:+.1f}")
        yield f"{variables} variables, degree {degree}", ", ".join(gains)
    for name in ("ecoli70_2000", "magic-niab_2000", "light_tunnel", "sachs_raw"):
        frame = pd.read_csv(data / f"{name}.csv.gz")
        with saved(frame) as path:
            gain, *graphs = _against_restarts(path, f"--continuous={','.join(frame)}")
        truth = data / f"generating/{name}.csv"
        errors = [islands.compare(arcs, truth).cpdag_distance for arcs in graphs if truth.exists()]
        yield name, f"{gain:+.1f}; CPDAG distances, ours and FLOP's: {errors}"


def wide(_data: Path) -> Rows:
    frame, arcs = linear_sample(5000, 4)
    with saved(frame) as path:
        for penalty in (1, 2):
            target = islands.score(path, arcs, numbers="continuous", penalty=penalty)
            run = learn_command(path, _FLAGS[0], f"--penalty={penalty}", "--time-limit=30")
            outside = run.seconds - run.result.search_seconds
            yield (
                f"5,000 variables, penalty {penalty}",
                f"passes the truth at {seconds_to_reach(run.result, target):.1f} s; "
                f"{outside:.0f} s outside the search; {run.peak_mib:,.0f} MiB",
            )


def divided(_data: Path) -> Rows:
    """The library's defaults but for the resamples, on tables that they divide."""
    for variables, degree, seed in (3000, 4, 1), (5000, 4, 0), (4000, 8, 2):
        frame, arcs = linear_sample(variables, degree, seed=seed)
        for divide in True, False:
            began = time.perf_counter()
            result = islands.learn(frame, divide=divide, bootstrap=0, address="none")
            seconds = time.perf_counter() - began
            figures = f"{seconds:.1f} s, {islands.compare(result, arcs).cpdag_distance} errors"
            yield f"{variables:,} variables, degree {degree}, divide={divide}", figures


def tall(_data: Path) -> Rows:
    frame = linear_sample(20, 4, rows=1_000_000).frame
    for rows in (2000, len(frame)):
        with saved(frame[:rows]) as path:
            began = time.perf_counter()
            subprocess.run([COMMAND, "inspect", path, _FLAGS[0]], capture_output=True, check=True)
            reading, run = time.perf_counter() - began, learn_command(path, _FLAGS[0])
        figures = f"{reading:.1f} s and {run.seconds:.1f} s; {run.peak_mib:,.0f} MiB"
        yield f"{rows:,} rows of 20 variables: `inspect` and `learn`", figures


def mixed(data: Path) -> Rows:
    """CPDAG distances: ours, that of BOSS with the same score, and ours with bins."""
    samples = {
        name: Sample(pd.read_csv(data / f"{name}.csv.gz"), data / f"generating/{name}.csv")
        for name in ("sangiovese_2000", "mehra_2000")
    }
    for seed in range(6):
        samples[f"Simulated, seed {seed}"] = linear_sample(40, 4, 2000, seed, discrete=0.4)
    for name, (frame, truth) in samples.items():
        ours, theirs = (
            islands.learn(frame, aim="score", address="none", numbers="continuous"),
            boss(frame),
        )
        graphs = ours, theirs, islands.learn(frame, aim="score", address="none", numbers="bins")
        distances = ", ".join(str(islands.compare(each, truth).cpdag_distance) for each in graphs)
        gain = ours.score - islands.score(frame, theirs, numbers="continuous")
        yield name, f"{distances}; our score less that of BOSS is {gain:+.1f}"


def _against_restarts(path: Path, *flags: str) -> tuple[float, Arcs, Arcs]:
    with cores(1):
        seconds, score, arcs = _flop(path, restarts=20)
        ours = learn_command(path, *_FLAGS, *flags, f"--time-limit={seconds}").result
    return ours.score - score, ours.arcs, arcs


def _flop(path: Path, restarts: int) -> tuple[float, float, Arcs]:
    """Its seconds, its score by our code, and its arcs."""
    frame = pd.read_csv(path)
    rows = np.ascontiguousarray((frame - frame.mean()) / frame.std())
    began = time.perf_counter()
    marks = np.array(flopsearch.flop(rows, _PENALTY, restarts=restarts))
    seconds, arcs = time.perf_counter() - began, _dag(frame, marks == 1, marks == 2)
    return seconds, islands.score(path, arcs, continuous=list(frame), penalty=_PENALTY), arcs


def boss(frame: pd.DataFrame) -> Arcs:
    discrete = list(frame.select_dtypes(exclude="number"))
    coded = frame.assign(**{name: pd.factorize(frame[name])[0] for name in discrete})
    found = andrey.boss(coded, score_func="local_score_degen_gauss", categorical=discrete)
    tails = found.structure.to_numpy() == 1
    return _dag(frame, tails & ~tails.T, tails & tails.T)


def _dag(frame: pd.DataFrame, directed: np.ndarray, undirected: np.ndarray) -> Arcs:
    arcs, edges = (np.argwhere(marks).tolist() for marks in (directed, np.triu(undirected)))
    return [
        tuple(frame.columns[list(arc)]) for arc in MarkedGraph(frame.shape[1], arcs, edges).to_dag()
    ]


if __name__ == "__main__":
    run_parts(__doc__, race, restarts, wide, divided, tall, mixed)
