"""The parts of the default search, against slow twins, and what it must find as a whole."""

import itertools

import numpy as np
import pandas as pd
import pytest

import islands
from islands.evolution.memetic.orders import choose_gene, move, new_order, spread_out
from islands.evolution.memetic.pool import new_pool, offer, rebuild_index
from islands.evolution.memetic.schedules import new_tuner, offspring_schedule
from islands.evolution.messages import Bulletin, Individual
from islands.graphs.dag import arcs_of, dag_from_arcs
from scripts.synthetic import parity_sample, random_network_sample
from tests.support import (
    ALARM_OPTIMUM,
    SCORES,
    all_dags,
    callable_from_python,
    coordinator_of,
    is_dag,
    make_islands,
    random_frame,
    step_all,
    uncached_kernel,
)

offer_gene = callable_from_python(offer)


@uncached_kernel
def arrange(pool, index, order, last_first):
    rebuild_index(pool, index)
    spread_out(order, last_first)
    for variable in last_first:
        choose_gene(pool, order, variable)


move_variable = callable_from_python(move)


def gene(parents, room=3):
    return np.array([len(parents), *sorted(parents), *[0] * (room - len(parents))], np.uint16)


def random_pool(rng, variables, capacity=16):
    empty = Individual(dag_from_arcs([], variables, 3), np.full(variables, -1000))
    pool, index = new_pool(empty, capacity)
    genes = [{(): -1000} for _ in range(variables)]
    for child, _ in itertools.product(range(variables), range(8)):
        parents = rng.choice(np.delete(np.arange(variables), child), rng.integers(1, 4), False)
        score = genes[child].setdefault(tuple(sorted(parents)), int(rng.integers(-1000, 0)))
        offer_gene(pool, child, gene(parents), score)
    return pool, index, *new_order(empty, capacity), genes


