"""Choose a region of the network, and cut it out as a small problem of its own.

The region's genes may change. Around it lies a border, whose genes and order are fixed: the
region's parents and partners, which it may take as parents, and each of its variables' earliest
child. Any path that leaves the region and comes back follows the border's order, so no order of
the cut-out can close a cycle in the whole network.
"""

from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.divided.sharing import Shared
from islands.evolution.messages import Individual, Patch
from islands.graphs.dag import Walk, add_parent, new_walk, parents_of, sort_topologically
from islands.graphs.rules import Rules
from scoring.bundles import bundle
from scoring.jit import Array, helper, inline, int64, kernel, view
from scoring.primitives import copy, fill
from scoring.random_streams import below, shuffle, uniform
from scoring.units import index_type

_OUTSIDE = -1
_SEED_DRAWS = 8  # a region starts at the least worn of so many variables
_FADING = 0.95  # each variable pulls less than the one before, which keeps a region round
_CLOSE_PARTNERS, _PARTNER_PULL = 3, 0.5  # against 1 for a parent, a child or a child's parent
_CANDIDATES = 8  # for each variable of a region, beyond which no partner joins its border


@bundle
class Cutout(NamedTuple):
    """Its variables are numbered from 0: first the region, and then the border."""

    members: Array  # int64[variables]: their numbers in the whole table
    order: Array  # int64[variables]: a topological order that the whole network allows
    start: Individual  # on the border, only parents in the region, and scores of 0
    required: Individual
    rules: Array  # uint8[the region's variables, variables]


@bundle
class Cutter(NamedTuple):
    """Scratch space, as wide as the table."""

    starts: Array  # int64[variables + 1]: each variable's first place in `children`
    children: Array  # uint16[arcs]
    pull: Array  # float64[variables]: how strongly the region draws it in; 0 between calls
    numbers: Array  # int64[variables]: its place in `members`; _OUTSIDE between calls
    members: Array  # int64[variables]
    waiting: Array  # int64[variables]: those that are pulled, and later the roots of the sort
    positions: Array  # int64[variables]: in that sort
    walk: Walk


def new_cutter(variables: int, width: int) -> Cutter:
    return Cutter(
        starts=np.zeros(variables + 1, np.int64),
        children=np.empty(variables * width, index_type(variables)),
        pull=np.zeros(variables),
        numbers=np.full(variables, _OUTSIDE),
        members=np.empty(variables, np.int64),
        waiting=np.empty(variables, np.int64),
        positions=np.empty(variables, np.int64),
        walk=new_walk(variables),
    )


def cut_out(
    network: Individual,
    required: Individual,
    rules: Rules,
    shared: Shared,
    cutter: Cutter,
    stream: Array,
    size: int,
) -> Cutout:
    count = _choose(network.dag, shared.partners, shared.wear, cutter, stream, size)
    members = cutter.members[:count].copy()
    start = _renumbered(network, members, size, cutter.numbers)
    fixed = _renumbered(required, members, size, cutter.numbers)
    fixed.dag[size:] = start.dag[size:]
    own_rules = rules.among(members[:size], members)
    return Cutout(members, np.argsort(cutter.positions[members]), start, fixed, own_rules)


def patch_of(cutout: Cutout, refined: Individual, variables: int) -> Patch:
    """The region's genes, numbered as among all the `variables`."""
    size = len(cutout.rules)
    genes = np.zeros_like(refined.dag[:size], index_type(variables))
    _renumber(refined.dag[:size], cutout.members, genes, size)
    return Patch(cutout.members[:size].copy(), genes, refined.scores[:size].copy())


def _renumbered(network: Individual, members: Array, size: int, numbers: Array) -> Individual:
    genes, scores = network.dag[members], network.scores[members]
    dag = np.zeros_like(genes, index_type(len(members)))
    scores[size:], numbers[members] = 0, np.arange(len(members))
    _renumber(genes, numbers, dag, size)
    numbers[members] = _OUTSIDE
    return Individual(dag, scores)


@kernel
def _renumber(genes: Array, numbers: Array, renumbered: Array, size: int) -> None:
    """The genes from `size` on keep only the parents whose new numbers are below it."""
    for row in range(len(genes)):
        for parent in parents_of(genes[row]):
            if row < size or 0 <= numbers[parent] < size:
                add_parent(renumbered[row], numbers[parent])


