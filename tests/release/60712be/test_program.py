"""A user's program, written against the release 60712be. Never edit this folder.

It uses only what that release made public. Later releases may add names, fields and keys, and may
find better networks, so it asks for at least these. `killed/` holds runs and a job that the
release was searching when it got SIGKILL.
"""

import csv
import dataclasses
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
ROWS = HERE / "rows.csv"
DEFAULTS = json.loads((HERE / "defaults.json").read_text())  # each method's `config`
FLAGS = json.loads((HERE / "flags.json").read_text())  # each command's flags
ARCS = [
    *[("smoke", "age"), ("smoke", "bronc"), ("lung", "either")],
    *[("tub", "either"), ("smoke", "lung"), ("either", "xray")],
]
SCORES = {
    "bic": -1491.415878652595,
    "aic": -1455.4926977306604,
    "bdeu": -1486.1010288933758,
    "k2": -1489.162401462905,
    "dirichlet": -1599.4882004377432,
}
BEST_BIC, TREE_BIC = -1407.0738729352597, -1418.0369136198424

MODEL_CALLS = {
    "do": "interventions",
    "evaluate": "data, target=None",
    "log_likelihood": "data",
    "marginals": "targets=None, evidence=None, *, seed=0",
    "predict": "data, target",
    "predict_proba": "data, target",
    "query": "target, evidence=None, *, seed=0",
    "sample": "rows, seed=0",
    "save": "path",
    "to_dict": "",
}
CALLS = {
    "learn": "data, *, address=None, out=None, overwrite=False, config=None, on_progress=None",
    "resume": "folder, *, generations=None, time_limit=None, patience=None, address=None, "
    "on_progress=None",
    "cross_validate": "data, methods=(), scores=(), folds=5, *, address=None, config=None",
    "compare": "learned, reference",
    "fit": "data, arcs, *, config=None",
    "inspect": "data, *, config=None",
    "load": "source",
    "plot": "graph, reference=None",
    "score": "data, arcs, score=None, *, config=None",
    "Client": "address=None, store=None",
    "Client.close": "",
    "Client.job": "job_id",
    "Client.jobs": "",
    "Client.submit": "data, *, config=None",
    **{f"Job.{name}": "" for name in ("best", "cancel", "delete", "progress")},
    "Job.download": "out, *, overwrite=False",
    "Job.result": "timeout=None",
    "Job.resume": "*, generations=None, time_limit=None, patience=None",
    **{f"{kind}.{n}": c for kind in ("Network", "Ensemble") for n, c in MODEL_CALLS.items()},
    "Network.from_tables": "states, parents, probabilities",
    "Network.parents": "name",
    "Network.probabilities": "name",
    "Network.to_networkx": "",
    "Network.to_pgmpy": "",
    "Ensemble": "members, dendrogram=None, rule=None",
    "Ensemble.with_rule": "data, target, hidden=()",
    "Result.load": "folder",
    "Result.report": "",
    "Result.save": "folder",
    "Result.summary": "",
}
SUMMARY = {
    *("method", "seed", "score", "variables", "rows", "arcs", "cpdag", "generations"),
    *("best_generation", "repair_rate", "search_seconds", "stop_reason", "ran_on", "data"),
    *("config", "notes", "confidence"),
}
PROGRESS = {
    *("state", "generation", "best_score", "optima", "seconds", "seconds_left", "islands"),
    *("restarts", "checkpoints", "resamples", "stage", "message"),
}
COMPARISON = {
    **{"distance": 4, "added": 1, "missing": 2, "reversed": 1, "cpdag_distance": 5},
    **{"precision": 5 / 7, "recall": 5 / 8, "skeleton_precision": 6 / 7, "skeleton_recall": 6 / 8},
}
NEARLY_ASIA = [*ARCS[1:], ("dysp", "bronc"), ("asia", "xray")]
EVALUATION = {
    **{"rows": 400, "log_likelihood": -1441.061491191003, "impossible_rows": 0, "exact": True},
    **{"log_likelihood_per_row": -3.6026537279775073, "accuracy": 0.9975},
    "information_reward": 393.6583215932968,
}
VALIDATION = ("method", "score", "log_likelihood_per_row", "standard_error", "arcs", "by_fold")
HISTORY = ("generation", "seconds", "best_score", "island")


def picked(values, names):
    return {name: values[name] for name in names}


def header(path):
    with Path(path).open() as file:
        return tuple(next(csv.reader(file)))


