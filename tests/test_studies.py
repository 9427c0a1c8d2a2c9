"""Effects that are measured on the rows, and the check of a graph against them."""

import json
import pickle
from itertools import combinations, permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import islands
from islands.causal.identifying.adjustment import best_for_given
from islands.graphs.paths import is_adjustment_set, parents_in
from scripts.synthetic import SHAPES, STUDIES, shaped_sample, simulated_study
from tests.support import blanked, random_network

QUESTION = "x", 0, 1, "y"


def learned(rows, **settings):
    return islands.learn(rows, address="none", generations=2, **settings)


@pytest.fixture(scope="module")
def study():
    return simulated_study("straight", 1500, 0)[:2]


@pytest.mark.parametrize("name", STUDIES)
def test_a_known_effect_is_found(name):
    rows, tiers, truth = simulated_study(name, 3000, 1)
    found = islands.effect(learned(rows, tiers=tiers), *QUESTION, level=0.999)
    assert found.low < truth < found.high < found.low + 0.4
    assert (found.identified, found.adjustment_set) == (True, ["a", "b", "c", "idle"])


def test_an_effect_is_measured_even_if_the_search_left_its_arcs_out(study):
    rows, tiers = study
    found = islands.effect(learned(rows, tiers=tiers, max_parents=0), *QUESTION)
    design = np.column_stack([rows[["x", "a", "b", "c", "idle"]], np.ones(len(rows))])
    slopes, [squares], *_ = np.linalg.lstsq(design, rows.y)
    error = np.sqrt(squares / (len(rows) - 6) * np.linalg.inv(design.T @ design)[0, 0])
    assert (found.path_share, found.effect) == (0, pytest.approx(slopes[0], abs=0.01))
    assert found.high - found.low == pytest.approx(2 * 1.645 * error, rel=0.08)
    ratio = (slopes[0] / error) ** 2 / (len(rows) - 6)
    assert found.robustness.value == pytest.approx(
        ((ratio**2 + 4 * ratio) ** 0.5 - ratio) / 2, rel=0.1
    )
    assert found.robustness.strongest == "a"


def test_among_many_candidates_those_that_predict_either_end_are_kept(study):
    rows, tiers = study
    idle = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 80))).add_prefix("z")
    result = learned(rows[:300].join(idle), tiers=[[*tiers[0], *idle], *tiers[1:]])
    found = islands.effect(result, *QUESTION, level=0.99)
    assert {"a", "c"} <= {*found.adjustment_set} and len(found.adjustment_set) < 25
    assert found.low < 1 < found.high


def test_weights_counts_gaps_and_subgroups_are_respected():
    rows, tiers, _ = simulated_study("varying effect", 4000, 0)  # it is 1 + a
    weighted = learned(rows.assign(w=np.where(rows.a > 0, 9, 1)), weights="w", tiers=tiers)
    assert islands.effect(weighted, *QUESTION).effect == pytest.approx(1.64, abs=0.15)
    plain = learned(rows, tiers=tiers)
    some = islands.effect(plain, *QUESTION, among={"a": islands.Range(0), "c": 1})
    assert some.effect == pytest.approx(1.8, abs=0.25)
    with pytest.raises(islands.InputError, match="settled before the cause"):
        islands.effect(plain, *QUESTION, among={"m": islands.Range(0)})
    once = islands.effect(plain, *QUESTION)
    often = islands.effect(learned(rows.assign(n=4), counts="n", tiers=tiers), *QUESTION)
    assert often.high - often.low == pytest.approx((once.high - once.low) / 2, rel=0.1)
    holes = islands.effect(learned(blanked(rows, 0.08), tiers=tiers), *QUESTION, level=0.99)
    assert holes.low < 1 < holes.high and "rows are left out" in holes.notes[0]


def test_rows_in_which_the_target_was_set_do_not_count(study):
    rows, tiers = study
    rows = rows.assign(set=np.where(rows.index % 3, "", "y"), y=rows.y.where(rows.index % 3 > 0, 0))
    found = islands.effect(learned(rows, intervened="set", tiers=tiers), *QUESTION, level=0.99)
    assert 0.7 < found.low < 1 < found.high


