"""Effects, their intervals, and what is said beside them."""

import itertools
import json
import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import islands
from islands.graphs.equivalence import Equivalence
from islands.graphs.rules import Rules
from islands.preparation.prepare import prepared_table
from islands.runs.resamples import FullResample
from islands.settings.methods import make_settings
from tests.support import all_dags, linear_frame, pattern, random_frame

ASIA = islands.load("asia")
SMOKING = ("smoke", "no", "yes", "lung", "yes")
TIERS = [["smoke", "asia"], ["lung", "tub", "bronc"], ["either"], ["xray", "dysp"]]


@pytest.fixture(scope="module")
def rows():
    return ASIA.sample(3000, seed=1)


@pytest.fixture(scope="module")
def result(rows):
    return islands.learn(rows, address="none", tiers=TIERS, bootstrap=40, generations=20)


def test_a_given_network_has_one_number():
    found = islands.effect(ASIA, "lung", "no", "yes", "dysp", "yes")
    without, having = (ASIA.do({"lung": state}).query("dysp")["yes"] for state in ("no", "yes"))
    assert found.effect == pytest.approx(having - without)
    assert (found.low, found.high, found.direction_range) == (None, None, None)
    assert (found.path_share, found.adjustment_set) == (1, ["smoke"])
    assert "common cause" in found.notes[-1]


def test_a_bootstrap_gives_an_interval_that_holds_the_truth(result):
    found, wide = (islands.effect(result, *SMOKING, level=level) for level in (0.9, 0.99))
    assert wide.low < found.low < 0.09 < found.high < wide.high
    assert found.high - found.low < 0.04
    assert (found.networks, found.path_share, found.direction_range) == (40, 1, None)
    assert found.order_matters == ()
    assert "rough" in islands.effect(result.bootstrap, *SMOKING, level=0.99).notes[0]


def test_each_network_is_fitted_to_its_own_resample(rows, result):
    drawn = FullResample(7, prepared_table(rows), make_settings({}), False).searched()[0]
    smokers = drawn.counts @ (drawn.codes[drawn.names.index("smoke")] == 0)
    assert result.bootstrap.members[7].query("smoke")["yes"] == pytest.approx(
        smokers / 3000, abs=1e-6
    )


def test_queries_of_a_bootstrap_have_intervals(result):
    result.save("run")
    assert islands.load("run") == result.network
    assert islands.Result.load("run").bootstrap == islands.load("run/bootstrap.json")
    answer = islands.load("run/bootstrap.json").do({"smoke": "yes"}).query("lung")
    low, high = answer.intervals["yes"]
    assert low < answer["yes"] < high
    assert high - low == pytest.approx(2 * 1.645 * (0.1 * 0.9 / 1500) ** 0.5, rel=0.4)
    assert result.network.query("lung").intervals is None


def test_resuming_keeps_the_networks_or_makes_them(rows, result):
    options = {"address": "none", "tiers": TIERS, "bootstrap": 40, "generations": 20}
    islands.learn(rows, out="run", **options)
    assert islands.resume("run", data=rows, address="none").bootstrap == result.bootstrap


def test_under_a_time_limit_each_resample_gets_a_share_of_it(rows):
    result = islands.learn(
        rows, address="none", bootstrap=10**4, time_limit=6, resample_generations=10**9
    )
    assert 0 < result.confidence.resamples == len(result.bootstrap.members) < 10**4
    assert "cut short" in " ".join(note.text for note in result.notes)


def test_no_path_is_said(result, caplog):
    found = islands.effect(result.bootstrap, "xray", "no", "yes", "smoke", "yes")
    assert (found.effect, found.low, found.high, found.path_share) == (0, 0, 0, 0)
    assert "In 40 of the 40 networks, no path of arcs leads from 'xray'" in found.notes[0]
    caplog.clear()
    with caplog.at_level(logging.INFO, "islands"):
        result.network.do({"xray": "yes"}).query("smoke")
    assert "common cause" in caplog.messages[0]
    assert "no path of arcs leads from 'xray' to 'smoke'" in caplog.messages[1]


def test_an_open_direction_is_said_until_knowledge_fixes_it(rows, caplog):
    pair = rows[["smoke", "lung"]]
    islands.learn(pair, address="none", out="open")
    fixed = islands.learn(pair, address="none", tiers=[["smoke"], ["lung"]])
    sure = islands.effect(fixed, *SMOKING)
    assert sure.direction_range is None
    fixed.network.do({"smoke": "yes"}).query("lung")
    assert "hangs on" not in caplog.text
    assert islands.effect("open", *SMOKING, data=pair)[:3] == sure[:3]  # the question says which
    found = islands.effect("open/network.json", *SMOKING)
    assert not found.identified
    assert found.direction_range == pytest.approx((0, sure.effect), abs=1e-3)
    assert "between 'smoke' and 'lung'" in " ".join(found.notes)
    caplog.clear()
    islands.load("open").do({"smoke": "yes"}).sample(1)
    assert "hangs on a direction" in caplog.text


