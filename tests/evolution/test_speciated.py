"""The mechanisms of Kim, Yoo and Cho, and the ensembles that every evolutionary method makes."""

import itertools

import numpy as np
import pytest

import islands
from islands.evolution.speciated import chromosome, generations
from islands.evolution.species import bits_per_arc, cluster
from islands.graphs.dag import arcs_of
from islands.search.findings import Find
from scoring.random_streams import island_stream
from tests.support import EVOLUTIONARY, callable_from_python, make_islands, pattern, random_frame


@pytest.fixture(scope="module")
def asia():
    return islands.load("asia").sample(900)


def test_cycle_crossover_takes_whole_cycles_from_each_parent_in_turn():
    base, donor, child = np.arange(8), np.array([7, 4, 1, 0, 2, 5, 3, 6]), np.empty(8, int)
    callable_from_python(chromosome.cross_cycle)(base, donor, child, np.empty(8, int))
    assert child.tolist() == [0, 4, 1, 3, 2, 5, 6, 7]


def test_displacement_makes_every_move_of_one_substring_and_no_other():
    displace, stream, made = callable_from_python(chromosome.displace), island_stream(0, 0), set()
    for _ in range(2000):
        displace(stream, order := np.arange(5))
        made.add(tuple(order))
    assert made == {
        (*range(a), *range(b, c), *range(a, b), *range(c, 5))
        for a, b, c in itertools.combinations_with_replacement(range(6), 3)
    }


@pytest.mark.parametrize("rate", [0, 0.01, 0.5, 1])
def test_bits_flip_at_their_rate(rate):
    bits = np.zeros(200_000, bool)
    callable_from_python(chromosome.flip_bits)(island_stream(0, 0), bits, float(rate))
    assert bits.mean() == pytest.approx(rate, rel=0.06)


def started_island(frame):
    [island] = make_islands(frame, method="speciated")
    island._start()
    return island


def test_a_chromosome_means_its_bits_directed_by_its_order():
    slots = started_island(random_frame(0, 6)).slots
    pairs = [(one, other) for one in range(6) for other in range(one)]
    for order, bits, dag in zip(slots.orders.tolist(), slots.bits, slots.dags, strict=True):
        expected = [sorted(pair, key=order.index) for pair in itertools.compress(pairs, bits)]
        assert sorted(arcs_of(dag).tolist()) == sorted(expected)


def test_shared_fitness_is_fitness_over_the_crowd():
    island = started_island(random_frame(0, 6))
    slots, graphs = island.slots, [arcs_of(dag).tolist() for dag in island.slots.dags]
    callable_from_python(generations.share_fitness)(slots, island.scratch, 1.0)
    for own, total, shared in zip(graphs[:8], slots.totals, island.scratch.shared, strict=False):
        distances = np.array([islands.compare(own, other).distance for other in graphs])
        crowd = np.maximum(1 - distances / slots.course["radius"], 0).sum()
        assert shared == pytest.approx((total - slots.totals.min() + 1) / crowd)


def test_fitness_sharing_keeps_more_species_than_the_control(asia):
    def species(sharing, seed):
        options = {"sharing": sharing, "seed": seed, "cluster_bits": 2 * bits_per_arc(8)}
        return len(islands.learn(asia, method="speciated", **options).ensemble.members)

    shared, control = ([species(sharing, seed) for seed in range(5)] for sharing in (True, False))
    assert sum(shared) > 1.5 * sum(control)


def test_single_linkage_chains_neighbours_and_keeps_the_fittest_of_each_cluster():
    path = np.array(list(itertools.pairwise(range(9))), np.uint16)
    finds = [Find(path[:arcs], -rank, 0, 0) for rank, arcs in enumerate([2, 1, 8, 3, 7])]
    assert cluster(finds, 9, None, 1.5 * bits_per_arc(9)).chosen == [0, 2]
    assert cluster(finds, 9, 2, None).chosen == [0, 2]
    assert cluster(finds, 9, 1, None).chosen == [0]


@pytest.mark.parametrize("method", EVOLUTIONARY)
def test_every_method_makes_an_ensemble_of_different_classes(alarm, method):
    result = islands.learn(alarm, method=method, generations=25, ensemble=4, out="run")
    members = result.ensemble.members
    assert members[0] == result.network
    assert len({pattern(member.arcs) for member in members}) == 4
    assert islands.load("run") == result.ensemble


def test_the_bayesian_rule_multiplies_each_members_record(asia):
    options = {"method": "speciated", "generations": 50, "target": "bronc", "hidden": ["dysp"]}
    islands.learn(asia, out="run", **options)
    ensemble, rows, truth = islands.load("run"), asia.drop(columns="dysp"), asia.bronc
    expected = np.array([(truth == state).sum() + 1.0 for state in ("yes", "no")])
    for member in ensemble.members:
        votes = member.predict(rows, "bronc")
        for index, state in enumerate(("yes", "no")):
            among = votes[truth == state]
            expected[index] *= ((among == votes[0]).sum() + 1) / (len(among) + 2)
    predicted = ensemble.predict_proba(asia, "bronc", rule="bayes").loc[0]
    assert predicted.tolist() == pytest.approx(expected / expected.sum())
    with pytest.raises(islands.InputError, match="no Bayesian rule for 'lung'"):
        ensemble.predict(asia, "lung", rule="bayes")
