"""The aim of prediction, and smoothing that is fitted from the data."""

import itertools
import json
import math
import os
import signal

import numpy as np
import pandas as pd
import pytest

import islands
from islands import InputError
from islands.networks.conditionals import smoothing
from islands.prediction.tuning import in_proportion, stacked
from islands.runs.plan import plan_run
from tests.networks.brute_force import joint, posterior
from tests.support import blanked, linear_frame

AIM = {"aim": "prediction", "address": "none", "generations": 10}


def grouped(rows, seed, variables=8):
    """Its columns depend on a group that is not among them, which no sparse network captures."""
    chances = np.random.default_rng(0).choice([0.1, 0.9], (4, variables))
    rng = np.random.default_rng(seed)
    cells = rng.random((rows, variables)) < chances[rng.integers(4, size=rows)]
    return pd.DataFrame(np.where(cells, "y", "n")).add_prefix("v")


@pytest.fixture(scope="module")
def tuned():
    return islands.learn(grouped(600, 1), ensemble=6, **AIM)


def test_it_predicts_new_rows_better_than_the_plain_network(tuned):
    new = grouped(5000, 2)
    assert tuned.ensemble.log_likelihood(new) > tuned.network.log_likelihood(new) + 50
    assert tuned.ensemble.variables == tuned.variables
    assert "(cluster)" in tuned.ensemble.members[0].variables
    assert "rows held out" in str(tuned.notes[0])


def test_the_ensemble_is_the_weighted_mixture_of_its_members_with_the_cluster_summed_out(tuned):
    model, names = tuned.ensemble, tuned.variables
    pairs = zip(model.members, model.weights, strict=True)
    rows = pd.concat(joint(member).eval(f"p = p * {weight}") for member, weight in pairs)
    evidence = {"v0": "y", "v1": ["n", "y"], "v2": ["n"]}
    assert rows.p.sum() == pytest.approx(1)
    assert model.marginals(evidence=evidence)["v5"] == pytest.approx(
        posterior(rows, "v5", evidence)
    )
    expected = posterior(rows, names[3:], evidence)
    assert model.joint(names[3:], evidence) == pytest.approx(expected)
    assert model.most_probable(names[3:], evidence).probability == pytest.approx(
        max(expected.values())
    )
    chance = rows.query("v0 == v7 == 'y'").p.sum()
    assert model.log_likelihood(pd.DataFrame({"v0": ["y"], "v7": "y"})) == pytest.approx(
        math.log(chance)
    )
    assert len(model.sample(20_000).query("v0 == v7 == 'y'")) / 20_000 == pytest.approx(
        chance, abs=0.015
    )


def test_every_command_takes_its_folder(tuned, cli, caplog):
    tuned.save("run")
    blanked(grouped(20, 3), 0.2).to_csv("rows.csv", index=False)
    assert islands.load("run") == tuned.ensemble == islands.Result.load("run").ensemble
    printed = [
        cli("query", "run", "--do=v0=y", "--evidence=v1=n"),
        cli("query", "run", "--most-probable"),
        cli("evaluate", "run", "rows.csv", "--target=v0"),
        cli("graph", "run", "--blanket=v0"),
        cli("compare", "run/ensemble.json", "run"),
        cli("effect", "run/ensemble.json", "--cause=v0", "--from=n", "--to=y", "--target=v1=y"),
    ]
    assert "(cluster)" not in "".join(printed)
    assert json.loads(cli("compare", "run", "run/arcs.csv", "--json"))["distance"] == 0
    assert any(
        "tuned to predict" in note
        for note in islands.effect("run/ensemble.json", "v0", "n", "y", "v1", "y").notes
    )
    cli("predict", "run", "rows.csv", "--target=v0", "--out=predicted.csv")
    cli("plot", "run/ensemble.json", "--out=first.svg")
    for command in ["sample", "run", "--rows=5"], ["fill", "run", "rows.csv"]:
        cli(*command, "--out=out.csv", "--overwrite")
        assert list(pd.read_csv("out.csv").dropna(axis=1)) == tuned.variables
    assert "Weight in the average<th>Hidden clusters" in tuned.report()