def command(*arguments, status=0):
    program = Path(sys.executable).with_name("islands")
    ended = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert ended.returncode == status, ended.stderr
    return json.loads(ended.stdout) if "--json" in arguments else ended.stdout


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("name", "parameters"), CALLS.items())
def test_a_call_keeps_its_parameters_their_order_and_their_defaults(name, parameters):
    owner, _, member = name.partition(".")
    assert owner in islands.__all__
    called = getattr(getattr(islands, owner), member) if member else getattr(islands, owner)
    now = [p for p in inspect.signature(called).parameters.values() if p.name != "self"]
    by_name = {parameter.name: parameter for parameter in now}
    released = inspect.signature(eval(f"lambda {parameters}: None")).parameters.values()
    for place, then in enumerate(released):
        assert then.default in (then.empty, by_name[then.name].default)
        assert then.kind == then.KEYWORD_ONLY or now[place].name == then.name


def test_the_errors_keep_their_bases():
    bases = {
        islands.InputError: ValueError,
        islands.ClusterError: RuntimeError,
        islands.JobFailedError: islands.ClusterError,
        islands.SaveError: OSError,
    }
    for error, base in bases.items():
        assert issubclass(error, base)
        assert issubclass(error, islands.IslandsError)
    assert islands.SaveError("full").result is None
    assert re.match(r"\d+\.\d+", islands.__version__)
    with pytest.raises(islands.InputError):
        islands.learn(ROWS, method="none such")


@pytest.mark.parametrize("method", DEFAULTS)
def test_a_method_keeps_its_defaults_and_takes_each_setting_by_name(method):
    result = islands.learn(ROWS, method=method, address="none")
    assert picked(result.config, DEFAULTS[method]) == DEFAULTS[method]
    assert result.stop_reason in ("completed", "generations", "convergence")
    assert result.score == approx(islands.score(ROWS, result.arcs, result.config["score"]))
    assert result.score == approx({"memetic": BEST_BIC, "mwst": TREE_BIC}.get(method, result.score))
    brief = {"generations": 2} if "generations" in DEFAULTS[method] else {}
    again = islands.learn(ROWS, address="none", **DEFAULTS[method] | brief)
    assert picked(again.config, DEFAULTS[method]) == DEFAULTS[method] | brief


def test_a_result_and_its_folder():
    seen = []
    options = {"ensemble": 2, "target": "lung", "bootstrap": 3, "generations": 400, "seed": 2}
    result = islands.learn(ROWS, out="run", address="none", on_progress=seen.append, **options)
    fields = {field.name for field in dataclasses.fields(result)}
    assert fields >= SUMMARY | {"optima", "history", "trace", "network", "ensemble"}
    assert (result.method, result.seed, result.rows, result.ran_on) == (
        "memetic",
        2,
        400,
        "process",
    )
    assert (result.generations, result.stop_reason, result.data) == (400, "generations", str(ROWS))
    assert result.variables == sorted(header(ROWS))
    assert (type(result.score), type(result.arcs), type(result.arcs[0])) == (float, list, tuple)
    assert result.cpdag._fields == ("directed", "undirected")
    assert len(result.cpdag.directed + result.cpdag.undirected) == len(result.arcs)
    assert (result.notes[0].column, type(result.notes[0].text)) == ("age", str)
    assert result.optima[0]._fields == ("score", "generation", "island", "arcs")
    assert result.history[0]._fields == result.trace[0]._fields == HISTORY
    assert result.history[-1].best_score == result.score
    sure = result.confidence
    assert sure._fields[:5] == ("resamples", "threshold", "strengths", "dropped", "consensus")
    assert sure.strengths[0]._fields == ("parent", "child", "strength", "direction")
    assert (sure.resamples, type(sure.consensus)) == (3, islands.Network)
    assert result.ensemble.members[0] == result.network
    assert result.ensemble.dendrogram._fields == ("merges", "members")
    assert result.ensemble.rule._fields == ("target", "hidden", "votes")
    assert result.report().lower().startswith("<!doctype html>")
    assert "<svg" in islands.plot(result)

    assert isinstance(seen[-1], islands.Progress)
    assert dataclasses.asdict(seen[-1]).keys() >= PROGRESS
    assert (seen[-1].state, seen[-1].done, seen[-1].best_score) == ("finished", True, result.score)
    assert dataclasses.asdict(seen[-1].islands[0]).keys() >= {"best_score", "diversity"}

    result.save("copy")
    for folder in map(Path, ("run", "copy")):
        assert islands.Result.load(folder) == result
        assert islands.load(folder) == islands.load(folder / "ensemble.json") == result.ensemble
        assert islands.load(folder / "network.json") == result.network
        assert islands.load(folder / "consensus.json") == sure.consensus
        assert header(folder / "arcs.csv") == header(folder / "consensus.csv") == ("from", "to")
        assert header(folder / "history.csv") == header(folder / "trace.csv") == HISTORY
        assert header(folder / "strengths.csv")[:4] == ("from", "to", "strength", "direction")
        assert (folder / "report.html").exists()
        optima = json.loads((folder / "optima.json").read_text())
        assert optima["optima"][0].keys() >= {"score", "generation", "island", "arcs"}
        summary = json.loads((folder / "result.json").read_text())
        assert summary == json.loads(json.dumps(result.summary()))
        assert summary.keys() >= SUMMARY | {"format_version"}
        assert summary["cpdag"].keys() >= {"directed", "undirected"}
        assert summary["notes"][0].keys() >= {"column", "text"}
        assert summary["confidence"].keys() >= set(sure._fields[:5])
    with pytest.raises(islands.InputError):
        islands.learn(ROWS, out="run", address="none")
    assert islands.resume("run", generations=420, address="none").generations == 420
    again = islands.learn(
        ROWS, config="copy/result.json", out="run", overwrite=True, address="none"
    )
    assert again.arcs == result.arcs


