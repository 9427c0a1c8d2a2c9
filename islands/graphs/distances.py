"""How two DAGs differ. Their variables match by name."""

from typing import NamedTuple

from islands.errors import InputError
from islands.graphs.arcs import Arc, ArcPairs, refuse_cycle
from islands.graphs.equivalence import Equivalence
from islands.tables.columns import Names, plain


class Comparison(NamedTuple):
    """How a learned graph differs from a reference graph, as `compare` returns it.

    Each precision and recall lies between 0 and 1, and is 1 if it would be a share of no arcs.

    Attributes
    ----------
    distance : int
        The sum of `added`, `missing` and `reversed`, also known as the structural Hamming distance
        between the two graphs.
    added : int
        The number of learned arcs between variables that the reference does not join.
    missing : int
        The number of reference arcs between variables that the learned graph does not join.
    reversed : int
        The number of arcs that both graphs have, but in opposite directions.
    cpdag_distance : int
        The number of pairs of variables that are joined differently in the graphs' equivalence
        classes (see `Cpdag`). Unlike `distance`, it is 0 for two graphs that no data could tell
        apart.
    precision : float
        The share of the learned arcs that the reference has in the same direction.
    recall : float
        The share of the reference's arcs that were learned in the same direction.
    skeleton_precision : float
        The share of the learned arcs that the reference has in either direction.
    skeleton_recall : float
        The share of the reference's arcs that were learned in either direction.
    """

    distance: int
    added: int
    missing: int
    reversed: int
    cpdag_distance: int
    precision: float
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
    """Map each pair that the CPDAG joins to the arc's child, or to -1 if it has no direction."""
    cpdag = Equivalence(variables).cpdag(arcs)
    joins = dict.fromkeys(map(frozenset, cpdag.edges()), -1)
    return joins | {frozenset(arc): arc[1] for arc in cpdag.arcs()}
