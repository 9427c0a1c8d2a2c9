"""Scouting on a lean table, which can look at all its columns only for many variables at once.

It asks what tells more of a variable than its blanket does: its parents, its children and their
other parents. Were the network right, nothing would.
"""

import numpy as np

from islands.evolution.memetic.divided.cutting import Cutter, children_of, index_children
from islands.evolution.memetic.divided.scouting import Scout, add_partner
from islands.graphs.dag import add_parent, has_parent, has_room, parents_of
from islands.graphs.rules import FREE, Rules
from scoring.jit import Array, helper, kernel
from scoring.primitives import family_key
from scoring.scorer import ScoredTable

_AT_ONCE, _MOST_GIVEN, _MOST_NEW = 16, 24, 10  # variables: looked at, in a blanket, from a look
_WORK_PER_VARIABLE = 20  # of finding those to look at


def sift(
    scout: Scout,
    scored: ScoredTable,
    rules: Rules,
    dag: Array,
    partners: Array,
    cutter: Cutter,
    stop: Array,
    until: int,
) -> bool:
    """Look at those whose blankets have changed, up to that much work. False if stopped first."""
    rows, blankets = np.empty(_AT_ONCE, np.int64), np.empty((_AT_ONCE, 1 + _MOST_GIVEN), dag.dtype)
    while scout.course["work"] < until:
        if stop[0]:
            return False
        if not (count := _next_changed(scout, dag, cutter, rows, blankets)):
            break
        children = scout.found.variables[rows[:count]]
        wanted = rules.rows[rules.kinds[children]] == FREE
        wanted[np.arange(count), children] = False
        given = [parents_of(blanket).tolist() for blanket in blankets[:count]]
        found, work = scored.closest(children, given, wanted, min(_MOST_NEW, partners.shape[1] - 1))
        for row, child, some in zip(rows, children, found, strict=False):
            scout.news[row] |= _promote(partners[child], np.array(some, np.int64))
        scout.course["work"] += work + _WORK_PER_VARIABLE * len(dag)
    return True


@kernel
def _next_changed(scout: Scout, dag: Array, cutter: Cutter, rows: Array, blankets: Array) -> int:
    """Fill in the rows of some own variables, and their blankets. Returns their number."""
    own, count = scout.found.variables, 0
    index_children(dag, cutter)
    for _ in range(len(own)):
        if count == len(rows):
            break
        row, blanket = scout.course["turns"] % len(own), blankets[count]
        scout.course["turns"] += 1
        variable, blanket[0] = own[row], 0
        _include(blanket, parents_of(dag[variable]), variable)
        _include(blanket, children_of(cutter, variable), variable)
        for child in children_of(cutter, variable):
            _include(blanket, parents_of(dag[child]), variable)
        key = family_key(variable, parents_of(blanket))
        if key != scout.checked[row]:
            scout.checked[row], rows[count], count = key, row, count + 1
    return count


@helper
def _include(blanket: Array, others: Array, variable: int) -> None:
    for other in others:
        if other != variable and has_room(blanket) and not has_parent(blanket, other):
            add_parent(blanket, other)


@kernel
def _promote(partners: Array, best_first: Array) -> bool:
    news = False
    for place in range(len(best_first) - 1, -1, -1):
        news |= add_partner(partners, best_first[place], 1)
    return news
