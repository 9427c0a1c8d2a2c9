"""The graphs that the rows leave plausible, which an effect allows for."""

from collections.abc import Mapping, Sequence
from typing import Any

from islands.graphs.arcs import Arc, NamedArc
from islands.graphs.constraints import make_constraints
from islands.networks.background import unrolled
from islands.networks.cautions import CausalGraph
from islands.networks.distribution import Distribution
from islands.networks.filling import filled_tables
from islands.runs.in_process import ProcessHost
from islands.runs.resamples import QuickBatch, Start, batches_for
from islands.search.status_line import StatusLine
from islands.settings.methods import make_settings
from islands.settings.search import SearchSettings
from islands.tables import Names, Table

_CONSTRAINTS = "require", "forbid", "tiers", "roots", "max_parents", "max_cells"


def graphs_of_resamples(
    table: Table,
    network: Distribution,
    config: Mapping[str, Any],
    known: Sequence[Sequence[NamedArc]],
    seed: int,
) -> list[CausalGraph]:
    """Those that are `known`, or else quick resamples by the default score, from the `network`."""
    stated = {key: config.get(key) for key in _CONSTRAINTS}
    start = table.named(network.arcs)  # for which the limits on a family then leave room
    settings = make_settings(stated | {"seed": seed}, table.shape)
    equivalence, names = make_constraints(table, settings).equivalence, Names(table.names)
    dags = [sorted(names.arcs(arcs, "a resample")) for arcs in known]
    graphs = []
    for arcs in dags or _learned(table, network, settings.changed(start=start)):
        both = (unrolled(table.variables, some) for some in (arcs, equivalence.directions(arcs)[1]))
        graphs.append(CausalGraph.of(len(table.names), *both))
    return graphs


def _learned(table: Table, network: Distribution, settings: SearchSettings) -> list[list[Arc]]:
    if table.has_gaps:
        table = next(filled_tables(table, network.causes, settings.seed))
    count = settings.resamples(len(table.names))
    tasks = (QuickBatch(n, table, settings, Start(network.arcs)) for n in batches_for(count))
    with StatusLine() as line:
        line.show(f"learning the arcs again, on {count} resamples")
        outputs = dict(ProcessHost().search_all(tasks))
    return [list(map(tuple, arcs.tolist())) for n in sorted(outputs) for arcs in outputs[n]]
