"""Search over variable orders. Each variable takes its best pooled gene among its predecessors.

An order can hold no cycle, and fixes the best network that the pool allows. A move takes one
variable out, scores every place where it could go back in, and draws one of them.

A worked example. The order is A, B, C, and the pool holds these genes (parent sets), best first:

    A:  {B} -4    {} -9
    B:  {A, C} -2    {A} -5    {} -8
    C:  {B} -3    {} -7

So A takes {}, B takes {A} and C takes {B}, for -17 in all. Now B moves, from first to last. The
score changes only where B passes a variable that a gene ties it to. Each such change is an event:

    passing A    A loses its parent B: {B} to {}       -5    found by `_effects_on_others`
                 B may have A: {} to {A}               +3    found by `_own_genes`
    passing C    C loses its parent B: {B} to {}       -4
                 B may have C too: {A} to {A, C}       +3

The events cut the order into stretches, and a running sum scores them all (`_draw_stretch`):

    B, A, C: -15        A, B, C: -17        A, C, B: -18

At temperature 0 the move takes the first. At temperature T it draws one with weight
exp(score / T). Only the variables whose events were crossed then change their genes. A variable
that shares no gene with B makes no event, so a move costs the same however wide the table is.
"""

import math
from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.pool import Index, Pool, touch
from islands.evolution.messages import Individual
from islands.graphs.dag import has_parent, parents_of
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, int64, new_record
from scoring.primitives import copy, rank
from scoring.random_streams import uniform

_SPACING = 1 << 32  # between neighbours' positions, so that a move shifts nothing else
_UNREACHABLE = 12  # temperatures below the best: such a position is never drawn


@bundle
class Order(NamedTuple):
    positions: Array  # int64[variables]: lower is earlier
    ranks: Array  # int64[variables]: each chosen gene's rank in the pool
    current: Individual  # the chosen genes
    total: Record  # their score


@bundle
class Events(NamedTuple):
    """Scratch: the places where the score changes as one variable moves from first to last."""

    positions: Array  # int64[events]
    changes: Array  # int64[events]
    genes: Array  # int64[events, 3]: whose gene changes; its rank before that place, and after
    sorted: Array  # int64[events]: last to first


def new_order(required: Individual, capacity: int) -> tuple[Order, Events]:
    variables = len(required.dag)
    current = Individual(required.dag.copy(), required.scores.copy())
    total = new_record(score=required.score)
    order = Order(np.arange(variables), np.zeros(variables, np.int64), current, total)
    most = variables + capacity
    lists = (np.empty(shape, np.int64) for shape in (most, most, (most, 3), most))
    return order, Events(*lists)


@helper
def spread_out(order: Order, last_first: Array) -> None:
    for place, variable in enumerate(last_first):
        order.positions[variable] = (len(last_first) - place) * _SPACING


@helper
def choose_gene(pool: Pool, order: Order, variable: int) -> None:
    best = 0
    while not _fits(pool.genes[variable, best], order.positions, order.positions[variable]):
        best += 1
    _adopt(pool, order, variable, best)


@helper
def move(
    pool: Pool,
    index: Index,
    order: Order,
    events: Events,
    stream: Array,
    variable: int,
    temperature: float,
) -> int:
    """Score all of a variable's positions, and draw one with weight exp(score / temperature).

    Returns the work done.
    """
    positions, was_at = order.positions, order.positions[variable]
    count, latest, gain, work = _effects_on_others(pool, index, order, events, variable)
    worth = order.current.scores[variable] - gain - _UNREACHABLE * temperature
    count, earliest, own_rank, scanned = _own_genes(pool, order, events, variable, count, worth)
    for event in range(count):
        events.sorted[event] = event
    rank(events.sorted[:count], events.positions)
    low, high = _draw_stretch(events, count, earliest, latest, stream, temperature)
    if high - low < 2:
        return work + scanned
    positions[variable] = now_at = low + 1 + int(uniform(stream) * (high - low - 1))
    for event in range(count - 1, -1, -1):
        change = events.genes[event]
        owner, before, after = change[0], change[1], change[2]
        if owner == variable:
            own_rank = after if events.positions[event] < now_at else own_rank
        elif (events.positions[event] < now_at) != (events.positions[event] <= was_at):
            _adopt(pool, order, owner, after if events.positions[event] < now_at else before)
    _adopt(pool, order, variable, own_rank)
    return 2 * (100 + work + scanned + 40 * count)


