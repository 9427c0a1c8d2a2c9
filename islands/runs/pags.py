"""From the ancestral graphs that a run has found to its PAG."""

from collections.abc import Iterator
from functools import partial

from islands.graphs.ancestral import class_of
from islands.graphs.marked import MarkedGraph
from islands.graphs.rules import Rules
from islands.graphs.sample import GraphSample
from islands.networks.pag import Edge, Pag
from islands.search.findings import CUT_SHORT, Ancestral, Findings
from islands.tables import Table

_MOST_OPTIMA, _MOST_RIVALS = 10, 50


def make_pag(table: Table, rules: Rules, found: Findings) -> Pag:
    """That of the ordinary network, if the run ended before the search for hidden causes."""
    names, best = table.names, found.best
    own = found.ancestral or Ancestral(best.arcs, (), [(best.score / found.unit, best.arcs)])
    class_with = partial(class_of, len(names), rules=rules)

    def named(pag: MarkedGraph) -> list[Edge]:
        return [(names[a], mark, names[b]) for a, mark, b in pag.written()]

    edges = named(pag := class_with(own.answer))
    optima = [(score, named(class_with(pairs))) for score, pairs in own.optima[: _MOST_OPTIMA + 2]]
    distinct = {tuple(some): score for score, some in reversed(optima) if some != edges}
    others = sorted(((score, some) for some, score in distinct.items()), key=lambda o: -o[0])
    resampled = [class_with(e.ancestral) for e in found.resamples if e.ancestral is not None]
    sample = GraphSample.of_pags(resampled)
    rivals = [named(each) for each in resampled[:_MOST_RIVALS] or map(class_with, own.rivals)]
    confidence = [
        (
            sample.strength((a, b)),
            sample.share((b, a), pag.marks[b][a]),
            sample.share((a, b), pag.marks[a][b]),
        )
        for a, _, b in (pag.written() if resampled else ())
    ]
    return Pag(names, edges, optima[0][0], confidence, others[:_MOST_OPTIMA], rivals)


def about_pag(table: Table, found: Findings) -> Iterator[str]:
    if not table.linear:  # only in a run that an earlier version began
        yield "Hidden causes are not sought among labels alone, so the PAG is the network's own."
    elif not found.ancestral:
        yield "The run ended before the search for hidden causes, so the PAG is the network's own."
    elif found.stop_reason in CUT_SHORT:
        yield "The run was cut short, so the search may have missed some hidden causes."