def slow_order_score(genes, sequence):
    return sum(
        max(score for parents, score in genes[child].items() if set(parents) <= set(sequence[:at]))
        for at, child in enumerate(sequence)
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_move_keeps_every_gene_best_and_a_cold_one_finds_the_best_position(seed):
    rng, stream = np.random.default_rng(seed), np.array([seed], np.uint64)
    pool, index, order, events, genes = random_pool(rng, 9)
    arrange(pool, index, order, rng.permutation(9))
    for variable, temperature in zip(rng.permutation(9), itertools.cycle([0.0, 300.0])):
        others = [v for v in np.argsort(order.positions) if v != variable]
        best = max(slow_order_score(genes, [*others[:i], variable, *others[i:]]) for i in range(9))
        move_variable(pool, index, order, events, stream, variable, temperature)
        now = slow_order_score(genes, list(np.argsort(order.positions)))
        assert order.total["score"] == order.current.score == now
        assert temperature or now == best


def test_a_full_pool_stays_sorted_and_keeps_the_required_gene():
    pool = random_pool(np.random.default_rng(0), 9, capacity=4)[0]
    assert (pool.sizes == 4).all()
    assert (np.diff(pool.scores) <= 0).all()
    assert (pool.genes[:, -1] == 0).all()


def test_block_crossover_reverses_a_chain_that_no_single_gene_could():
    [island] = make_islands(random_frame(0, 3), islands=1)
    base = Individual(dag_from_arcs([(0, 1), (1, 2)], 3, 2), np.array([-9, -5, -5]))
    donor = Individual(dag_from_arcs([(1, 0)], 3, 2), np.array([-4, -9, -9]))
    child = island.breeder.cross(base, donor)
    assert arcs_of(child.dag).tolist() == [[1, 0], [1, 2]]
    assert child.score == -18


@pytest.mark.parametrize("seed", range(20))
def test_a_cross_is_a_dag_of_its_parents_genes_and_no_worse_than_either(seed):
    rng = np.random.default_rng(seed)
    [island] = make_islands(random_frame(seed, 8), islands=1)
    orders = (itertools.combinations(rng.permutation(8), 2) for _ in range(2))
    dags = (dag_from_arcs([a for a in order if rng.random() < 0.3], 8, 7) for order in orders)
    one, other = map(island.scored, dags)
    child = island.breeder.cross(one, other)
    assert is_dag(arcs_of(child.dag))
    assert ((child.dag == one.dag).all(axis=1) | (child.dag == other.dag).all(axis=1)).all()
    assert child.score == island.scored(child.dag).score >= max(one.score, other.score)


def test_the_tuner_favours_what_gains():
    tuner, stream, heats = new_tuner(), np.zeros(1, np.uint64), []
    for _ in range(300):
        heats.append(offspring_schedule(tuner, stream).heat)
        tuner.credit(10 if heats[-1] == 0.3 else 0, 1000, 0.8)
    assert heats.count(0.3) > 150
    assert len(set(heats[150:])) == 4


@pytest.mark.parametrize("rate", [0, 0.5, 1])
def test_the_restart_rate_is_the_share_of_individuals_that_start_from_nothing(rate):
    [island] = make_islands(random_frame(0, 10), islands=1, niching=False, restart_rate=rate)
    island.step(Bulletin(0, 0), [])
    island.step(Bulletin(1, 20), [])  # past the first individuals, which always do
    starts = [island._plan()[0] for _ in range(400)]
    from_nothing = np.mean([not start.dag.any() for start in starts])
    assert from_nothing == pytest.approx(rate, abs=0.08 if rate % 1 else 0)


def test_islands_split_the_first_counting_and_hear_each_others():
    colony = make_islands(random_frame(0, 30), islands=3)
    coordinator = coordinator_of(colony)
    coordinator.absorb(step_all(colony, *coordinator.due()[0]), 0.0)
    assert [np.count_nonzero(island.breeder.expansions.known) for island in colony] == [10] * 3
    [(bulletin, _)] = coordinator.due()
    for island in colony:
        assert len(island.step(bulletin._replace(until=0), []).expansions) == 0
        assert np.count_nonzero(island.breeder.expansions.known) == 30


def test_pausing_anywhere_and_restoring_changes_nothing():
    frame = random_frame(2, 60, rows=2000)
    [straight], [paused] = (make_islands(frame, islands=1, memory_mb=1) for _ in range(2))
    for island in (straight, paused):
        island.step(Bulletin(0, 0), [])
    straight.step(Bulletin(1, 30), [])
    for until in range(1, 31):
        paused.step(Bulletin(1, until), [])
        state, [paused] = paused.state(), make_islands(frame, islands=1, memory_mb=1)
        paused.restore(state)
    untimed = {"last_outbox": None, "improvements": None}
    np.testing.assert_equal(paused.state() | untimed, straight.state() | untimed)


def test_pools_and_caches_fit_the_memory_bound():
    def size(part):
        return sum(map(size, part)) if isinstance(part, tuple) else part.nbytes

    colony = make_islands(random_frame(0, 300), memory_mb=16)
    parts = [(i.breeder.refiner.pool, i.breeder.index, i.breeder.expansions) for i in colony]
    assert 12 << 20 < size((*parts, colony[0].scorer.cache)) <= 16 << 20


@pytest.mark.parametrize("score", SCORES)
def test_it_finds_the_best_of_all_dags(score):
    frame = random_frame(7, 4)
    [island] = make_islands(frame, islands=1, score=score)
    best = max(island.scored(dag_from_arcs(arcs, 4, 3)).score for arcs in all_dags(4))
    assert islands.learn(frame, score=score, generations=20).score * island.scorer.unit == best


def test_it_converges_on_alarms_proven_optimum(alarm):
    result = islands.learn(alarm, aim="score")
    assert (result.method, result.stop_reason) == ("memetic", "convergence")
    assert result.score == pytest.approx(ALARM_OPTIMUM, abs=1e-3)


@pytest.mark.parametrize(("variables", "parents"), [(40, 2), (15, 3)])
def test_it_finds_parents_that_help_only_jointly(variables, parents):
    frame, arcs = parity_sample(variables, 2000, families=3, parents=parents)
    assert islands.learn(frame).score >= islands.score(frame, arcs)


def test_it_passes_the_generating_network_with_many_states():
    frame, arcs = random_network_sample(12, 20_000, arities=(2, 3, 60, 150), most_parents=1)
    assert islands.learn(frame, generations=40).score >= islands.score(frame, arcs)


def test_columns_that_copy_each_other_are_joined_once():
    column = np.arange(500) % 5
    assert (
        len(
            islands.learn(
                pd.DataFrame(dict.fromkeys("abcdef", column)), aim="score", numbers="bins"
            ).arcs
        )
        == 5
    )
