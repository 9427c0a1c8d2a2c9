import itertools
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest

from islands.graphs.dag import arcs_of, dag_from_arcs, new_walk, shortest_cycle
from islands.graphs.equivalence import Equivalence
from islands.graphs.marked import MarkedGraph
from islands.graphs.rules import REQUIRED, Rules
from islands.graphs.trees import spanning_tree
from tests.support import all_dags, callable_from_python, is_dag, pattern

cycle_through = callable_from_python(shortest_cycle)
FOUR = Equivalence(4)


def as_set(arcs):
    return set(map(tuple, arcs.tolist()))


def test_the_four_node_census():
    classes = defaultdict(list)
    for arcs in all_dags(4):
        classes[FOUR.key(arcs)].append(arcs)
    assert (sum(map(len, classes.values())), len(classes)) == (543, 185)
    signatures = set()
    for members in classes.values():
        assert len({pattern(arcs) for arcs in members}) == 1
        [signature] = {FOUR.signature(dag_from_arcs(arcs, 4)) for arcs in members}
        signatures.add(signature)
        cpdag = FOUR.cpdag(members[0])
        assert set(cpdag.arcs()) == set.intersection(*map(set, members))
        assert set(cpdag.to_dag()) in list(map(set, members))
    assert len(signatures) == 185


def test_a_v_structure_compels_the_arcs_after_it():
    x, y, z, w = range(4)
    cpdag = FOUR.cpdag([(x, z), (y, z), (z, w), (x, w)])
    assert (len(cpdag.arcs()), len(cpdag.edges())) == (4, 0)


def test_a_required_arc_directs_the_edges_after_it():
    rules = 1 - np.eye(3, dtype=np.uint8)
    rules[1, 0], chain = REQUIRED, [(0, 1), (1, 2)]
    assert Equivalence(3).cpdag(chain).arcs() == []
    assert Equivalence(3, Rules.one_each(rules)).cpdag(chain).arcs() == chain


@pytest.mark.parametrize("seed", range(5))
def test_large_dags_return_to_their_class(seed):
    rng = np.random.default_rng(seed)
    pairs = itertools.combinations(rng.permutation(90).tolist(), 2)
    arcs = [pair for pair in pairs if rng.random() < 0.03]
    dag = dag_from_arcs(arcs, 90)
    assert as_set(arcs_of(dag)) == set(arcs)
    again = Equivalence(90).cpdag(arcs).to_dag()
    assert is_dag(again)
    assert pattern(again) == pattern(arcs)
    assert Equivalence(90).key(again) == Equivalence(90).key(arcs)


def test_a_chordless_square_gets_the_one_v_structure_that_it_must():
    arcs = MarkedGraph(4, edges=[(0, 1), (1, 2), (2, 3), (0, 3)]).to_dag()
    assert (is_dag(arcs), len(arcs), len(pattern(arcs)[1])) == (True, 4, 1)


@pytest.mark.parametrize("seed", range(20))
def test_shortest_cycles_match_networkx(seed):
    graph = nx.gnp_random_graph(12, 0.15, seed, directed=True)
    dag, walk = dag_from_arcs(graph.edges, 12), new_walk(12)
    for variable in graph:
        expected = min((len(c) for c in nx.simple_cycles(graph) if variable in c), default=0)
        assert cycle_through(dag, variable, walk) == expected
        cycle = walk.path[:expected].tolist()
        assert all(graph.has_edge(cycle[i - 1], cycle[i]) for i in range(expected))


def test_the_spanning_tree_matches_networkx():
    weights = np.random.default_rng(0).random((30, 30))
    weights = np.triu(weights, 1) + np.triu(weights, 1).T
    links = spanning_tree(weights, 1 - np.eye(30, dtype=np.uint8))
    expected = nx.maximum_spanning_tree(nx.from_numpy_array(weights))
    assert {frozenset(e) for e in enumerate(links) if e[1] >= 0} == set(
        map(frozenset, expected.edges)
    )
