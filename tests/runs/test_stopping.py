"""One clock and one stop: every phase shows itself, and ends with the best network so far."""

import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl

import islands
from islands.deadlines import Deadline, OverdueError, give_up_if_overdue, in_a_hurry
from islands.runs import building, follow_up, gaps, plan, whole
from tests.support import (
    ALARM,
    COMMAND,
    blanked,
    islands_command,
    linear_frame,
    outcome,
    random_network,
    stop_at,
    wait_for,
)

MIXED = blanked(linear_frame(1, 12, 3000, discrete=4), 0.2)
DISCRETE = blanked(random_network(0, 40).sample(5000), 0.2)
ENDLESS = 10**9
PHASES = {
    "filling gaps": {},
    "": {"generations": ENDLESS},
    "resample": {"bootstrap": 1000},
    "tuning": {"aim": "prediction"},
    "member": {"aim": "prediction", "clusters": 1, "score": "bic", "ensemble": 200},
    "fitting": {"ensemble": 5},
    "writing the report": {},
}


def best_shown(seen):
    return max(each.best_score for each in seen if each.best_score is not None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "frame",
    [blanked(linear_frame(1, 7, 400, discrete=2), 0.05), DISCRETE[:1500].iloc[:, :20]],
    ids=["mixed", "discrete"],
)
@pytest.mark.parametrize("phase", PHASES)
def test_ctrl_c_in_any_phase_leaves_a_result_as_good_as_any_shown(phase, frame, monkeypatch):
    def seen_first(*arguments):
        wait_for(lambda: seen[-1].stage.startswith("fitting"))  # it may be over between two polls
        return building.make_result(*arguments)

    def seen_after(*arguments, next_round=gaps.FillingRounds._next_round):
        going_on = next_round(*arguments)
        wait_for(lambda: any(each.stage.startswith(phase) for each in seen))
        return going_on

    def seen_before(*arguments, run_tasks=follow_up.FollowUp._map):
        wait_for(lambda: any(each.stage.startswith(phase) for each in seen))
        run_tasks(*arguments)

    monkeypatch.setattr(whole, "make_result", seen_first)
    if phase == "resample":
        monkeypatch.setattr(follow_up.FollowUp, "_map", seen_before)
    if phase == "filling gaps":
        monkeypatch.setattr(gaps.FillingRounds, "_next_round", seen_after)
    seen, settings = [], {"numbers": "continuous", "generations": 10} | PHASES[phase]
    result = islands.learn(frame, out="run", on_progress=stop_at(phase, 0, seen), **settings)
    assert any(each.stage.startswith(phase) for each in seen[:-1])
    assert result == islands.Result.load("run")
    assert result.score >= best_shown(seen) == seen[-1].best_score
    assert len(result.arcs) > 2
    assert [each.done for each in seen] == [False] * (len(seen) - 1) + [True]
    assert Path("run/report.html").exists() == (phase != "writing the report")
    assert result.stop_reason == "interrupted" or phase in ("fitting", "writing the report")


def test_before_there_is_a_network_ctrl_c_changes_nothing():
    earlier = islands.learn(ALARM, generations=5, out="run")
    for phase in "reading the table", "loading the kernels":
        with pytest.raises(KeyboardInterrupt):
            islands.learn(ALARM, out="run", overwrite=True, on_progress=stop_at(phase))
        assert islands.Result.load("run") == earlier
    assert outcome(islands.resume("run")) == outcome(earlier)


def test_a_fit_that_was_hurried_says_so_and_is_mended_by_resuming(monkeypatch):
    fit, hurried = building.fit_distribution, threading.Event()

    def slow_fit(*arguments):
        wait_for(lambda: hurried.is_set() or in_a_hurry())
        return fit(*arguments)

    monkeypatch.setattr(building, "fit_distribution", slow_fit)
    settings = {"generations": 5, "ensemble": 5}
    result = islands.learn(DISCRETE[:500], out="run", on_progress=stop_at("fitting"), **settings)
    assert (result.stop_reason, "rougher" in str(result.notes)) == ("interrupted", True)
    hurried.set()
    assert islands.resume("run").ensemble == islands.learn(DISCRETE[:500], **settings).ensemble


@pytest.mark.parametrize("more", [{}, {"bootstrap": 50}, {"aim": "prediction"}], ids=str)
def test_filling_gaps_does_not_use_up_a_time_limit(more):
    seen, frame = [], blanked(linear_frame(1, 20, 10_000, discrete=6), 0.2)
    result = islands.learn(
        frame, numbers="continuous", time_limit=2, on_progress=seen.append, **more
    )
    assert len(result.arcs) > 20
    assert result.score >= best_shown(seen)


def test_a_search_that_is_cut_short_gives_way_to_the_rounds_better_network():
    cut = islands.learn(DISCRETE, method="ga", generations=ENDLESS, on_progress=stop_at(""))
    assert islands.compare(cut, random_network(0, 40)).skeleton_recall > 0.8
    assert cut.history[-1].best_score == cut.score >= max(row.best_score for row in cut.history)


def test_reading_counts_toward_the_time_limit(monkeypatch):
    clock = iter([0.0, 400.0])
    monkeypatch.setattr(plan, "time", type("Time", (), {"monotonic": lambda: next(clock)}))
    seen = []
    islands.learn(ALARM, time_limit=1000, bootstrap=0, on_progress=stop_at("", 1, seen))
    last = next(each for each in seen if each.generation)
    assert 599 < last.seconds + last.seconds_left < 600


def test_linear_algebra_keeps_to_one_thread_and_is_then_given_its_own_back(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in pools.info() if "numpy" in pool["filepath"]}

    inverse, seen, pools = np.linalg.inv, set(), threadpoolctl.ThreadpoolController()
    monkeypatch.setattr(np.linalg, "inv", lambda matrix: seen.update(threads()) or inverse(matrix))
    with threadpoolctl.threadpool_limits(4):
        islands.learn(MIXED[:200], numbers="continuous", generations=2, bootstrap=2)
        islands.fit(MIXED[:200], [("v000", "v001")], numbers="continuous")
        assert (seen, threads()) == ({1}, {4})


def test_deadlines_nest_and_hold_for_their_own_thread_only():
    elsewhere = []
    with Deadline(0, patience=1000), Deadline():
        give_up_if_overdue()
        (thread := threading.Thread(target=lambda: elsewhere.append(in_a_hurry()))).start()
        thread.join()
        assert (in_a_hurry(), elsewhere) == (True, [False])
        with Deadline(0), pytest.raises(OverdueError):
            islands.load("asia").predict(islands.load("asia").sample(5), "lung")
    assert not in_a_hurry()


@pytest.mark.slow
def test_one_command_gives_the_result_of_a_run_that_was_killed_just_after_sigterm():
    flags = ["--time-limit=250", "--checkpoint-every=0.1", "--out=run"]
    with subprocess.Popen([COMMAND, "learn", ALARM, *flags]) as process:
        wait_for(lambda: list(Path("run").rglob("checkpoint-*")))
        process.send_signal(signal.SIGSTOP)  # as on a busy machine, it does not get to answer
        process.terminate()
        process.kill()
    asked = islands_command("query", "run")
    assert "islands resume run" in asked.stderr
    assert "--time-limit 1 " in asked.stderr
    assert islands_command("resume", "run", "--time-limit=1").returncode == 0
    assert len(islands.Result.load("run").arcs) > 30