@inline
def _effects_on_others(
    pool: Pool, index: Index, order: Order, events: Events, variable: int
) -> tuple[int, int, int, int]:
    """List the variables that gain by having `variable` before them.

    Returns their number, the latest legal position, the most that moving can gain them, and work.
    """
    positions, uses, was_at = order.positions, index.uses, order.positions[variable]
    count = gain = work = 0
    latest = (len(positions) + 1) * _SPACING
    positions[variable] = -1  # before everything, while we look for the genes that it would free
    row, stop = index.starts[variable], index.starts[variable + 1]
    while row < stop:
        child, first = int64(uses[row, 0]), row
        row += uses[row, 2]
        at, chosen, genes = positions[child], order.ranks[child], pool.genes[child]
        with_it = without = chosen
        work += 8
        if at <= was_at:
            while first < row and uses[first, 1] < chosen:
                work += 10
                if _fits(genes[uses[first, 1]], positions, at):
                    with_it = uses[first, 1]
                    gain += pool.scores[child, with_it] - pool.scores[child, chosen]
                    break
                first += 1
        elif uses[first, 1] <= chosen and has_parent(order.current.dag[child], variable):
            positions[variable] = at
            while without < pool.sizes[child] and not _fits(genes[without], positions, at):
                without += 1
            positions[variable] = -1
            work += 6 * (without - chosen)
            if without == pool.sizes[child]:  # the arc is required
                latest, without = min(latest, at), chosen
        if with_it != without:
            change = pool.scores[child, without] - pool.scores[child, with_it]
            count = _add_event(events, count, at, change, child, with_it, without)
    positions[variable] = was_at
    return count, latest, gain, work


@inline
def _own_genes(
    pool: Pool, order: Order, events: Events, variable: int, count: int, worth: float
) -> tuple[int, int, int, int]:
    """List where the variable's own best gene changes, down to the score `worth`.

    Returns the number of events, the earliest position left in play, the gene there, and work.
    """
    genes, scores, positions = pool.genes[variable], pool.scores[variable], order.positions
    earliest, last, scanned = 2**62, -1, 0
    while scanned < pool.sizes[variable] and earliest > 0:
        if scores[scanned] < worth and scanned > order.ranks[variable]:
            break
        if _fits(genes[scanned], positions, earliest):
            if last >= 0:
                change = scores[last] - scores[scanned]
                count = _add_event(events, count, earliest, change, variable, scanned, last)
            earliest, last = 0, scanned
            for parent in parents_of(genes[scanned]):
                earliest = max(earliest, positions[parent])
        scanned += 1
    return count, earliest, last, 6 * scanned


@inline
def _draw_stretch(
    events: Events, count: int, earliest: int, latest: int, stream: Array, temperature: float
) -> tuple[int, int]:
    """Draw among the stretches between events. Returns the two ends of the one drawn."""
    best, drawn, total = -(2**62), (0, 0), 0.0
    score, high = 0, latest
    for place in range(count + 1):
        low = max(events.positions[events.sorted[place]], earliest) if place < count else earliest
        if low < high:
            if score > best:
                total = total * math.exp((best - score) / temperature) if temperature else 0.0
                best = score
            if best - score <= _UNREACHABLE * temperature:
                weight = math.exp((score - best) / temperature) if score < best else 1.0
                total += weight
                if uniform(stream) * total < weight:
                    drawn = low, high
            high = low
        if place < count:
            score -= events.changes[events.sorted[place]]
    return drawn


@inline
def _add_event(
    events: Events, count: int, position: int, change: int, owner: int, before: int, after: int
) -> int:
    events.positions[count], events.changes[count] = position, change
    events.genes[count, 0], events.genes[count, 1], events.genes[count, 2] = owner, before, after
    return count + 1


@inline
def _fits(gene: Array, positions: Array, position: int) -> bool:
    for parent in parents_of(gene):  # noqa: SIM110 (numba has no generator expressions)
        if positions[parent] >= position:
            return False
    return True


@inline
def _adopt(pool: Pool, order: Order, variable: int, rank: int) -> None:
    score = pool.scores[variable, rank]
    order.total["score"] += score - order.current.scores[variable]
    order.ranks[variable], order.current.scores[variable] = rank, score
    copy(pool.genes[variable, rank], order.current.dag[variable])
    touch(pool, variable, rank)
