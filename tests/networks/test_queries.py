"""Joint queries, the likeliest state, vague evidence, and filling gaps."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import islands
from islands import InputError, Range
from islands.networks import completion
from islands.networks.inference import junction
from tests.networks.brute_force import joint, matching, posterior
from tests.support import blanked, random_network


def model_and_rows(seed):
    """A network or, for every third seed, a weighted mixture; and its whole joint table."""
    if seed % 3:
        network = random_network(seed, 7, zeros=0.2 * (seed % 2))
        return network, joint(network)
    members, weights = [random_network(seed + i, 7, most_states=2) for i in range(3)], [1, 2, 5]
    tables = [
        joint(member).eval(f"p = p * {w}") for member, w in zip(members, weights, strict=True)
    ]
    return islands.Ensemble(members, weights=weights), pd.concat(tables)


def some_evidence(model, seed):
    """It is possible. Some of it is a set of states."""
    rng, row = np.random.default_rng(seed), model.sample(1, seed).iloc[0]
    names = rng.permutation(model.variables)[: rng.integers(5)].tolist()
    return {
        name: [row[name], model.states[name][-1]] if rng.random() < 0.5 else row[name]
        for name in names
    }


@pytest.mark.parametrize("seed", range(24))
def test_marginals_joints_and_likeliest_states_match_brute_force(seed):
    model, rows = model_and_rows(seed)
    evidence = some_evidence(model, seed)
    for name, ours in model.marginals(evidence=evidence).items():
        expected = dict.fromkeys(ours, 0) | posterior(rows, name, evidence)
        assert ours == pytest.approx(expected, abs=1e-9)
    chosen = np.random.default_rng(seed + 99).permutation(model.variables).tolist()
    for targets in chosen[:2], chosen[:4], chosen:
        expected, ours = posterior(rows, targets, evidence), model.joint(targets, evidence)
        assert ours == pytest.approx(dict.fromkeys(ours, 0) | expected, abs=1e-9)
        best = model.most_probable(targets, evidence)
        assert (list(best), best.exact) == (targets, True)
        assert best.probability == pytest.approx(max(expected.values()))
        assert best.probability == pytest.approx(expected[tuple(best.values())])


@pytest.mark.parametrize("seed", range(6))
def test_where_a_tree_is_too_large_the_answers_come_another_way(seed, monkeypatch, caplog):
    model, rows = model_and_rows(seed)
    evidence = {"v03": model.sample(1, seed)["v03"][0]}
    expected = model.marginals(evidence=evidence)
    monkeypatch.setattr(junction, "_MOST_CELLS", 0)
    monkeypatch.setattr(completion, "_FEW_COMBINATIONS", 1)
    for name, ours in model.marginals(evidence=evidence).items():
        assert ours == pytest.approx(expected[name])
    found = model.most_probable(evidence=evidence)
    assert not found.exact
    assert "a likelier one may exist" in caplog.text
    chances, own = posterior(rows, list(found), evidence), tuple(found.values())
    assert found.probability == pytest.approx(chances[own])
    near = [p for states, p in chances.items() if np.not_equal(states, own).sum() == 1]
    assert found.probability >= max(near) - 1e-12


def test_the_likeliest_state_of_thousands_of_variables_keeps_its_logarithm():
    coins = range(3000)
    network = islands.Network.from_tables(
        dict.fromkeys(coins, "ht"), {}, dict.fromkeys(coins, (0.4, 0.6))
    )
    found = network.most_probable()
    assert (set(found.values()), found.probability) == ({"t"}, 0)
    assert found.log_probability == pytest.approx(3000 * math.log(0.6))
    with pytest.raises(InputError, match="have over 65,536 combinations"):
        network.joint(coins)


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    age = rng.normal(50, 10, 2000)
    pressure = 80 + age + rng.normal(0, 10, 2000)
    ill = np.where(rng.logistic(size=2000) < (pressure - 130) / 10, "yes", "no")
    return pd.DataFrame({"age": age, "pressure": pressure, "ill": ill, "grade": age // 20})


ARCS = [("age", "pressure"), ("pressure", "ill")]


@pytest.mark.parametrize("ends", [(40, 60), (-math.inf, 35), (150, math.inf), (-60, -59)])
def test_a_range_truncates_a_normal_however_far_out(patients, ends):
    network = islands.fit(patients[["age", "pressure"]], ARCS[:1], numbers="continuous")
    mean, sd = (network.query("age")[key] for key in ("mean", "sd"))
    expected = stats.truncnorm(*(np.array(ends) - mean) / sd, mean, sd)
    found = network.marginals(evidence={"age": Range(*ends)})
    assert found["age"]["mean"] == pytest.approx(expected.mean(), abs=0.05)
    assert found["age"]["97.5%"] == pytest.approx(expected.ppf(0.975), abs=0.2)
    at_mean = network.query("pressure", {"age": expected.mean()})["mean"]
    assert found["pressure"]["mean"] == pytest.approx(at_mean, abs=0.05)


@pytest.mark.parametrize("transform", ["none", "rank"])
def test_ranges_and_sets_on_a_mixed_network_match_rejection_sampling(patients, transform):
    arcs = [*ARCS, ("grade", "age")]
    network = islands.fit(patients, arcs, numbers="continuous", transform=transform)
    kept = network.sample(400_000).query("45 <= age <= 70 and pressure >= 135 and grade in [2, 3]")
    evidence = {"age": Range(45, 70), "pressure": Range(135), "grade": [2, 3]}
    shares = kept.value_counts(["ill", "grade"], normalize=True).to_dict()
    joint = network.joint(["ill", "grade"], evidence)
    assert joint == pytest.approx(dict.fromkeys(joint, 0) | shares, abs=0.01)
    assert network.query("age", evidence)["mean"] == pytest.approx(kept.age.mean(), abs=0.1)
    assert tuple(network.most_probable(["ill", "grade"], evidence).values()) == next(iter(shares))


def test_all_marginals_of_a_gaussian_network_equal_single_queries():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 6)) @ rng.normal(size=(6, 6)))
    arcs = [(0, 2), (1, 2), (2, 3), (1, 4), (3, 4)]
    members = [islands.fit(frame, some, numbers="continuous") for some in (arcs, arcs[1:])]
    for model in members[0], islands.Ensemble(members, weights=[1, 3]):
        for name, ours in model.marginals(evidence={3: 1.5}).items():
            assert ours.exact
            assert ours == pytest.approx(model.query(name, {3: 1.5}))


def test_a_range_stands_for_bins_or_for_states_that_are_numbers(patients):
    network = islands.fit(patients, [*ARCS, ("grade", "ill")], cuts={"age": [40, 50, 60]})
    ask = lambda **evidence: network.query("ill", evidence)  # noqa: E731
    assert ask(age=Range(40, 60)) == ask(age=["(40, 50]", "(50, 60]"])
    assert ask(age=Range(60)) == pytest.approx(ask(age=61))
    assert ask(grade=Range(1, 2)) == ask(grade={1, 2}) != ask(grade=1)


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"age": Range(45, 60)}, "must end at its cuts: 40.0, 60.0"),
        ({"age": [40, 60]}, "give a range, or a list of its states"),
        ({"grade": (1, 3)}, "give a range"),
        ({"pressure": [120, 130, 140]}, "give a range; got"),
        ({"pressure": Range(120, 120)}, "no width"),
        ({"grade": Range(7, 9)}, "leaves 'grade' no state"),
        ({"ill": []}, "leaves 'ill' no state"),
        ({"ill": Range(0, 1)}, "are no numbers"),
        ({"ill": ["yes", None]}, "a gap among its states"),
        ({"ill": ["yes", "maybe"]}, "no state 'maybe'"),
    ],
)
def test_vague_evidence_that_could_be_misread_is_refused(patients, evidence, message):
    network = islands.fit(patients, ARCS, cuts={"age": [40, 60]}, continuous="pressure")
    with pytest.raises(InputError, match=message):
        network.query("grade", evidence)


def test_other_mistakes_are_named(patients):
    network = islands.fit(patients, ARCS, numbers="continuous")
    for call, message in [
        (lambda: Range(2, 1), "the lower first"),
        (lambda: Range("1", 2), "two numbers"),
        (lambda: Range(math.nan), "two numbers"),
        (lambda: network.do({"age": Range(1, 2)}), "needs one value"),
        (lambda: network.joint(["ill", "age"]), "'age' is continuous"),
        (lambda: network.joint(["ill", "ill"]), "only once"),
        (lambda: network.most_probable([]), "at least one"),
        (lambda: network.do({"age": 5}).query("ill", {"age": Range(6)}), "impossible"),
        (lambda: islands.Ensemble([network], weights=[1, 2]), "as many weights"),
        (lambda: islands.Ensemble([network], weights=[0]), "above 0"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_state_that_was_a_tuple_is_still_one_state():
    network = islands.fit(
        pd.DataFrame({"a": [(1, 2), (3, 4)] * 2, "b": list("xyxy")}), [("a", "b")], smoothing=1
    )
    assert network.query("b", {"a": (1, 2)})["x"] == pytest.approx(0.75)


def test_weights_are_saved_and_shape_samples_and_effects():
    asia = islands.load("asia")
    mixture = islands.Ensemble([asia, asia.do({"lung": "no"})], weights=[1, 3])
    mixture.save("e.json")
    assert islands.load("e.json") == mixture != islands.Ensemble(mixture.members)
    assert (mixture.sample(40_000).lung == "yes").mean() == pytest.approx(0.055 / 4, abs=0.003)
    found = islands.effect(mixture, "smoke", "no", "yes", "lung", "yes")
    assert (found.effect, found.path_share) == pytest.approx((0.09 / 4, 0.25))


@pytest.mark.parametrize("seed", range(3))
def test_gaps_are_drawn_from_their_joint_posterior(seed):
    model, rows = model_and_rows(seed)
    row = model.sample(1, seed).astype(object)
    gaps, evidence = model.variables[:3], row.iloc[0, 3:].to_dict()
    row[gaps] = None
    drawn = model.fill(row.loc[[0] * 8000], draw=True, seed=seed)
    expected = posterior(rows, gaps, evidence)
    shares = dict.fromkeys(expected, 0) | drawn.value_counts(gaps, normalize=True).to_dict()
    assert shares == pytest.approx(expected, abs=0.02)
    assert matching(rows, model.fill(row).iloc[0].to_dict()).p.sum() > 0


def test_filling_changes_only_the_gaps(patients):
    network = islands.fit(patients, ARCS, numbers="continuous", drop="grade")
    holed = blanked(patients, 0.2).astype({"age": float, "pressure": float, "ill": "category"})
    holed.index += 100
    filled = network.fill(holed)
    pd.testing.assert_frame_equal(filled.mask(holed.isna()), holed)
    assert filled.isna().any().to_dict() == dict.fromkeys(holed, False) | {"grade": True}
    lacking = holed[holed.age.isna() & holed.pressure.notna()]
    expected = network.predict(lacking, "age")
    assert filled.age[lacking.index].tolist() == pytest.approx(expected.tolist())
    spreads = (network.fill(holed.assign(age=None), draw).age.std() for draw in (False, True))
    assert next(spreads) < 8 < 9.5 < next(spreads) < 10.5


def test_a_file_is_filled_with_its_other_columns_as_they_were(patients, tmp_path):
    network = islands.fit(patients, ARCS, cuts={"age": [50]}, continuous="pressure")
    text = "id;age;pressure;ill\n007;61,5;NA;yes\n008;;101,5;?\n"
    (tmp_path / "t.csv").write_text(text)
    filled = network.fill(tmp_path / "t.csv", na="?")
    assert filled.drop(columns="pressure").to_dict("list") == (
        {"id": ["007", "008"], "age": [61.5, "<=50"], "ill": ["yes", "no"]}
    )
    assert filled.pressure[0] > 135 > filled.pressure[1] == 101.5


def test_an_impossible_row_is_named_by_its_place_in_the_table():
    rows = pd.DataFrame({"lung": ["no", "yes"], "either": "no", "xray": ["no", None]})
    with pytest.raises(InputError, match="Data row 2 is impossible"):
        islands.load("asia").fill(rows)
