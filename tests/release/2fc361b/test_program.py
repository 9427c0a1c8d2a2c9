"""A user's program, written against the release 2fc361b. Never edit this folder.

It uses only what that release's manual showed. Where a figure depends on a default, it names the
setting. The release stored `finished/`, `networks/` and `jobs/`, and was at work in `killed/` when
it got SIGKILL. All were learned from `rows.csv` or `gaps.csv`, as DataFrames. `answers.json` has
what the release itself read from them.
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import islands

HERE = Path(__file__).parent
ROWS, GAPS = HERE / "rows.csv", HERE / "gaps.csv"
CALLS, FLAGS, ANSWERS = (
    json.loads((HERE / f"{name}.json").read_text()) for name in ("calls", "flags", "answers")
)
ARCS = [("age", "bmi"), ("smoker", "bmi"), ("smoker", "cough"), ("age", "heart")]
ARCS += [("smoker", "heart"), ("age", "smoker")]
AS_RELEASED = {"aim": "score", "numbers": "bins", "smoothing": 1, "address": "none"}


def command(*arguments):
    program = Path(sys.executable).with_name("islands")
    ended = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout) if "--json" in arguments else ended.stdout


def risk(model):
    return model.query("heart", {"age": 67, "smoker": "yes", "bmi": 25, "cough": "no"})["yes"]


def contents(result):
    return {
        "score": result.score,
        "generations": result.generations,
        "began": result.history[0].seconds,
        **{name: len(getattr(result, name)) for name in ("arcs", "history", "trace", "optima")},
        "tallies": len(result.tallies),
        "members": len(result.ensemble.members) if result.ensemble else 0,
        "resamples": len(result.bootstrap.members) if result.bootstrap else 0,
        "strengths": len(result.confidence.strengths) if result.confidence else 0,
        "risk": risk(result.ensemble or result.bootstrap or result.network),
    }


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
    assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", command(name, "--help"))) >= {*FLAGS[name]}


@pytest.mark.parametrize("name", ANSWERS["finished"])
def test_a_finished_folder_opens_whole_and_goes_on_with_nothing_more(name):
    shutil.copytree(HERE / "finished" / name, "run")
    before = islands.Result.load("run")
    assert contents(before) == approx(ANSWERS["finished"][name])
    assert "<svg" in before.report()
    for generations in (60, 80):
        after = islands.resume("run", generations=generations, address="none")
        assert (after.generations, after.score >= before.score) == (generations, True)
        assert after.history[0] == before.history[0]
        assert contents(after)["members"] == contents(before)["members"]
        assert after.confidence is None or after.confidence.resamples == 4
        assert islands.Result.load("run") == after


@pytest.mark.parametrize("name", ANSWERS["killed"])
def test_a_killed_run_resumes(name):
    shutil.copytree(HERE / "killed" / name, "run")
    then, now = ANSWERS["killed"][name], contents(islands.resume("run", generations=200))
    assert now["score"] == approx(then["score"], rel=0.01)  # gaps may be filled otherwise
    assert [now[key] for key in ("generations", "members", "resamples")] == [
        then[key] for key in ("generations", "members", "resamples")
    ]
    assert name == "filling" or now["began"] == then["began"]  # so it did not start again


@pytest.mark.parametrize("path", sorted(HERE.glob("networks/*")), ids=lambda path: path.name)
def test_a_saved_network_or_graph_opens(path):
    network = islands.load(HERE / "finished/finished/network.json")
    assert islands.compare(path, network).distance == 0
    if path.suffix in (".json", ".bif", ".xmlbif", ".net", ".xdsl"):
        assert islands.load(path).probabilities("heart") == approx(network.probabilities("heart"))


def test_learning_and_asking():
    seen = []
    result = islands.learn(ROWS, seed=1, out="run", on_progress=seen.append, **AS_RELEASED)
    assert result.score == approx(ANSWERS["best"])
    assert (seen[-1].state, seen[-1].best_score) == ("finished", result.score)
    assert islands.resume("run", generations=500, address="none").generations == 500
    assert islands.plot("run", show="cpdag", around="smoker").startswith("<svg")
    tiers = [["age", "sex"], ["smoker"], ["bmi", "cough", "heart"]]
    causal = {"aim": "structure", "tiers": tiers, "bootstrap": 20, "numbers": "continuous"}
    found = islands.effect(
        islands.learn(ROWS, **AS_RELEASED | causal), "smoker", "no", "yes", "cough", "yes"
    )
    assert 0.3 < found.low < found.effect < found.high < 0.8
    tuned = islands.learn(GAPS, **AS_RELEASED | {"aim": "prediction", "ensemble": 2})
    assert tuned.ensemble.evaluate(ROWS, "cough")["accuracy"] > 0.7


def test_a_mixed_network_answers():
    network = islands.fit(ROWS, ARCS, numbers="continuous", smoothing=1)
    assert network.coefficients("bmi").estimate["age"] == approx(ANSWERS["slope"])
    assert network.query("bmi", {"age": 50})["mean"] == approx(ANSWERS["bmi"])
    assert network.query("heart", {"age": islands.Range(60, 80)})["yes"] > 0.3
    assert sum(network.joint(["heart", "cough"], {"age": 50}).values()) == approx(1)
    assert network.most_probable(["cough"], {"smoker": "yes"})["cough"] == "yes"
    assert network.adjustment_sets("smoker", "heart") == [["age"]]
    assert {*network.predict_summary(ROWS, "bmi")} >= {"mean", "sd", "2.5%", "97.5%"}
    filled, gaps = network.fill(GAPS), pd.read_csv(GAPS)
    assert filled.notna().all(axis=None)
    assert filled.age[gaps.age.notna()].tolist() == gaps.age.dropna().tolist()
    for _ in range(2):
        network.save("mixed.json")
    assert islands.load("mixed.json") == network


@pytest.mark.slow
def test_the_commands_that_this_release_added():
    run = shutil.copytree(HERE / "finished/bootstrapped", "run")
    asked = ["--cause=smoker", "--from=no", "--to=yes", "--target=cough=yes", "--json"]
    assert command("effect", run, *asked).keys() >= {"effect", "low", "high", "adjustment_set"}
    assert "smoker" in command("graph", run, "--blanket=cough", "--json")["blanket"]
    answer = command("query", "run/bootstrap.json", "--target=cough", "--json")
    assert answer["intervals"]["cough"]["yes"][0] < answer["cough"]["yes"]
    for _ in range(2):
        command("fill", run, GAPS, "--out=filled.csv")
        command("predict", run, GAPS, "--target=bmi", "--out=bmi.csv")
        command("plot", run, "--show=consensus", "--out=figure.svg")
    assert pd.read_csv("filled.csv").dropna().shape == (300, 6)
    assert {*pd.read_csv("bmi.csv")} >= {"bmi", "sd(bmi)", "50%(bmi)"}


@pytest.mark.ray
def test_a_job_store(monkeypatch):
    monkeypatch.setenv("ISLANDS_STORE", str(shutil.copytree(HERE / "jobs", Path.cwd() / "s")))
    with islands.Client("local") as client:
        jobs = client.jobs()
        assert [job.progress().state for job in jobs] == ["finished", "cancelled", "failed"]
        for job in jobs[:2]:
            assert contents(job.result()) == approx(ANSWERS["jobs"][job.id])
        for job in jobs:
            job.resume(generations=3000)
            assert job.result(timeout=600).generations >= 3000
        jobs[0].download("copy")
    assert islands.resume("copy", generations=3010, address="none").generations == 3010
