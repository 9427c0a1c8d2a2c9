import islands

CHAIN = [("A", "B"), ("B", "C")]


def test_equivalent_graphs_differ_as_dags_only():
    turned = islands.compare([("C", "B"), ("B", "A")], CHAIN)
    assert (turned.cpdag_distance, turned.distance) == (0, 2)
    collider = islands.compare([("A", "B"), ("C", "B")], CHAIN)
    assert (collider.cpdag_distance, collider.distance) == (2, 1)


def test_each_kind_of_difference_is_counted():
    found = islands.compare([("B", "A"), ("A", "D"), ("B", "D"), ("B", "C")], [*CHAIN, ("C", "D")])
    assert (found.added, found.missing, found.reversed, found.distance) == (2, 1, 1, 4)
    assert (found.precision, found.recall) == (1 / 4, 1 / 3)
    assert (found.skeleton_precision, found.skeleton_recall) == (2 / 4, 2 / 3)


def test_a_networkx_graph_is_taken_as_its_edges():
    assert islands.compare(islands.load("asia").to_networkx(), "asia").distance == 0
