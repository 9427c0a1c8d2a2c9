"""The maximum-weight spanning tree of Chow and Liu, and its DAGs (Brouard et al., section 3.3)."""

import numpy as np

from islands.graphs.dag import Walk, add_parent, has_parent, has_room, remove_parent, shortest_cycle
from islands.graphs.rules import FREE
from scoring.jit import Array, helper, kernel


def spanning_tree(weights: Array, rules: Array) -> Array:
    """Each variable's neighbour toward a root, or -1 at a root (Prim's algorithm).

    Pairs that may be joined in neither direction are left out, so this can be a forest.
    """
    links = np.full(len(weights), -1)
    pull = np.full(len(weights), -1.0)
    outside = np.ones(len(weights), bool)
    for _ in range(len(weights)):
        joined = np.argmax(pull)
        outside[joined], pull[joined] = False, -np.inf
        closer = outside & (weights[joined] > pull) & (rules[joined] | rules[:, joined] > 0)
        links[closer], pull[closer] = joined, weights[joined, closer]
    return links


@helper
def add_tree(dag: Array, links: Array, root: int, rules: Array, walk: Walk) -> None:
    """Add the tree's arcs to `dag`, directed away from `root` where the constraints allow."""
    variable = root
    while links[variable] >= 0:  # only the path from `root` to the root of `links` is reversed
        _add_if_allowed(dag, variable, links[variable], rules, walk)
        variable = links[variable]
    for variable in range(len(dag)):
        link = links[variable]
        if link >= 0 and not _add_if_allowed(dag, link, variable, rules, walk):
            _add_if_allowed(dag, variable, link, rules, walk)


@helper
def _add_if_allowed(dag: Array, parent: int, child: int, rules: Array, walk: Walk) -> bool:
    gene = dag[child]
    if rules[child, parent] != FREE or not has_room(gene) or has_parent(gene, parent):
        return False
    add_parent(gene, parent)
    if shortest_cycle(dag, child, walk):
        remove_parent(gene, parent)
        return False
    return True


@kernel
def plant_trees(dags: Array, links: Array, roots: Array, rules: Array, walk: Walk) -> None:
    for slot, root in enumerate(roots):
        add_tree(dags[slot], links, root, rules, walk)
