"""An effect's interval allows for the learned arcs being wrong, though no bootstrap was asked."""

import numpy as np
import pandas as pd
import pytest

import islands
from islands.runs import doubts
from islands.runs.subject import Subject
from scripts.synthetic import known_effects
from tests.support import blanked


def learned(rows, **settings):
    return islands.learn(rows, address="none", **settings)


def test_effects_are_covered_without_tiers():
    covered = []
    for seed in range(12):
        rows, questions = known_effects(10, 300, seed)
        result = learned(rows)
        for cause, target, truth in questions:
            found = islands.effect(result, cause, 0, 1, target)
            covered.append(found.low <= truth <= found.high)
    assert np.mean(covered) > 0.85


def test_the_same_seed_gives_the_same_interval_and_full_tiers_need_no_search(monkeypatch):
    rows, [(cause, target, _), *_] = known_effects(10, 300, 0)
    question, result = (cause, 0, 1, target), learned(rows)
    plain = islands.effect(result, *question)
    assert islands.effect(result, *question) == plain
    monkeypatch.delattr(doubts, "graphs_of_resamples")
    told = islands.effect(learned(rows, tiers=[[name] for name in rows]), *question)
    assert told.high - told.low < plain.high - plain.low


@pytest.mark.parametrize("bootstrap", [None, 0], ids=["stored", "learned when asked"])
@pytest.mark.parametrize("kind", ["gaps", "labels", "experiments", "series"])
def test_the_resamples_of_an_effect_keep_to_the_users_rules(kind, bootstrap):
    random = np.random.default_rng(0)
    values = random.normal(size=(500, 26))
    for step in range(1, 500) if kind == "series" else ():
        values[step] += 0.5 * values[step - 1]
    for column in range(1, 26):
        values[:, column] += 0.7 * values[:, column - 1]
    rows = pd.DataFrame(values, columns=[f"v{number:02}" for number in range(26)])
    rows, settings = {
        "gaps": (blanked(rows, 0.05), {}),
        "labels": (rows > 0, {}),
        "experiments": (rows.assign(set=["v00"] * 250 + [""] * 250), {"intervened": "set"}),
        "series": (rows.assign(step=range(500)), {"time": "step", "lags": 1}),
    }[kind]
    rules = {"require": [("v25", "v24"), ("v01", "v00")], "forbid": [("v22", "v23")]}
    rules["tiers"] = [["v03", "v21"], ["v20"]]
    subject = Subject(learned(rows, bootstrap=bootstrap, **rules, **settings))
    table = subject.rows(None)
    at = {number: table.names.index(f"v{number:02}") for number in range(26)}
    graphs = subject.resampled_graphs(table, 0)
    assert len(graphs) == 64
    for drawn, _ in graphs:
        assert at[25] in drawn.parents[at[24]] and at[22] not in drawn.parents[at[23]]
        assert at[20] not in drawn.parents[at[21]]
    assert sum(at[21] in drawn.parents[at[20]] for drawn, _ in graphs) > len(graphs) / 2


def test_a_variable_that_leaves_no_like_cases_is_named_with_the_flags_that_settle_it():
    random = np.random.default_rng(0)
    x = random.integers(2, size=400)
    rows = pd.DataFrame({"x": x, "y": 1 * (random.random(400) < 0.3 + 0.4 * x)})
    rows["z"] = np.where(x, random.choice(["a", "b"], 400), "c")
    result = learned(rows, tiers=[["z"], ["x"], ["y"]])
    with pytest.raises(islands.InputError, match=r"above all from 'z'.*adjust=.*randomised="):
        islands.effect(result, "x", 0, 1, "y")
    plain = rows.y[x == 1].mean() - rows.y[x == 0].mean()
    assert islands.effect(result, "x", 0, 1, "y", adjust=[]).effect == pytest.approx(plain)
    found = islands.effect(learned(rows), "x", 0, 1, "y", randomised=True)
    assert found.effect == pytest.approx(plain)
