import itertools
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest

import islands
from scripts.inference import for_pyagrum
from tests.networks.brute_force import joint, matching, posterior
from tests.support import blanked, random_network

COIN, COPY, NOISY = [0.5, 0.5], [[1, 0], [0, 1]], [[0.9, 0.1], [0.2, 0.8]]


def binary(parents, tables):
    return islands.Network.from_tables(dict.fromkeys(tables, (0, 1)), parents, tables)


@pytest.mark.parametrize("seed", range(12))
def test_posteriors_predictions_and_likelihoods_match_brute_force(seed):
    network = random_network(seed, 7, zeros=0.2 * (seed % 2))
    everything, target = joint(network), network.variables[seed % 7]
    rows = blanked(network.sample(12, seed), 0.15 + seed / 20, seed).dropna(how="all")
    predicted, likelihood = network.predict_proba(rows, target), 0
    for index, row in rows.iterrows():
        evidence = row.drop(target).dropna().to_dict()
        expected = pytest.approx(posterior(everything, target, evidence), abs=1e-9)
        assert network.query(target, evidence) == expected
        assert predicted.loc[index].to_dict() == expected
        likelihood += math.log(matching(everything, row.dropna().to_dict()).p.sum())
    assert network.log_likelihood(rows) == pytest.approx(likelihood, abs=1e-9)


@pytest.mark.parametrize("name", ["alarm", "insurance"])
def test_posteriors_match_pyagrum(name):
    network = islands.load(name)
    network.save("n.bif")
    theirs, read = for_pyagrum(network), pyagrum.loadBN("n.bif")
    for variable in network.variables:  # its reader has single precision only
        assert (read.cpt(variable).reorganize(theirs.cpt(variable).names)).toarray() == (
            pytest.approx(theirs.cpt(variable).toarray(), abs=1e-6)
        )
    for _, row in blanked(network.sample(8), 0.7).iterrows():
        evidence, engine = row.dropna().to_dict(), pyagrum.LazyPropagation(theirs)
        engine.setEvidence(evidence)
        for target, ours in network.marginals(evidence=evidence).items():
            assert list(ours.values()) == pytest.approx(engine.posterior(target).tolist(), abs=1e-9)


def test_many_rows_with_their_own_gaps_get_the_answers_of_single_queries():
    network = islands.load("alarm")
    rows = blanked(network.sample(3000), 0.5)
    predicted = network.predict_proba(rows, "INTUBATION")
    for index in range(0, 3000, 200):
        evidence = rows.loc[index].drop("INTUBATION").dropna().to_dict()
        assert predicted.loc[index].to_dict() == pytest.approx(
            network.query("INTUBATION", evidence)
        )


def test_a_mixture_weighs_its_members_by_the_evidence():
    members = [random_network(seed, 5, most_states=2) for seed in range(3)]
    everything, ensemble = pd.concat(map(joint, members)), islands.Ensemble(members)
    evidence = {"v01": "a", "v03": "b"}
    assert ensemble.query("v00", evidence) == pytest.approx(posterior(everything, "v00", evidence))
    chance = matching(everything, evidence).p.sum() / 3
    assert ensemble.log_likelihood(pd.DataFrame([evidence])) == pytest.approx(math.log(chance))
    assert len(matching(ensemble.sample(20_000), evidence)) / 20_000 == pytest.approx(
        chance, abs=0.015
    )


def test_samples_follow_the_network_and_the_seed():
    network = random_network(1, 4)
    drawn = network.sample(50_000, seed=3)
    expected = joint(network).set_index(network.variables).p
    assert (drawn.astype(str).value_counts() / 50_000 - expected).abs().max() < 0.008
    assert drawn.equals(network.sample(50_000, seed=3))
    assert not drawn.equals(network.sample(50_000, seed=4))


def test_an_intervention_cuts_the_arcs_into_its_variable():
    network = binary({"b": "a", "c": "b"}, {"a": COIN, "b": NOISY, "c": NOISY})
    assert network.query("a", {"b": 1})[1] == pytest.approx(8 / 9)
    assert network.do({"b": 1}).query("a")[1] == pytest.approx(0.5)
    assert network.do({"b": 1}).query("c")[1] == pytest.approx(0.8)


