"""Each resample anneals an order of the variables, in which each takes its best candidate."""

from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.orders import Events, Order, choose_gene, move, new_order, spread_out
from islands.evolution.memetic.pool import Index, Pool, new_pool, rebuild_index
from islands.evolution.messages import Individual
from islands.graphs.dag import Walk, new_walk, sort_topologically
from islands.resampling.candidates import Candidates
from islands.resampling.lanes import LANES
from scoring.bundles import bundle
from scoring.jit import Array, helper, inline, kernel
from scoring.primitives import copy, rank
from scoring.random_streams import shuffle

_TEMPERATURES = np.array([3.0, 2.5, 2.0, 1.5, 1.0, 0.5, 0.0, 0.0])  # in nats, for a sweep each


@bundle
class Annealer(NamedTuple):
    """It is all scratch, which serves one resample after another."""

    pool: Pool
    uses: Index
    order: Order
    events: Events
    numbers: Array  # int64[candidates]: by variable, and then as the `pool` ranks them
    starts: Array  # int64[variables + 1]: each variable's first place in `numbers`
    scores: Array  # int64[candidates]
    turns: Array  # int64[variables]
    walk: Walk


def anneal_all(
    candidates: Candidates, chosen: Array, unit: float, stream: Array, stop: Array
) -> int:
    """Improve `chosen`, int64[LANES, variables]: the numbers of each resample's families.

    Returns the work done.
    """
    count, variables = int(candidates.state["count"]), len(candidates.sizes)
    width, capacity = 1 + int(candidates.genes[:count, 0].max()), int(candidates.sizes.max())
    blank = Individual(
        np.zeros((variables, width), candidates.genes.dtype), np.zeros(variables, int)
    )
    annealer = Annealer(
        *new_pool(blank, capacity),
        *new_order(blank, capacity),
        numbers=np.argsort(candidates.children[:count], kind="stable"),
        starts=np.append(0, candidates.sizes.cumsum()),
        scores=np.zeros(count, np.int64),
        turns=np.arange(variables),
        walk=new_walk(variables),
    )
    return _anneal_each(annealer, candidates, chosen, _TEMPERATURES * unit, stream, stop)


@kernel
def _anneal_each(
    own: Annealer,
    candidates: Candidates,
    chosen: Array,
    temperatures: Array,
    stream: Array,
    stop: Array,
) -> int:
    pool, order, turns, work = own.pool, own.order, own.turns, 0
    for lane in range(LANES):
        if stop[0]:
            break
        _fill_pool(own, candidates, lane)
        _begin_at(own, candidates, chosen[lane], stream)
        best = _keep(own, chosen[lane])
        for temperature in temperatures:
            for variable in turns:
                work += move(pool, own.uses, order, own.events, stream, variable, temperature)
            rank(turns, order.positions)
            spread_out(order, turns)
            if order.total["score"] >= best:
                best = _keep(own, chosen[lane])
        work += 150 * len(own.numbers)
    return work


@helper
def _fill_pool(own: Annealer, candidates: Candidates, lane: int) -> None:
    pool, width = own.pool, own.pool.genes.shape[2]
    for number in range(len(own.scores)):
        own.scores[number] = candidates.resampled[number, lane]
    for variable in range(len(pool.sizes)):
        numbers = own.numbers[own.starts[variable] : own.starts[variable + 1]]
        rank(numbers, own.scores)
        pool.sizes[variable] = len(numbers)
        for place, number in enumerate(numbers):
            pool.scores[variable, place] = own.scores[number]
            copy(candidates.genes[number][:width], pool.genes[variable, place])
    rebuild_index(pool, own.uses)


@helper
def _begin_at(own: Annealer, candidates: Candidates, chosen: Array, stream: Array) -> None:
    """At a random order of those that the `chosen` families fit."""
    dag, turns = own.order.current.dag, own.turns
    for variable, number in enumerate(chosen):
        copy(candidates.genes[number][: dag.shape[1]], dag[variable])
    shuffle(stream, turns)
    sort_topologically(dag, turns, own.walk)
    for place, variable in enumerate(own.walk.path):
        turns[len(turns) - 1 - place] = variable
    spread_out(own.order, turns)
    for variable in turns:
        choose_gene(own.pool, own.order, variable)


@inline
def _keep(own: Annealer, chosen: Array) -> int:
    """The families of the present order, whose score it returns."""
    for variable in range(len(chosen)):
        chosen[variable] = own.numbers[own.starts[variable] + own.order.ranks[variable]]
    return own.order.total["score"]
