"""Migration and the shared optima list."""

import numpy as np
import pytest

from islands.evolution.messages import NO_SCORE, Bulletin, Individual, Optimum
from islands.evolution.migration import route
from islands.evolution.optima import OptimaList, merge_listings, niched_fitness
from islands.graphs.dag import dag_from_arcs
from islands.graphs.equivalence import Equivalence
from islands.search.findings import Find
from islands.settings.methods import make_settings
from tests.support import (
    all_dags,
    callable_from_python,
    coordinator_of,
    make_islands,
    pattern,
    random_frame,
    step_all,
)

fitness_of = callable_from_python(niched_fitness)


def test_the_best_three_replace_the_next_islands_worst_every_twenty_generations(alarm):
    islands = make_islands(alarm, method="ga-hn", islands=3, niching=False)
    coordinator = coordinator_of(islands)
    coordinator.absorb(step_all(islands, *coordinator.due()[0]), 0.0)
    [(bulletin, migrants)] = coordinator.due()
    for epoch in range(3):
        outboxes = step_all(islands, bulletin, migrants)
        assert [island.generation for island in islands] == [20 * (epoch + 1)] * 3
        before = [sorted(i.population()[1].sum(axis=1), reverse=True) for i in islands]
        coordinator.absorb(outboxes, 0.0)
        [(bulletin, migrants)] = coordinator.due()
        step_all(islands, bulletin._replace(until=islands[0].generation), migrants)
        for index, island in enumerate(islands):
            expected = before[index][:-3] + before[index - 1][:3]
            assert sorted(island.population()[1].sum(axis=1)) == sorted(expected)


def sources(topology, epoch):
    settings = make_settings(
        {"method": "ga-hn", "islands": 5, "population": 20, "topology": topology}
    )
    emigrants = [
        [Individual(home, np.array([-10 * home - k])) for k in (0, 1)] for home in range(5)
    ]
    return [[migrant.dag for migrant in group] for group in route(emigrants, settings, epoch)]


def test_topologies():
    assert sources("ring", 0) == [[4, 4], [0, 0], [1, 1], [2, 2], [3, 3]]
    assert sources("full", 0) == [[1, 1], [0, 0], [0, 0], [0, 0], [0, 0]]
    rings = [[group[0] for group in sources("random", epoch)] for epoch in range(9)]
    assert all(sorted(ring) == list(range(5)) for ring in rings)
    assert all(home != island for ring in rings for island, home in enumerate(ring))
    assert len(set(map(tuple, rings))) > 3


def test_a_class_listed_by_one_island_is_penalised_on_another_in_all_its_dags():
    frame = random_frame(5, 4, rows=2000)
    lister, other = islands = make_islands(frame, method="ga-hn", islands=2)
    coordinator = coordinator_of(islands)
    [(bulletin, migrants)] = coordinator.due()
    outboxes = [lister.step(bulletin._replace(until=30), []), other.step(Bulletin(0, 0), [])]
    [optimum] = outboxes[0].optima
    assert len(other.listed) == 0
    coordinator.absorb(outboxes, 0.0)
    [(bulletin, migrants)] = coordinator.due()
    other.step(bulletin._replace(until=0), migrants[1])

    assert (other.slots.fitness[other.slots.members] == NO_SCORE).any()
    listed_class, penalised = pattern(optimum.find.arcs.tolist()), 0
    for arcs in all_dags(4):
        individual = other.scored(dag_from_arcs(arcs, 4, 3))
        fitness = fitness_of(individual.dag, individual.score, other.listed)
        assert fitness == (NO_SCORE if pattern(arcs) == listed_class else individual.score)
        penalised += fitness == NO_SCORE
    assert penalised > 1


def test_a_dag_that_beats_its_listed_class_is_not_penalised():
    dag = dag_from_arcs([(0, 1)], 2)
    listed = np.array([[Equivalence(2).signature(dag), -50]])
    assert [fitness_of(dag, score, listed) for score in (-51, -50, -49)] == [
        NO_SCORE,
        NO_SCORE,
        -49,
    ]


def test_the_list_keeps_each_class_once_and_the_best_when_full():
    def optimum(arcs, score):
        return Optimum(Equivalence(3).key(arcs), 0, Find(arcs, score, 0, 0))

    optima = OptimaList(capacity=2)
    optima.add(
        [optimum([(0, 1)], -5), optimum([(1, 0)], -4), optimum([], -9), optimum([(1, 2)], -6)]
    )
    assert [o.find.arcs for o in optima.ranked()] == [[(1, 0)], [(1, 2)]]
    merged = merge_listings(np.array([[1, -9], [7, -5]]), np.array([[7, -4], [3, -6]]), capacity=2)
    assert merged.tolist() == [[3, -6], [7, -4]]


def test_an_island_refuses_an_epoch_out_of_turn():
    [island] = make_islands(random_frame(0, 4), method="ga")
    with pytest.raises(RuntimeError, match="in epoch -1, not 3"):
        island.step(Bulletin(3, until=80), [])
