"""The kernels of quick resamples, against slow and obvious twins."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm

from islands.graphs.dag import dag_from_arcs
from islands.graphs.paths import parents_in
from islands.preparation.columns import columns_of
from islands.resampling.batch import batch_networks
from islands.resampling.draws import changes_of_mass, drawn_counts
from islands.resampling.lanes import LANES
from islands.resampling.shifts import new_shifter, shift_family
from islands.runs.plan import plan_run
from islands.search.exhaustive import best_network
from islands.search.problem import make_problem, new_stop_flag
from tests.support import all_dags, callable_from_python, linear_frame, random_frame

FRAMES = {
    "labels": random_frame(0, 4, 301),
    "numbers": linear_frame(1, 4, 301),
    "mixed": linear_frame(2, 4, 301, discrete=2),
}
shift = callable_from_python(shift_family)


def planned(kind, design):
    frame, random = FRAMES[kind].copy(), np.random.default_rng(0)
    options = {"independent": True}
    if design == "weights":
        frame["w"], options["weights"] = random.uniform(0.2, 3, len(frame)), "w"
    if design == "experiment":
        frame["set"] = np.where(random.random(len(frame)) < 0.3, frame.columns[0], "")
        options["intervened"] = "set"
    return plan_run(frame, None, options)


def counted_log_likelihoods(table, child, parents, mass):
    def totals(variables):
        cells = np.unique(table.codes[variables].T, axis=0, return_inverse=True)[1].ravel()
        return np.bincount(cells, mass)[cells].clip(1e-9)

    return np.log(totals([child, *parents]) / (totals(parents) if parents else mass.sum()))


def regressed_log_likelihoods(table, child, parents, mass):
    """Without their constant, which no resample changes."""
    given = np.vstack([np.ones(len(mass)), *(columns_of(table, each) for each in parents)]).T
    errors = np.array([sm.WLS(y, given, mass).fit().resid for y in columns_of(table, child)])
    precision = np.linalg.inv(errors * mass @ errors.T / mass.sum())
    return -(errors * (precision @ errors)).sum(axis=0) / 2


def slow_shifts(table, child, parents, changes):
    counts = np.ones(len(table.mass)) if table.forced is None else ~table.forced[child]
    mass, labels = table.mass * counts, [each for each in parents if table.labels[each]]
    if not table.labels[child]:
        return regressed_log_likelihoods(table, child, parents, mass) * counts @ changes
    logs = counted_log_likelihoods(table, child, labels, mass)
    if labels != parents:
        logs += regressed_log_likelihoods(table, child, parents, mass)
        logs -= regressed_log_likelihoods(table, child, labels, mass)
    return logs * counts @ changes


def shifted(shifter, child, parents):
    scores = np.zeros(LANES, np.int64)
    shift(shifter, child, dag_from_arcs([(p, child) for p in parents], 4, 3)[child], 0, scores)
    return scores


def families():
    for child in range(4):
        for size in range(4):
            for parents in combinations(sorted({*range(4)} - {child}), size):
                yield child, list(parents)


@pytest.mark.parametrize("design", ["plain", "weights", "experiment"])
@pytest.mark.parametrize("kind", FRAMES)
def test_a_shift_is_the_sum_of_the_rows_log_likelihoods_under_new_weights(kind, design):
    table, settings, *_ = planned(kind, design)
    shifter = new_shifter(table, table, settings, range(LANES))
    changes = changes_of_mass(table, settings.seed, range(LANES))
    for child, parents in families():
        # A constant for each child changes no network, so only what parents add is compared.
        found = shifted(shifter, child, parents) - shifted(shifter, child, [])
        slow = slow_shifts(table, child, parents, changes) - slow_shifts(table, child, [], changes)
        assert found / shifter.unit == pytest.approx(slow, abs=0.02)


@pytest.mark.parametrize("kind", FRAMES)
def test_each_resample_gets_the_best_of_all_networks(kind):
    table, settings, *_ = planned(kind, "plain")
    problem, shifter = make_problem(table, settings), new_shifter(table, table, settings, range(32))
    scores = {
        (child, *parents): problem.scored.exact_score(child, parents)
        + shifted(shifter, child, parents)
        for child, parents in families()
    }

    def in_each(arcs):
        return sum(scores[child, *sorted(some)] for child, some in enumerate(parents_in(arcs, 4)))

    best = np.max([in_each(arcs) for arcs in all_dags(4)], axis=0)
    problem = problem.starting_from(best_network(problem)[0])
    found = batch_networks(problem, table, table, 0, 10**8, new_stop_flag())
    own = np.array([in_each(arcs.tolist())[lane] for lane, arcs in enumerate(found)])
    assert np.mean((best - own) / shifter.unit < 0.1) >= 0.9


def test_a_subject_is_drawn_whole():
    frame = linear_frame(0, 3, 200).assign(patient=np.arange(200) // 5)
    table = plan_run(frame, None, {"subject": "patient"}).table
    counts = drawn_counts(table, 0, 3).reshape(40, 5)
    assert (counts == counts[:, :1]).all()
    assert counts.max() > 1
