"""Block crossover: that of Brouard et al. (section 3.6), extended to genes that move together."""

from islands.evolution.messages import Individual
from islands.graphs.dag import Walk, has_parent, shortest_cycle
from scoring.jit import Array, inline, kernel
from scoring.primitives import copy

MOST_BLOCK = 64  # genes
_MOST_WORK = 200_000_000  # keeps one crossover short, since it cannot pause


@kernel
def cross_blocks(
    child: Individual, base: Individual, donor: Individual, block: Array, walk: Walk
) -> int:
    """Improve `child` and `base`, which start and end equal, by genes of `donor`.

    Each better gene starts a block. While the block closes a cycle, the donor's gene for another
    variable on that cycle joins it. The block stays if it gains in total. Returns the work done.
    """
    work = len(child.dag) * 20
    for first in range(len(child.dag)):
        if donor.scores[first] <= base.scores[first] or work > _MOST_WORK:
            continue
        block[0], size, checked = first, 1, 0
        gain = donor.scores[first] - base.scores[first]
        copy(donor.dag[first], child.dag[first])
        while checked < size < len(block):
            length = shortest_cycle(child.dag, block[checked], walk)
            work += 200 + 2 * len(child.dag)
            if length == 0:
                checked += 1
                continue
            block[size] = joined = _cheapest_cut(walk.path[:length], base, donor)
            size, gain = size + 1, gain + donor.scores[joined] - base.scores[joined]
            copy(donor.dag[joined], child.dag[joined])
        source, target = (donor, base) if checked == size and gain > 0 else (base, child)
        for variable in block[:size]:
            copy(source.dag[variable], target.dag[variable])
            child.scores[variable] = base.scores[variable] = source.scores[variable]
    return work


@inline
def _cheapest_cut(cycle: Array, base: Individual, donor: Individual) -> int:
    """The variable that loses least by a gene that breaks the cycle. The donor, a DAG, has one."""
    best, best_gain = -1, 0
    for place, variable in enumerate(cycle):
        if not has_parent(donor.dag[variable], cycle[place - 1]):
            gain = donor.scores[variable] - base.scores[variable]
            if best < 0 or gain > best_gain:
                best, best_gain = variable, gain
    return best