@pytest.mark.parametrize("kind", ["discrete", "continuous"])
@pytest.mark.parametrize("seed", range(8))
def test_the_range_is_that_of_refitting_every_equivalent_graph(kind, seed):
    rng, dags = np.random.default_rng(seed), [dag for dag in all_dags(4) if len(dag) > 2]
    frame = random_frame(seed, 4, 5000) if kind == "discrete" else linear_frame(seed, 4, 50_000)
    if kind == "discrete":  # so that every cell has rows
        frame = (frame + (rng.random(frame.shape) < 0.3)) % 2
    arcs, names = dags[rng.integers(len(dags))], list(frame)
    rules = np.ones((4, 4), np.uint8)
    rules[arcs[0]] = seed % 2  # an even seed forbids turning that arc round
    members = [d for d in dags if pattern(d) == pattern(arcs) and all(rules[b, a] for a, b in d)]

    def fitted(dag):
        named = [(names[a], names[b]) for a, b in dag]
        return islands.fit(frame, named, numbers="continuous", smoothing=0)

    networks, learned = list(map(fitted, members)), fitted(arcs)
    edges = Equivalence(4, Rules.one_each(rules)).cpdag(arcs).edges()
    place = [learned.variables.index(name) for name in names]
    open_pairs = [(place[a], place[b]) for a, b in edges]
    learned = islands.Network(replace(learned.distribution, undirected=open_pairs))
    for cause, target in itertools.permutations(names, 2):
        effects = [islands.effect(each, cause, 0, 1, target).effect for each in networks]
        found = islands.effect(learned, cause, 0, 1, target)
        span = found.direction_range or (found.effect, found.effect)
        assert span == pytest.approx((min(effects), max(effects)), abs=5e-3)


def test_a_continuous_effect_is_a_difference_of_means():
    rng = np.random.default_rng(0)
    age = rng.normal(50, 10, 2000)
    dose = age / 10 + rng.normal(size=2000)
    frame = pd.DataFrame({"age": age, "dose": dose, "y": 2 * dose + age + rng.normal(size=2000)})
    options = {"tiers": [["age"], ["dose"], ["y"]], "bootstrap": 40, "generations": 5}
    result = islands.learn(frame, numbers="continuous", address="none", **options)
    found = islands.effect(result, "dose", 4, 7, "y", level=0.99)
    assert 5.5 < found.low < 6 < found.high < 6.5
    assert found.adjustment_set == ["age"]
    low, high = result.bootstrap.query("y", {"age": 50}).intervals["mean"]
    assert 59.7 < low < high < 60.3


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (("smoke", "no", "yes", "lung"), "which state of 'lung'"),
        (("smoke", "no", "no", "lung", "yes"), "the same value"),
        (("smoke", "no", "yes", "smoke", "yes"), "both the cause and the target"),
        (("smoke", "never", "yes", "lung", "yes"), "no state 'never'"),
        (("smok", "no", "yes", "lung", "yes"), "Did you mean 'smoke'"),
    ],
)
def test_mistakes_are_named(question, message):
    with pytest.raises(islands.InputError, match=message):
        islands.effect(ASIA, *question)


def test_the_commands(rows, cli):
    rows.to_csv("rows.csv", index=False)
    result = islands.learn("rows.csv", address="none", tiers=TIERS, bootstrap=5, out="run")
    asked = "--cause", "smoke", "--from", "no", "--to", "yes", "--target", "lung=yes"
    figures, found = (
        json.loads(cli("effect", "run", *asked, "--json")),
        islands.effect(result, *SMOKING),
    )
    assert [figures[key] for key in ("effect", "low", "high")] == list(found[:3])
    shown = cli("effect", "run", *asked)
    assert f"90% interval   {found.low:+.4g} to" in shown
    answer = json.loads(cli("query", "run/bootstrap.json", "--target", "lung", "--json"))
    assert answer["intervals"]["lung"]["yes"] == list(
        result.bootstrap.query("lung").intervals["yes"]
    )
    asked = "--blanket", "tub", "--separated", "tub", "smoke", "--given", "xray"
    answers = json.loads(cli("graph", "asia", *asked, "--adjust", "lung", "dysp", "--json"))
    assert answers == {
        "blanket": ["asia", "lung", "either"],
        "separated": False,
        "adjust": [["smoke"], ["bronc"]],
    }
