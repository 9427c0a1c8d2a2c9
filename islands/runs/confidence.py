"""From the networks of the resamples to each arc's strength and verdict, and to the consensus."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from islands.graphs.arcs import OPEN, Arc
from islands.graphs.assembly import Link, assemble
from islands.graphs.constraints import Constraints
from islands.graphs.paths import arcs_in
from islands.graphs.sample import GraphSample, Support
from islands.networks.network import Network
from islands.resampling.verdicts import judge_directions
from islands.result.contents import ArcStrength, Confidence
from islands.search.findings import Findings
from islands.tables import Table


class Consensus(NamedTuple):
    threshold: float
    arcs: list[Arc]
    dropped: list[Arc]  # strong enough, but they would close a cycle or pass a limit


def find_consensus(
    supports: list[Support], threshold: float | None, constraints: Constraints
) -> Consensus:
    """The automatic threshold is that of Scutari and Nagarajan (2013).

    Their L1 estimate comes down to keeping the pairs that more than half the resamples join.
    """
    threshold = threshold or min((s.strength for s in supports if s.strength > 0.5), default=1.0)
    links = [Link(s.parent, s.child, s.directed) for s in supports if s.strength >= threshold]
    return Consensus(threshold, *assemble(links, constraints))


def measure_confidence(
    table: Table,
    constraints: Constraints,
    network: Network,
    found: Findings,
    threshold: float | None,
    fit: Callable[[list[Arc]], Network],
) -> tuple[Network, Confidence]:
    """The table's `network` comes back with its arcs' strengths and verdicts."""
    equivalence, best = constraints.equivalence, network.distribution.arcs
    sample = GraphSample.of_dags((each.arcs for each in found.resamples), equivalence)
    supports = sample.supports()
    arcs = [(support.parent, support.child) for support in supports]
    verdicts = judge_directions(table, equivalence, equivalence.cpdag(best), sample, arcs)
    verdict_of = dict(zip(arcs, verdicts, strict=True))

    def judged(own: Network) -> Network:
        its_arcs = arcs_in(own.distribution.parents)
        strengths = [sample.strength(arc) for arc in its_arcs]
        its_verdicts = [verdict_of.get(arc, OPEN) for arc in its_arcs]
        return Network(replace(own.distribution, strengths=strengths, verdicts=its_verdicts))

    threshold, kept, dropped = find_consensus(supports, threshold, constraints)
    consensus = network if {*kept} == {*best} else fit(kept)
    strengths = [
        ArcStrength(*names, support.strength, support.direction)
        for names, support in zip(table.named(arcs), supports, strict=True)
    ]
    count, left_out = len(found.resamples), table.named(dropped)
    confidence = Confidence(
        count, threshold, strengths, left_out, judged(consensus), verdicts, found.quick_resamples
    )
    return judged(network), confidence
