"""The divided search: its parts against slow twins, and what it must keep as a whole."""

import shutil

import networkx as nx
import numpy as np
import pytest

import islands
from islands.evolution.epochs import Epochs
from islands.evolution.memetic.divided.cutting import cut_out, patch_of
from islands.evolution.memetic.divided.sharing import merge_changes, new_changes
from islands.evolution.messages import Bulletin, Inboxes, Individual, Patch
from islands.graphs.dag import arcs_of, dag_from_arcs
from islands.runs.folder import RunFolder
from islands.settings.methods import make_settings
from scripts.synthetic import linear_sample, parity_sample, random_network_sample
from tests import support
from tests.support import (
    ALARM_OPTIMUM,
    ROOT,
    coordinator_of,
    is_dag,
    outcome,
    step_all,
)

SAMPLE = random_network_sample(150, 600)


def learn(frame=SAMPLE.frame, **settings):
    return islands.learn(frame, address="none", divide=True, **{"aim": "score"} | settings)


def make_islands(frame, **settings):
    return support.make_islands(frame, divide=True, **settings)


def run_epochs(colony, generations):
    coordinator = coordinator_of(colony)
    waiting = coordinator.due()
    while coordinator.generation < generations:
        outboxes = step_all(colony, *waiting.pop(0))
        coordinator.absorb(outboxes, 0.0)
        waiting += coordinator.due()
        yield coordinator, outboxes


@pytest.mark.parametrize("size", [3, 12, 60])
def test_no_order_of_a_region_closes_a_cycle_in_the_whole_network(size):
    colony, rng = make_islands(SAMPLE.frame, islands=1), np.random.default_rng(size)
    list(run_epochs(colony, 10))
    [island] = colony
    network, rules = island.division.network, island.constraints.rules
    for _ in range(30):
        knowledge = island.division.shared, island.division._cutter, island.stream
        cutout = cut_out(network, island.required, rules, *knowledge, size)
        # Any order in which the border keeps its own, and its fixed parents stay before it.
        order = nx.DiGraph(arcs_of(cutout.required.dag).tolist() or None)
        nx.add_path(order, [member for member in cutout.order if member >= size])
        order.add_nodes_from(range(size))
        sequence = list(nx.lexicographical_topological_sort(order, lambda _: rng.random()))
        arcs = [
            (parent, child)
            for at, child in enumerate(sequence)
            for parent in (sequence[:at][-12:] if child < size else [])
        ]
        dag = dag_from_arcs(arcs, len(sequence), 15)
        patch = patch_of(cutout, Individual(dag, cutout.start.scores), 150)
        whole = network.dag.copy()
        whole[patch.variables] = patch.genes
        assert is_dag(arcs_of(whole).tolist())


def test_patches_that_clash_are_merged_in_island_order_without_a_cycle():
    network = Individual(dag_from_arcs([], 4, 2), np.zeros(4, np.int64))

    def report(*changes):
        patches = [
            Patch(np.array([child]), np.array([[1, parent, 0]], np.uint16), np.array([score]))
            for parent, child, score in changes
        ]
        return new_changes(patches, network, np.zeros((0, 16), np.uint16), np.ones(4))

    reports = [report((0, 1, 5), (1, 2, 5)), report(), report((2, 0, 9), (2, 3, 1)), report()]
    changes, gainer = merge_changes(network, reports)
    assert (arcs_of(network.dag).tolist(), gainer) == ([[0, 1], [1, 2], [2, 3]], 2)
    assert changes.patches.variables.tolist() == [1, 2, 3]
    assert changes.visits.tolist() == [[variable, 4] for variable in range(4)]


def test_the_shared_network_is_always_legal_and_rightly_scored():
    colony, scores = make_islands(SAMPLE.frame, islands=3), []
    for coordinator, _ in run_epochs(colony, 150):
        arcs = coordinator.best.arcs
        assert is_dag(arcs.tolist())
        assert colony[0].scored(dag_from_arcs(arcs, 150, 15)).score == coordinator.best.score
        scores.append(coordinator.best.score)
    assert scores == sorted(scores)
    assert all(island.members for island in colony)  # it went on to breed whole networks


@pytest.mark.parametrize(("count", "generations"), [(1, 120), (5, 24), (66, 12)])
def test_it_passes_the_generating_network_with_any_number_of_islands(count, generations):
    assert learn(islands=count, generations=generations).score > islands.score(*SAMPLE)


def test_more_islands_get_further_in_the_same_generations():
    frame = random_network_sample(600, 1000).frame
    one, eight = (learn(frame, islands=count, generations=12).score for count in (1, 8))
    assert eight > learn(frame, islands=1, generations=48).score > one


def test_only_some_of_many_islands_breed():
    colony = make_islands(SAMPLE.frame.iloc[:, :12], islands=40)
    *_, (_, outboxes) = run_epochs(colony, 90)  # most of these islands have no variable to scout
    assert [island._breeds for island in colony] == [True] * 32 + [False] * 8
    assert not any(outbox.emigrants or len(outbox.expansions) for outbox in outboxes[32:])


