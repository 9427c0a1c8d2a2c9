"""What holds for every method, through the public API."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import islands
from islands.settings.methods import METHODS
from tests.support import (
    ALARM,
    EVOLUTIONARY,
    ISLAND_METHODS,
    SCORES,
    briefly,
    is_dag,
    islands_command,
    outcome,
    pattern,
    random_frame,
)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("method", METHODS)
def test_the_result_is_a_dag_with_its_true_score(method, score):
    frame = random_frame(0, 70)
    if method == "ges" and score in ("k2", "dirichlet", "adaptive"):
        with pytest.raises(islands.InputError, match="equal for equivalent DAGs"):
            islands.learn(frame, method=method, score=score)
        return
    frame = frame.iloc[:, : 70 if method in EVOLUTIONARY else 15]
    result = islands.learn(frame, score=score, **briefly(method, 60, islands=2))
    assert is_dag(result.arcs)
    assert (
        result.score == islands.score(frame, result.arcs, score) > islands.score(frame, [], score)
    )
    assert result.stop_reason == ("generations" if method in EVOLUTIONARY else "completed")
    assert result.network.arcs == result.arcs


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables(method):
    frame = random_frame(1, 3).assign(constant="x")
    arcs = islands.learn(frame, **briefly(method)).arcs
    assert "constant" not in {name for arc in arcs for name in arc}
    for tiny in (frame[["v000"]], frame[["constant"]], frame.head(1)):
        assert islands.learn(tiny, **briefly(method)).arcs == []


def test_names_are_labels_and_keep_their_type():
    a = np.arange(100) % 2
    frame = pd.DataFrame({2: a, 0: a, "age": np.arange(100) // 50})
    assert islands.learn(frame, require=[(0, 2)], generations=5).arcs == [(0, 2)]


@pytest.mark.parametrize("method", ISLAND_METHODS)
def test_the_seed_decides_the_network_whatever_the_order_cores_or_hash_seed(alarm, method):
    options = {"method": method, "islands": 4, "generations": 60, "seed": 3}
    expected = outcome(islands.learn(alarm, **options))
    shuffled = alarm.sample(frac=1, axis=1, random_state=0).sample(frac=1, random_state=0)
    assert outcome(islands.learn(shuffled, **options)) == expected
    assert outcome(islands.learn(alarm, **options | {"seed": 4})) != expected

    def use_one_core():
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    flags = [f"--{name}={value}" for name, value in options.items()]
    environment = os.environ | {"PYTHONHASHSEED": "99"}
    islands_command("learn", ALARM, *flags, "--out=one", env=environment, preexec_fn=use_one_core)
    assert outcome(islands.Result.load("one")) == expected


@pytest.mark.parametrize("method", ISLAND_METHODS)
def test_stopping_rules(alarm, method):
    def run(**rules):
        return islands.learn(alarm, method=method, islands=2, **rules)

    assert run(time_limit=0.3).stop_reason == "time_limit"
    assert run(time_limit=1e-9).score >= islands.score(alarm, [])
    assert run(time_limit=600, generations=25).stop_reason == "generations"
    listed = run(optima=3, time_limit=600)
    assert (listed.stop_reason, len(listed.optima) >= 3) == ("optima", True)
    converged = run(patience=60)
    assert converged.stop_reason == "convergence"
    earlier = run(generations=converged.generations - 60)
    assert converged.score - earlier.score <= converged.config["tolerance"] * 37


def test_optima_are_distinct_classes_with_true_scores(alarm):
    result = islands.learn(alarm, method="ga-sn", generations=600)
    assert len({pattern(optimum.arcs) for optimum in result.optima}) == len(result.optima) > 3
    scores = [islands.score(alarm, optimum.arcs) for optimum in result.optima]
    assert scores == [optimum.score for optimum in result.optima] == sorted(scores, reverse=True)
    assert result.score >= scores[0]


def test_the_files_hold_the_whole_result(alarm, tmp_path):
    result = islands.learn(alarm, method="ga-sn", generations=200, out="out")
    assert islands.Result.load("out") == result
    assert islands.score(alarm, "out/arcs.csv") == result.score
    assert json.loads((tmp_path / "out/result.json").read_text())["config"]["population"] == 150
    history = pd.read_csv("out/history.csv")
    assert all(history[c].is_monotonic_increasing for c in ("generation", "seconds", "best_score"))
    assert len(history) > 10
    assert history.best_score.iloc[-1] == pytest.approx(result.score)
    assert len(result.cpdag.directed) + len(result.cpdag.undirected) == len(result.arcs)


def test_a_run_in_process_imports_nothing_of_the_cluster_but_its_choices_of_where_to_work():
    program = (
        "import sys; from driver.cli import islands as command\n"
        f"for words in [['learn', {str(ALARM)!r}, '--generations=1', '--bootstrap=1', '--out=o'],"
        "              ['resume', 'o']]:\n"
        "    command.main(words, standalone_mode=False)\n"
        "print(*(name for name in sys.modules if name == 'ray' or 'islands.cluster.' in name))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines()[-1] == "islands.cluster.addresses islands.cluster.remote_rows"
