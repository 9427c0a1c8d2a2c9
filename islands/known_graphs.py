"""Score, fit, compare or plot graphs that the user brings."""

import os
from pathlib import Path
from typing import Unpack

from islands.drawing.graph import draw_differences, draw_network
from islands.errors import InputError
from islands.graphs.arcs import Arc, refuse_cycle
from islands.graphs.distances import Comparison, compare_arcs
from islands.networks.filling import Filling
from islands.networks.fitting import fit_network, parent_lists
from islands.networks.loading import Graph, graph_in
from islands.networks.network import Network
from islands.result import Result
from islands.result.report import draw_result
from islands.search.problem import network_score, scored_table
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile, for_models
from islands.settings.keywords import FitKeywords, ScoreKeywords
from islands.settings.search import FitSettings, ScoreSettings
from islands.settings.tables import TableSettings
from islands.tables.columns import Names
from islands.tables.reading import log_notes, read_table
from islands.tables.sources import Data
from islands.tables.table import Table


@takes_settings("score")
def score(
    data: Data,
    arcs: Graph,
    score: str | None = None,
    *,
    config: ConfigFile = None,
    **settings: Unpack[ScoreKeywords],
) -> float:
    """The score of a DAG on a table, in natural logs; higher is better.

    `arcs` is a list of (from, to) pairs, an arcs file, a network or a result folder. Gaps are
    filled from that DAG, by EM, before counting.
    """
    values = for_models(config, {**settings, "score": score}, TableSettings, ScoreSettings)
    scoring = ScoreSettings.pick(values)
    table, indices = _read(data, arcs, TableSettings.pick(values))
    if table.has_gaps:
        filling = Filling(table, scoring.seed)
        filling.settle(parent_lists(table, indices))
        table = filling.table()
    return network_score(scored_table(table, scoring), table.names, indices)


@takes_settings("fit")
def fit(
    data: Data, arcs: Graph, *, config: ConfigFile = None, **settings: Unpack[FitKeywords]
) -> Network:
    """The network with these arcs, and probabilities from the table."""
    values = for_models(config, settings, TableSettings, FitSettings)
    fitting = FitSettings.pick(values)
    table, indices = _read(data, arcs, TableSettings.pick(values))
    return fit_network(table, indices, fitting.smoothing, fitting.seed)


def compare(learned: Graph, reference: Graph) -> Comparison:
    """How `learned` differs from `reference`."""
    return compare_arcs(graph_in(learned)[1], graph_in(reference)[1])


def plot(graph: Graph | Result, reference: Graph | None = None) -> str:
    """The graph in layers or, with a `reference`, how it differs from that one."""
    if isinstance(graph, str | os.PathLike) and Path(graph, "result.json").is_file():
        graph = Result.load(graph)
    if isinstance(graph, Result) and reference is None:
        return draw_result(graph, graph.arcs)
    drawn = [graph_in(each) for each in (graph, reference) if each is not None]  # type: ignore[arg-type]
    variables = list(dict.fromkeys(str(name) for names, _ in drawn for name in names))
    if not variables:
        raise InputError("The graph has no variables to draw.")
    for _, arcs in drawn:
        refuse_cycle(Names(variables), Names(variables).arcs(arcs, "the arcs"), "The arcs")
    if reference is None:
        return draw_network(variables, drawn[0][1])
    return draw_differences(variables, drawn[0][1], drawn[1][1])


def _read(data: Data, graph: Graph, reading: TableSettings) -> tuple[Table, set[Arc]]:
    named, table = graph_in(graph)[1], log_notes(read_table(data, reading))
    names = Names(table.names)
    refuse_cycle(names, arcs := names.arcs(named, "the arcs"), "The arcs")
    return table, arcs
