"""Each mechanism of the GA of Brouard et al. does its job."""

import numpy as np
import pandas as pd
import pytest

import islands
from islands.evolution.ga.generations import adapted_rates
from islands.evolution.ga.mutation import ADD, REMOVE, adapt, mutate
from islands.evolution.ga.operators import break_cycle, cross, select_rank
from islands.evolution.messages import NO_SCORE, Bulletin, Individual
from islands.graphs.dag import arcs_of, dag_from_arcs, new_walk
from islands.graphs.rules import FREE, REQUIRED
from scoring.random_streams import island_stream
from tests.support import callable_from_python, is_dag, make_islands, outcome, pattern, random_frame

run_select = callable_from_python(select_rank)
run_cross = callable_from_python(cross)
run_break = callable_from_python(break_cycle)
run_mutate = callable_from_python(mutate)


def twins():
    """Columns a and b are equal; c is noise."""
    a, c = np.random.default_rng(0).integers(0, 2, (2, 400))
    return pd.DataFrame({"a": a, "b": a, "c": c})


def test_the_first_population_is_one_tree_from_every_root():
    [island] = make_islands(random_frame(0, 12), method="ga", population=12)
    island.step(Bulletin(0, until=0), [])
    dags, _ = island.population()
    assert len({pattern(arcs_of(dag).tolist()) for dag in dags}) == 1
    assert dags[:, :, 0].max() == 1
    assert sorted(np.nonzero(dags[:, :, 0] == 0)[1]) == list(range(12))


def test_selection_follows_equation_5():
    stream, size, draws = island_stream(0, 0), 10, 100_000
    shares = np.bincount([run_select(stream, size) for _ in range(draws)]) / draws
    expected = 2 * (size + 1 - np.arange(1, size + 1)) / (size * (size + 1))
    assert shares == pytest.approx(expected, abs=0.004)


def test_crossover_takes_better_genes_unless_they_close_a_cycle():
    base = Individual(dag_from_arcs([(0, 1)], 4, 3), np.array([-9, -1, -9, -1]))
    donor = Individual(dag_from_arcs([(1, 0), (1, 2), (1, 3)], 4, 3), np.array([-1, -9, -2, -9]))
    child = Individual(base.dag.copy(), base.scores.copy())
    run_cross(child, base, donor, new_walk(4))
    assert arcs_of(child.dag).tolist() == [[0, 1], [1, 2]]
    assert child.scores.tolist() == [-9, -1, -2, -1]


@pytest.mark.parametrize(("rule", "deleted"), [(FREE, (1, 2)), (REQUIRED, (2, 0))])
def test_repair_cuts_the_weakest_free_arc_of_the_shortest_cycle(rule, deleted):
    strengths = {(0, 1): 0.9, (1, 2): 0.2, (2, 0): 0.5, (2, 3): 0.1, (3, 0): 0.1}
    information, rules = np.zeros((4, 4), np.float32), np.full((4, 4), FREE, np.uint8)
    for (a, b), strength in strengths.items():
        information[a, b] = information[b, a] = strength
    rules[2, 1] = rule
    dag = dag_from_arcs(strengths, 4)
    assert run_break(dag, np.array([3, 0]), information, rules, new_walk(4)) == deleted[1]
    assert set(map(tuple, arcs_of(dag).tolist())) == set(strengths) - {deleted}


@pytest.mark.parametrize("method", ["ga", "ga-sn", "ga-am", "ga-ar"])
def test_offspring_are_always_dags_with_true_scores(method):
    [island] = make_islands(random_frame(1, 9), method=method, population=12, mutation_rate=0.7)
    for generation in range(40):
        island.step(Bulletin(generation, until=generation + 1), [])
        for dag, scores in zip(island.slots.dags, island.slots.scores, strict=True):
            assert is_dag(arcs_of(dag).tolist())
            assert scores.tolist() == island.scored(dag).scores.tolist()
    assert island.mutator.tally["repairs"] > 0


def test_five_elites_survive_any_mutation():
    [island] = make_islands(random_frame(2, 9), method="ga", population=20, mutation_rate=1)
    island.step(Bulletin(0, until=3), [])
    elites = {dag.tobytes() for dag in island.population()[0][:5]}
    island.step(Bulletin(1, until=4), [])
    assert elites <= {dag.tobytes() for dag in island.population()[0]}


def test_zeta_rises_with_success_and_falls_with_failure():
    [island] = make_islands(twins(), method="ga-am")
    island.step(Bulletin(0, until=0), [])
    mutator, seen = island.mutator, {}
    while len(seen) < 2:
        individual = island.scored(dag_from_arcs([], 3, 2))
        mutator.zeta[:] = 0.5
        run_mutate(mutator, island.scorer, island.stream, individual, 0.3)
        trials = mutator.trials[: mutator.tally["trials"]].tolist()
        adapt(mutator, 0.5)
        if trials in ([[ADD, 1, 0]], [[ADD, 1, 2]]):
            assert np.count_nonzero(mutator.zeta != 0.5) == 1
            seen[trials[0][2]] = mutator.zeta[tuple(trials[0])]
    assert seen == pytest.approx({0: 0.5 * 1.5, 2: 0.5 / 1.5})


def test_zeta_steers_the_choice_of_parent():
    [island] = make_islands(twins(), method="ga-am")
    mutator, parents = island.mutator, []
    mutator.zeta[ADD, 2] = [0.9, 0.1, 0]
    for _ in range(3000):
        mutator.tally["trials"] = 0
        run_mutate(
            mutator, island.scorer, island.stream, island.scored(dag_from_arcs([], 3, 2)), 1.0
        )
        parents.append(mutator.trials[2, 2])
    assert parents.count(0) / len(parents) == pytest.approx(0.9, abs=0.03)


def test_zeta_keeps_within_equation_10():
    [island] = make_islands(random_frame(3, 8), method="ga-am")
    island.step(Bulletin(0, until=100), [])
    assert island.mutator.zeta[REMOVE].min() == pytest.approx(0.01)
    assert island.mutator.zeta.max() <= 0.9


def test_gamma_zero_is_the_plain_ga(alarm):
    def run(method, **options):
        return outcome(islands.learn(alarm, method=method, generations=60, **options))

    assert run("ga-am", gamma=0) == run("ga") != run("ga-am")


def test_rates_follow_figure_4():
    [island] = make_islands(random_frame(4, 10), method="ga-ar")
    assert adapted_rates(0.1, 1, island.parameters) == pytest.approx((0.09, 0.11))
    assert adapted_rates(0.1, 0, island.parameters) == pytest.approx((0.11, 0.09))
    island.step(Bulletin(0, until=100), [])
    rates = island.slots.rates
    assert 0.05 <= rates.min() < 0.1 < rates.max() <= 0.3 + 1e-12


def test_a_stalled_best_is_listed_after_ite_opt_generations():
    [island] = make_islands(twins()[["a", "b"]], method="ga-sn", stall_generations=7)
    assert island.step(Bulletin(0, until=6), []).optima == []
    [optimum] = island.step(Bulletin(1, until=7), []).optima
    assert (optimum.find.generation, len(optimum.find.arcs)) == (7, 1)
    joined = island.population()[0][:, :, 0].any(axis=1)
    assert ((island.slots.fitness[island.slots.members] == NO_SCORE) == joined).all()


def test_the_strategies_combine(alarm):
    options = {"method": "ga-hn", "islands": 3, "generations": 60}
    combined = islands.learn(alarm, adaptive_mutation=True, adaptive_rate=True, **options)
    assert combined.arcs != islands.learn(alarm, **options).arcs
    assert combined.score == islands.score(alarm, combined.arcs)
