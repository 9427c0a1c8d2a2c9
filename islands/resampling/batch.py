"""The networks of one batch of resamples.

1. The table's own search wanders from its best network at some heat, and so meets the rivals that
   have arcs reversed. Their families are the first candidates.
2. Each resample starts from the network that it likes best of those, and anneals.
3. The families that resamples choose are surrounded by more candidates, and they anneal again.
"""

from collections.abc import Iterator
from functools import cache
from itertools import cycle

import numpy as np

from islands.evolution.island import scored_individual
from islands.evolution.memetic.breeders import new_breeder
from islands.evolution.memetic.pooled import Room
from islands.evolution.memetic.refinement import shuffle_turns
from islands.evolution.memetic.schedules import Schedule
from islands.evolution.messages import NO_SCORE, Individual
from islands.graphs.dag import arcs_of, dag_from_arcs
from islands.resampling.annealing import anneal_all
from islands.resampling.candidates import (
    enter_network,
    new_candidates,
    new_surrounder,
    resample_new,
    surround,
)
from islands.resampling.lanes import LANES
from islands.resampling.shifts import Shifter, new_shifter
from islands.search.problem import Problem, TableKind, new_stop_flag
from islands.search.warm_up import toy_problem, toy_table
from islands.tables import Table
from scoring.cache import new_cache
from scoring.jit import Array
from scoring.random_streams import island_stream
from scoring.scorer import MOST_POOLED_PARTNERS

_WANDERING_SHARE = 0.5  # of the work
_SCHEDULES = Schedule(0.015, 4, 2, 1), Schedule(0.05, 5, 2, 1), Schedule(0.15, 6, 2, 1)
_ARC_GAIN = 300  # nats, by which those heats become temperatures of 4.5, 15 and 45
_SWEEPS_EACH, _MOST_SWEEPS = 30, 400  # of wandering: for each variable, and in all
_MOST_ROUNDS, _SURROUNDED_AT_ONCE = 4, 32
_WIDE, _MOST_NEARBY = 1000, 12  # variables; among so many, a wide table's runners-up are sought
_REHEARSAL_WORK = 100_000
_ROOM, _CACHE_BYTES = Room(128, 1 << 25, 0), 1 << 22


def batch_networks(
    problem: Problem, table: Table, filled: Table, batch: int, work: int, stop: Array
) -> list[Array]:
    """The arcs in each resample of a batch, after about so much work; or none if it is stopped.

    The `problem` is that of the `filled` table, and starts from its best network.
    """
    numbers, settings = range(batch * LANES, (batch + 1) * LANES), problem.settings
    shifter = new_shifter(table, filled, settings, numbers)
    return _Batch(problem, shifter, island_stream(settings.seed, batch), work, stop).networks()


@cache
def rehearse_batch(kind: TableKind) -> None:
    table, problem = toy_table(kind), toy_problem("memetic", kind)
    batch_networks(problem, table, table, 0, _REHEARSAL_WORK, new_stop_flag())


class _Batch:
    def __init__(
        self, problem: Problem, shifter: Shifter, stream: Array, budget: int, stop: Array
    ) -> None:
        self._problem, self._shifter, self._stream, self._stop = problem, shifter, stream, stop
        scored, constraints = problem.scored, problem.constraints
        self._scorer = scored.new_scorer(new_cache(_CACHE_BYTES))
        self._required = scored_individual(self._scorer, constraints.required)
        self._best = scored_individual(self._scorer, constraints.start)
        self._candidates = new_candidates(constraints.start)
        self._budget = budget
        # On a wide table, to try every variable as a parent of each would take all of the budget.
        is_wide = scored.lean or (scored.variables > _WIDE and scored.sweep_work > budget)
        partners = _nearby(constraints.start, _MOST_NEARBY) if is_wide else None
        self._surrounder = new_surrounder(
            scored, self._scorer, constraints.rules, constraints.start, partners
        )

    def networks(self) -> list[Array]:
        candidates, unit, work = self._candidates, self._scorer.unit, self._budget
        self._enter(self._required)  # so that some candidate fits every order
        met = [self._enter(self._best)]
        self._surround(met[0])
        wandering = self._wander(int(_WANDERING_SHARE * (work - self._work)) + self._work)
        met += (numbers for numbers in map(self._enter, wandering) if numbers.min() >= 0)
        scores = np.array([candidates.resampled[numbers].sum(axis=0) for numbers in met])
        chosen = np.array(met)[scores.argmax(axis=0)]
        for _ in range(_MOST_ROUNDS):
            last = anneal_all(candidates, chosen, unit, self._stream, self._stop)
            candidates.state["work"] += last
            if not self._surround_chosen(chosen, work - last):
                break
        return [] if self._stop[0] else [arcs_of(candidates.genes[each]) for each in chosen]

    @property
    def _work(self) -> int:
        return int(self._candidates.state["work"])

    def _enter(self, network: Individual) -> Array:
        numbers = np.zeros(len(network.dag), np.int64)
        enter_network(self._candidates, network, numbers)
        resample_new(self._candidates, self._shifter, self._stop)
        return numbers

    def _surround(self, numbers: Array) -> None:
        surround(self._candidates, self._surrounder, numbers, self._stop)
        resample_new(self._candidates, self._shifter, self._stop)

    def _surround_chosen(self, chosen: Array, until: int) -> bool:
        """The commonest first. Returns whether there are any new candidates."""
        candidates = self._candidates
        before = int(candidates.state["count"])
        numbers, times = np.unique(chosen[~candidates.is_surrounded[chosen]], return_counts=True)
        numbers = numbers[np.argsort(-times, kind="stable")]
        while len(numbers) and self._work < until:
            self._surround(numbers[:_SURROUNDED_AT_ONCE])
            numbers = numbers[_SURROUNDED_AT_ONCE:]
        return int(candidates.state["count"]) > before

    def _wander(self, until: int) -> Iterator[Individual]:
        """The best network of each sweep, which lasts only until the next."""
        scored, rules = self._problem.scored, self._problem.constraints.rules
        partners = _nearby(self._best.dag, MOST_POOLED_PARTNERS) if scored.lean else None
        breeder = new_breeder(scored, self._scorer, rules, self._required, _ROOM, partners=partners)
        schedules = cycle(_SCHEDULES)
        for sweep in range(min(_SWEEPS_EACH * scored.variables, _MOST_SWEEPS)):
            if self._work >= until or self._stop[0]:
                return
            if not sweep or breeder.done:
                shuffle_turns(breeder.turns, self._stream)
                breeder.begin(self._best, next(schedules), _ARC_GAIN * scored.unit, 0)
            before, breeder.course["peak_score"] = breeder.work, NO_SCORE
            breeder.refine(before + until - self._work, NO_SCORE, self._stream, self._stop)
            self._candidates.state["work"] += breeder.work - before
            if breeder.course["peak_score"] > NO_SCORE:
                yield breeder.peak


def _nearby(dag: Array, most: int) -> Array:
    """As genes: up to so many of each variable's neighbours, and then of theirs."""
    around: list[list[int]] = [[] for _ in dag]
    for parent, child in arcs_of(dag).tolist():
        around[parent].append(child)
        around[child].append(parent)
    arcs = []
    for variable, neighbours in enumerate(around):
        further = (far for near in neighbours[:most] for far in around[near][:most])
        others = [each for each in dict.fromkeys([*neighbours, *further]) if each != variable]
        arcs += [(other, variable) for other in others[:most]]
    return dag_from_arcs(arcs, len(dag), most)
