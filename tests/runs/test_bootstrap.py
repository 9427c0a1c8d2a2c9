import numpy as np
import pandas as pd
import pytest

import islands
from islands.graphs.constraints import make_constraints
from islands.graphs.sample import GraphSample
from islands.preparation.prepare import prepared_table
from islands.runs.confidence import find_consensus
from islands.settings.methods import make_settings
from tests.support import is_dag, random_frame, random_network

TABLE = prepared_table(random_frame(0, 6))
FREE = make_constraints(TABLE, make_settings({}))


def support(*dags):
    return GraphSample.of_dags(dags, FREE.equivalence).supports()


def test_direction_is_counted_on_equivalence_classes():
    chain, collider = [(0, 1), (1, 2)], [(0, 1), (2, 1)]
    assert {(s.strength, s.direction) for s in support(chain, chain)} == {(1, 0.5)}
    assert [s[:4] for s in support(chain, collider, [], [])] == [
        (0, 1, 0.5, 0.75),
        (2, 1, 0.5, 0.75),
    ]


def test_a_cycle_of_majorities_loses_one_arc_and_reports_it():
    cycle = [(0, 1), (1, 2), (2, 0)]
    compelling = [(3, 0), (4, 1), (5, 2)]  # colliders, which fix each direction in the class
    supports = support(*([*compelling, *cycle[:i], *cycle[i + 1 :]] for i in range(3)))
    consensus = find_consensus(supports, 0.5, FREE)
    assert is_dag(consensus.arcs)
    assert len(consensus.dropped) == 1
    assert sorted(consensus.arcs + consensus.dropped) == sorted(cycle + compelling)


def test_three_chains_that_close_a_triangle_give_a_dag():
    supports = support([(0, 1), (1, 2)], [(1, 2), (2, 0)], [(2, 0), (0, 1)])
    consensus = find_consensus(supports, 0.5, FREE)
    assert is_dag(consensus.arcs)
    assert len(consensus.arcs + consensus.dropped) == 3


def test_strong_arcs_stand_out_and_the_files_hold_them():
    result = islands.learn(islands.load("asia").sample(2000), bootstrap=20, out="run")
    strengths = {frozenset((s.parent, s.child)): s.strength for s in result.confidence.strengths}
    assert strengths[frozenset(("smoke", "bronc"))] == 1
    assert strengths.get(frozenset(("asia", "smoke")), 0) < 0.5
    assert islands.compare("run/consensus.json", "asia").skeleton_precision > 0.8
    assert pd.read_csv("run/strengths.csv").strength.tolist() == list(strengths.values())
    assert islands.Result.load("run") == result


def test_a_constant_column_and_a_rare_state_fail_no_resample():
    frame = random_frame(0, 3, 50).assign(same="x", rare=["y"] + ["n"] * 49)
    sure = islands.learn(frame, bootstrap=15).confidence
    assert (sure.resamples, sure.consensus.states["rare"]) == (15, ["n", "y"])
    assert not any("same" in arc[:2] for arc in sure.strengths)


def test_a_bootstrap_resumes_to_the_same_strengths(alarm):
    options = {"bootstrap": 30, "generations": 5, "resample_generations": 10}

    def interrupt_once(progress, asked=[]):  # noqa: B006
        if progress.resamples and not asked:
            asked.append(True)
            raise KeyboardInterrupt

    stopped = islands.learn(alarm, out="run", on_progress=interrupt_once, **options)
    assert 0 < stopped.confidence.resamples < 30
    assert islands.resume("run").confidence == islands.learn(alarm, **options).confidence


def test_cross_validation_ranks_methods_by_held_out_likelihood():
    truth = random_network(2, 10)
    frame = truth.sample(3000)
    best, tree = islands.cross_validate(frame, ["mwst", "memetic"], folds=3, generations=10)
    assert (best.method, tree.method, tree.arcs) == ("memetic", "mwst", 9)
    ceiling = truth.evaluate(frame)["log_likelihood_per_row"]
    assert ceiling - 0.15 < best.log_likelihood_per_row < ceiling


def test_leave_one_out_never_sees_the_row_that_it_judges():
    [found] = islands.cross_validate(pd.DataFrame({"a": list("xxxy")}), "gs", folds=4, smoothing=1)
    assert sorted(np.exp(found.by_fold)) == pytest.approx([1 / 5, 3 / 5, 3 / 5, 3 / 5])
