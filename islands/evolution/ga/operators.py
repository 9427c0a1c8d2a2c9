"""Selection, crossover and repair (Brouard et al., sections 3.4 to 3.6)."""

import numpy as np

from islands.evolution.messages import Individual
from islands.graphs.dag import Walk, remove_parent, shortest_cycle
from islands.graphs.rules import REQUIRED
from scoring.jit import Array, helper, inline
from scoring.primitives import copy
from scoring.random_streams import below


@inline
def select_rank(stream: Array, size: int) -> int:
    """Draw a rank, where 0 is the best, with a chance that falls linearly (Brouard et al., Eq. 5).

    The lower of two distinct draws from 0 to `size` has exactly that distribution.
    """
    one, other = below(stream, size + 1), below(stream, size)
    return min(one, other + (other >= one))


@helper
def cross(child: Individual, base: Individual, donor: Individual, walk: Walk) -> None:
    """Give `child`, a copy of `base`, each better gene of `donor` that closes no cycle."""
    for variable in range(len(child.dag)):
        if donor.scores[variable] > base.scores[variable]:
            copy(donor.dag[variable], child.dag[variable])
            if shortest_cycle(child.dag, variable, walk):
                copy(base.dag[variable], child.dag[variable])
            else:
                child.scores[variable] = donor.scores[variable]


@helper
def break_cycle(dag: Array, heads: Array, information: Array, rules: Array, walk: Walk) -> int:
    """Delete the least informative arc of a shortest cycle. Returns its child, or -1 in a DAG.

    Every cycle must pass through one of `heads`.
    """
    shortest, through = len(dag) + 1, -1
    for head in heads:
        length = shortest_cycle(dag, head, walk)
        if 0 < length < shortest:
            shortest, through = length, head
    if through < 0:
        return -1
    shortest_cycle(dag, through, walk)
    least, weakest = np.inf, 0
    cycle = walk.path[:shortest]
    for place in range(shortest):
        parent, child = cycle[place - 1], cycle[place]
        if rules[child, parent] != REQUIRED and information[child, parent] < least:
            least, weakest = information[child, parent], place
    remove_parent(dag[cycle[weakest]], cycle[weakest - 1])
    return cycle[weakest]