def test_tables_and_graphs_that_the_user_brings():
    frame = pd.read_csv(ROWS)
    assert {score: islands.score(frame, ARCS, score) for score in SCORES} == approx(SCORES)
    assert islands.score(ROWS, ARCS) == approx(SCORES["bic"])
    assert islands.score(ROWS, ARCS, "bdeu", sample_size=10) == approx(-1516.047907178523)
    rows, states, gaps, notes = seen = islands.inspect(ROWS)
    assert (seen.rows, seen.states, seen.gaps, seen.notes) == (rows, states, gaps, notes)
    assert (rows, states["age"], gaps["age"]) == (400, ["<=43", "(43, 62]", ">62"], 0)
    assert islands.compare(NEARLY_ASIA, "asia")._asdict() == approx(COMPARISON)
    assert "<svg" in islands.plot(NEARLY_ASIA, "asia")
    [judged] = islands.cross_validate(ROWS, ["mwst"], ["bic"], 2, address="none")
    assert judged._fields == VALIDATION
    assert (judged.method, judged.score, judged.arcs, len(judged.by_fold)) == ("mwst", "bic", 8, 2)
    assert judged.log_likelihood_per_row == approx(-3.49, abs=0.1)


def test_a_network_and_an_ensemble():
    network = islands.fit(ROWS, ARCS)
    assert (network.arcs, network.parents("lung")) == (ARCS, ["smoke"])
    assert (network.cuts, network.states["lung"]) == ({"age": [43, 62]}, ["no", "yes"])
    assert network.probabilities("lung")[:, 1] == approx([5 / 205, 19 / 199])
    assert islands.fit(ROWS, ARCS, smoothing=0).probabilities("lung")[0, 1] == approx(4 / 203)
    assert set(network.to_networkx().edges) == set(network.to_pgmpy().edges) == set(ARCS)
    assert network.to_dict()["kind"] == "network"
    node = network.to_dict()["variables"][0]
    assert node.keys() >= {"name", "states", "cuts", "parents", "probabilities"}
    ensemble = islands.Ensemble([network, network])
    assert ensemble.to_dict().keys() >= {"kind", "members", "dendrogram", "rule"}
    for model in (network, ensemble):
        assert model.variables == sorted(header(ROWS))
        posterior = model.query("smoke", {"age": 70})
        assert isinstance(posterior, dict)
        assert (posterior["yes"], posterior.exact) == (approx(0.5999293993057601), True)
        assert model.marginals(["smoke"], {"age": 70}) == {"smoke": approx(posterior)}
        assert model.do({"smoke": "no"}).query("lung")["yes"] == approx(5 / 205)
        assert picked(model.evaluate(ROWS, "lung"), EVALUATION) == approx(EVALUATION)
        assert model.log_likelihood(ROWS, unknown="gap") == approx(EVALUATION["log_likelihood"])
        chances, predicted = model.predict_proba(ROWS, "lung"), model.predict(ROWS, "lung")
        assert (list(chances), len(chances), chances.attrs["exact"]) == (["no", "yes"], 400, True)
        assert (type(predicted), predicted.name) == (pd.Series, "lung")
        assert model.sample(5, seed=1).equals(model.sample(5, 1))
        assert model.sample(5).lung.dtype == "category"
        model.save("model.json")
        assert islands.load("model.json") == model
    ruled = ensemble.with_rule(ROWS, "lung", hidden=["dysp"])
    assert ruled.predict(ROWS, "lung", rule="bayes").isin(["no", "yes"]).all()

    asia = islands.load("asia")
    assert asia.query("lung", {"xray": "yes"})["yes"] == approx(0.48871140131964774)
    assert [len(islands.load(name).arcs) for name in ("insurance", "alarm")] == [52, 46]
    for suffix in ("bif", "xmlbif", "bifxml", "xml", "net"):
        asia.save(f"asia.{suffix}")
        assert islands.load(f"asia.{suffix}") == asia
    for suffix in ("dot", "gv", "graphml"):
        asia.save(f"asia.{suffix}")
        assert "bronc" in Path(f"asia.{suffix}").read_text()
    coin = islands.Network.from_tables({"coin": ["h", "t"]}, {}, {"coin": [0.25, 0.75]})
    assert coin.query("coin") == approx({"h": 0.25, "t": 0.75})


