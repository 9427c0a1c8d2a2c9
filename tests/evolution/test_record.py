"""The result, its history and its trace tell one story."""

import pandas as pd
import pytest

import islands
from islands.evolution.memetic.divided.division import Division
from scripts.synthetic import random_network_sample
from tests.support import ALARM, linear_frame, stop_at

WIDE = random_network_sample(150, 1000).frame
SEARCHES = {
    "memetic": (ALARM, {}),
    "ga-hn": (ALARM, {"method": "ga-hn", "islands": 3}),
    "speciated": (ALARM, {"method": "speciated", "islands": 2}),
    "continuous": (linear_frame(0, 30), {"numbers": "continuous"}),
    "divided": (WIDE, {"divide": True, "islands": 6}),
}


def assert_one_story(result):
    history, trace = pd.DataFrame(result.history), pd.DataFrame(result.trace)
    assert history.generation.is_monotonic_increasing and history.seconds.is_monotonic_increasing
    assert (history.best_score[:-1].diff()[1:] > 0).all()
    assert result.score == history.best_score.max() == trace.best_score.max()
    assert result.best_generation == history.generation[history.best_score.idxmax()]
    assert result.generations == history.generation.max() == trace.generation.max()
    for _, own in trace.groupby("island"):
        assert own.best_score.is_monotonic_increasing
    for generation, all_islands in trace.groupby("generation").best_score.max().items():
        assert all_islands == history.best_score[history.generation <= generation].max()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("search", SEARCHES)
def test_whatever_the_search_and_wherever_it_ends(search, seed):
    data, settings = SEARCHES[search]
    settings = settings | {"seed": seed, "out": "run"}
    assert_one_story(islands.learn(data, generations=(7, 33, 93)[seed], **settings))
    assert_one_story(islands.resume("run", data=data, time_limit=250, on_progress=stop_at("", 100)))


def test_the_history_follows_from_the_seed_alone():
    one, other = (islands.learn(ALARM, generations=60).history for _ in range(2))
    assert [row._replace(seconds=0) for row in one] == [row._replace(seconds=0) for row in other]


@pytest.mark.parametrize("stop", [3, 7, 29, 73, 113, "Ctrl-C"])
def test_the_result_is_the_best_network_that_any_island_held(stop, monkeypatch):
    held, apply = [], Division._apply

    def watched(division, patch):
        gain = apply(division, patch)
        if len(division.network.scores) == 150:  # and not the toy that loads the kernels
            held.append(division.network.score / division._problem.scored.unit)
        return gain

    monkeypatch.setattr(Division, "_apply", watched)
    limit = (
        {"time_limit": 250, "on_progress": stop_at("", 70)}
        if stop == "Ctrl-C"
        else {"generations": stop}
    )
    result = islands.learn(WIDE, aim="score", divide=True, islands=6, **limit)
    assert islands.score(WIDE, result.arcs) == result.score >= max(held)
