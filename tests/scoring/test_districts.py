"""The likelihood of an ancestral graph, against a general optimiser."""

import numpy as np
import pandas as pd
import pytest
import scipy

from islands.evolution.ancestral.island import TOLL
from islands.evolution.methods import ANCESTRAL, new_island
from islands.evolution.workspace import Workspace
from islands.graphs.ancestral import maximal, one_member, pag_of
from islands.preparation.prepare import prepared_table
from islands.search.problem import make_problem, new_stop_flag
from islands.settings.search import AncestralSettings
from islands.settings.tables import TableSettings
from tests.graphs.test_ancestral import projected, random_dag
from tests.support import linear_frame


def island_with(frame, arcs, confounded):
    table = prepared_table(frame, TableSettings(numbers="continuous"))
    problem = make_problem(table, AncestralSettings(method=ANCESTRAL))
    island = new_island(Workspace(problem, 1, new_stop_flag()), 0)
    island._adopt(np.array([*arcs, *confounded, *(pair[::-1] for pair in confounded)]))
    return island


def score_of(frame, arcs, confounded):
    island = island_with(frame, arcs, confounded)
    unit = island.workspace.problem.scored.unit
    return island._individual().score / unit + TOLL * len(confounded)


def optimised(frame, arcs, confounded):
    """BIC, from the likelihood of a normal distribution whose parameters are all searched for."""
    blocks = [
        frame[[name]].to_numpy(float)
        if frame[name].dtype == float
        else np.equal.outer(frame[name].to_numpy(str), sorted(set(frame[name]))[1:]) * 1.0
        for name in frame
    ]
    owners = np.repeat(range(len(blocks)), [block.shape[1] for block in blocks])
    rows, columns, cells = len(frame), len(owners), np.hstack(blocks)
    seen, pairs = np.corrcoef(cells.T), list(np.ndindex(columns, columns))
    slopes = [(a, b) for a, b in pairs if (owners[a], owners[b]) in arcs]
    tied = [(a, b) for a, b in pairs if a < b and (owners[a], owners[b]) in confounded]
    tied += [(a, b) for a, b in pairs if a <= b and owners[a] == owners[b]]

    def misfit(values):
        left, errors = np.eye(columns), np.zeros((columns, columns))
        for (a, b), value in zip(slopes, values, strict=False):
            left[b, a] = -value
        for (a, b), value in zip(tied, values[len(slopes) :], strict=True):
            errors[a, b] = errors[b, a] = value
        if (sizes := np.linalg.eigvalsh(errors))[0] <= 0:
            return 1e3
        return np.log(sizes).sum() + np.trace(np.linalg.solve(errors, left @ seen @ left.T))

    start = [0.0] * len(slopes) + [1.0 * (a == b) for a, b in tied]
    least = scipy.optimize.minimize(misfit, start, method="BFGS", jac="3-point", tol=1e-9).fun
    fit = -rows / 2 * (least + columns * np.log(2 * np.pi) + np.log(cells.var(axis=0)).sum())
    return fit - np.log(rows) / 2 * (len(start) + columns)


def random_mag(seed):
    graph = projected(random_dag(seed, 6, 4, 0.35), 6, 4)
    mag = maximal(6, graph.arcs, graph.confounded)
    return mag.arcs(), [(a, b) for a, mark, b in mag.written() if mark == "<->"]


SEEDS = [seed for seed in range(40) if random_mag(seed)[1]][:8]


@pytest.mark.parametrize("discrete", [0, 2])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_likelihood_is_that_of_a_general_optimiser(seed, discrete):
    frame, graph = linear_frame(seed, 6, discrete=discrete, density=0.3), random_mag(seed)
    assert score_of(frame, *graph) == pytest.approx(optimised(frame, *graph), abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_equivalent_graphs_tie(seed):
    frame, graph = linear_frame(seed, 6, discrete=2, density=0.3), random_mag(seed)
    other = one_member(pag_of(maximal(6, *graph)))
    assert score_of(frame, *graph) == pytest.approx(score_of(frame, *other), abs=1e-3)


def with_labels(first, second):
    """Four numbers and two columns of so many labels, which all share a hidden cause."""
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(400, 6)) + rng.normal(size=(400, 1))
    frame = pd.DataFrame(cells, columns=list("abcdef"))
    for name, count in {"b": first, "e": second}.items():
        frame[name] = "label" + pd.qcut(frame[name], count, labels=False).astype(str)
    return frame


@pytest.mark.parametrize(
    ("labels", "arcs", "confounded"),
    [
        ((8, 2), [(3, 2)], [(0, 1), (1, 2)]),  # the wide one is a member
        ((8, 2), [(1, 0), (3, 2)], [(0, 2)]),  # a parent
        ((8, 2), [(1, 0)], [(0, 2), (1, 2)]),  # both
        ((5, 4), [(0, 1), (5, 4)], [(1, 4)]),  # one of two
    ],
)
def test_a_variable_with_many_labels_has_the_same_likelihood(labels, arcs, confounded):
    known = with_labels(*labels), arcs, confounded
    assert score_of(*known) == pytest.approx(optimised(*known), abs=0.01)


def test_forty_labels_are_fitted_as_a_few_columns():
    island = island_with(with_labels(40, 2), [(3, 2)], [(0, 1), (1, 2)])
    assert np.count_nonzero(island._changer.space.precision.diagonal()) == 2 + 3
