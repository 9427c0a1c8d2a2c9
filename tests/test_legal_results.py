"""Every graph that a run returns obeys the user's knowledge and limits, and has its own score."""

import itertools
import math
import random

import numpy as np
import pandas as pd
import pytest

import islands
from islands.settings.methods import METHODS
from scoring.units import family_floor, fixed_point_unit
from tests.support import EVOLUTIONARY, SCORES, blanked, briefly, is_dag, pattern, random_frame


def draw_case(seed):
    chance = random.Random(seed)
    frame = random_frame(seed, chance.randint(4, 6), chance.choice([60, 300]))
    if chance.random() < 0.4:
        frame["wide"] = [f"s{chance.randrange(12)}" for _ in frame.index]
    order = chance.sample(list(frame), frame.shape[1])
    forward = list(itertools.combinations([name for name in order if name != "wide"], 2))
    require = chance.sample(forward, chance.choice([0, 0, 1]))
    arcs = [arc for arc in itertools.permutations(order, 2) if arc not in require]
    method = list(METHODS)[seed % len(METHODS)]
    settings = briefly(
        method, 25, population=chance.choice([1, 2, 6]) + (method == "speciated")
    ) | {
        "seed": seed,
        "score": chance.choice(["bic", "aic", "bdeu"] if method == "ges" else SCORES),
        "require": require,
        "forbid": chance.sample(arcs, chance.choice([0, 3])),
        "tiers": chance.choice([[], [order[:2], order[3:]]]),
        "max_parents": chance.choice([None, 1, 2]),
        "max_cells": chance.choice([None, 9, 12, 30]),
        "bootstrap": chance.choice([None, None, None, 3]),
    }
    if method in EVOLUTIONARY:
        settings |= {"ensemble": 3, "islands": chance.choice([1, 2])}
        settings |= {"elites": 0} if method.startswith("ga") else {}
        settings |= {"stall_generations": 2} if method != "speciated" else {}
    return blanked(frame, chance.choice([0, 0, 0.05]), seed), settings


def knowledge_allows(arcs, settings):
    tier = {name: place for place, names in enumerate(settings["tiers"]) for name in names}
    return (
        is_dag(arcs)
        and set(settings["require"]) <= set(arcs)
        and not set(settings["forbid"]) & set(arcs)
        and all(tier[a] <= tier[b] for a, b in arcs if a in tier and b in tier)
    )


def assert_legal(arcs, settings, states):
    assert knowledge_allows(arcs, settings)
    for child in {child for _, child in arcs}:
        parents = [parent for parent, other in arcs if other == child]
        assert len(parents) <= (settings["max_parents"] or 15)
        cells = math.prod(len(states[name]) for name in (child, *parents))
        assert cells <= (settings["max_cells"] or math.inf)


@pytest.mark.parametrize("seed", range(8 * len(METHODS)))
def test_every_returned_graph_is_legal_and_carries_its_own_score(seed):
    frame, settings = draw_case(seed)
    result = islands.learn(frame, **settings)
    networks = [result.network, *(result.ensemble.members if result.ensemble else ())]
    networks += [result.confidence.consensus] if result.confidence else []
    for graph in (result, *result.optima, *networks):
        assert_legal(graph.arcs, settings, result.network.states)
    for graph in (result, *result.optima):
        if frame.notna().all(axis=None):
            own = islands.score(frame, graph.arcs, score=settings["score"])
            assert graph.score == pytest.approx(own, abs=1e-5)
        else:  # the score is that of the filled table, which a result does not hold
            assert 3 * result.score < graph.score <= result.score

    # By brute force: an arc is directed exactly if no allowed, equivalent graph reverses it.
    ways = itertools.product(*((arc, arc[::-1]) for arc in result.arcs))
    alike = (way for way in ways if pattern(way) == pattern(result.arcs))
    fixed = set.intersection(*(set(way) for way in alike if knowledge_allows(way, settings)))
    assert set(result.cpdag.directed) == fixed
    picture = islands.plot(result, show="cpdag")
    assert picture.count('class="arc undirected"') == len(result.arcs) - len(fixed)


@pytest.mark.parametrize(
    "knowledge", [{"tiers": [["a"], ["b"]]}, {"require": [("a", "b")]}, {"forbid": [("b", "a")]}]
)
def test_knowledge_directs_an_arc_in_the_cpdag_and_in_every_picture(knowledge):
    twins = pd.DataFrame({"a": list("xy" * 50), "b": list("xy" * 50)})
    result = islands.learn(twins, generations=5, ensemble=2, bootstrap=2, out="out", **knowledge)
    assert result.cpdag == ([("a", "b")], [])
    for picture in (islands.plot(result), islands.plot("out"), result.report()):
        assert ("arc required" if "require" in knowledge else "arc given") in picture
        assert "arc open" not in picture
        assert "arc stable" not in picture


@pytest.mark.parametrize("gaps", [0, 1])
def test_a_column_of_many_states_does_not_lift_the_limit_on_cells(gaps):
    frame = islands.load("asia").sample(1000).astype(object)
    frame["many"] = [f"s{row % 50}" for row in frame.index]
    frame.iloc[:gaps, 0] = None
    result = islands.learn(frame, generations=10, max_cells=4)
    assert result.arcs
    assert all(len(result.network.parents(child)) == 1 for _, child in result.arcs)


def test_optima_past_the_limit_are_not_listed(alarm):
    settings = {"require": [("HR", "CO"), ("CO", "BP")], "forbid": [], "tiers": []}
    settings |= {"max_parents": None, "max_cells": 30, "score": "bdeu", "stall_generations": 2}
    result = islands.learn(
        alarm, method="ga-sn", population=1, elites=0, generations=400, **settings
    )
    for graph in (result, *result.optima):
        assert_legal(graph.arcs, settings, result.network.states)


def test_optima_are_kept_where_a_whole_network_scores_below_one_familys_floor():
    frame = random_frame(0, 3000, rows=50).assign(times=1000)
    settings = {"islands": 1, "population": 2, "elites": 0, "stall_generations": 1}
    result = islands.learn(
        frame, counts="times", method="ga-sn", generations=30, mutation_rate=0, **settings
    )
    assert result.score * fixed_point_unit(3000, result.rows) < family_floor(3000)
    assert result.optima


def test_an_empty_network_names_the_limit_that_caused_it():
    codes = np.random.default_rng(0).integers(2000, size=(20_000, 3))
    frame = pd.DataFrame(codes).astype("category")
    assert "`max_cells=`" in islands.learn(frame, method="gs").notes[-1].text
