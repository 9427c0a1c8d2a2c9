"""A user's program, written against the release 15ecb2a. Never edit this folder.

It uses only what that release's manual showed, and relies on no figure that a default decides. The
release stored `finished/`, `networks/`, `fitted.json` and `jobs/`, and was at work in `killed/`
when it got SIGKILL. The tall runs were learned from files that have since moved here, and the
others from DataFrames. `answers.json` has what the release itself read from them.
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import islands

HERE = Path(__file__).parent
ROWS, GAPS, PANEL, SLEEP = (HERE / f"{name}.csv" for name in ("rows", "gaps", "panel", "sleep"))
CALLS, FLAGS, ANSWERS = (
    json.loads((HERE / f"{name}.json").read_text()) for name in ("calls", "flags", "answers")
)
TIERS = [["age", "sex"], ["smoker"], ["bmi", "cough", "visits", "mood"]]


def command(*arguments):
    program = Path(sys.executable).with_name("islands")
    ended = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout) if "--json" in arguments else ended.stdout


def contents(result):
    listed = "arcs", "history", "trace", "optima", "notes"
    return {
        "score": result.score,
        "generations": result.generations,
        "began": result.history[0].seconds,
        **{name: len(getattr(result, name)) for name in listed},
        "variables": len(result.network.variables),
        "tallies": len(result.tallies),
        "members": len(result.ensemble.members) if result.ensemble else 0,
        "resamples": len(result.bootstrap.members) if result.bootstrap else 0,
        "edges": len(list(result.pag)) if result.pag else 0,
    }


def table_of(name):
    path = HERE / ANSWERS["finished"][name]["data"]
    return path if name.startswith("tall") else pd.read_csv(path)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_keeps_its_parameters(name):
    owner, _, member = name.partition(".")
    called = getattr(getattr(islands, owner), member) if member else getattr(islands, owner)
    assert inspect.signature(called).parameters.keys() >= {*CALLS[name]}


@pytest.mark.slow
@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags(name):
    every = "--help-all" if name in ("learn", "submit", "validate") else "--help"
    assert set(re.findall(r"--[a-z][\w-]*", command(name, every))) >= {*FLAGS[name]}


@pytest.mark.parametrize("name", ANSWERS["finished"])
def test_a_finished_folder_opens_whole_and_goes_on_with_its_table(name):
    shutil.copytree(HERE / "finished" / name, "run")
    then, before = ANSWERS["finished"][name], islands.Result.load("run")
    assert contents(before) == approx(then["contents"])
    fit = np.sum(before.network.log_likelihood(table_of(name), unknown="gap"))
    assert fit == approx(then["log_likelihood"], rel=1e-3 if name == "gaps" else 1e-6)
    assert "<svg" in before.report()
    longer = before.generations + 20
    after = islands.resume("run", data=table_of(name), generations=longer, address="none")
    assert (after.generations, after.score >= before.score) == (longer, True)
    assert after.history[0] == before.history[0]
    assert after.network.states == before.network.states
    assert contents(after)["members"] == contents(before)["members"]
    assert bool(after.pag) == bool(before.pag)
    assert islands.Result.load("run") == after


@pytest.mark.parametrize("name", ANSWERS["killed"])
def test_a_killed_run_resumes(name):
    shutil.copytree(HERE / "killed" / name, "run")
    then = ANSWERS["killed"][name]
    now = contents(islands.resume("run", generations=then["generations"], address="none"))
    assert now["score"] == approx(then["score"], rel=0.01)  # gaps may be filled otherwise
    for key in "generations", "variables", "resamples":
        assert now[key] == then[key]
    assert bool(now["edges"]) == bool(then["edges"])
    assert name == "filling" or now["began"] == then["began"]  # so it did not start again


def test_a_stored_result_gives_effects_checks_and_forecasts():
    for stored in HERE / "finished/bootstrapped", HERE / "fitted.json":
        found = islands.effect(stored, "smoker", "no", "yes", "cough", "yes", data=ROWS)
        assert max(found.low, 0.4) < found.effect < found.high < 0.8
        assert islands.check(stored, data=ROWS).tested
    assert islands.check(HERE / "finished/tall-numbers", data=HERE / "tall-parts").tested
    future = islands.forecast(HERE / "finished/dynamic", PANEL, steps=2)
    assert len(future) == 2 * 40
    assert (future["low(sleep)"] < future["high(sleep)"]).all()


@pytest.mark.parametrize("path", sorted(HERE.glob("networks/*")), ids=lambda path: path.name)
def test_a_saved_network_or_graph_opens(path):
    result = islands.Result.load(HERE / "finished" / path.name.partition(".")[0])
    graph = result.pag or result.network
    assert islands.compare(path, graph) == islands.compare(graph, graph)
    if path.suffix == ".json":
        assert islands.load(path) == result.network
    elif path.suffix in (".bif", ".xmlbif", ".net", ".xdsl"):
        own = result.network.query("cough", {"smoker": "yes"})
        assert islands.load(path).query("cough", {"smoker": "yes"}) == approx(own, abs=0.03)


def test_a_study():
    result = islands.learn(GAPS, tiers=TIERS, out="run", address="none")
    assert ("smoker", "cough") in result.arcs
    asked = "smoker", "no", "yes", "cough", "yes"
    found = islands.effect("run", *asked, among={"sex": "f"}, level=0.95)
    assert found.identified
    assert 0.3 < found.low < found.effect < found.high < 0.9
    assert 0 < found.robustness.value < 1
    assert islands.inspect(ROWS).kinds.keys() == {*pd.read_csv(ROWS)}
    assert result.network.query("bmi", {"age": ">60"})["mean"] > result.network.query("bmi")["mean"]
    assert islands.learn(GAPS, config="run/repeat.toml", address="none").arcs == result.arcs


def test_a_panel():
    result = islands.learn(PANEL, subject="patient", time="month", lags=1, address="none")
    assert ("sleep[t-1]", "pressure") in result.arcs
    assert islands.effect(result, "sleep[t-1]", 6, 7, "pressure").high < 0
    assert "mean" in result.network.query("pressure", {"sleep[t-1]": 6, "pressure[t-1]": 130})
    assert islands.plot(result, show="unrolled").startswith("<svg")


def test_hidden_causes():
    result = islands.learn(SLEEP, hidden_causes=True, address="none")
    assert ("coffee", "<->", "waking") in set(result.pag)
    assert islands.plot(result, show="pag").startswith("<svg")
    assert result.pag.shared_causes() == []


@pytest.mark.slow
def test_the_commands_that_this_release_added():
    for _ in range(2):
        command("forecast", HERE / "finished/dynamic", PANEL, "--steps=3", "--out=next.csv")
    assert len(pd.read_csv("next.csv")) == 3 * 40
    Path("own.csv").write_text("from,to\nage,bmi\nage,visits\nsmoker,cough\nage,smoker\n")
    command("fit", ROWS, "own.csv", "--bootstrap=5", "--out=own.json")
    assert command("check", "own.json", "--json")["tested"]
    asked = ["--cause=smoker", "--from=no", "--to=yes", "--target=cough=yes", "--among=age=40.."]
    assert command("effect", "own.json", *asked, "--json")["effect"] > 0.3
    stored = HERE / "finished/bootstrapped"
    command("effect", stored, *asked, f"--data={ROWS}", "--report=older.html")
    assert "<html" in Path("older.html").read_text("utf-8")


@pytest.mark.ray
def test_a_job_store(monkeypatch):
    monkeypatch.setenv("ISLANDS_STORE", str(shutil.copytree(HERE / "jobs", Path.cwd() / "s")))
    with islands.Client("local") as client:
        jobs = client.jobs()
        assert [job.progress().state for job in jobs] == ["finished", "cancelled", "failed"]
        for job in jobs[:2]:
            assert contents(job.result()) == approx(ANSWERS["jobs"][job.id])
        for job in jobs:
            job.resume(data=ROWS, generations=1500)
            assert job.result(timeout=600).generations >= 1500
