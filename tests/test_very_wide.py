"""Tables too wide to hold anything for each pair of columns. Most tests lower that threshold."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest

import islands
from islands.evolution.archipelago import ThreadArchipelago
from islands.evolution.loop import IslandSearch
from islands.graphs.constraints import make_constraints
from islands.graphs.dag import arcs_of, dag_from_arcs
from islands.graphs.equivalence import Equivalence
from islands.preparation.prepare import prepared_table
from islands.search.scored_tables import scored_table
from islands.settings.methods import make_settings
from islands.tables import Table, Variable
from scripts.synthetic import linear_sample, random_network_sample
from tests.support import outcome

MIXED = linear_sample(120, 3, 600, discrete=0.2)


@pytest.fixture
def lean(monkeypatch):
    monkeypatch.setattr("islands.settings.aims.MOST_PAIRED", 100)


def test_a_lean_table_scores_as_a_full_one_does(monkeypatch):
    table, settings = prepared_table(MIXED.frame), make_settings({"aim": "score"})
    full = scored_table(table, settings)
    monkeypatch.setattr("islands.settings.aims.MOST_PAIRED", 100)
    lean, rng = scored_table(table, settings), np.random.default_rng(0)
    assert lean.lean
    assert not lean.moments.correlations.size
    for size in rng.integers(6, size=50):
        members = rng.permutation(120)[: size + 1]
        own = lean.exact_score(members[0], members[1:]) / lean.unit
        assert own == pytest.approx(full.exact_score(members[0], members[1:]) / full.unit, abs=0.05)
        part = lean.part(members)[0]
        assert part.exact_score(0, range(1, size + 1)) / part.unit == pytest.approx(own, abs=1e-6)


def test_the_closest_are_those_that_least_squares_leaves_most_correlated(lean):
    frame = linear_sample(120, 6, 300).frame
    scored = scored_table(prepared_table(frame), make_settings({"aim": "score"}))
    cells, wanted = frame.to_numpy(), ~np.eye(120, dtype=bool)[:20]
    given = [[30 + child, 60 + child] for child in range(20)]
    for child, found in enumerate(scored.closest(np.arange(20), given, wanted, 3)[0]):
        known = cells[:, given[child]]
        left = cells[:, child] - known @ np.linalg.lstsq(known, cells[:, child])[0]
        assert found == np.argsort(-abs(left @ cells) * wanted[child])[:3].tolist()


@pytest.mark.parametrize("count", [2, 5])
def test_it_passes_the_generating_network(lean, count):
    frame, arcs = linear_sample(200, 4, 800)
    result = islands.learn(frame, address="none", islands=count)
    assert result.score >= islands.score(frame, arcs, aim="structure") - 1
    assert result.score == pytest.approx(islands.score(frame, result.arcs, aim="structure"))


def test_one_island_needs_longer_and_comes_within_the_price_of_an_arc(lean):
    frame, arcs = linear_sample(200, 4, 800)
    result = islands.learn(frame, address="none", islands=1, generations=600)
    price = np.log(800) / 2 + np.log(200)
    assert result.score >= islands.score(frame, arcs, aim="structure") - price


def test_constraints_hold_among_labels_and_gaps(lean):
    frame = MIXED.frame.mask(np.random.default_rng(0).random(MIXED.frame.shape) < 0.01)
    require, forbid = [MIXED.arcs[0][::-1]], MIXED.arcs[5:40]
    free = [name for name in frame if name not in require[0]]
    tiers = [free[60:], free[:30]]
    result = islands.learn(frame, address="none", require=require, forbid=forbid, tiers=tiers)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(result.arcs))
    assert set(require) <= set(result.arcs)
    assert not set(forbid) & set(result.arcs)
    assert not any(parent in tiers[1] and child in tiers[0] for parent, child in result.arcs)
    assert len(result.arcs) > 100


def test_a_run_extended_step_by_step_is_the_run_made_at_once(lean):
    islands.learn(MIXED.frame, address="none", generations=2, out="run")
    for generations in (9, 70, 150):
        stepped = islands.resume("run", data=MIXED.frame, generations=generations, address="none")
    assert outcome(stepped) == outcome(islands.learn(MIXED.frame, address="none", generations=150))


def test_a_discrete_one_is_learned_too(lean):
    frame, arcs = random_network_sample(150, 600)
    result = islands.learn(frame, address="none", aim="score", generations=1500)
    assert result.score > islands.score(frame, arcs)


@pytest.mark.parametrize("given", [{"method": "gs"}, {"aim": "prediction"}, {"lags": 0}])
def test_what_needs_every_pair_is_refused(lean, given):
    with pytest.raises(islands.InputError, match=r"has 120 columns; .* the limit is"):
        islands.learn(MIXED.frame, address="none", **given)


def test_constraints_on_the_widest_table_take_little_memory():
    variables = tuple(Variable(f"v{i:06}", (0, 1)) for i in range(100_000))
    table = Table(variables, np.zeros((100_000, 2), np.uint16), np.ones(2, np.int64))
    given = {"require": [("v099999", "v070000")], "forbid": [("v000001", "v000002")]}
    tracemalloc.start()
    constraints = make_constraints(table, make_settings(given))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 27
    assert arcs_of(constraints.required).tolist() == [[99_999, 70_000]]
    assert [constraints.rules.on(*arc) for arc in [(1, 2), (2, 1), (2, 2)]] == [0, 1, 0]


def test_numbers_of_variables_past_16_bits_keep_their_class():
    arcs = [(70_000, 3), (4464, 3), (3, 99_999)]  # 4464 is 70,000 in 16 bits
    assert sorted(map(tuple, arcs_of(dag_from_arcs(arcs, 100_000)).tolist())) == sorted(arcs)
    assert sorted(Equivalence(100_000).cpdag(arcs).arcs()) == sorted(arcs)


@pytest.mark.slow
def test_arcs_are_found_past_16_bits():
    """Constant columns cost the search nothing, and so make a cheap table of that width."""
    frame, arcs = linear_sample(12, 2, 300)
    own = prepared_table(frame.add_prefix("z"))
    blank = tuple(Variable(f"a{i:05}", (), continuous=True) for i in range(66_000))
    table = Table(blank + own.variables, np.pad(own.codes, ((66_000, 0), (0, 0))), own.counts)
    settings = make_settings({"penalty": 2, "islands": 2, "generations": 25})
    search = IslandSearch(table, settings, ThreadArchipelago())
    search.run()
    found = [(a[1:], b[1:]) for a, b in table.named(search.findings().best.arcs)]
    assert islands.score(frame, found, penalty=2) >= islands.score(frame, arcs, penalty=2) - 0.1
