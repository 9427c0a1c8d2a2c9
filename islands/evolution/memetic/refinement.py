"""Refine one individual by annealing its order. It can pause after any step, and go on later.

`course["phase"]` says where a refinement is. A sweep gives every variable one turn.

    SURVEYING   once in an island's life: count its share of what every island needs first
        |
        v
      DONE <-----------------------------------------------------+
        |  `load` starts the next individual                     |
        v                                                        |  the temperature is zero, and
     PROBING    look for parents that help only jointly          |  the stage gained nothing or
        |                                                        |  was the last
        v                                                        |
     GROWING    one sweep: pool genes near those in use <--+     |
        |                                                  |     |
        v                                       the next stage   |
     MOVING     a few sweeps: move each variable ----------+-----+

GROWING and MOVING together are one stage. Each stage is cooler than the last, and the final ones
are at temperature zero. The best network that the refinement passes through is its `peak`.
"""

from typing import NamedTuple

from islands.evolution.memetic.expansions import expand
from islands.evolution.memetic.growth import BLOCKED, FINISHED, Grower, grow
from islands.evolution.memetic.orders import Events, Order, choose_gene, move, spread_out
from islands.evolution.memetic.pool import Index, Pool, offer, rebuild_index
from islands.evolution.memetic.probing import probe
from islands.evolution.messages import NO_SCORE, Individual
from islands.graphs.dag import Walk, parents_of, sort_topologically
from scoring.bundles import bundle
from scoring.jit import Array, Record, inline, kernel, new_record
from scoring.primitives import copy, rank
from scoring.random_streams import shuffle, uniform

SURVEYING, PROBING, GROWING, MOVING, DONE = range(5)
_COLD_SWEEPS = 2
_BLOCKED_CHANCE = 0.2  # of growing from a gene that the order rules out
_HOT_SWAP_CHANCE = 0.4  # of trying one more swap, above zero temperature


@bundle
class Refiner(NamedTuple):
    pool: Pool
    order: Order
    turns: Array  # int64[variables]: the variables, in the sequence of this sweep
    peak: Individual  # the best that this refinement has passed through
    course: Record  # see `new_course`


def new_course(first: int, stride: int) -> Record:
    """The survey covers every `stride`-th variable from `first` on."""
    return new_record(
        work=0,  # counted over the island's whole life
        phase=SURVEYING,
        turn=first,  # the next variable of the survey, or place in `turns`
        stride=stride,
        step=0,  # of the variable's growth
        probe_work=0,  # probing ends after this much without a find
        probe_until=0,
        temperature=0.0,
        cooling=1.0,  # the factor from one stage to the next
        stages=0,  # left before the temperature is zero
        cold_stages=0,  # the most stages still to run at temperature zero
        sweeps=0,  # in each stage
        sweep=0,
        swaps=0,  # whether growth tries them yet
        stage_score=NO_SCORE,  # at the start of this cold stage
        peak_score=NO_SCORE,
        peak_work=0,
    )


@kernel
def shuffle_turns(turns: Array, stream: Array) -> None:
    shuffle(stream, turns)


@kernel
def load(refiner: Refiner, start: Individual, walk: Walk) -> None:
    """Begin at the topological order of `start` that is closest to `refiner.turns`."""
    pool, order, turns, course = refiner.pool, refiner.order, refiner.turns, refiner.course
    pool.state["clock"] += 1
    sort_topologically(start.dag, turns, walk)
    for place in range(len(turns)):
        turns[len(turns) - 1 - place] = variable = walk.path[place]
        offer(pool, variable, start.dag[variable], start.scores[variable])
    spread_out(order, turns)
    course["phase"], course["turn"], course["swaps"] = PROBING, 0, 0
    course["probe_until"] = course["work"] + course["probe_work"]
    course["stage_score"] = course["peak_score"] = NO_SCORE


