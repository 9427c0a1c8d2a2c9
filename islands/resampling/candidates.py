"""The families from which each resample of a batch builds its network."""

import math
from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.expansions import count_extensions, keep_best, rank_among
from islands.evolution.messages import Individual
from islands.graphs.dag import add_parent, has_parent, has_room, parents_of, remove_parent
from islands.graphs.rules import FREE, Rules, rule
from islands.resampling.lanes import LANES
from islands.resampling.shifts import Shifter, shift_family
from scoring.bundles import bundle
from scoring.cache import MISS, new_cache, recall, remember
from scoring.jit import Array, Record, helper, inline, int64, kernel, new_record, sparse_zeros
from scoring.primitives import copy, family_key
from scoring.scorer import Extender, ScoredTable, Scorer, family_score

_RUNNERS_UP = 3  # for each family, and for each place in one
_WITHIN_REACH = 10  # nats that a resample might make up, for one more parent
_ROOM_EACH, _LEAST_ROOM = 128, 1 << 15  # in families: for each variable, and in all
_MOST_EACH = 4096


@bundle
class Candidates(NamedTuple):
    """Each has a number, which is its place in these arrays."""

    children: Array  # int64[room]
    genes: Array  # uint16[room, 1 + most parents]
    scores: Array  # int64[room]: on the whole table
    resampled: Array  # int64[room, LANES]: in each resample
    is_surrounded: Array  # bool[room]
    sizes: Array  # int64[variables]: how many each has
    numbers: Array  # a cache, by each family's key
    state: Record  # how many there are, how many of those are `resampled`, and the work so far


@bundle
class Surrounder(NamedTuple):
    scorer: Scorer
    extender: Extender
    rules: Rules
    partners: Array  # as genes: where to look for each one's runners-up. If it is empty, among all
    best: Array  # int64[runners-up, 2]: their scores and parents. Scratch, as is the next
    genes: Array  # uint16[2, 1 + most parents]


def new_candidates(like: Array) -> Candidates:
    """For DAGs `like` this one."""
    variables, width = like.shape
    room = max(_ROOM_EACH * variables, _LEAST_ROOM)
    return Candidates(
        children=sparse_zeros((room,), np.int64),
        genes=sparse_zeros((room, width), like.dtype),
        scores=sparse_zeros((room,), np.int64),
        resampled=sparse_zeros((room, LANES), np.int64),
        is_surrounded=sparse_zeros((room,), bool),
        sizes=np.zeros(variables, np.int64),
        numbers=new_cache(32 * room),
        state=new_record(count=0, resampled=0, work=0),
    )


def new_surrounder(
    scored: ScoredTable, scorer: Scorer, rules: Rules, like: Array, partners: Array | None
) -> Surrounder:
    partners = like[:0].copy() if partners is None else partners
    best, genes = np.zeros((_RUNNERS_UP, 2), np.int64), np.zeros((2, like.shape[1]), like.dtype)
    return Surrounder(scorer, scored.new_extender(), rules, partners, best, genes)


@kernel
def enter_network(candidates: Candidates, network: Individual, numbers: Array) -> None:
    """`numbers` gets that of each family, or -1 if there is no room for it."""
    for child in range(len(numbers)):
        numbers[child] = _enter(candidates, child, network.dag[child], network.scores[child])


@kernel
def resample_new(candidates: Candidates, shifter: Shifter, stop: Array) -> None:
    state = candidates.state
    while state["resampled"] < state["count"] and not stop[0]:
        number = state["resampled"]
        child, gene = candidates.children[number], candidates.genes[number]
        score, scores = candidates.scores[number], candidates.resampled[number]
        state["work"] += shift_family(shifter, child, gene, score, scores)
        state["resampled"] += 1


@kernel
def surround(candidates: Candidates, own: Surrounder, numbers: Array, stop: Array) -> None:
    """Enter the near rivals of these families, which have one parent more, less or swapped."""
    for number in numbers:
        if stop[0]:
            return
        child, gene, base = candidates.children[number], candidates.genes[number], own.genes[0]
        candidates.is_surrounded[number] = True
        for place in range(1 + gene[0]):  # of the parent to drop, or 0 for none
            copy(gene, base)
            if place:
                if rule(own.rules, child, gene[place]) != FREE:
                    continue
                remove_parent(base, gene[place])
            _enter_near(candidates, own, child, base, int64(gene[place]) if place else -1, number)


@inline
def _enter_near(
    candidates: Candidates, own: Surrounder, child: int, base: Array, dropped: int, number: int
) -> None:
    """`base` and its best extensions, if a resample might prefer them to the family `number`."""
    scorer, whole, gene = own.scorer, candidates.scores[number], own.genes[1]
    score = family_score(scorer, child, parents_of(base))
    _enter(candidates, child, base, score)
    if not has_room(base):
        return
    # A gain of g nats has a standard deviation of about the root of 2g.
    reach = _WITHIN_REACH + 3 * math.sqrt(2 * max(whole - score, 0) / scorer.unit)
    least = whole - int(reach * scorer.unit)
    if len(own.partners):
        count = _best_partners(own, child, base, dropped, least)
    else:
        work = count_extensions(scorer, own.extender, own.rules, child, parents_of(base))[1]
        candidates.state["work"] += work
        if dropped >= 0:
            own.extender.wanted[dropped] = False
        count = keep_best(own.extender, least, own.best)
    for place in range(count):
        copy(base, gene)
        add_parent(gene, own.best[place, 1])
        exact = family_score(scorer, child, parents_of(gene))
        if exact > least:
            _enter(candidates, child, gene, exact)


@inline
def _best_partners(own: Surrounder, child: int, base: Array, dropped: int, least: int) -> int:
    """As `keep_best`, for those of the child's partners that could be added to `base`."""
    count, gene = 0, own.genes[1]
    for partner in parents_of(own.partners[child]):
        is_new = partner != dropped and not has_parent(base, partner)
        if is_new and rule(own.rules, child, partner) == FREE:
            copy(base, gene)
            add_parent(gene, partner)
            score = family_score(own.scorer, child, parents_of(gene))
            if score > (least if count < len(own.best) else own.best[-1, 0]):
                count = rank_among(own.best, count, score, int64(partner))
    return count


@helper
def _enter(candidates: Candidates, child: int, gene: Array, score: int) -> int:
    key, state = family_key(child, parents_of(gene)), candidates.state
    number = recall(candidates.numbers, key)
    if number != MISS:
        return number
    if state["count"] == len(candidates.scores) or candidates.sizes[child] == _MOST_EACH:
        return -1
    number = int64(state["count"])
    candidates.children[number], candidates.scores[number] = child, score
    copy(gene[: 1 + gene[0]], candidates.genes[number])
    remember(candidates.numbers, key, number)
    candidates.sizes[child] += 1
    state["count"] += 1
    return number