def test_impossible_evidence_is_an_error():
    network = binary({"b": "a", "c": "b"}, {"a": COIN, "b": COPY, "c": NOISY})
    with pytest.raises(islands.InputError, match="The evidence is impossible"):
        network.query("c", {"a": 0, "b": 1})
    with pytest.raises(islands.InputError, match="Data row 2 is impossible"):
        network.predict(pd.DataFrame({"a": [0, 0], "b": [0, 1]}), "c")


def test_an_unknown_label_is_named_or_taken_as_a_gap():
    frame = pd.DataFrame({"colour": ["red", "blue", "red"], "size": [1, 2, 1]})
    network, green = islands.fit(frame, [("colour", "size")]), pd.DataFrame({"colour": ["green"]})
    with pytest.raises(islands.InputError, match=r"'colour' has no state 'green'.*'blue', 'red'"):
        network.predict(green, "size")
    as_gap = network.predict_proba(green, "size", unknown="gap")
    assert as_gap.loc[0].to_dict() == pytest.approx(network.query("size"))


def test_all_marginals_of_a_long_chain():
    chain = binary(
        {i: [i - 1] for i in range(1, 200)}, {0: COIN} | dict.fromkeys(range(1, 200), NOISY)
    )
    marginals = chain.marginals()
    assert all(each.exact for each in marginals.values())
    assert marginals[199][0] == pytest.approx(2 / 3)


def test_thousands_of_unlikely_findings_do_not_underflow():
    rare = [[0.999, 0.001], [0.998999, 0.001001]]
    leaves = range(1, 2001)
    star = binary({leaf: [0] for leaf in leaves}, {0: COIN} | dict.fromkeys(leaves, rare))
    odds = 1.001**2000
    assert star.query(0, dict.fromkeys(leaves, 1))[1] == pytest.approx(odds / (1 + odds))


def test_a_query_that_is_too_wide_is_sampled_and_says_so(caplog):
    pairs = {f"{a}-{b}": [a, b] for a, b in itertools.combinations(range(30), 2)}
    weak = [[[0.5, 0.5], [0.5, 0.5]], [[0.5, 0.5], [0.499, 0.501]]]
    network = binary(pairs, dict.fromkeys(range(30), COIN) | dict.fromkeys(pairs, weak))
    answer = network.query(0, dict.fromkeys(pairs, 1))
    weights = {k: math.comb(30, k) * 1.002 ** math.comb(k, 2) for k in range(31)}
    expected = sum(k / 30 * weight for k, weight in weights.items()) / sum(weights.values())
    assert not answer.exact
    assert "is approximate" in caplog.text
    assert answer[1] == pytest.approx(expected, abs=0.004)


def test_unseen_configurations_are_uniform_unless_smoothed():
    frame = pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 0, 1, 1], "C": list("xyyz")})
    arcs = [("A", "C"), ("B", "C")]
    plain = islands.fit(frame, arcs, smoothing=0).probabilities("C").reshape(4, 3)
    assert plain == pytest.approx(np.array([[3, 3, 0], [2, 2, 2], [2, 2, 2], [0, 3, 3]]) / 6)
    assert islands.fit(frame, arcs, smoothing=1).probabilities("C")[0, 0] == pytest.approx(
        [0.4, 0.4, 0.2]
    )


def test_a_table_too_large_to_fit_is_named_first():
    frame = pd.DataFrame(dict.fromkeys(range(13), range(10)))
    with pytest.raises(islands.InputError, match="table of 12 would have 10,000,000,000,000 cells"):
        islands.fit(frame, [(parent, 12) for parent in range(12)], numbers="bins")


def test_accuracy_and_goods_reward():
    Path("rows.csv").write_text("a,b\n0,0\n1,0\n1,1\n")
    figures = binary({"b": "a"}, {"a": COIN, "b": NOISY}).evaluate("rows.csv", "b")
    assert figures["accuracy"] == pytest.approx(2 / 3)
    assert figures["information_reward"] == pytest.approx(3 + math.log2(0.9 * 0.2 * 0.8))


def test_a_row_of_a_frame_is_evidence():
    asia = islands.load("asia")
    row = asia.sample(1).drop(columns="lung").iloc[0]
    assert asia.query("lung", row) == asia.query("lung", row.to_dict())
    assert asia.do(row[:1]) == asia.do(row[:1].to_dict())
