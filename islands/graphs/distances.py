"""How two graphs differ. Their variables match by name."""

from typing import NamedTuple

from islands.errors import InputError
from islands.graphs.arcs import ArcPairs
from islands.graphs.equivalence import Equivalence
from islands.graphs.marked import MarkedGraph
from islands.graphs.named import NamedGraph, stands_for
from islands.tables import Names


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
    """An edge that is listed both ways agrees with either direction."""
    graphs = [NamedGraph(list(pairs)) for pairs in (learned, reference)]
    mine, theirs = (set(graph.variables) for graph in graphs)
    if mine and theirs and not mine & theirs:
        raise InputError(
            f"The two graphs have no variable in common: one has {min(mine)!r}, the "
            f"other {min(theirs)!r}."
        )
    names = Names(sorted(mine | theirs))
    found, true = (graph.indexed(names) for graph in graphs)
    one, other = _joins(found), _joins(true)
    shared = one.keys() & other.keys()
    turned = sum(one[pair] != other[pair] and -1 not in (one[pair], other[pair]) for pair in shared)
    added, missing = len(one) - len(shared), len(other) - len(shared)
    classes = [_joins(_equivalence_class(graph)) for graph in (found, true)]
    apart = sum(classes[0].get(pair) != classes[1].get(pair) for pair in one.keys() | other.keys())
    hits = len(shared) - turned, len(shared)  # with their directions, and without
    shares = (count / len(joins) if joins else 1.0 for count in hits for joins in (one, other))
    return Comparison(added + missing + turned, added, missing, turned, apart, *shares)


def _equivalence_class(graph: MarkedGraph) -> MarkedGraph:
    """A partly directed graph that stands for no DAG is taken as it is."""
    arcs = graph.to_dag() if graph.edges() else graph.arcs()
    if graph.edges() and not stands_for(graph, arcs):
        return graph
    return Equivalence(len(graph.parents)).cpdag(arcs)


def _joins(graph: MarkedGraph) -> dict[frozenset[int], int]:
    """Map each pair that is joined to the arc's child, or to -1 if it has no direction."""
    joins = dict.fromkeys(map(frozenset, graph.edges()), -1)
    return joins | {frozenset(arc): arc[1] for arc in graph.arcs()}