@kernel
def _choose(
    dag: Array, partners: Array, wear: Array, cutter: Cutter, stream: Array, size: int
) -> int:
    """Fill in `members` and their `positions`. Returns their number."""
    members, roots = cutter.members, cutter.waiting
    index_children(dag, cutter)
    _grow_region(dag, partners, wear, cutter, stream, size)
    count = size
    for variable in members[:size]:
        for parent in parents_of(dag[variable]):
            count = _join(cutter, count, int64(parent))
    for place in range(1, partners.shape[1]):
        for variable in members[:size]:
            if place <= partners[variable, 0] and count < _CANDIDATES * size:
                count = _join(cutter, count, int64(partners[variable, place]))
    # The candidate parents are sorted first, so the region's children come as late as they can.
    candidates = count
    for variable in members[:size]:
        for child in children_of(cutter, variable):
            count = _join(cutter, count, int64(child))
    copy(members[:count], roots)
    shuffle(stream, roots[:candidates])
    for position in range(sort_topologically(dag, roots[:count], cutter.walk)):
        cutter.positions[cutter.walk.path[position]] = position
    for variable in members[candidates:count]:
        cutter.numbers[variable] = _OUTSIDE
    count = candidates
    for variable in members[:size]:
        earliest = _earliest_outside_child(cutter, variable, size)
        count = _join(cutter, count, earliest) if earliest >= 0 else count
    for variable in members[:count]:
        cutter.numbers[variable] = _OUTSIDE
    return count


@inline
def _grow_region(
    dag: Array, partners: Array, wear: Array, cutter: Cutter, stream: Array, size: int
) -> None:
    """Take in, one by one, the variable that is most closely tied to those taken so far."""
    pull, waiting, count, strength = cutter.pull, cutter.waiting, 0, 1.0
    for taken in range(size):
        if count:
            best = 0
            for place in range(count):
                best = place if pull[waiting[place]] > pull[waiting[best]] else best
            variable, count = waiting[best], count - 1
            waiting[best], pull[variable] = waiting[count], 0
        else:
            variable = _seed(wear, cutter.numbers, stream)
        _join(cutter, taken, variable)
        count = _pull(cutter, stream, count, parents_of(dag[variable]), strength)
        count = _pull(cutter, stream, count, children_of(cutter, variable), strength)
        for child in children_of(cutter, variable):
            count = _pull(cutter, stream, count, parents_of(dag[child]), strength)
        close = parents_of(partners[variable])[:_CLOSE_PARTNERS]
        count = _pull(cutter, stream, count, close, strength * _PARTNER_PULL)
        strength *= _FADING
    for variable in waiting[:count]:
        pull[variable] = 0


@inline
def _seed(wear: Array, numbers: Array, stream: Array) -> int:
    seed, draws = -1, 0
    while draws < _SEED_DRAWS or seed < 0:
        other, draws = below(stream, len(wear)), draws + 1
        if numbers[other] == _OUTSIDE and (seed < 0 or wear[other] < wear[seed]):
            seed = other
    return seed


@helper
def _pull(cutter: Cutter, stream: Array, count: int, variables: Array, strength: float) -> int:
    """Returns how many are waiting now. A little chance makes each region different."""
    for variable in variables:
        if cutter.numbers[variable] == _OUTSIDE:
            if cutter.pull[variable] == 0:
                cutter.waiting[count] = variable
                count += 1
            cutter.pull[variable] += strength * (2 + uniform(stream))
    return count


@inline
def _earliest_outside_child(cutter: Cutter, variable: int, size: int) -> int:
    earliest, positions = -1, cutter.positions
    for child in children_of(cutter, variable):
        inside = 0 <= cutter.numbers[child] < size
        if not inside and (earliest < 0 or positions[child] < positions[earliest]):
            earliest = int64(child)
    return earliest


@helper
def _join(cutter: Cutter, count: int, variable: int) -> int:
    if cutter.numbers[variable] != _OUTSIDE:
        return count
    cutter.members[count], cutter.numbers[variable] = variable, count
    return count + 1


@view
def children_of(cutter: Cutter, variable: int) -> Array:
    return cutter.children[cutter.starts[variable] : cutter.starts[variable + 1]]


@inline
def index_children(dag: Array, cutter: Cutter) -> None:
    """A counting sort, filled from the back."""
    starts = cutter.starts
    fill(starts, 0)
    for child in range(len(dag)):
        for parent in parents_of(dag[child]):
            starts[parent] += 1
    for variable in range(1, len(starts)):
        starts[variable] += starts[variable - 1]
    for child in range(len(dag)):
        for parent in parents_of(dag[child]):
            starts[parent] -= 1
            cutter.children[starts[parent]] = child
