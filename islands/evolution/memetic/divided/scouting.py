"""Count an island's own variables against the whole table, to find parents that regions would miss.

This is the only work of a divided search whose cost grows with the table's width. A scout first
checks every gene that has changed. Otherwise it roams: it tries a gene with one parent fewer or
one more, since some parents pay only beside another.
"""

from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.divided.sharing import MOST_PARTNERS
from islands.evolution.memetic.expansions import count_extensions, keep_best
from islands.evolution.memetic.probing import near_miss
from islands.evolution.messages import NO_SCORE, Individual, Patch
from islands.graphs.dag import (
    Walk,
    add_parent,
    has_parent,
    has_room,
    parents_of,
    remove_parent,
    shortest_path,
)
from islands.graphs.rules import FREE, Rules, rule
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, int64, kernel, new_record
from scoring.primitives import copy, family_key
from scoring.random_streams import below, uniform
from scoring.scorer import Extender, Scorer

_DROP_CHANCE, _ADD_CHANCE = 0.4, 0.7  # of each change, when roaming
# What is added is a near miss, or else a partner, or now and then any variable, as XOR needs.
_NEAR_MISS_CHANCE, _STRANGER_CHANCE = 0.35, 0.1
_PROMOTED = 4  # how many of the parents that would improve a gene go to the front of its partners
_ANYWHERE = MOST_PARTNERS + 1  # as a rank among partners: only if there is room
_LOOK_WORK, _PATH_WORK = 300, 1000


@bundle
class Scout(NamedTuple):
    found: Patch  # for each own variable, a better gene or else NO_SCORE
    checked: Array  # int64[own]: the key of its family when that was last counted
    near_misses: Array  # int64[own]: a parent that almost paid at the last count, or -1
    news: Array  # bool[own]: whether its partners have changed in this epoch
    seen: Array  # int32[slots]: by key, a tag of the families that have been counted
    gene: Array  # scratch
    best: Array  # int64[MOST_PARTNERS, 2]: scratch for `keep_best`
    course: Record  # the work so far, and how many turns the checking has taken


def new_scout(own: Array, like: Array) -> Scout:
    """`like` is a DAG of the right shape."""
    return Scout(
        found=Patch(own, np.zeros_like(like[own]), np.full(len(own), NO_SCORE)),
        checked=np.zeros(len(own), np.int64),
        near_misses=np.full(len(own), -1),
        news=np.zeros(len(own), bool),
        seen=np.zeros(64 << len(own).bit_length(), np.int32),
        gene=np.zeros_like(like[0]),
        best=np.zeros((MOST_PARTNERS, 2), np.int64),
        course=new_record(work=0, turns=0),
    )


@kernel
def explore(
    scout: Scout,
    scorer: Scorer,
    extender: Extender,
    rules: Rules,
    network: Individual,
    partners: Array,
    walk: Walk,
    stream: Array,
    stop: Array,
    check_until: int,
    roam_until: int,
) -> bool:
    """Work up to these marks. Returns False if it was stopped first.

    The first check of every variable is the survey. It counts as no work, and is always finished.
    """
    course, own = scout.course, scout.found.variables
    while course["turns"] < len(own) or (course["work"] < check_until and len(own)):
        if stop[0]:
            return False
        surveying = course["turns"] < len(own)
        row = _next_changed(scout, network.dag)
        if row < 0:
            if course["work"] >= roam_until:
                break
            row = _roam(scout, rules, network.dag, partners, stream)
        work = _look(scout, scorer, extender, rules, network, partners, walk, stream, row)
        course["work"] += 0 if surveying else work
    return True


@inline
def _next_changed(scout: Scout, dag: Array) -> int:
    """The row of the next own variable whose gene is unchecked, or -1. The gene goes in `gene`."""
    own = scout.found.variables
    for ahead in range(len(own)):
        row = (scout.course["turns"] + ahead) % len(own)
        key = family_key(own[row], parents_of(dag[own[row]]))
        if key != scout.checked[row]:
            scout.checked[row] = key
            scout.course["turns"] += ahead + 1
            copy(dag[own[row]], scout.gene)
            return row
    return -1


@inline
def _roam(scout: Scout, rules: Rules, dag: Array, partners: Array, stream: Array) -> int:
    """Put a neighbour of some own variable's gene in `gene`. Returns that variable's row."""
    own, gene = scout.found.variables, scout.gene
    row, other = below(stream, len(own)), below(stream, len(own))
    row = other if dag[own[other], 0] < dag[own[row], 0] else row  # the less explained
    child = own[row]
    copy(dag[child], gene)
    if gene[0] and uniform(stream) < _DROP_CHANCE:
        parent = gene[1 + below(stream, gene[0])]
        if rule(rules, child, parent) == FREE:
            remove_parent(gene, parent)
    if uniform(stream) < _ADD_CHANCE:
        added = below(stream, len(dag))
        if scout.near_misses[row] >= 0 and uniform(stream) < _NEAR_MISS_CHANCE:
            added = scout.near_misses[row]
        elif partners[child, 0] and uniform(stream) > _STRANGER_CHANCE:
            added = partners[child, 1 + int(uniform(stream) ** 2 * partners[child, 0])]
        if rule(rules, child, added) == FREE and has_room(gene) and not has_parent(gene, added):
            add_parent(gene, added)
    return row


@inline
def _look(
    scout: Scout,
    scorer: Scorer,
    extender: Extender,
    rules: Rules,
    network: Individual,
    partners: Array,
    walk: Walk,
    stream: Array,
    row: int,
) -> int:
    """Count every extension of `gene`, and keep what is worth knowing. Returns the work."""
    gene, best, found = scout.gene, scout.best, scout.found
    child = found.variables[row]
    key = family_key(child, parents_of(gene))
    slot = key & (len(scout.seen) - 1)
    if scout.seen[slot] == key >> 32:
        return _LOOK_WORK
    scout.seen[slot] = key >> 32
    base, work = count_extensions(scorer, extender, rules, child, parents_of(gene))
    scout.near_misses[row], gains = near_miss(extender, base, stream), 0
    for place in range(keep_best(extender, base, best)):
        score, parent = best[place, 0], best[place, 1]
        if has_parent(network.dag[parent], child):
            continue  # a region takes in children anyway, and they would crowd out the rest
        gains += score > network.scores[child]
        rank = gains if score > network.scores[child] and gains <= _PROMOTED else _ANYWHERE
        scout.news[row] |= add_partner(partners[child], parent, rank)
        if has_room(gene) and score > max(network.scores[child], found.scores[row]):
            work += _PATH_WORK
            if not shortest_path(network.dag, child, parent, walk):
                copy(gene, found.genes[row])
                add_parent(found.genes[row], parent)
                found.scores[row] = score
    for parent in parents_of(gene):
        if gains and not has_parent(network.dag[child], parent):
            scout.news[row] |= add_partner(partners[child], int64(parent), 1)
    return work + _LOOK_WORK


@helper
def add_partner(partners: Array, partner: int, rank: int) -> bool:
    """Put it at `rank` or before, which may push the last one out. Returns whether that is news."""
    place = 1
    while place <= partners[0] and partners[place] != partner:
        place += 1
    if place > partners[0] and has_room(partners):
        partners[0], partners[place] = place, partner
    elif place <= rank:
        return False
    for later in range(min(place, len(partners) - 1), rank, -1):
        partners[later] = partners[later - 1]
    partners[min(place, rank)] = partner
    return True
