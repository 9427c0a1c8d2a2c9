"""From the ancestral graphs that a run has found to its PAG."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from islands.evolution.ancestral.island import TOLL
from islands.graphs.ancestral import maximal, pag_of, split_pairs
from islands.graphs.marked import MarkedGraph
from islands.graphs.rules import Rules
from islands.networks.pag import Pag
from islands.search.findings import CUT_SHORT, Find, Findings
from islands.tables import Table
from scoring.jit import Array

_MOST_OPTIMA = 10


def make_pag(table: Table, rules: Rules, found: Findings) -> Pag:
    """That of the ordinary network, if the run ended before the search for hidden causes."""
    names, unit = table.names, found.ancestral_unit if found.ancestral else found.unit

    def class_of(pairs: Array) -> MarkedGraph:
        return pag_of(maximal(len(names), *split_pairs(pairs)), rules)

    def described(find: Find) -> tuple[float, list[Any]]:
        edges = [(names[a], mark, names[b]) for a, mark, b in class_of(find.arcs).written()]
        tolls = TOLL * len(split_pairs(find.arcs)[1]) if table.linear else 0
        return find.score / unit + tolls, edges

    best, *optima = found.ancestral or [found.best]
    (score, edges), pag = described(best), class_of(best.arcs)
    others = [own for own in map(described, optima[: _MOST_OPTIMA + 1]) if own[1] != edges]
    drawn = [
        class_of(each.ancestral).marks for each in found.resamples if each.ancestral is not None
    ]
    confidence = [
        (
            fmean(b in marks[a] for marks in drawn),
            fmean(marks[b].get(a) is pag.marks[b][a] for marks in drawn),
            fmean(marks[a].get(b) is pag.marks[a][b] for marks in drawn),
        )
        for a, _, b in (pag.written() if drawn else ())
    ]
    return Pag(names, edges, score, confidence, others[:_MOST_OPTIMA])


def about_pag(table: Table, found: Findings) -> Iterator[str]:
    if not found.ancestral:
        yield "The run ended before the search for hidden causes, so the PAG is the network's own."
    elif found.stop_reason in CUT_SHORT:
        yield "The run was cut short, so the search may have missed some hidden causes."
    if not table.linear:
        yield (
            "Hidden causes are scored by regressions on the states, among the pairs that the "
            "network joins. One is kept only if a test of independence on the counts agrees."
        )