def test_cases_that_always_get_the_treatment_are_named_and_bounded():
    rng = np.random.default_rng(0)
    severe = rng.random(3000) < 0.4
    drug = severe | (rng.random(3000) < 0.5)
    died = rng.random(3000) < 0.3 + 0.5 * severe - 0.1 * drug
    rows = pd.DataFrame(
        {"severity": np.where(severe, "severe", "mild"), "drug": 1 * drug, "died": 1 * died}
    )
    result = learned(rows, tiers=[[name] for name in rows])
    found = islands.effect(result, "drug", 0, 1, "died", 1)
    assert found.effect == pytest.approx(died[drug & ~severe].mean() - died[~drug].mean())
    assert (found.identified, found.overlap.share) == (False, pytest.approx(1 - severe.mean()))
    assert "'severity' is" in found.overlap.left_out
    assert found.low < -0.1 and found.high - found.low > severe.mean()
    assert "severity" in found._repr_html_() and "that overlap" in result.report([found])


def test_a_numeric_cause_is_never_said_to_overlap_and_no_chance_moves_by_more_than_one():
    z, noise, chance = np.random.default_rng(0).normal(size=(3, 500))
    rows = pd.DataFrame({"z": z, "x": z + 0.2 * noise, "y": 1 * (noise + chance > 0)})
    found = islands.effect(learned(rows, tiers=[[name] for name in rows]), "x", 0, 9, "y")
    assert (found.overlap, found.effect, found.high) == (None, 1, 1)
    assert "overlap is poor" in found.notes[0]


def test_a_rare_cause_is_no_poor_overlap():
    rows = islands.load("asia").sample(5000)
    found = islands.effect(
        learned(rows, tiers=[["smoke"], ["tub"], ["xray"]]), "tub", "no", "yes", "xray", "yes"
    )
    assert found.overlap.share == 1 and found.effect > 0.7


def test_the_users_own_knowledge_can_make_it_zero(study):
    rows, tiers = study
    own = islands.fit(rows, [("a", "x"), ("a", "y")], bootstrap=2)
    for source, question in (learned(rows, tiers=tiers), ("y", 0, 1, "a")), (own, QUESTION):
        found = islands.effect(source, *question)
        assert found[:3] == (0, 0, 0) and "zero by assumption" in found.notes[0]


def test_an_open_direction_is_covered_with_a_bootstrap_or_without(study):
    rows, options = study[0][["a", "x", "y"]][:150], {"tiers": [["a", "x"], ["y"]]}
    one, many = (
        islands.effect(learned(rows, **options, bootstrap=n), *QUESTION) for n in (None, 20)
    )
    assert many[:3] == pytest.approx(one[:3])
    assert (one.identified, many.networks) == (False, 20)
    assert one.order_matters == ("a",) and "after, of 'a'" in one.notes[0]
    assert one.unadjusted.effect == one.direction_range[1]
    assert one.low < one.direction_range[0] < one.direction_range[1] < one.high


def test_the_rows_are_found_again_or_asked_for_and_never_stored(study, cli):
    rows, tiers = study
    result = learned(rows, tiers=tiers, out="run")
    expected = islands.effect(result, *QUESTION)
    for source in "run", pickle.loads(pickle.dumps(result)):
        with pytest.raises(islands.InputError, match="data="):
            islands.effect(source, *QUESTION)
    with pytest.raises(islands.InputError, match="another table"):
        islands.check("run", data=rows[1:])
    again = islands.effect("run", *QUESTION, data=rows)
    assert again._replace(command=expected.command) == expected
    assert "has no rows" in " ".join(islands.effect("run/network.json", *QUESTION).notes)
    assert islands.effect("run/network.json", *QUESTION, data=rows).low is not None


