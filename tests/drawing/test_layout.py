import itertools

import pytest

import islands
from islands.drawing.layout import lay_out
from islands.tables.columns import Names
from tests.support import random_network


def laid_out(network):
    arcs = sorted(Names(network.variables).arcs(network.arcs, "the arcs"))
    return arcs, lay_out(len(network.variables), arcs)


@pytest.mark.parametrize("variables", [1, 2, 12, 60, 400])
def test_arcs_point_down_and_no_two_variables_overlap(variables):
    arcs, layout = laid_out(random_network(variables, variables))
    assert len(layout.places) == variables
    for parent, child in arcs:
        path = [layout.places[parent], *layout.bends.get((parent, child), ()), layout.places[child]]
        assert all(upper[1] < lower[1] for upper, lower in itertools.pairwise(path))
    for (x, y), (other_x, other_y) in itertools.combinations(layout.places.values(), 2):
        assert abs(x - other_x) > 0.99 or abs(y - other_y) > 0.5


def test_few_arcs_of_alarm_cross():
    arcs, layout = laid_out(islands.load("alarm"))
    paths = ([layout.places[a], *layout.bends.get((a, b), ()), layout.places[b]] for a, b in arcs)
    pieces = [piece for path in paths for piece in itertools.pairwise(path)]
    crossings = sum(
        a[1] == c[1] and (a[0] - c[0]) * (b[0] - d[0]) < 0
        for (a, b), (c, d) in itertools.combinations(pieces, 2)
    )
    assert crossings <= 10
