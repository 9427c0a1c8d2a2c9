"""Each arc's strength and direction among the resamples, and the network of the strong ones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from islands.graphs.arcs import Arc
from islands.graphs.assembly import Link, assemble
from islands.graphs.constraints import Constraints
from islands.graphs.equivalence import Equivalence
from scoring.jit import Array


class Support(NamedTuple):
    """How the resamples join a pair of variables, which is given in its commoner direction."""

    parent: int
    child: int
    strength: float  # the share of the resamples that join them
    direction: float  # of those, the share that point this way; an undirected edge counts half
    directed: bool  # whether this way is more frequent than undirected


class Consensus(NamedTuple):
    threshold: float
    arcs: list[Arc]
    dropped: list[Arc]  # strong enough, but they would close a cycle or pass a limit


def count_support(resamples: Sequence[Array], equivalence: Equivalence) -> list[Support]:
    """The support of each pair, strongest first.

    It is counted on equivalence classes, so that a DAG's arbitrary directions carry no weight.
    """
    arcs: Counter[Arc] = Counter()
    edges: Counter[Arc] = Counter()
    for dag in resamples:
        pdag = equivalence.cpdag(dag)
        arcs.update(pdag.arcs())
        edges.update(pdag.edges())
    supports = []
    for pair in sorted({(min(pair), max(pair)) for pair in (*arcs, *edges)}):
        a, b = max(pair, pair[::-1], key=arcs.__getitem__)
        joined = arcs[a, b] + arcs[b, a] + edges[pair]
        direction = (arcs[a, b] + edges[pair] / 2) / joined
        directed = arcs[a, b] > max(arcs[b, a], edges[pair])
        supports.append(Support(a, b, joined / len(resamples), direction, directed))
    return sorted(supports, key=lambda support: (-support.strength, -support.direction))


def find_consensus(
    supports: list[Support], threshold: float | None, constraints: Constraints
) -> Consensus:
    """The automatic threshold is that of Scutari and Nagarajan (2013).

    Their L1 estimate comes down to keeping the pairs that more than half the resamples join.
    """
    threshold = threshold or min((s.strength for s in supports if s.strength > 0.5), default=1.0)
    links = [Link(s.parent, s.child, s.directed) for s in supports if s.strength >= threshold]
    kept, dropped = assemble(links, constraints)
    return Consensus(threshold, sorted(kept, key=lambda arc: arc[::-1]), dropped)