def test_the_estimators():
    from islands.sklearn import BayesianNetworkClassifier, StructureLearner

    parameters = {
        **{"method": "memetic", "bins": 3, "smoothing": 1.0, "address": "none"},
        **dict.fromkeys(("scoring_method", "max_parents", "ensemble", "generations")),
        **dict.fromkeys(("time_limit", "random_state", "options")),
    }
    for kind in (StructureLearner, BayesianNetworkClassifier):
        assert picked(kind().get_params(), parameters) == parameters
    frame = pd.read_csv(ROWS)
    learner = StructureLearner("memetic", random_state=1).fit(frame)
    assert learner.result_.score == approx(BEST_BIC)
    assert learner.network_ == learner.model_ == learner.result_.network
    assert learner.adjacency_matrix_.to_numpy().sum() == len(learner.causal_graph_.edges)
    assert learner.score(frame) == approx(learner.network_.log_likelihood(frame) / 400)
    features = frame.drop(columns="lung")
    classifier = BayesianNetworkClassifier().fit(features, frame.lung)
    assert (list(classifier.classes_), classifier.target_) == (["no", "yes"], "lung")
    assert classifier.predict_proba(features).shape == (400, 2)
    assert (
        classifier.score(features, frame.lung)
        == (classifier.predict(features) == frame.lung).mean()
    )
    assert classifier.score(features, frame.lung) > 0.99


@pytest.mark.parametrize(
    ("name", "began", "generation", "best", "optima"),
    [
        ("memetic", 0.003240823745727539, 30, -2896.085988383973, 1),
        ("ga-hn", 0.012289762496948242, 520, -2900.1974731553346, 22),
    ],
)
def test_a_run_killed_in_mid_search_resumes(name, began, generation, best, optima):
    shutil.copytree(HERE / "killed" / name, "run")
    result = islands.resume("run", generations=generation + 10, address="none")
    assert result.history[0].seconds == began  # so it did not start again
    assert (result.method, result.generations) == (name, generation + 10)
    assert result.score >= best
    assert len(result.optima) >= optima
    assert best in [optimum.score for optimum in result.optima]
    assert islands.Result.load("run") == result


@pytest.mark.slow
@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags(name):
    assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", command(name, "--help"))) >= {*FLAGS[name]}


@pytest.mark.slow
def test_flags_become_settings():
    Path("start.csv").write_text("from,to\nsmoke,lung\n")
    Path("own.toml").write_text("max-cells = 500\n")
    flags = """--na ? --na n/a --drop asia --categorical tub --numeric age --states xray yes,no
        --cuts age 30,60 --merge-case --missing drop --separator , --encoding utf-8 --decimal .
        --seed 3 --score bdeu --sample-size 2 --max-parents 2 --require smoke lung
        --forbid lung tub --tier age,smoke --tier lung --start start.csv --config own.toml
        --generations 5 --islands 2 --no-niching --topology full --address none --quiet"""
    expected = {
        **{"na": ["?", "n/a"], "drop": ["asia"], "categorical": ["tub"], "numeric": ["age"]},
        **{"states": {"xray": ["yes", "no"]}, "cuts": {"age": [30, 60]}, "merge_case": True},
        **{"missing": "drop", "separator": ",", "encoding": "utf-8", "decimal": ".", "seed": 3},
        **{"score": "bdeu", "sample_size": 2, "max_parents": 2, "max_cells": 500},
        **{"require": [["smoke", "lung"]], "forbid": [["lung", "tub"]], "niching": False},
        **{"tiers": [["age", "smoke"], ["lung"]], "start": [["smoke", "lung"]]},
        **{"generations": 5, "patience": None, "islands": 2, "topology": "full"},
    }
    summary = command("learn", ROWS, *flags.split(), "--json")
    assert summary.keys() >= SUMMARY
    assert picked(summary["config"], expected) == expected
    [folder] = Path("runs").iterdir()
    assert (
        command("resume", folder, "--generations=9", "--address=none", "--json")["generations"] == 9
    )


