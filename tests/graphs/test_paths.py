import itertools

import networkx as nx
import numpy as np
import pytest

import islands
from islands.graphs.marked import Mark, MarkedGraph
from tests.support import random_network


def subsets(items):
    return [set(some) for n in range(len(items) + 1) for some in itertools.combinations(items, n)]


@pytest.mark.parametrize("seed", range(12))
def test_relatives_and_separation_match_networkx(seed):
    network, rng = random_network(seed, 9), np.random.default_rng(seed)
    graph = network.to_networkx()
    for name in graph:
        assert set(network.ancestors(name)) == nx.ancestors(graph, name)
        assert set(network.descendants(name)) == nx.descendants(graph, name)
        assert set(network.markov_blanket(name)) == set(nx.moral_graph(graph)[name])
    for _ in range(60):
        names = rng.permutation(network.variables).tolist()
        sets = names[:1], names[1 : rng.integers(2, 4)], names[3 : rng.integers(3, 8)]
        assert network.d_separated(*sets) == nx.is_d_separator(graph, *map(set, sets))


@pytest.mark.parametrize("seed", range(12))
def test_adjustment_sets_are_those_that_give_the_true_effect(seed):
    """By brute force: in a linear network with random weights, regress on every set."""
    network, rng = random_network(seed, 7, most_parents=4), np.random.default_rng(seed)
    names = network.variables
    weights = nx.to_numpy_array(network.to_networkx(), names) * rng.uniform(0.5, 1.5, (7, 7))
    effects = np.linalg.inv(np.eye(7) - weights)
    covariance = effects.T @ np.diag(rng.uniform(0.5, 1.5, 7)) @ effects
    for cause, target in itertools.permutations(range(7), 2):
        others, valid = [v for v in range(7) if v not in (cause, target)], []
        for given in subsets(others):
            columns, named = [cause, *given], {names[v] for v in given}
            slope = np.linalg.solve(
                covariance[np.ix_(columns, columns)], covariance[columns, target]
            )
            right = abs(slope[0] - effects[cause, target]) < 1e-9
            assert network.is_adjustment_set(names[cause], names[target], named) == right
            valid += [named] * bool(right)
        for hidden in ([], [names[others[seed % 5]]]):
            minimal = [a for a in valid if not any(b < a for b in valid) and a.isdisjoint(hidden)]
            found = network.adjustment_sets(names[cause], names[target], hidden)
            assert sorted(found) == sorted(map(sorted, minimal))


def test_mistakes_are_named():
    asia = islands.load("asia")
    with pytest.raises(islands.InputError, match="Did you mean 'lung'"):
        asia.markov_blanket("lungs")
    with pytest.raises(islands.InputError, match="'lung' is named twice"):
        asia.d_separated("lung", "xray", ["either", "lung"])


def test_an_edge_has_a_mark_at_each_end_and_only_plain_ones_are_arcs_or_edges():
    graph = MarkedGraph(3, arcs=[(0, 1)], edges=[(1, 2)])
    graph.join(0, 2, Mark.CIRCLE, Mark.ARROW)
    graph.join(1, 0, Mark.ARROW, Mark.ARROW)
    assert graph.marks[0] == {1: Mark.ARROW, 2: Mark.ARROW}
    assert graph.marks[2] == {0: Mark.CIRCLE, 1: Mark.TAIL}
    assert (graph.arcs(), graph.edges(), graph.is_clique(range(3))) == ([], [(1, 2)], True)
