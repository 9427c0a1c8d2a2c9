"""Make a DAG that obeys the constraints, out of links that may contradict them or each other."""

from collections.abc import Sequence
from typing import NamedTuple

from islands.graphs.arcs import Arc
from islands.graphs.constraints import Constraints
from islands.graphs.dag import arcs_of
from islands.graphs.marked import MarkedGraph
from islands.graphs.rules import FORBIDDEN


class Link(NamedTuple):
    parent: int
    child: int
    directed: bool


def assemble(
    links: Sequence[Link], constraints: Constraints, turn: bool = False
) -> tuple[list[Arc], list[Arc]]:
    """Return the arcs kept and those dropped. `links` are strongest first, and the weakest go.

    An arc that would close a cycle is dropped or, with `turn`, free to point the other way.
    """
    rules, variables = constraints.rules, len(constraints.required)
    required = [(parent, child) for parent, child in arcs_of(constraints.required).tolist()]
    pdag, dropped = MarkedGraph(variables, required), []
    for parent, child, directed in links:
        if pdag.adjacent(parent, child):
            continue
        ways = [
            (a, b) for a, b in ((parent, child), (child, parent)) if rules.on(a, b) != FORBIDDEN
        ]
        if ways and (directed or len(ways) == 1) and not pdag.leads_to(*ways[0][::-1]):
            pdag.direct(*ways[0])
        elif len(ways) == 2 and (turn or not directed):
            pdag.join(parent, child)
        else:
            dropped.append((parent, child))

    place = {frozenset((link.parent, link.child)): index for index, link in enumerate(links)}
    place |= dict.fromkeys(map(frozenset, required), -1)
    kept, parents = [], [list[int]() for _ in range(variables)]
    for parent, child in sorted(pdag.to_dag(), key=lambda arc: place[frozenset(arc)]):
        if constraints.has_room_for(child, [*parents[child], parent]):
            parents[child].append(parent)
            kept.append((parent, child))
        else:
            dropped.append((parent, child))
    return kept, dropped