def test_constraints_hold():
    names, true = list(SAMPLE.frame), SAMPLE.arcs
    require, forbid = [arc[::-1] for arc in true[:6]], true[6:40]
    free = [name for name in names if not any(name in arc for arc in require)]
    tiers = [free[60:], free[:60]]
    result = learn(require=require, forbid=forbid, tiers=tiers, max_parents=3, generations=150)
    graph = nx.DiGraph(result.arcs)
    assert nx.is_directed_acyclic_graph(graph)
    assert set(require) <= set(result.arcs)
    assert not set(forbid) & set(result.arcs)
    assert not any(parent in tiers[1] and child in tiers[0] for parent, child in result.arcs)
    assert max(count for _, count in graph.in_degree) <= 3
    assert result.score == pytest.approx(islands.score(SAMPLE.frame, result.arcs))


@pytest.mark.parametrize(
    ("variables", "count", "divides"),
    [(127, 64, False), (128, 8, True), (1499, 4, False), (1500, 4, True), (3000, 1, True)],
)
def test_more_islands_divide_a_narrower_table(variables, count, divides):
    assert make_settings({"islands": count}).divides(variables) == divides


def test_it_finds_alarms_proven_optimum(alarm):
    assert learn(alarm).score == pytest.approx(ALARM_OPTIMUM, abs=1e-3)


def test_it_finds_parents_that_help_only_jointly():
    frame, arcs = parity_sample(140, 2000, 4, 2)
    assert learn(frame, generations=400).score >= islands.score(frame, arcs) - 1e-6


@pytest.mark.parametrize("overlap", [True, False])
def test_a_run_extended_step_by_step_is_the_run_made_at_once(overlap):
    settings = {"islands": 3, "overlap": overlap, "memory_mb": 8}
    learn(generations=3, out="run", **settings)
    for generations in (37, 66, 101, 180):  # before epochs overlap, and after, and when breeding
        stepped = islands.resume("run", data=SAMPLE.frame, generations=generations, address="none")
    assert outcome(stepped) == outcome(learn(generations=180, **settings))


def test_pausing_anywhere_and_restoring_changes_nothing():
    def new():
        return make_islands(SAMPLE.frame, islands=1, memory_mb=1)[0]

    straight, paused = new(), new()
    for island in (straight, paused):
        island.step(Bulletin(0, 0), [])
    straight.step(Bulletin(1, 40, mature=True), [])
    for until in range(1, 41):
        paused.step(Bulletin(1, until, mature=True), [])
        state, paused = paused.state(), new()
        paused.restore(state)
    untimed = {"last_outbox": None, "improvements": None}
    np.testing.assert_equal(paused.state() | untimed, straight.state() | untimed)


@pytest.mark.parametrize(
    ("given", "most"), [({}, 2), ({"overlap": False}, 1), ({"method": "ga-hn"}, 1)]
)
def test_only_memetic_islands_start_an_epoch_before_the_last_is_read(given, most):
    settings = make_settings(given)
    epochs, under_way, sent = Epochs(settings, 20), [], []
    for _ in range(12):
        sent += [inboxes.bulletin[:2] for inboxes in epochs.start_more()]
        under_way.append(len(epochs.under_way()))
        epochs.finish_oldest(Inboxes(Bulletin(0, 0), [[]] * settings.islands))
    assert under_way[-1] == max(under_way) == most
    assert sent == [(epoch, 20 * epoch) for epoch in range(len(sent))]


def test_an_undivided_checkpoint_of_a_wide_table_goes_on_undivided(tmp_path, monkeypatch):
    monkeypatch.setattr("islands.settings.search._DIVIDING_PAYS", {1: 128})  # for a small fixture
    folder = shutil.copytree(ROOT / "tests/fixtures/v1/memetic-wide", tmp_path / "run")

    def saved():
        stored = RunFolder(folder)
        return stored.load_checkpoint(stored.load_run())["islands"]

    before, old = islands.Result.load(folder), saved()
    same = islands.resume(folder, generations=before.generations, address="none")
    assert before.optima
    assert (same.arcs, same.optima) == (before.arcs, before.optima)
    assert not any("divided" in island for island in saved())
    np.testing.assert_equal(*([island["members"] for island in each] for each in (saved(), old)))
    after = islands.resume(folder, generations=before.generations + 100, address="none")
    assert after.score >= before.score
    assert all(optimum in after.optima for optimum in before.optima)


def test_the_first_island_breeds_from_the_start_and_the_others_begin_with_regions():
    colony = make_islands(SAMPLE.frame, islands=3)
    list(run_epochs(colony, 4))
    assert [island._breeds for island in colony] == [True, False, False]


@pytest.mark.parametrize(("degree", "discrete"), [(4, 0), (4, 0.3), (10, 0)])
def test_a_linear_table_is_divided_too_and_passes_the_generating_network(degree, discrete):
    frame, arcs = linear_sample(130, degree, 500, discrete=discrete)
    scoring = {"numbers": "continuous", "penalty": 2}
    result = islands.learn(frame, address="none", islands=8, generations=100, **scoring)
    assert result.score > islands.score(frame, arcs, **scoring)
    assert result.score == pytest.approx(islands.score(frame, result.arcs, **scoring), abs=1e-6)
