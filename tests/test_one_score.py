"""One score for labels and numbers, which unrelated columns and seeds do not move."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import islands
from islands.preparation.prepare import prepared_table
from islands.search.exhaustive import best_network
from islands.search.problem import make_problem
from islands.settings.methods import make_settings
from scripts.real_tables import edges_of
from scripts.synthetic import Sample, linear_sample, published_network, with_measurements
from tests.support import INPUTS


def learned(rows, **settings):
    return islands.learn(rows, address="none", **settings)


def shape_of(rows, name):
    table = prepared_table(rows, noticing=True)
    return table.variables[table.names.index(name)].shape


def noise(rows, seed=0):
    return np.random.default_rng([seed, 99]).normal(size=len(rows))


def sample_of(name, rows):
    network = published_network(name)
    return Sample(network.sample(rows, 1).astype(str), network.arcs)


def errors(sample):
    return islands.compare(learned(sample.frame), sample.arcs).cpdag_distance


@pytest.mark.parametrize("name", ["alarm", "insurance", "hailfinder"])
def test_a_column_of_noise_changes_no_edge_among_labels(name):
    rows = sample_of(name, 2000).frame
    assert edges_of(learned(rows.assign(noise=noise(rows)))) == edges_of(learned(rows))


def test_measurements_that_follow_the_labels_add_few_errors():
    alone = sample_of("alarm", 5000)
    assert errors(with_measurements(alone, 6, seed=3)) <= errors(alone) + 3


def parity(inputs, rows=2000):
    rng = np.random.default_rng(0)
    coins = rng.integers(2, size=(rows, inputs))
    frame = pd.DataFrame(coins, columns=list("abc"[:inputs]))
    x = rng.normal(size=rows)
    odds = np.exp(5 * (coins.sum(axis=1) % 2) - 2.5 + x)
    return frame.assign(x=x, y=1 * (rng.random(rows) < odds / (1 + odds)))


@pytest.mark.parametrize("others", [0, 20])
def test_an_exclusive_or_is_found_beside_numbers(others):
    rows = parity(2).drop(columns="x")
    rows = rows.assign(**{f"n{seed}": noise(rows, seed) for seed in range(1 + others)})
    arcs = learned(rows).arcs
    assert len(arcs) == 2
    assert {name for arc in arcs for name in arc} == {"a", "b", "y"}


@pytest.mark.parametrize("inputs", [2, 3])
def test_the_fit_keeps_an_interaction_of_labels_beside_a_number(inputs):
    rows = parity(inputs)
    network = learned(rows, tiers=[list(rows)[:-1], ["y"]]).network
    assert {parent for parent, child in network.arcs if child == "y"} == set(rows) - {"y"}
    for _, row in rows.drop(columns=["x", "y"]).drop_duplicates().iterrows():
        chance = network.query("y", row.to_dict() | {"x": 0.0})[1]
        assert chance == pytest.approx(0.92 if row.sum() % 2 else 0.08, abs=0.06)


def test_a_label_is_not_tied_to_a_number_that_only_shares_its_interaction():
    rows = parity(2, 5000).drop(columns="x")
    rows["z"] = np.where((rows.a + rows.b) % 2 == (np.arange(5000) % 50 > 0), "p", "q")
    rows["m"] = 2.0 * (rows.z == "p") + noise(rows)
    assert [*filter(lambda edge: "m" in edge, edges_of(learned(rows)))] == [frozenset("mz")]


def scales(rows, count):
    rng, last, columns = np.random.default_rng(1), 0, {}
    for index in range(count):
        last = 0.8 * last + 0.6 * rng.normal(size=rows)
        columns[f"item_{index}"] = 1 + np.digitize(last, [-1.2, -0.4, 0.4, 1.2])
    return pd.DataFrame(columns)


def test_scales_raise_the_price_of_their_own_pairs_alone():
    rows = scales(20_000, 8)
    rows = rows.assign(x=noise(rows), y=0.15 * noise(rows) + noise(rows, 1))
    chain = {frozenset((f"item_{index}", f"item_{index + 1}")) for index in range(7)}
    assert edges_of(learned(rows)) == chain | {frozenset("xy")}


def test_many_closely_tied_scales_are_still_joined():
    rng = np.random.default_rng(0)
    items = np.digitize(rng.normal(size=(3000, 1)) + 0.3 * rng.normal(size=(3000, 40)), [0, 1, 1.5])
    arcs = learned(pd.DataFrame(items).add_prefix("item_")).arcs
    assert len({name for arc in arcs for name in arc}) == 40


@pytest.mark.parametrize("seed", range(5))
def test_a_treatment_is_joined_to_the_scales_that_it_moves_together(seed):
    rng = np.random.default_rng(seed)
    treated = rng.permutation(240) % 2
    pain = rng.normal(size=240) - 0.9 * treated
    answers = np.digitize(pain[:, None] + 0.4 * rng.normal(size=(240, 6)), [0, 0.5, 1, 1.5])
    result = learned(pd.DataFrame(answers).add_prefix("pain_at_").assign(treated=treated))
    assert sum("treated" in arc for arc in result.arcs) == 1


def test_arms_that_are_coded_1_to_4_are_not_a_line():
    rows = pd.read_csv(INPUTS / "coded-arms.csv.gz")
    means = rows.groupby("diet").weight.mean()
    answer = islands.effect(learned(rows, tiers=[["diet"], ["weight"]]), "diet", 1, 3, "weight")
    assert answer.effect == pytest.approx(means[3] - means[1], abs=0.5)


@pytest.mark.parametrize("values", [5, 7, 9, 12, 19, 21, 30])
def test_one_test_tells_scales_from_codes_at_any_number_of_values(values):
    rng = np.random.default_rng(values)
    x = rng.integers(values, size=3000)
    zigzag = np.arange(values) * (-1) ** np.arange(values) / values
    rising = pd.DataFrame({"x": 1 + x, "y": 2 * x / values + rng.normal(size=3000)})
    assert shape_of(rising, "x")
    assert not shape_of(rising.assign(y=zigzag[x] + rng.normal(size=3000)), "x")


def test_few_rows_make_no_scale():
    rng = np.random.default_rng(0)
    x = np.arange(24) % 4 + 1
    tables = (pd.DataFrame({"x": x, "y": rng.normal(size=5)[x] + noise(x, n)}) for n in range(30))
    assert sum(bool(shape_of(rows, "x")) for rows in tables) <= 2


def test_a_scale_is_one_whatever_else_the_table_holds():
    rows = scales(1000, 3)
    labels = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (1000, 30))).add_prefix("v")
    for table in rows, rows.join(labels), rows.join(labels).assign(noise=noise(rows)):
        assert shape_of(table, "item_1") == "ordered"


def small_table(seed, rows=150):
    return linear_sample(10, 5, rows, seed, discrete=0.4).frame


@pytest.mark.parametrize("seed", range(3))
def test_on_a_small_table_the_seed_changes_nothing_and_the_result_is_proven(seed):
    results = [learned(small_table(seed), seed=each) for each in range(3)]
    assert all(result.proven and result.arcs == results[0].arcs for result in results)
    assert islands.score(small_table(seed), results[0].arcs, aim="structure") == results[0].score


@pytest.mark.parametrize(
    "stated", [{}, {"max_parents": 1}, {"require": [("v0", "v1")], "forbid": [("v2", "v3")]}]
)
@pytest.mark.parametrize("discrete", [0, 0.5, 1])
def test_the_proven_network_is_the_best_of_every_order(stated, discrete):
    table = prepared_table(linear_sample(5, 3, 300, 2, discrete).frame, noticing=True)
    problem = make_problem(table, make_settings(stated, table.shape))
    rules, most = problem.constraints.rules.matrix(), problem.constraints.most_parents

    def best_family(child, earlier):
        sets = ([p for i, p in enumerate(earlier) if n >> i & 1] for n in range(1 << len(earlier)))
        needed = set(np.flatnonzero(rules[child] == 2))
        legal = (s for s in sets if len(s) <= most and rules[child, s].all() and needed <= set(s))
        return max((problem.scored.exact_score(child, s) for s in legal), default=-(10**30))

    orders = permutations(range(5))
    best = max(sum(best_family(v, order[:i]) for i, v in enumerate(order)) for order in orders)
    arcs, score = best_network(problem)
    parents = ([parent for parent, child in arcs if child == each] for each in range(5))
    assert best == score == sum(map(problem.scored.exact_score, range(5), parents))


def test_only_what_was_proven_says_so(tmp_path):
    rows = small_table(0)
    learned(rows, out=tmp_path / "run")
    result = islands.Result.load(tmp_path / "run")
    assert result.proven
    assert "every network to be tried" in (tmp_path / "run/report.html").read_text("utf-8")
    assert not learned(rows.mask(np.eye(*rows.shape) > 0)).proven
    assert not learned(linear_sample(17, 2, 100).frame).proven


def test_the_seed_does_not_choose_among_copies_of_a_label():
    rows = sample_of("child", 1000).frame
    rows["Twin"] = rows["Disease"].str.upper()
    found = [edges_of(learned(rows, seed=seed)) for seed in range(3)]
    assert found[0] == found[1] == found[2]
    assert [edge for edge in found[0] if "Twin" in edge] == [frozenset(("Disease", "Twin"))]
    early = learned(rows, tiers=[["Twin"], [name for name in rows if name != "Twin"]])
    assert all(child != "Twin" for _, child in early.arcs)


@pytest.mark.parametrize("count", [7, 9])
def test_a_label_keeps_its_required_parents_however_large_their_table(count):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.choice(list("abcdef"), (600, 1 + count))).add_prefix("v")
    required = {(f"v{index}", f"v{count}") for index in range(count)}
    result = learned(rows.assign(x=noise(rows)), require=sorted(required))
    assert required <= set(result.arcs)
    assert result.score > -10_000 * count
