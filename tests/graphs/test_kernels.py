import itertools
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from numba import njit

from islands.evolution.optima import signature_of
from islands.graphs.cpdag import class_key, cpdag_of, extend_to_dag
from islands.graphs.dag import arcs_of, dag_from_arcs, new_walk, shortest_cycle
from islands.graphs.trees import spanning_tree
from tests.support import all_dags, is_dag, pattern

cycle_through = njit(lambda *arguments: shortest_cycle(*arguments), _nrt=False)


def as_set(arcs):
    return set(map(tuple, arcs.tolist()))


def test_the_four_node_census():
    classes = defaultdict(list)
    for arcs in all_dags(4):
        classes[class_key(dag_from_arcs(arcs, 4))].append(arcs)
    assert (sum(map(len, classes.values())), len(classes)) == (543, 185)
    signatures = set()
    for members in classes.values():
        assert len({pattern(arcs) for arcs in members}) == 1
        [signature] = {signature_of(dag_from_arcs(arcs, 4)) for arcs in members}
        signatures.add(signature)
        directed, undirected = cpdag_of(dag_from_arcs(members[0], 4))
        assert as_set(directed) == set.intersection(*map(set, members))
        assert as_set(extend_to_dag(directed, undirected, 4)) in list(map(set, members))
    assert len(signatures) == 185


def test_a_v_structure_compels_the_arcs_after_it():
    x, y, z, w = range(4)
    directed, undirected = cpdag_of(dag_from_arcs([(x, z), (y, z), (z, w), (x, w)], 4))
    assert (len(directed), len(undirected)) == (4, 0)


@pytest.mark.parametrize("seed", range(5))
def test_large_dags_return_to_their_class(seed):
    rng = np.random.default_rng(seed)
    pairs = itertools.combinations(rng.permutation(90).tolist(), 2)
    arcs = [pair for pair in pairs if rng.random() < 0.03]
    dag = dag_from_arcs(arcs, 90)
    assert as_set(arcs_of(dag)) == set(arcs)
    again = extend_to_dag(*cpdag_of(dag), 90).tolist()
    assert is_dag(again)
    assert pattern(again) == pattern(arcs)
    assert class_key(dag_from_arcs(again, 90)) == class_key(dag)


def test_a_chordless_square_has_no_dag():
    square = np.array([(0, 1), (1, 2), (2, 3), (0, 3)])
    assert extend_to_dag(square[:0], square, 4) is None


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
