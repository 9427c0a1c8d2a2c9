"""The plain command stops once its islands agree."""

import pytest

import islands
from islands.evolution.coordinator import Coordinator
from islands.evolution.messages import NO_SCORE, Optimum, Outbox
from islands.search.findings import Find
from islands.search.problem import make_problem
from islands.search.warm_up import TOY
from islands.settings.methods import make_settings
from tests.support import ALARM, outcome

BEST, UNIT = -1000, 10


def stop_reason(unaided, listed=(None, None)):
    """After one epoch in which both islands hold the best network."""
    settings = make_settings({"aim": "score", "islands": 2, "agreement": 2})
    problem = make_problem(TOY, settings)
    coordinator = Coordinator(settings, 2, UNIT)
    coordinator.begin(problem)
    coordinator.due()

    def outbox(island):
        best = Find(problem.constraints.start[:0, :2], BEST, 0, island)
        optimum = Optimum(bytes([island]), island, best._replace(score=listed[island]))
        optima = [optimum] if listed[island] else []
        report = Outbox(0, False, best, BEST, [], [], optima, BEST, 0, 0)
        return report._replace(unaided_score=unaided[island])

    assert coordinator.absorb([outbox(0), outbox(1)], 0)
    return coordinator.stop_reason()


@pytest.mark.parametrize(
    ("unaided", "listed", "stops"),
    [
        ((BEST, BEST - UNIT), (None, None), True),
        ((BEST, NO_SCORE), (None, BEST), True),
        ((NO_SCORE, NO_SCORE), (BEST, BEST), True),
        ((BEST, BEST - 2 * UNIT), (None, None), False),
        ((BEST, NO_SCORE), (BEST, None), False),  # one island twice
        ((BEST - 5 * UNIT, BEST - 5 * UNIT), (None, None), False),  # on something worse
        ((NO_SCORE, NO_SCORE), (None, None), False),  # the best came to both as a migrant
    ],
)
def test_only_islands_that_reached_the_best_in_their_own_way_agree(unaided, listed, stops):
    assert stop_reason(unaided, listed) == ("convergence" if stops else None)


def test_it_ends_a_small_search_sooner_with_the_same_network():
    saved = []
    for seed in range(4):
        plain = islands.learn(ALARM, address="none", bootstrap=0, seed=seed)
        without = islands.learn(ALARM, address="none", **plain.config | {"agreement": None})
        assert (plain.stop_reason, plain.score) == ("convergence", without.score)
        saved.append(without.generations - plain.generations)
    assert min(saved) >= 0
    assert sum(saved) > 0


def test_a_rule_of_the_users_replaces_it_and_a_resumed_run_keeps_it():
    first = islands.learn(ALARM, address="none", bootstrap=0, out="run")
    assert outcome(islands.resume("run", address="none")) == outcome(first)
    longer = islands.resume("run", address="none", generations=first.generations + 40)
    assert (longer.stop_reason, longer.config["agreement"]) == ("generations", None)
    assert islands.learn(ALARM, address="none", bootstrap=0, patience=5).config["agreement"] is None


def test_there_are_enough_islands_to_agree():
    config = islands.learn(ALARM, address="none", bootstrap=0, agreement=3).config
    assert config["islands"] == config["agreement"] == 3
