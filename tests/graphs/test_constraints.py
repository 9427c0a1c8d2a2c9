"""Expert knowledge binds every method, and contradictions are refused before the search."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.graphs.dag import arcs_of
from islands.settings.methods import METHODS
from tests.support import (
    ALARM,
    EVOLUTIONARY,
    ISLAND_METHODS,
    briefly,
    coordinator_of,
    is_dag,
    islands_command,
    make_islands,
    random_frame,
    step_all,
)


def collider_frame():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 2000))
    return pd.DataFrame({"A": a, "B": b, "C": a + b})


def random_knowledge(names, seed):
    """Consistent by construction: it all agrees with one hidden order."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(names).tolist()
    neighbours = itertools.pairwise(names)  # the arcs that the data wants
    return {
        "require": [(order[i], order[i + 2]) for i in (0, 2, 5)],
        "forbid": [arc for arc in neighbours if order.index(arc[1]) - order.index(arc[0]) != 2],
        "tiers": [order[:3], order[5:8], order[-2:]],
        "max_parents": 1 + seed % 2,
    }


def assert_obeys(arcs, require=(), forbid=(), tiers=(), max_parents=99):
    tier = {name: number for number, names in enumerate(tiers) for name in names}
    assert is_dag(arcs)
    assert set(require) <= set(arcs)
    assert not set(forbid) & set(arcs)
    assert all(tier[a] <= tier[b] for a, b in arcs if a in tier and b in tier)
    assert max(Counter(child for _, child in arcs).values(), default=0) <= max_parents


@pytest.mark.parametrize("method", METHODS)
def test_knowledge_wins_over_the_data(method):
    knowledge = {"forbid": [("A", "C")], "tiers": [["C"], ["A", "B"]], "max_parents": 1}
    result = islands.learn(collider_frame(), **briefly(method, 50), **knowledge)
    assert len(result.arcs) == 2 or (method == "pc" and result.arcs)
    for network in (result, *result.optima):
        assert_obeys(network.arcs, **knowledge)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", METHODS)
def test_every_graph_in_a_result_obeys(method, seed):
    frame = random_frame(seed, 12)
    knowledge = random_knowledge(list(frame.columns), seed)
    options = briefly(method, 10, ensemble=3, resample_generations=3)
    result = islands.learn(frame, bootstrap=3, threshold=0.3, **options, **knowledge)
    members = result.ensemble.members if result.ensemble else []
    for network in (result, result.confidence.consensus, *members):
        assert_obeys(network.arcs, **knowledge)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", [*ISLAND_METHODS, "speciated"])
def test_every_individual_obeys_after_crossover_mutation_and_migration(method, seed):
    frame = random_frame(seed, 12)
    names = list(frame.columns)
    knowledge = random_knowledge(names, seed)
    group = make_islands(frame, method=method, islands=2, migration_interval=2, **knowledge)
    coordinator = coordinator_of(group)
    checked = 0
    for _ in range(12):
        outboxes = step_all(group, *coordinator.due()[0])
        for dag in [dag for island in group for dag in island.population()[0]]:
            assert_obeys([(names[a], names[b]) for a, b in arcs_of(dag)], **knowledge)
            checked += 1
        coordinator.absorb(outboxes, 0.0)
    assert checked > 10


@pytest.mark.parametrize("method", [*EVOLUTIONARY, "gs", "ges"])
def test_the_result_is_no_worse_than_the_starting_network(alarm, method):
    good = islands.learn(alarm, generations=20, aim="score")
    started = islands.learn(alarm, **briefly(method, 1), score="bic", start=good.arcs, seed=9)
    assert started.score >= good.score


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"require": [("A", "B"), ("B", "C"), ("C", "A")]}, "cycle: 'A' -> 'B' -> 'C' -> 'A'"),
        ({"require": [("A", "A")]}, "cycle: 'A' -> 'A'"),
        ({"require": [("A", "B")], "forbid": [("A", "B")]}, "'A' -> 'B', which is forbidden"),
        ({"require": [("A", "C"), ("B", "C")], "max_parents": 1}, "'A' -> 'C', 'B' -> 'C'"),
        ({"require": [("A", "C")], "tiers": [["C"], ["A"]]}, "from tier 2 back to tier 1"),
        ({"require": [("A", "B")], "start": [("B", "A")]}, "starting arcs.*cycle"),
        ({"start": [("A", "B")], "forbid": [("A", "B")]}, "starting arcs.*forbidden"),
        ({"tiers": [["A"], ["B", "A"]]}, "'A' is in both tier 1 and tier 2"),
        ({"forbid": [("a", "B")]}, "no column 'a', named in forbid. Did you mean 'A'"),
    ],
)
def test_contradictions_are_refused(knowledge, message):
    with pytest.raises(islands.InputError, match=message):
        islands.learn(collider_frame(), **knowledge)


def test_flags_and_the_config_file_say_the_same():
    Path("start.csv").write_text("from,to\nHR,CO\n")
    Path("c.toml").write_text(
        'require = [["BP", "CVP"]]\nforbid = [["HR", "HRBP"]]\ntiers = [["BP", "CO"], ["TPR"]]\n'
        'max-parents = 2\nstart = "start.csv"\n'
    )
    flags = "--require BP CVP --forbid HR HRBP --tier BP,CO --tier TPR --max-parents 2"
    for out, given in (("a", f"{flags} --start start.csv"), ("b", "--config c.toml")):
        islands_command("learn", ALARM, "--generations=20", "--out", out, *given.split())
    by_flags, by_file = map(islands.Result.load, "ab")
    assert (by_flags.config, by_flags.arcs) == (by_file.config, by_file.arcs)
    assert_obeys(by_flags.arcs, [("BP", "CVP")], [("HR", "HRBP")], [["BP", "CO"], ["TPR"]], 2)
