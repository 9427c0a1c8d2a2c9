"""A network as an order of the variables and a bit for each pair (Kim et al., sections 3.1, 3.2).

The bit says whether the two variables are joined, and the order gives the arc's direction.
"""

import math
from typing import NamedTuple

from islands.graphs.constraints import Constraints
from islands.graphs.dag import Walk, add_parent, has_parent, has_room, sort_topologically
from islands.graphs.rules import FREE, rule
from scoring.jit import Array, helper, inline
from scoring.primitives import copy, fill
from scoring.random_streams import below, uniform


class Chromosome(NamedTuple):
    order: Array  # int64[variables], earliest first
    bits: Array  # bool[pairs]: whether the two are joined; the lower triangle, row by row


@helper
def decode(
    chromosome: Chromosome, constraints: Constraints, dag: Array, places: Array, walk: Walk
) -> None:
    """Arcs follow the order, so there is never a cycle to repair. `places` is scratch."""
    sort_topologically(constraints.required, chromosome.order, walk)
    for place, variable in enumerate(walk.path):
        places[variable] = place
    copy(constraints.required, dag)
    pair = 0
    for one in range(len(dag)):
        for other in range(one):
            if chromosome.bits[pair + other]:
                parent, child = (one, other) if places[one] < places[other] else (other, one)
                gene = dag[child]
                free = rule(constraints.rules, child, parent) == FREE
                if free and has_room(gene) and not has_parent(gene, parent):
                    add_parent(gene, parent)
        pair += one


@helper
def cross_cycle(base: Array, donor: Array, child: Array, places: Array) -> None:
    """Cycle crossover: the cycles of places come from the two orders in turn."""
    for place, variable in enumerate(base):
        places[variable] = place
    fill(child, -1)
    from_base = True
    for first in range(len(base)):
        if child[first] < 0:
            place = first
            while child[place] < 0:
                child[place] = base[place] if from_base else donor[place]
                place = places[donor[place]]
            from_base = not from_base


@helper
def displace(stream: Array, order: Array) -> None:
    """Displacement mutation: a substring moves to a random place."""
    start = below(stream, len(order))
    length = 1 + below(stream, len(order) - start)
    target = below(stream, len(order) - length + 1)
    low, high = min(start, target), max(start, target) + length
    middle = start + length if target > start else start
    _reverse(order[low:middle])
    _reverse(order[middle:high])
    _reverse(order[low:high])


@helper
def flip_bits(stream: Array, bits: Array, rate: float) -> None:
    """Flip each bit with probability `rate`. Flips are rare, so draw the distances between them."""
    place = -1.0
    while rate > 0:
        place += 1 + math.floor(min(math.log1p(-uniform(stream)) / math.log1p(-rate), 1e18))
        if place >= len(bits):
            return
        bits[int(place)] = not bits[int(place)]


@inline
def _reverse(items: Array) -> None:
    for place in range(len(items) // 2):
        items[place], items[-1 - place] = items[-1 - place], items[place]