@pytest.mark.slow
def test_the_commands_that_need_no_cluster():
    for name, arcs in (("arcs.csv", ARCS), ("nearly.csv", NEARLY_ASIA)):
        pd.DataFrame(arcs, columns=["from", "to"]).to_csv(name, index=False)
    assert islands.__version__ in command("--version")
    assert "_ISLANDS_COMPLETE" in command("completion", "bash")
    command("learn", "absent.csv", status=2)
    seen = command("inspect", ROWS, "--json")
    assert (seen["rows"], seen["notes"][0]["column"]) == (400, "age")
    asia = {"name": "asia", "states": ["no", "yes"], "gaps": 0}
    assert picked(seen["variables"][1], asia) == asia
    assert command("score", ROWS, "arcs.csv") == "-1491.4159\n"
    assert command("score", ROWS, "arcs.csv", "--score=k2", "--json")["score"] == approx(
        SCORES["k2"]
    )
    assert picked(command("compare", "nearly.csv", "asia", "--json"), COMPARISON) == approx(
        COMPARISON
    )
    assert "<svg" in command("plot", "nearly.csv", "--reference", "asia")
    command("fit", ROWS, "arcs.csv", "--out", "fitted.json")
    answer = command("query", "fitted.json", "--target=smoke", "--evidence=age=70", "--json")
    assert answer == {"smoke": approx({"no": 0.4000706006942402, "yes": 0.5999293993057601})}
    figures = command("evaluate", "fitted.json", ROWS, "--target=lung", "--json")
    assert picked(figures, EVALUATION) == approx(EVALUATION)
    command("predict", "fitted.json", ROWS, "--target=lung", "--out=predicted.csv")
    assert header("predicted.csv") == ("lung", "P(lung=no)", "P(lung=yes)")
    command("sample", "asia", "--rows=7", "--seed=1", "--do=smoke=no", "--out=drawn.csv")
    assert pd.read_csv("drawn.csv").smoke.tolist() == ["no"] * 7
    command("convert", "asia", "asia.net")
    assert islands.load("asia.net") == islands.load("asia")
    flags = ["--methods=mwst,gs", "--scores=aic", "--folds=2", "--address=none"]
    judged = command("validate", ROWS, *flags, "--json")
    assert {row["method"] for row in judged} == {"mwst", "gs"}
    assert judged[0].keys() >= set(VALIDATION)
    command("reproduce", "asia", "--samples=1", "--seed=1", "--out=paper", "--address=none")
    assert Path("paper/report.md").exists()


@pytest.mark.ray
def test_jobs_and_a_store_whose_cluster_was_killed(monkeypatch):
    import ray

    monkeypatch.setenv(
        "ISLANDS_STORE", str(shutil.copytree(HERE / "killed/jobs", Path.cwd() / "s"))
    )
    with islands.Client("local") as client:
        at = f"--address={ray.get_runtime_context().gcs_address}"
        [old] = client.jobs()
        assert (old.id, old.progress().state) == ("20261226-120343-f00f27", "failed")
        old.resume(generations=70)
        result = old.result(timeout=600)
        assert (result.history[0].seconds, result.generations) == (0.023581266403198242, 70)
        assert (result.ran_on, result.score >= -2896.085988383973) == ("ray", True)
        assert old.best() == old.download("copy") == islands.Result.load("copy") == result
        assert islands.resume("copy", generations=80, address="none").generations == 80
        old.delete()

        job_id = command("submit", ROWS, "--islands=2", "--time-limit=600", at, "--json")["job"]
        with pytest.raises(TimeoutError):
            client.job(job_id).result(timeout=0.1)
        [listed] = command("jobs", at, "--json")
        assert listed.keys() >= PROGRESS | {"job"}
        assert command("cancel", job_id, at) == "cancelled\n"
        assert command("resume", job_id, "--generations=1", at, "--json") == {"job": job_id}
        status = command("status", job_id, "--watch", at, "--json")
        assert (status["job"], status["state"]) == (job_id, "finished")
        assert command("result", job_id, "--out=fetched", at, "--json").keys() >= SUMMARY
        command("delete", job_id, at)

        job = client.submit(ROWS, method="mwst")
        assert isinstance(job, islands.Job)
        assert job.result().score == approx(TREE_BIC)
        job.cancel()
        assert (job.progress().state, [each.id for each in client.jobs()]) == ("finished", [job.id])
