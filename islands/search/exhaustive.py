"""The best network of a small table, for certain (Silander and Myllymäki 2006).

A set of variables is a number, with a bit for each. Every family is scored, and then each set finds
its best network from those of the sets that have one variable less.
"""

import numpy as np

from islands.graphs.arcs import Arc
from islands.graphs.rules import FORBIDDEN, REQUIRED
from islands.search.problem import Problem
from scoring.jit import Array
from scoring.scorer import ScoredTable
from scoring.units import family_floor

MOST_VARIABLES = 16
_MOST_WORK = 1_500_000_000  # which is a second or two


def is_within_reach(problem: Problem) -> bool:
    scored = problem.scored
    return scored.variables <= MOST_VARIABLES and scored.enumeration_work <= _MOST_WORK


def best_network(problem: Problem) -> tuple[list[Arc], int]:
    """Its arcs and its score. Of networks that tie, it is always the same one."""
    families = _allowed_families(problem)
    best_within = _with_bounds_settled(problem.scored, families)
    scores, sinks = _best_networks(best_within)
    sets, arcs = np.arange(len(scores)), []
    left = int(sets[-1])
    while left:
        child = int(sinks[left])
        left ^= 1 << child
        is_best = (sets & ~left == 0) & (families[child] == best_within[child, left])
        arcs += [(parent, child) for parent in _members(int(is_best.argmax()))]
    return arcs, int(scores[-1])


def _members(bits: int) -> list[int]:
    return [variable for variable in range(bits.bit_length()) if bits >> variable & 1]


def _allowed_families(problem: Problem) -> Array:
    """int64[child, set of parents]. What the constraints rule out scores below the floor."""
    families, constraints = problem.scored.every_family(), problem.constraints
    count, sets = len(families), np.arange(families.shape[1])
    bits, rules = 1 << np.arange(count), constraints.rules.matrix()
    forbidden, required = (((rules == rule) @ bits)[:, None] for rule in (FORBIDDEN, REQUIRED))
    allowed = (sets & forbidden == 0) & (sets & required == required)
    allowed &= np.bitwise_count(sets) <= constraints.most_parents
    return np.where(allowed, families, family_floor(count) - 1)


def _with_bounds_settled(scored: ScoredTable, families: Array) -> Array:
    """`_best_of_subsets`, once each upper bound that no subset beats has become an exact score."""
    is_bound = scored.may_score_less() & (families > family_floor(len(families)))
    while True:
        best_within = _best_of_subsets(families)
        if not len(unbeaten := np.argwhere(is_bound & (families == best_within))):
            return best_within
        for child, parents in unbeaten.tolist():
            families[child, parents] = scored.exact_score(child, _members(parents))
            is_bound[child, parents] = False


def _best_of_subsets(families: Array) -> Array:
    """[child, set]: its best score with parents from among that set."""
    best = families.copy()
    for variable in range(len(best)):
        halves = best.reshape(len(best), -1, 2, 1 << variable)  # without it, and with it
        np.maximum(halves[:, :, 0], halves[:, :, 1], out=halves[:, :, 1])
    return best


def _best_networks(best_within: Array) -> tuple[Array, Array]:
    """For each set, the score of its best network, and a variable that has no child in that."""
    count, sets = len(best_within), np.arange(best_within.shape[1])
    scores, sinks = np.where(sets, np.iinfo(np.int64).min, 0), np.zeros(len(sets), np.int64)
    for size in range(1, count + 1):
        layer = sets[np.bitwise_count(sets) == size]
        for sink in reversed(range(count)):
            some = layer[layer >> sink & 1 == 1]
            rest = some ^ (1 << sink)
            totals = scores[rest] + best_within[sink, rest]
            is_better = totals > scores[some]
            scores[some[is_better]], sinks[some[is_better]] = totals[is_better], sink
    return scores, sinks