def test_a_run_that_is_interrupted_again_and_again_ends_with_the_same_ensemble(tuned):
    def interrupt_in(word):
        def watch(progress):
            if progress.stage.startswith(word) and not watch.sent:
                watch.sent = True
                os.kill(os.getpid(), signal.SIGINT)

        watch.sent = False
        return watch

    reordered = grouped(600, 1).iloc[:, ::-1]
    early = islands.learn(reordered, ensemble=6, out="run", on_progress=interrupt_in("tun"), **AIM)
    assert (early.stop_reason, early.ensemble.members) == ("interrupted", [early.network])
    assert "before any member" in str(early.notes[0])
    assert islands.resume("run", address="none").ensemble == tuned.ensemble
    again = islands.resume("run", data=reordered, address="none")  # from its members
    assert (again.ensemble, again.notes) == (tuned.ensemble, tuned.notes)


def test_a_time_limit_ends_it_with_whatever_it_has():
    for limit in 0.01, 1:
        result = islands.learn(
            grouped(2000, 1, 40), **AIM | {"generations": None}, time_limit=limit
        )
        assert result.stop_reason == "time_limit"
        assert sum(result.ensemble.query("v0").values()) == pytest.approx(1)


def test_with_a_target_it_finds_what_a_plain_network_misses():
    """Each of many features says too little about the class to earn an arc."""
    rng = np.random.default_rng(0)
    ill = rng.random(2400) < 0.5
    rows = pd.DataFrame(rng.random((2400, 40)) < 0.45 + 0.1 * ill[:, None]).assign(ill=ill)
    result = islands.learn(rows[:400], target="ill", ensemble=5, **AIM)
    plain, better = (m.evaluate(rows[400:], "ill") for m in (result.network, result.ensemble))
    assert better["information_reward"] > plain["information_reward"] + 50
    model, case = result.ensemble, rows.drop(columns="ill").iloc[-1]
    each = [member.query("ill", case)[True] for member in model.members]
    assert model.query("ill", case)[True] == pytest.approx(np.dot(each, model.weights))
    assert model.predict_proba(rows[-1:], "ill")[True].item() == pytest.approx(
        np.dot(each, model.weights)
    )
    model.save("e.json")
    assert islands.load("e.json").target == "ill"


def test_clusters_let_straight_lines_follow_a_curve():
    x = np.random.default_rng(0).uniform(-3, 3, 1200)
    rows = pd.DataFrame({"x": x, "y": x**2 + np.random.default_rng(1).normal(0, 0.3, 1200)})
    result = islands.learn(rows[:800], numbers="continuous", target="y", ensemble=4, **AIM)
    plain, better = (m.evaluate(rows[800:], "y")["rmse"] for m in (result.network, result.ensemble))
    assert better < plain / 2


@pytest.mark.parametrize("numbers", ["bins", "continuous"])
def test_members_keep_to_the_users_settings_on_a_table_with_gaps_and_weights(numbers):
    rows = blanked(linear_frame(0, 5, 120, discrete=2), 0.05).assign(w=np.linspace(0.5, 2, 120))
    given = {"require": [("v001", "v000")], "forbid": [("v000", "v002")], "max_parents": 2}
    given |= {"score": "aic", "clusters": 3, "ensemble": 3, "target": "v000", "hidden": "v003"}
    result = islands.learn(rows, numbers=numbers, weights="w", **given, **AIM)
    assert len(result.ensemble.members) == 3
    for member in result.ensemble.members:
        assert member.states["(cluster)"] == [1, 2, 3]
        assert {("v001", "v000"), ("v000", "v002")} & {*member.arcs} == {("v001", "v000")}
        assert all(len({*member.parents(v)} - {"(cluster)"}) <= 2 for v in member.variables)
        assert not member.parents("(cluster)")