def test_the_commands_on_a_learned_graph_and_on_ones_own(study, cli):
    study[0].to_csv("rows.csv", index=False)
    Path("own.csv").write_text("from,to\na,x\nb,x\nc,x\na,y\nb,y\nc,y\nx,m\nm,y\nx,y\ny,k\n")
    asked = "--cause=x", "--from=0", "--to=1", "--target=y"
    cli("fit", "rows.csv", "own.csv", "--bootstrap=3", "--out=own.json")
    found = json.loads(cli("effect", "own.json", *asked, "--among", "c=1", "--json"))
    some = study[0].query("c == 1")
    slope = np.linalg.lstsq(some[["x", "a", "b", "c"]], some.y)[0][0]
    assert found["low"] < found["effect"] == pytest.approx(slope, abs=0.03)
    assert (found["identified"], found["robustness"]["strongest"]) == (True, "a")
    checked = json.loads(cli("check", "own.json", "--json"))
    assert checked["tested"] == 18
    assert checked["rejected"][0] | {"p": 0} == {
        "first": "x",
        "second": "k",
        "given": ["y"],
        "p": 0,
    }
    assert "'x' and 'k'" in cli("check", "own.csv", "--data=rows.csv")
    learned("rows.csv", tiers=study[1], out="run")
    assert "such claims" in Path("run/report.html").read_text()
    assert "robustness" in cli("effect", "run", *asked, "--report=page.html")
    assert "Adjust for" in Path("page.html").read_text()


@pytest.mark.parametrize("seed", range(6))
def test_adjustment_sets_agree_with_networkx(seed):
    graph = nx.gnp_random_graph(6, 0.45, seed, directed=True)
    graph.remove_edges_from([(a, b) for a, b in graph.edges if a > b])
    parents = parents_in(graph.edges, 6)
    for cause, target in permutations(range(6), 2):
        paths = list(nx.all_simple_paths(graph, cause, target))
        between = {each for path in paths for each in path[1:]}
        forbidden = between.union(*(nx.descendants(graph, each) for each in between))
        back_doors = nx.restricted_view(graph, [], [tuple(path[:2]) for path in paths])
        best = best_for_given(parents, cause, target)
        others = {*range(6)} - {cause, target}
        for given in (set(some) for size in range(5) for some in combinations(others, size)):
            valid = not given & forbidden and nx.is_d_separator(back_doors, cause, target, given)
            assert is_adjustment_set(parents, cause, target, given) == valid
            assert valid or given != best or not paths


@pytest.mark.parametrize("shape", [*SHAPES, "labels"])
def test_check_passes_the_true_graph_and_names_a_removed_arc(shape):
    if shape == "labels":
        network = random_network(3, 8)
        rows, arcs = blanked(network.sample(3000), 0.05), network.arcs
    else:
        rows, arcs = shaped_sample(shape, 8, 1500, seed=4)
    assert islands.check(arcs, data=rows) == (28 - len(arcs), [])
    assert {*arcs[-1]} in [{*each[:2]} for each in islands.check(arcs[:-1], data=rows).rejected]


def test_uncertain_evidence_follows_bayes_rule(cli):
    tables = {"ill": [0.1, 0.9], "test": [[0.9, 0.1], [0.2, 0.8]]}
    states = {"ill": ["yes", "no"], "test": ["(0, 1]", "a:b"]}
    network = islands.Network.from_tables(states, {"test": ["ill"]}, tables)
    answer = network.query("ill", likelihood={"test": {"a:b": 1, "(0, 1]": 4}})
    assert answer["yes"] == pytest.approx(0.074 / (0.074 + 0.288))
    network.save("n.json")
    printed = cli(
        "query", "n.json", "--target=ill", "--likelihood=test=(0, 1]:0.8,a:b:0.2", "--json"
    )
    assert json.loads(printed)["ill"] == pytest.approx(answer)
    for wrong in (
        {"a:b": 1},
        {"a:b": -1, "(0, 1]": 1},
        {"a:b": 0, "(0, 1]": 0},
        {"a:b": "x", "(0, 1]": 1},
    ):
        with pytest.raises(islands.InputError, match="likelihood"):
            network.query("ill", likelihood={"test": wrong})
