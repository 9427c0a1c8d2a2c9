"""The draws of ancestral graphs, against an enumeration of all those on four variables."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from islands.evolution.messages import Bulletin
from islands.evolution.methods import ANCESTRAL, new_island
from islands.evolution.workspace import Workspace
from islands.graphs.ancestral import is_ancestral
from islands.preparation.prepare import prepared_table
from islands.search.problem import make_problem, new_stop_flag
from islands.settings.search import DrawingSettings
from islands.settings.tables import TableSettings

PAIRS = list(combinations(range(4), 2))
ROWS = 500
CORRELATIONS = {
    # Three edges in doubt, of which one is more often absent than not.
    "weak": {(0, 1): 0.19, (1, 2): 0.16, (2, 3): 0.14},
    # 0 -> 1 <-> 2 <- 3, whose district has to be fitted.
    "confounded": {(0, 1): 0.45, (1, 2): 0.3, (2, 3): 0.45, (0, 3): 0.14},
}


def table_with(correlations, variables):
    """Its sample correlations are just those, so that the other variables tell nothing."""
    wanted = np.eye(variables)
    for (one, other), correlation in correlations.items():
        wanted[one, other] = wanted[other, one] = correlation
    noise = np.random.default_rng(0).normal(size=(ROWS, variables))
    orthogonal = np.linalg.qr(noise - noise.mean(axis=0)).Q
    names = [f"v{number:02}" for number in range(variables)]
    frame = pd.DataFrame(orthogonal @ np.linalg.cholesky(wanted).T, columns=names)
    return prepared_table(frame, TableSettings(numbers="continuous"))


def island_on(table, origin=()):
    settings = DrawingSettings(method=ANCESTRAL, arc_penalty=4.0, origins=(origin,), seed=1)
    return new_island(Workspace(make_problem(table, settings), 1, new_stop_flag()), 0)


def every_graph():
    choices = [((), ((a, b),), ((b, a),), ((a, b), (b, a))) for a, b in PAIRS]
    graphs = (sum(edges, ()) for edges in product(*choices))
    return [graph for graph in graphs if is_ancestral(4, graph)]


def edge_shares(graphs, weights):
    """[pair, edge], where the edges are none, an arc, the opposite arc and <->."""
    shares = np.zeros((len(PAIRS), 4))
    for graph, weight in zip(graphs, weights, strict=True):
        for row, (a, b) in enumerate(PAIRS):
            shares[row, ((a, b) in graph) + 2 * ((b, a) in graph)] += weight
    return shares


@pytest.fixture(scope="module", params=CORRELATIONS)
def enumerated(request):
    """The correlations, their best graph, and the exact share of each edge."""
    correlations, graphs, scores = CORRELATIONS[request.param], every_graph(), []
    island = island_on(table_with(correlations, 4))
    for graph in graphs:
        island._adopt(np.array(graph))
        scores.append(island._individual().score / island.scorer.unit)
    return correlations, graphs[np.argmax(scores)], edge_shares(graphs, softmax(scores))


@pytest.mark.parametrize(("variables", "draws", "error"), [(4, 1500, 0.05), (40, 250, 0.1)])
def test_each_edge_is_drawn_as_often_as_an_enumeration_says(enumerated, variables, draws, error):
    correlations, best, exact = enumerated
    assert ((exact[:, 0] > 0.2) & (exact[:, 0] < 0.8)).any()  # or any sampler would pass
    island = island_on(table_with(correlations, variables), best)
    island.step(Bulletin(epoch=0, until=draws), [])
    drawn = [set(map(tuple, each.find.arcs.tolist())) for each in island._optima]
    assert edge_shares(drawn, [1 / draws] * draws) == pytest.approx(exact, abs=error)