@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame({"a": list("xy") * 5}),
        pd.DataFrame({"a": ["x"] * 100, "(cluster)": list("uv") * 50}),
        pd.DataFrame(np.random.default_rng(0).normal(size=(10, 12))),
    ],
)
def test_odd_tables_get_an_ensemble_too(rows):
    numeric = {"continuous": list(rows.select_dtypes("number"))}
    for more in {}, {"target": rows.columns[0]}, {"clusters": 9}:
        result = islands.learn(rows, ensemble=2, **numeric, **more, **AIM)
        assert math.isfinite(result.ensemble.log_likelihood(rows))


@pytest.mark.parametrize(
    ("given", "picked"),
    [({}, ("auto", True)), ({"smoothing": 2}, (2, True)), ({"score": "bic"}, ("auto", False))],
)
def test_explicit_settings_win(given, picked):
    settings = plan_run(grouped(20, 0), None, {"aim": "prediction", **given}).settings
    assert (settings.smoothing, settings.tune_score) == picked


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"method": "gs", "generations": None}, "needs the memetic method, not gs"),
        ({"bootstrap": 5}, "bootstrap does not apply"),
        ({"aim": "score", "clusters": 3}, "apply only with"),
        ({"intervened": "set"}, "`intervened=` does not apply"),
        ({"counts": "n", "drop": "set"}, "needs 10 or more"),
        ({"target": "v9"}, "no column 'v9'"),
        ({"smoothing": "some"}, "smoothing should be a number .* or auto"),
    ],
)
def test_what_it_cannot_do_is_refused(given, message):
    rows = grouped(20, 0).assign(set=["v0", ""] * 10, n=[1, 0, 0, 0] * 5)
    with pytest.raises(InputError, match=message):
        islands.learn(rows, **AIM | given)


def test_stacking_recovers_the_shares_of_a_mixture():
    chances = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.0, 0.0, 1.0]])
    with np.errstate(divide="ignore"):
        weights = stacked(np.log(chances), 0.7 * chances[0] + 0.3 * chances[1])
    assert weights == pytest.approx([0.7, 0.3, 0], abs=0.01)
    assert np.bincount(list(itertools.islice(in_proportion(weights), 10))).tolist() == [7, 3]


@pytest.mark.parametrize("seed", range(5))
def test_the_strength_of_smoothing_is_judged_by_leaving_each_row_out(seed, monkeypatch):
    """With one strength to choose from, the shortcut must equal a fit without the row."""
    counts = np.random.default_rng(seed).poisson(2, (2, 3, 2, 3)).astype(float)
    monkeypatch.setattr(smoothing, "_LOG_STRENGTHS", np.log([3.0]))
    monkeypatch.setattr(smoothing, "_LOG_PRIOR", np.zeros(1))
    estimate = smoothing._shrunk_in_steps(counts)
    assert estimate.chances.sum(axis=-1) == pytest.approx(1)
    for cell in zip(*counts.nonzero(), strict=True):
        fewer = counts.copy()
        fewer[cell] -= 1
        assert estimate.unseen[cell] == pytest.approx(smoothing.smoothed(fewer, "auto")[cell])


def test_auto_smoothing_trusts_a_sure_table_and_pools_an_idle_one():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.integers(15, size=150), "idle": rng.random(150) < 0.2})
    rows["sure"] = rows.a % 2
    auto, one = (
        islands.fit(rows, [("a", "idle"), ("a", "sure")], smoothing=s) for s in ("auto", 1)
    )
    assert auto.probabilities("sure").max(axis=1).min() > 0.98 > one.probabilities("sure").max()
    assert auto.probabilities("idle")[:, 1].std() < one.probabilities("idle")[:, 1].std() / 2


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_auto_smoothing_brings_a_fit_closer_to_the_truth(gaps):
    truth = islands.load("insurance")
    rows, new = blanked(truth.sample(500), gaps), truth.sample(3000, seed=1)
    auto, one = (islands.fit(rows, truth, smoothing=s) for s in ("auto", 1))
    lost = [truth.log_likelihood(new) - n.log_likelihood(new, unknown="gap") for n in (auto, one)]
    assert lost[0] < 0.8 * lost[1]
