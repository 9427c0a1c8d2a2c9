"""A graph with undirected edges stands for many DAGs, and no answer may rest on one of them."""

from itertools import combinations, permutations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import islands
from islands.graphs import paths
from islands.graphs.marked import MarkedGraph
from islands.graphs.named import NamedGraph
from islands.networks.separation import BareGraph
from tests.support import INPUTS

CPDAG = INPUTS / "cpdag.dagitty.txt"
TRIANGLES = {
    "g.dagitty.txt": CPDAG.read_text(),
    "g.tetrad.txt": "Graph Nodes:\nX;Y;Z\n\nGraph Edges:\n1. Z --- X\n2. Z --- Y\n3. X --- Y\n",
    "none.dot": "digraph { edge [dir=none] Z -> X; Z -> Y; X -> Y }",
    "plain.dot": "graph { Z -- X -- Y -- Z }",
    "both.csv": "from,to\nZ,X\nX,Z\nZ,Y\nY,Z\nX,Y\nY,X\n",
    "matrix.csv": ",X,Y,Z\nX,0,1,1\nY,1,0,1\nZ,1,1,0\n",
    "g.graphml": '<graphml><graph edgedefault="undirected"><edge source="Z" target="X"/>'
    '<edge source="Z" target="Y"/><edge source="X" target="Y"/></graph></graphml>',
}


def rows(count=2000):
    z, *noise = np.random.default_rng(0).normal(size=(3, count))
    x = z + noise[0]
    return pd.DataFrame({"X": x, "Y": x + z + noise[1], "Z": z})


@pytest.mark.parametrize("name", TRIANGLES)
def test_no_set_will_do_where_the_members_differ(cli, name):
    Path(name).write_text(TRIANGLES[name])
    assert "no set will do" in cli("graph", name, "--adjust", "X", "Y")


def members(arcs, edges, size):
    """By brute force: every way to direct the edges without a cycle or a new collider."""
    colliders = MarkedGraph(size, arcs, edges).colliders()
    for directed in product(*((edge, edge[::-1]) for edge in edges)):
        dag = [*arcs, *directed]
        is_acyclic = nx.is_directed_acyclic_graph(nx.DiGraph(dag))
        if is_acyclic and MarkedGraph(size, dag).colliders() == colliders:
            yield paths.parents_in(dag, size)


def check_against_members(seed, size=5):
    rng = np.random.default_rng(seed)
    joined = [
        pair for pair in combinations(rng.permutation(size).tolist(), 2) if rng.random() < 0.6
    ]
    edges = [pair for pair in joined if rng.random() < 0.6]
    arcs = [pair for pair in joined if pair not in edges]
    graph = BareGraph(NamedGraph([*joined, *(edge[::-1] for edge in edges)], range(size)))
    dags = list(members(arcs, edges, size))
    if not dags:
        with pytest.raises(islands.InputError, match="stands for no DAG"):
            graph.d_separated(0, 1)
        return
    for cause, target in permutations(range(size), 2):
        others = set(range(size)) - {cause, target}
        valid = []
        for given in (set(c) for count in range(size - 1) for c in combinations(others, count)):
            adjusts = all(paths.is_adjustment_set(dag, cause, target, given) for dag in dags)
            assert graph.is_adjustment_set(cause, target, given) == adjusts
            if adjusts:
                valid.append(given)
        minimal = [sorted(some) for some in valid if not any(less < some for less in valid)]
        assert sorted(graph.adjustment_sets(cause, target)) == sorted(minimal)


def test_a_set_adjusts_just_if_it_does_in_every_member():
    for seed in range(60):
        check_against_members(seed)


def test_a_graph_that_stands_for_no_dag_is_not_asked(cli):
    Path("g.dot").write_text("graph { a -- b -- c -- d -- a }")
    with pytest.raises(islands.InputError, match="stands for no DAG"):
        cli("graph", "g.dot", "--separated", "a", "c")


def test_a_fitted_network_remembers_which_directions_were_open(cli, caplog):
    islands.fit(rows(), CPDAG).save("n.json")
    for data, least in (None, 0), (rows(), 1):  # on rows, the question says that Y is no cause
        found = islands.effect("n.json", "X", 0, 1, "Y", data=data)
        assert not found.identified
        assert found.direction_range == pytest.approx((least, 1.5), abs=0.1)
    cli("graph", "n.json", "--adjust", "X", "Y", "--ancestors", "X", "--blanket", "X")
    assert "--adjust takes the arcs as they are drawn" in caplog.text
    assert "--ancestors takes the arcs as they are drawn" in caplog.text


def test_an_undirected_graph_of_networkx_has_no_arcs():
    edges = nx.Graph([("a", "b"), ("b", "c")])
    assert islands.compare(edges, [("c", "b"), ("b", "a")]).reversed == 0


def test_a_picture_gives_an_edge_no_direction():
    assert "cannot tell which way" in islands.plot(CPDAG)
    for order in permutations("XYZ"):
        assert "other way in the reference" not in islands.plot([*combinations(order, 2)], CPDAG)
