"""How two DAGs differ. Their variables match by name."""

from typing import NamedTuple

from islands.errors import InputError
from islands.graphs.arcs import Arc, ArcPairs, refuse_cycle
from islands.graphs.equivalence import Equivalence
from islands.tables.columns import Names, plain


class Comparison(NamedTuple):
    distance: int  # the chapter's D: the sum of the next three
    added: int
    missing: int
    reversed: int
    cpdag_distance: int  # the pairs that are joined differently in the two equivalence classes
    precision: float  # of arcs, direction included
    recall: float
    skeleton_precision: float
    skeleton_recall: float


def compare_arcs(learned: ArcPairs, reference: ArcPairs) -> Comparison:
    named = [[(str(plain(a)), str(plain(b))) for a, b in arcs] for arcs in (learned, reference)]
    mine, theirs = ({name for arc in arcs for name in arc} for arcs in named)
    if mine and theirs and not mine & theirs:
        raise InputError(
            f"The two graphs have no variable in common: one has {min(mine)!r}, the "
            f"other {min(theirs)!r}."
        )
    names = Names(sorted(mine | theirs))
    found, true = (names.arcs(arcs, "the arcs") for arcs in named)
    for arcs in (found, true):
        refuse_cycle(names, arcs, "The arcs")
    same, turned = len(found & true), len(found & {(child, parent) for parent, child in true})
    added, missing = len(found) - same - turned, len(true) - same - turned
    one, other = (_joins(arcs, len(names.texts)) for arcs in (found, true))
    return Comparison(
        added + missing + turned,
        added,
        missing,
        turned,
        sum(one.get(pair) != other.get(pair) for pair in one.keys() | other.keys()),
        *(
            hits / len(arcs) if arcs else 1.0
            for hits in (same, same + turned)
            for arcs in (found, true)
        ),
    )


def _joins(arcs: set[Arc], variables: int) -> dict[frozenset[int], int]:
    """For each joined pair in the CPDAG, the child; or -1 if it is undirected."""
    cpdag = Equivalence(variables).cpdag(arcs)
    joins = dict.fromkeys(map(frozenset, cpdag.edges()), -1)
    return joins | {frozenset(arc): arc[1] for arc in cpdag.arcs()}
