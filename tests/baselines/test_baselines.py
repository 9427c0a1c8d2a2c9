import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

import islands
from islands.baselines.ordered import k2
from islands.baselines.pc import orient, thin_skeleton
from islands.baselines.workbench import Workbench
from islands.graphs.equivalence import Equivalence
from islands.preparation.prepare import prepared_table
from islands.search.independence import IndependenceTest
from islands.search.problem import make_problem, new_stop_flag
from islands.search.scored_tables import network_score, scored_table
from islands.settings.methods import METHODS, make_settings
from islands.settings.search import ScoreSettings
from tests.support import EVOLUTIONARY, is_dag, pattern, random_frame, random_network

BASELINES = [method for method in METHODS if method not in EVOLUTIONARY]


def workbench(frame, method):
    return Workbench(
        make_problem(prepared_table(frame), make_settings({"method": method})), new_stop_flag()
    )


def neighbours(arcs, variables):
    """The DAGs one addition, removal or reversal away."""
    for arc in itertools.permutations(range(variables), 2):
        if is_dag(changed := arcs - {arc} if arc in arcs else arcs - {arc[::-1]} | {arc}):
            yield changed


@pytest.mark.parametrize("method", BASELINES)
def test_a_baseline_returns_a_dag_with_its_score_in_any_column_order(alarm, method):
    result = islands.learn(alarm, method=method, out="run")
    assert is_dag(result.arcs)
    assert result.stop_reason == "completed"
    assert result.score == islands.score(alarm, "run") > islands.score(alarm, [])
    assert islands.learn(alarm.iloc[:, ::-1], method=method).arcs == result.arcs


def test_mwst_weighs_as_much_as_networkxs_tree(alarm):
    graph, codes = nx.Graph(), alarm.apply(lambda column: pd.factorize(column)[0])
    for a, b in itertools.combinations(codes, 2):
        graph.add_edge(a, b, weight=mutual_info_score(codes[a], codes[b]))
    arcs = islands.learn(alarm, method="mwst").arcs
    assert nx.is_arborescence(nx.DiGraph(arcs))
    expected = nx.maximum_spanning_tree(graph).size("weight")
    assert sum(graph.edges[arc]["weight"] for arc in arcs) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_k2_takes_the_best_earlier_parent_while_one_gains(seed):
    bench = workbench(random_network(seed, 8).sample(2000), "k2-t")
    order = np.random.default_rng(seed).permutation(8).tolist()
    for child, found in enumerate(k2(bench, order)):
        parents = frozenset()
        while True:
            choices = [parents, *(parents | {other} for other in order[: order.index(child)])]
            if (best := max(choices, key=lambda some: bench.score(child, some))) == parents:
                break
            parents = best
        assert found == parents


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["gs", "ges"])
def test_a_climber_ends_where_no_removal_gains_and_gs_where_no_move_does(method, seed):
    frame = random_network(seed, 8).sample(2000).set_axis(range(8), axis=1)
    result = islands.learn(frame, method=method)
    scored = scored_table(prepared_table(frame), ScoreSettings())
    arcs = set(result.arcs)
    moves = [other for other in neighbours(arcs, 8) if method == "gs" or other < arcs]
    assert max(network_score(scored, range(8), other) for other in moves) <= result.score + 1e-6


@pytest.mark.parametrize("method", ["ges", "pc"])
def test_the_known_class_is_found_from_many_rows(method):
    parents = {"c": "ab", "d": "c", "e": "c", "f": "de", "g": "a"}
    by_count = [
        [0.5, 0.5],
        [[0.85, 0.15], [0.2, 0.8]],
        [[[0.9, 0.1], [0.4, 0.6]], [[0.5, 0.5], [0.1, 0.9]]],
    ]
    tables = {name: by_count[len(parents.get(name, ""))] for name in "abcdefg"}
    truth = islands.Network.from_tables(dict.fromkeys(tables, (0, 1)), parents, tables)
    options = {"alpha": 0.001} if method == "pc" else {}
    assert pattern(islands.learn(truth.sample(50_000), method=method, **options).arcs) == pattern(
        truth.arcs
    )


@pytest.mark.parametrize("seed", range(3))
def test_ges_scores_at_least_as_well_as_pgmpys(seed):
    from pgmpy.causal_discovery import GES

    frame = random_network(seed, 6).sample(2000)
    theirs = GES(scoring_method="bic-d", return_type="dag").fit(frame).causal_graph_
    assert (
        islands.learn(frame, method="ges").score >= islands.score(frame, list(theirs.edges)) - 1e-6
    )


@pytest.mark.parametrize("seed", range(40))
def test_pc_with_a_perfect_oracle_finds_the_cpdag(seed):
    rng = np.random.default_rng(seed)
    arcs = [
        arc for arc in itertools.combinations(rng.permutation(8).tolist(), 2) if rng.random() < 0.35
    ]
    graph, rules = nx.DiGraph(arcs), 1 - np.eye(8, dtype=np.uint8)
    graph.add_nodes_from(range(8))
    *_, last = thin_skeleton(rules, lambda x, y, z: nx.is_d_separator(graph, x, y, set(z)), 0.5)
    pdag, cpdag = orient(*last, rules), Equivalence(8).cpdag(arcs)
    assert (pdag.arcs(), pdag.edges()) == (cpdag.arcs(), cpdag.edges())
    assert pattern(pdag.to_dag()) == pattern(arcs)


def test_likelihood_ratio_is_scipys_summed_over_strata():
    from scipy.stats import chi2

    frame = pd.DataFrame(np.random.default_rng(0).integers([2, 3, 2], size=(500, 3)))
    bench = workbench(frame, "pc")
    test = IndependenceTest(bench.scored, bench.constraints.arities.tolist()).p_value
    for given, strata in [((), [frame]), ((2,), [rows for _, rows in frame.groupby(2)])]:
        tables = (pd.crosstab(rows[0], rows[1]) for rows in strata)
        statistic = math.fsum(chi2_contingency(t, lambda_="log-likelihood")[0] for t in tables)
        assert test(0, 1, given) == pytest.approx(chi2.sf(statistic, 2 * len(strata)), abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_pc_returns_a_dag_where_noise_makes_its_orientations_conflict(seed):
    assert is_dag(islands.learn(random_frame(seed, 14, 60), method="pc", alpha=0.6).arcs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "ges", "score": "k2"}, "equal for equivalent DAGs"),
        ({"method": "pc", "start": [("HR", "CO")]}, "cannot start from a network"),
        ({"method": "gs", "islands": 2}, "islands does not apply to gs"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(alarm, options, message):
    with pytest.raises(islands.InputError, match=message):
        islands.learn(alarm, **options)
