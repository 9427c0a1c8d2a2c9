"""The network that is being refined, together with an order that it fits."""

from typing import NamedTuple

import numpy as np

from islands.evolution.messages import Individual
from islands.graphs.dag import parents_of
from scoring.jit import Array, Record, helper, inline, int64, new_record
from scoring.primitives import copy, fill, rank
from scoring.random_streams import uniform

_SLOT, _SPACING = 1 << 16, 1 << 44  # a position is a slot plus the variable, so that none are equal


class Arrangement(NamedTuple):
    network: Individual
    positions: Array  # int64[variables]: lower is earlier
    children: Array  # uint64[variables, words]: a bit for each child
    changed: Array  # bool[variables]: whose gene has changed, until the caller clears it
    total: Record  # the network's score


def new_layout(like: Individual) -> Arrangement:
    variables = len(like.dag)
    return Arrangement(
        Individual(np.zeros_like(like.dag), np.zeros_like(like.scores)),
        np.arange(variables),
        np.zeros((variables, variables // 64 + 1), np.uint64),
        np.zeros(variables, bool),
        new_record(score=0),
    )


@helper
def adopt(layout: Arrangement, variable: int, gene: Array, score: int) -> None:
    network, bit = layout.network, np.uint64(1) << np.uint64(variable & 63)
    for parent in parents_of(network.dag[variable]):
        layout.children[parent, variable >> 6] &= ~bit
    for parent in parents_of(gene):
        layout.children[parent, variable >> 6] |= bit
    layout.total["score"] += score - network.scores[variable]
    network.scores[variable], layout.changed[variable] = score, True
    fill(parents_of(network.dag[variable]), 0)
    copy(gene[: 1 + gene[0]], network.dag[variable])


@helper
def spread_out(layout: Arrangement, last_first: Array, roots: Array) -> None:
    """The `roots` share the first slot, which no other variable can take."""
    for place, variable in enumerate(last_first):
        slot = 0 if roots[variable] else (len(last_first) - place) * _SPACING
        layout.positions[variable] = slot + variable


@inline
def list_children(layout: Arrangement, variable: int, children: Array) -> int:
    """Latest first. Returns their number."""
    count = 0
    for place, word in enumerate(layout.children[variable]):
        child = 64 * place
        while word:
            children[count] = child
            count += int64(word & np.uint64(1))
            word, child = word >> np.uint64(1), child + 1
    rank(children[:count], layout.positions)
    return count


@inline
def latest_parent(layout: Arrangement, gene: Array) -> int:
    """-1 if there is none."""
    latest = -1
    for parent in parents_of(gene):
        latest = max(latest, layout.positions[parent])
    return latest % _SLOT if gene[0] else -1


@inline
def free_slots(layout: Arrangement, after: int, before: int) -> tuple[int, int]:
    """The first slot between two variables, and how many there are. -1 is an end of the order."""
    low = layout.positions[after] if after >= 0 else 0
    high = layout.positions[before] if before >= 0 else (len(layout.positions) + 1) * _SPACING
    return low // _SLOT + 1, high // _SLOT - low // _SLOT - 1


@inline
def place_between(
    layout: Arrangement, variable: int, after: int, before: int, stream: Array
) -> None:
    first, count = free_slots(layout, after, before)
    if count > 0:
        layout.positions[variable] = (first + int(uniform(stream) * count)) * _SLOT + variable
