"""Block crossover: that of Brouard et al. (section 3.6), extended to genes that move together."""

from typing import NamedTuple

import numpy as np

from islands.evolution.messages import Individual, Patch
from islands.graphs.dag import Walk, has_parent, new_walk, reaches_cycle, shortest_cycle
from scoring.bundles import bundle
from scoring.jit import Array, helper, inline, kernel

_MOST_BLOCK = 64  # genes
_MOST_WORK = 200_000_000  # keeps one crossover short, since it cannot pause
_UNUSED = -1


@bundle
class Crosser(NamedTuple):
    """Scratch space."""

    rows: Array  # int64[variables]: where the patch has a gene that is still on offer, or _UNUSED
    block: Array  # int64[_MOST_BLOCK]: rows of the patch
    walk: Walk


def new_crosser(variables: int) -> Crosser:
    unused = np.full(variables, _UNUSED)
    return Crosser(unused, np.empty(_MOST_BLOCK, np.int64), new_walk(variables))


def differences(network: Individual, other: Individual) -> Patch:
    """The patch that turns `network` into `other`."""
    return Patch.of(other, np.flatnonzero((network.dag != other.dag).any(axis=1)))


def merge_patch(network: Individual, patch: Patch, crosser: Crosser) -> tuple[int, int]:
    """Improve `network` by genes of `patch`, which is used up. Returns the gain and the work."""
    return merge_patches(network, patch, np.array([len(patch.variables)]), crosser)


@kernel
def merge_patches(
    network: Individual, patches: Patch, ends: Array, crosser: Crosser
) -> tuple[int, int]:
    """`merge_patch` for each of several, which are joined and end at the rows `ends`."""
    variables, genes, scores = patches.variables, patches.genes, patches.scores
    gain = work = start = 0
    for end in ends:
        patch = Patch(variables[start:end], genes[start:end], scores[start:end])
        gained, worked = _merge(network, patch, crosser)
        gain, work, start = gain + gained, work + worked, end
    return gain, work


@inline
def _merge(network: Individual, patch: Patch, crosser: Crosser) -> tuple[int, int]:
    """If the whole patch gains and closes no cycle, it goes in, and the genes that it replaced are
    offered back in blocks. Otherwise its own genes are.
    """
    before, offered = _sum_of(network.scores, patch.variables), 0
    for score in patch.scores:
        offered += score
    if offered > before:
        _swap_all(network, patch)
        if reaches_cycle(network.dag, patch.variables, crosser.walk):
            _swap_all(network, patch)
    work = _cross_blocks(network, patch, crosser)
    return _sum_of(network.scores, patch.variables) - before, work


@helper
def _sum_of(scores: Array, variables: Array) -> int:
    total = 0
    for variable in variables:
        total += scores[variable]
    return total


@inline
def _cross_blocks(network: Individual, patch: Patch, crosser: Crosser) -> int:
    """Each better gene starts a block. While the block closes a cycle, the patch's gene for another
    variable on that cycle joins it. The block stays if it gains in total.
    """
    rows, block, walk = crosser.rows, crosser.block, crosser.walk
    for row, variable in enumerate(patch.variables):
        rows[variable] = row
    work = len(network.dag) * 20
    for first in patch.variables:
        if rows[first] == _UNUSED or work > _MOST_WORK:
            continue
        if patch.scores[rows[first]] <= network.scores[first]:
            continue
        joining, size, checked, gain = first, 0, 0, 0
        while joining >= 0:
            block[size], rows[joining] = rows[joining], _UNUSED
            gain += patch.scores[block[size]] - network.scores[joining]
            _swap(network, patch, block[size])
            size, length = size + 1, 0
            while checked < size < len(block) and not length:
                length = shortest_cycle(network.dag, patch.variables[block[checked]], walk)
                work += 200 + 2 * len(network.dag)
                checked += length == 0
            joining = _cheapest_cut(walk.path[:length], network, patch, rows)
        if checked < size or gain <= 0:
            for row in block[:size]:
                _swap(network, patch, row)
                rows[patch.variables[row]] = row
    for variable in patch.variables:
        rows[variable] = _UNUSED
    return work


@inline
def _cheapest_cut(cycle: Array, network: Individual, patch: Patch, rows: Array) -> int:
    """The variable that loses least by a gene that breaks the cycle, or -1 if there is none."""
    best, best_gain = -1, 0
    for place, variable in enumerate(cycle):
        row = rows[variable]
        if row != _UNUSED and not has_parent(patch.genes[row], cycle[place - 1]):
            gain = patch.scores[row] - network.scores[variable]
            if best < 0 or gain > best_gain:
                best, best_gain = variable, gain
    return best


@helper
def _swap_all(network: Individual, patch: Patch) -> None:
    for row in range(len(patch.variables)):
        _swap(network, patch, row)


@helper
def _swap(network: Individual, patch: Patch, row: int) -> None:
    variable = patch.variables[row]
    ours, theirs = network.dag[variable], patch.genes[row]
    for place in range(1 + max(ours[0], theirs[0])):
        ours[place], theirs[place] = theirs[place], ours[place]
    network.scores[variable], patch.scores[row] = patch.scores[row], network.scores[variable]
