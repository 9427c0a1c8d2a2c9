"""Learning from tables with continuous variables, from end to end."""

import itertools
import json
import math
import random

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import islands
from islands.errors import InputError
from islands.preparation.prepare import prepared_table
from islands.search.independence import _partial_correlation_test
from islands.search.scored_tables import scored_table
from islands.settings.methods import METHODS
from islands.settings.search import ScoreSettings
from islands.settings.tables import TableSettings
from tests.support import EVOLUTIONARY, blanked, briefly, is_dag, linear_frame, outcome


def learn(frame, **settings):
    return islands.learn(frame, **{"numbers": "continuous", "generations": 10} | settings)


def best_possible(frame, score):
    """By dynamic programming over the sets of variables."""
    table = prepared_table(frame, TableSettings(numbers="continuous"))
    scored, family, best = scored_table(table, ScoreSettings(score=score)), {}, {frozenset(): 0}
    variables = range(frame.shape[1])
    sets = [
        frozenset(s)
        for size in range(len(variables) + 1)
        for s in itertools.combinations(variables, size)
    ]
    for some in sets:
        for child in set(variables) - some:
            fewer = (family[child, some - {parent}] for parent in some)
            family[child, some] = max([scored.exact_score(child, list(some)), *fewer])
        best[some] = max((best[some - {v}] + family[v, some - {v}] for v in some), default=0)
    return best[sets[-1]] / scored.unit


@pytest.mark.parametrize("seed", range(12))
def test_the_default_search_finds_the_proven_optimum(seed):
    frame, score = linear_frame(seed, 9, discrete=seed % 2 * 3), ["bic", "aic", "bge"][seed % 3]
    result = learn(frame, score=score, generations=100, divide=seed >= 9)
    assert result.score == pytest.approx(best_possible(frame, score), abs=1e-6)


@pytest.mark.parametrize("seed", range(4 * len(METHODS)))
def test_every_method_obeys_the_constraints_and_reports_its_own_score(seed):
    chance, method = (
        random.Random(seed),
        list(METHODS)[seed % len(METHODS)] if seed % 4 else "memetic",
    )
    frame = linear_frame(seed, 8, chance.choice([25, 300]), chance.choice([0, 3]))
    order = chance.sample(list(frame), 8)
    required = chance.sample(list(itertools.combinations(order, 2)), chance.choice([0, 1]))
    forbidden = chance.sample(sorted({*itertools.permutations(order, 2)} - {*required}), 8)
    tiers, most = chance.choice([[], [order[:3], order[4:]]]), chance.choice([None, 1, 2])
    scoring = {"score": chance.choice(["bic", "aic", "bge"]), "numbers": "continuous"}
    scoring |= {"transform": chance.choice(["none", "rank"])}
    own = {"ensemble": 2, "islands": 2} if method in EVOLUTIONARY else {}
    own |= {"divide": chance.random() < 0.4} if method == "memetic" else {}
    limits = {"require": required, "forbid": forbidden, "tiers": tiers, "max_parents": most}
    result = islands.learn(frame, **briefly(method, 15), **scoring, **limits, **own, bootstrap=2)
    backward = set(itertools.product(*tiers[::-1]))
    members = result.ensemble.members if result.ensemble else []
    for graph in (result, *result.optima, *members, result.confidence.consensus):
        assert is_dag(graph.arcs)
        assert set(required) <= set(graph.arcs) - set(forbidden) - backward == set(graph.arcs)
        assert pd.Series([child for _, child in graph.arcs]).value_counts().le(most or 7).all()
    assert result.arcs
    assert result.score == pytest.approx(islands.score(frame, result.arcs, **scoring), abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_units_and_column_order_change_no_arc(seed):
    frame = linear_frame(seed, 30, discrete=seed % 2 * 4, density=0.15)
    settings = {"score": ["bic", "aic", "bge"][seed % 3], "generations": 25}
    changed = frame.iloc[:, ::-1].copy()
    changed["v000"] *= 1e-9
    changed["v001"] *= -1e12
    changed["v002"] = changed.v002 * 1e3 + 1e9
    before, after = learn(frame, **settings), learn(changed, **settings)
    assert after.arcs == before.arcs
    assert after.score == pytest.approx(before.score - 300 * math.log(1e6), abs=1e-3)
    spread = before.network.query("v002", {"v001": 1})["sd"]
    assert after.network.query("v002", {"v001": -1e12})["sd"] == pytest.approx(1e3 * spread)


def test_with_ranks_no_rising_function_changes_an_arc():
    frame = linear_frame(0, 10)
    plain, bent = (learn(each, transform="rank") for each in (frame, np.exp(frame / 3)))
    assert outcome(plain) == outcome(bent)


@pytest.mark.parametrize("settings", [{}, {"divide": True}, {"transform": "rank"}])
def test_a_resumed_search_ends_as_an_unbroken_one(settings):
    frame = blanked(linear_frame(0, 15, discrete=3), 0.02)
    learn(frame, generations=7, out="run", **settings)
    resumed, straight = (
        islands.resume("run", data=frame, generations=90),
        learn(frame, generations=90, **settings),
    )
    assert (outcome(resumed), resumed.network) == (outcome(straight), straight.network)


def test_a_search_that_is_stopped_in_its_opening_resumes_to_the_same_end():
    frame = linear_frame(0, 120, density=0.05)
    cut = learn(frame, generations=None, time_limit=0.05, out="run", islands=2)
    assert cut.generations == 0
    assert outcome(islands.resume("run", data=frame, generations=3)) == outcome(
        learn(frame, generations=3, islands=2)
    )


def test_filling_gaps_finds_nearly_the_network_of_the_whole_table():
    frame = linear_frame(4, 12, rows=2000, discrete=3, density=0.25)
    whole, filled = learn(frame, penalty=2), learn(blanked(frame, 0.15), penalty=2)
    rescored, empty = (
        islands.score(frame, a, numbers="continuous", penalty=2) for a in (filled, [])
    )
    assert whole.score - rescored < 0.01 * (whole.score - empty)


@pytest.mark.parametrize("method", ["memetic", "ga", "gs", "ges", "pc"])
@pytest.mark.parametrize("score", ["bic", "bge"])
def test_copies_sums_and_constants_give_a_finite_network(method, score):
    frame = linear_frame(0, 4, discrete=1)
    frame = frame.assign(
        copy=frame.v000, total=frame.v001 + frame.v002, fixed=1e12, same=frame.v003
    )
    result = islands.learn(
        frame, **briefly(method, 60), score=score, numbers="continuous", continuous=["fixed"]
    )
    joined = set(map(frozenset, result.arcs))
    assert {"copy", "v000"} in joined
    assert not any("fixed" in pair for pair in joined)
    assert "determine these exactly" in result.notes[-1].text
    assert np.isfinite(
        [result.score, result.network.log_likelihood(blanked(frame, 0.3)[:20])]
    ).all()
    assert result.network.query("copy", {"v000": 1.5})["mean"] == pytest.approx(1.5, abs=1e-3)
    json.dumps(result.network.to_dict(), allow_nan=False)


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 12])
@pytest.mark.parametrize("method", ["memetic", "gs", "pc"])
def test_more_columns_than_rows(rows, method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 30)))
    result = islands.learn(frame, **briefly(method, 5), numbers="continuous")
    assert all(len(result.network.parents(name)) < max(rows / 2, 1) for name in frame)
    assert np.isfinite([result.score, result.network.log_likelihood(frame)]).all()
    with pytest.raises(InputError, match="rows allow"):
        islands.score(frame, [(parent, 0) for parent in range(1, 20)], numbers="continuous")


