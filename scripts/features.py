"""Measure ensembles, prediction, missing values, the bootstrap and the baselines."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import islands
from scripts.measuring import ALARM, Rows, cores, learn_command, run_parts
from scripts.peers import run_peer

_TARGET = "INTUBATION"


def ensembles(folder: Path) -> Rows:
    for name in ("plants", "baudio"):
        result = learn_command(folder / f"{name}.csv.gz", "--ensemble=8", "--time-limit=30").result
        best, mixed = (
            model.evaluate(folder / f"{name}.test.csv.gz")["log_likelihood_per_row"]
            for model in (result.network, result.ensemble)
        )
        measure = f"{name}, `--ensemble 8 --time-limit 30`: nats a test row, best and mixture"
        yield measure, f"{best:.3f} and {mixed:.3f}: {mixed - best:+.2f}"


def prediction(_folder: Path) -> Rows:
    import pyagrum

    network = islands.load("alarm")
    others = [name for name in network.variables if name != _TARGET]
    rows = network.sample(10_000)[np.random.default_rng(0).permutation(others)[:18]].astype(object)
    with tempfile.NamedTemporaryFile(suffix=".bif") as file:
        network.save(file.name)
        engine, model = pyagrum.LazyPropagation(pyagrum.loadBN(file.name)), network.to_pgmpy()
    engine.addTarget(_TARGET)
    engine.setNumberOfThreads(1)

    def by_pyagrum() -> list[list[float]]:
        answers = []
        for evidence in rows.to_dict("records"):
            engine.setEvidence(evidence)
            answers.append(engine.posterior(_TARGET).tolist())
        return answers

    def by_pgmpy() -> list[list[float]]:
        """One query for each distinct row: its own `predict` would ask for all hidden columns."""
        from pgmpy.inference import VariableElimination

        query, known = VariableElimination(model).query, {}
        for row in dict.fromkeys(keys := list(rows.itertuples(index=False))):
            known[row] = query([_TARGET], row._asdict(), show_progress=False).values
        return [known[row] for row in keys]

    ours, expected = _timed(lambda: network.predict_proba(rows, _TARGET))
    yield "Predicting 10,000 ALARM rows with half the columns hidden", f"{ours:.3f} s"
    for name, peer in (("pyAgrum", by_pyagrum), ("pgmpy", by_pgmpy)):
        seconds, answers = _timed(peer)
        np.testing.assert_allclose(answers, expected, atol=1e-5)
        yield f"The same by {name}", f"{seconds:.2f} s: {seconds / ours:.0f} times as long"


def gaps(_folder: Path) -> Rows:
    frame = pd.read_csv(ALARM, dtype=str, keep_default_na=False)
    best, empty = islands.learn(frame, aim="score", address="none").score, islands.score(frame, [])
    for missing in ("em", "state", "drop"):
        left = []
        for seed in range(5):
            holes = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.2)
            whole = missing != "drop" or holes.notna().all(axis=1).any()
            arcs = (
                islands.learn(holes, aim="score", missing=missing, address="none").arcs
                if whole
                else []
            )
            left.append((best - islands.score(frame, arcs)) / (best - empty))
        measure = f"ALARM with 20% blanked, `--missing {missing}`: gap left, mean and worst of 5"
        yield measure, f"{np.mean(left):.2%} and {max(left):.2%}"


def bootstrap(_folder: Path) -> Rows:
    here, there = (
        learn_command(ALARM, "--bootstrap=200", f"--address={at}") for at in ("none", "local")
    )
    same = here.result.confidence == there.result.confidence
    yield (
        "200 resamples of ALARM, the whole command, in process and on a private Ray",
        f"{here.seconds:.0f} s and {there.seconds:.0f} s; the same strengths: {same}",
    )


def baselines(folder: Path) -> Rows:
    for method, peer, table in (
        ("gs", "pybnesian", "andes_5000"),
        ("ges", "pgmpy's GES", "insurance_2000"),
    ):
        data = folder / f"{table}.csv.gz"
        with cores(1):
            ours = learn_command(data, f"--method={method}").result
        theirs = run_peer(peer, data, 900)
        yield (
            f"{table}: `{method}` and {peer}, on one core",
            f"{ours.search_seconds:.2f} s and {theirs.seconds:.1f} s: "
            f"{theirs.seconds / ours.search_seconds:.0f} times faster, "
            f"with BIC {ours.score - islands.score(data, theirs.arcs):+,.0f}",
        )


def _timed(work: Callable[[], object]) -> tuple[float, object]:
    with cores(1):
        began, answer = time.perf_counter(), work()
        return time.perf_counter() - began, answer


if __name__ == "__main__":
    run_parts(__doc__, ensembles, prediction, gaps, bootstrap, baselines)
