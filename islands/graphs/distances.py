"""How two graphs differ. Their variables match by name."""

from typing import NamedTuple

from islands.errors import InputError
from islands.graphs.ancestral import ends_of, marks_at_ends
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
    names = _names_of(*graphs)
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


class PagComparison(NamedTuple):
    """How two graphs differ, as `compare` returns it if either allows for hidden causes.

    Each is first turned into its PAG. A precision or recall is 1 if it would be a share of nothing.

    Attributes
    ----------
    wrong_ends : int
        The number of ends of edges whose marks differ. An edge that one graph lacks counts twice.
    added : int
        The number of pairs that only the learned graph joins.
    missing : int
        The number of pairs that only the reference joins.
    marked_otherwise : int
        The number of pairs that both join, by different kinds of edge.
    hidden_precision : float
        The share of the learned graph's edges with two arrows that the reference has too.
    hidden_recall : float
        The share of the reference's edges with two arrows that the learned graph has too.
    """

    wrong_ends: int
    added: int
    missing: int
    marked_otherwise: int
    hidden_precision: float
    hidden_recall: float


def compare_pags(learned: NamedGraph, reference: NamedGraph) -> PagComparison:
    names = _names_of(learned, reference)
    pags = [graph.confounding(names).pag for graph in (learned, reference)]
    one, other = map(marks_at_ends, pags)
    wrong = {end for end in one.keys() | other.keys() if one.get(end) is not other.get(end)}
    added, missing = len(one.keys() - other.keys()) // 2, len(other.keys() - one.keys()) // 2
    hidden = [{end for end in ends_of(pag) if pag.has_two_arrows(*end)} for pag in pags]
    shares = (len(hidden[0] & hidden[1]) / len(own) if own else 1.0 for own in hidden)
    otherwise = len(set(map(frozenset, wrong))) - added - missing
    return PagComparison(len(wrong), added, missing, otherwise, *shares)


def _names_of(*graphs: NamedGraph) -> Names:
    mine, theirs = (set(graph.measured) for graph in graphs)
    if mine and theirs and not mine & theirs:
        raise InputError(
            f"The two graphs have no variable in common: one has {min(mine)!r}, the "
            f"other {min(theirs)!r}."
        )
    return Names(sorted(mine | theirs))