@kernel
def refine(
    refiner: Refiner,
    grower: Grower,
    index: Index,
    events: Events,
    stream: Array,
    stop: Array,
    until: int,
    to_beat: int,
) -> None:
    """Work up to `until`. Returns early if done, stopped, or above `to_beat` after a sweep."""
    pool, order, turns = refiner.pool, refiner.order, refiner.turns
    peak, course = refiner.peak, refiner.course
    while course["phase"] != DONE and course["work"] < until and not stop[0]:
        began = course["work"]
        if course["phase"] == SURVEYING:
            _survey(grower, course)
            continue
        if course["phase"] == PROBING:
            _probe(refiner, grower, stream)
            continue
        variable = turns[course["turn"]]
        if variable >= len(grower.rules.kinds):
            pass  # it is on the border of a region, and stays as it is
        elif course["phase"] == GROWING:
            if not _grow(refiner, grower, stream, variable):
                continue
        else:
            if index.built["arrivals"] != pool.state["arrivals"]:
                rebuild_index(pool, index)
            temperature = course["temperature"]
            course["work"] += move(pool, index, order, events, stream, variable, temperature)
        score = order.total["score"]
        if score > course["peak_score"] and (course["temperature"] == 0 or score > to_beat):
            course["peak_score"], course["peak_work"] = score, began
            copy(order.current.dag, peak.dag)
            copy(order.current.scores, peak.scores)
        course["turn"] += 1
        if course["turn"] == len(turns):
            _end_sweep(refiner)
            if course["peak_score"] > to_beat:
                return


@inline
def _survey(grower: Grower, course: Record) -> None:
    """Count this island's share of the expansions that every island will need."""
    child = course["turn"]
    if child >= len(grower.rules.kinds):
        course["phase"] = DONE
        return
    parents = parents_of(grower.required.dag[child])
    expand(grower.expansions, grower.scorer, grower.extender, grower.rules, child, parents)
    course["turn"] += course["stride"]


@inline
def _probe(refiner: Refiner, grower: Grower, stream: Array) -> None:
    """Around the last refinement's peak."""
    pool, order, turns = refiner.pool, refiner.order, refiner.turns
    peak, course = refiner.peak, refiner.course
    if course["work"] < course["probe_until"]:
        work, found = probe(grower, pool, peak, stream)
        course["work"] += work
        if found:
            course["probe_until"] += course["probe_work"] // 4  # there may be more
        return
    for variable in range(len(turns)):
        choose_gene(pool, order, variable)
    course["phase"], course["step"] = GROWING, FINISHED


@inline
def _grow(refiner: Refiner, grower: Grower, stream: Array, variable: int) -> bool:
    """Returns whether the variable's turn is over."""
    pool, order, course = refiner.pool, refiner.order, refiner.course
    step, swaps = course["step"], course["swaps"] > 0
    if step == FINISHED:
        ruled_out = swaps and order.ranks[variable] > 0
        step = BLOCKED if ruled_out and uniform(stream) < _BLOCKED_CHANCE else 0
    if course["stages"] and uniform(stream) > _HOT_SWAP_CHANCE:
        swaps = False
    course["step"], work = grow(grower, pool, order, stream, variable, step, swaps)
    course["work"] += work
    return course["step"] == FINISHED


@inline
def _end_sweep(refiner: Refiner) -> None:
    pool, order, turns, course = refiner.pool, refiner.order, refiner.turns, refiner.course
    course["turn"] = 0
    course["work"] += 100 * len(turns)
    if course["phase"] == GROWING:
        course["phase"], course["sweep"] = MOVING, 0
        for variable in range(len(turns)):
            course["work"] += 20 * pool.sizes[variable]  # the cost of rebuilding the index
        return
    rank(turns, order.positions)
    spread_out(order, turns)
    course["sweep"] += 1
    if course["sweep"] < (course["sweeps"] if course["stages"] else _COLD_SWEEPS):
        return
    pool.state["clock"] += 1
    course["phase"], course["swaps"] = GROWING, 1
    if course["stages"]:
        course["stages"] -= 1
        course["temperature"] *= course["cooling"] if course["stages"] else 0
        return
    course["cold_stages"] -= 1
    if order.total["score"] <= course["stage_score"] or course["cold_stages"] == 0:
        course["phase"] = DONE
    course["stage_score"] = order.total["score"]