def test_a_resample_may_leave_a_column_constant_or_empty():
    frame = linear_frame(0, 3, rows=30).assign(rare=[1.5] + [0] * 29, lone=[2.5, 3.5] + [None] * 28)
    result = learn(frame, continuous=["rare", "lone"], transform="rank", bootstrap=12)
    assert result.confidence.resamples == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"score": "bdeu"}, "Choose from 'bic', 'aic', 'mixed', 'bge'"),
        ({"score": "bge", "numbers": "bins"}, "no continuous variable"),
        ({"score": "aic", "penalty": 2}, "only to the bic"),
        ({"max_cells": 10}, "for discrete tables"),
        ({"ensemble": 2, "target": "v000"}, "'v000' is continuous"),
    ],
)
def test_settings_for_another_kind_of_table_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        learn(linear_frame(0, 3), **settings)


def test_the_penalty_applies_to_discrete_tables_too():
    frame = islands.load("asia").sample(500)
    aic_like = islands.score(frame, "asia", penalty=2 / math.log(500))
    assert aic_like == pytest.approx(islands.score(frame, "asia", "aic"))


def test_pc_uses_fishers_z():
    gain = -100 / 2 * math.log(1 - 0.2**2)
    expected = 2 * stats.norm.sf(math.atanh(0.2) * math.sqrt(100 - 2 - 3))
    assert _partial_correlation_test(gain, 100, 1, 1, 1, 1) == pytest.approx(expected)
    a, b, noise, more = np.random.default_rng(0).normal(size=(4, 2000))
    frame = pd.DataFrame(
        {"a": a, "b": b, "c": a + b + noise, "d": pd.cut(a + b + noise + 2 * more, 3, labels=False)}
    )
    result = islands.learn(frame, method="pc", numbers="continuous", alpha=0.01)
    assert result.cpdag.directed == [("a", "c"), ("b", "c"), ("c", "d")]


def test_cross_validation_and_the_bayesian_rule():
    frame = linear_frame(0, 6, discrete=2)
    best, tree = islands.cross_validate(
        frame, ["memetic", "mwst"], folds=2, numbers="continuous", generations=5
    )
    assert (best.method, tree.arcs) == ("memetic", 5)
    ensemble = learn(frame, ensemble=2, target="v005").ensemble
    assert (
        ensemble.evaluate(frame, "v005", rule="bayes")["accuracy"]
        > frame.v005.value_counts(True).max()
    )


def test_the_commands(cli):
    linear_frame(0, 4, discrete=1, density=1).to_csv("t.csv", index=False)
    assert "v000  continuous" in cli("inspect", "t.csv", "--continuous=v000")
    cli("learn", "t.csv", "--numbers=continuous", "--penalty=2", "--no-divide", "--out=run")
    network = islands.load("run")
    answer = json.loads(cli("query", "run", "--target=v000", "--evidence=v001=1.5", "--json"))
    assert answer["v000"] == network.query("v000", {"v001": 1.5})
    assert "sd      0\n" in cli("query", "run", "--do=v002=3")
    cli("sample", "run", "--rows=500", "--out=rows.csv")
    cli("predict", "run", "rows.csv", "--target=v000", "--out=guesses.csv")
    guesses, truth = pd.read_csv("guesses.csv"), pd.read_csv("rows.csv").v000
    assert truth.between(guesses["2.5%(v000)"], guesses["97.5%(v000)"]).mean() == pytest.approx(
        0.95, abs=0.03
    )
    figures = json.loads(cli("evaluate", "run", "rows.csv", "--target=v000", "--json"))
    assert figures["rmse"] == pytest.approx(((guesses.v000 - truth) ** 2).mean() ** 0.5)
