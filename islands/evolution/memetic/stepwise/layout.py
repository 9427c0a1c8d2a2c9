"""The network that is being refined, together with an order that it fits."""

from typing import NamedTuple

import numpy as np

from islands.evolution.messages import Individual
from islands.graphs.dag import parents_of
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, new_record
from scoring.primitives import copy, fill, rank
from scoring.random_streams import uniform

_SPACING = 1 << 44  # a position is a slot plus the variable, so that none are equal
_END = -1


@bundle
class Arrangement(NamedTuple):
    network: Individual
    positions: Array  # int64[variables]: lower is earlier
    changed: Array  # bool[variables]: whose gene has changed, until the caller clears it
    total: Record  # the network's score
    # Each variable's children, as a linked list of cells in the DAG. `link_children` makes it anew.
    first: Array  # int32[variables]
    following: Array  # int32[variables * width]


def new_layout(like: Individual) -> Arrangement:
    variables = len(like.dag)
    return Arrangement(
        Individual(np.zeros_like(like.dag), np.zeros_like(like.scores)),
        np.arange(variables),
        np.zeros(variables, bool),
        new_record(score=0),
        np.full(variables, _END, np.int32),
        np.empty(like.dag.size, np.int32),
    )


@helper
def adopt(layout: Arrangement, variable: int, gene: Array, score: int) -> None:
    network, following = layout.network, layout.following
    for place, parent in enumerate(parents_of(network.dag[variable])):
        own, cell = variable * network.dag.shape[1] + place, layout.first[parent]
        if cell == own:
            layout.first[parent] = following[own]
            continue
        while following[cell] != own:
            cell = following[cell]
        following[cell] = following[own]
    layout.total["score"] += score - network.scores[variable]
    network.scores[variable], layout.changed[variable] = score, True
    fill(parents_of(network.dag[variable]), 0)
    copy(gene[: 1 + gene[0]], network.dag[variable])
    _link(layout, variable)


@helper
def link_children(layout: Arrangement) -> None:
    fill(layout.first, _END)
    for variable in range(len(layout.first)):
        _link(layout, variable)


@inline
def _link(layout: Arrangement, variable: int) -> None:
    for place, parent in enumerate(parents_of(layout.network.dag[variable])):
        cell = variable * layout.network.dag.shape[1] + place
        layout.following[cell], layout.first[parent] = layout.first[parent], cell


@inline
def _slot(layout: Arrangement) -> int:
    return 1 << 16 if len(layout.positions) <= 1 << 16 else 1 << 17


@helper
def spread_out(layout: Arrangement, last_first: Array, roots: Array) -> None:
    """The `roots` share the first slot, which no other variable can take."""
    for place, variable in enumerate(last_first):
        slot = 0 if roots[variable] else (len(last_first) - place) * _SPACING
        layout.positions[variable] = slot + variable


@inline
def list_children(layout: Arrangement, variable: int, children: Array) -> int:
    """Latest first. Returns their number."""
    count, cell = 0, layout.first[variable]
    while cell != _END:
        children[count] = cell // layout.network.dag.shape[1]
        count, cell = count + 1, layout.following[cell]
    rank(children[:count], layout.positions)
    return count


@inline
def latest_parent(layout: Arrangement, gene: Array) -> int:
    """-1 if there is none."""
    latest = -1
    for parent in parents_of(gene):
        latest = max(latest, layout.positions[parent])
    return latest % _slot(layout) if gene[0] else -1


@inline
def free_slots(layout: Arrangement, after: int, before: int) -> tuple[int, int]:
    """The first slot between two variables, and how many there are. -1 is an end of the order."""
    low = layout.positions[after] if after >= 0 else 0
    high = layout.positions[before] if before >= 0 else (len(layout.positions) + 1) * _SPACING
    slot = _slot(layout)
    return low // slot + 1, high // slot - low // slot - 1


@inline
def place_between(
    layout: Arrangement, variable: int, after: int, before: int, stream: Array
) -> None:
    first, count = free_slots(layout, after, before)
    if count > 0:
        layout.positions[variable] = (first + int(uniform(stream) * count)) * _slot(
            layout
        ) + variable
