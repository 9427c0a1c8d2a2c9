"""A graph from whatever a user gives for one: a file, a frame, a network or a list of pairs."""

import os
from collections.abc import Iterable, Sized
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from islands.errors import InputError
from islands.graphs.arc_tables import graph_in_table
from islands.graphs.arcs import Arc, ArcPairs, refuse_cycle
from islands.graphs.constraints import refuse_large_regressions
from islands.graphs.named import NO_NETWORK, NamedGraph
from islands.graphs.timing import refuse_arcs_into_past
from islands.networks.ensemble import Ensemble
from islands.networks.formats import native
from islands.networks.formats.extensions import known_format
from islands.networks.formats.graph_texts import read_graph_text
from islands.networks.loading import BUNDLED, Source, load_best, may_be_folder
from islands.networks.network import Network
from islands.networks.node import named_graph
from islands.networks.separation import BareGraph, parts_of
from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings
from islands.tables import Names, Table
from islands.tables.lags import places_of
from islands.tables.notices import log_notices
from islands.tables.read.decoding import text_of, without_codec
from islands.tables.read.sources import Data

Graph = ArcPairs | Network | Ensemble | BareGraph | NamedGraph | Source


def graph_in(source: Any, hidden: bool = False) -> NamedGraph:
    """One that allows for hidden causes is refused, unless they may be `hidden`."""
    graph = _graph_in(source)
    if graph.hides_causes and not hidden:
        raise InputError(f"{NO_NETWORK} Here, give one with only arcs among measured variables.")
    return graph


def _graph_in(source: Any) -> NamedGraph:
    if isinstance(source, NamedGraph | BareGraph):
        return source if isinstance(source, NamedGraph) else parts_of(source)[0]
    if isinstance(source, str | os.PathLike):
        return _named_by(source)
    if isinstance(source, Ensemble):
        shown = [arc for arc in source.members[0].arcs if arc[0] in source.blend.names]
        confounded = named_graph(source.members[0].distribution).confounded
        return NamedGraph(shown, source.variables, source.blend.variables, confounded=confounded)
    if isinstance(own := getattr(source, "network", source), Network):
        return named_graph(own.distribution)
    is_matrix = isinstance(source, np.ndarray) and source.ndim == 2 and source.shape[1] != 2
    if is_matrix or hasattr(source, "columns"):
        return graph_in_table(source)
    pairs = getattr(source, "arcs", getattr(source, "edges", source))  # `edges` is for networkx
    arcs: list[Any] = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    if any(isinstance(arc, str) or not isinstance(arc, Sized) or len(arc) != 2 for arc in arcs):
        raise InputError("Arcs should be a list of (from, to) pairs.")
    if hasattr(source, "is_directed") and not source.is_directed():
        arcs += [(other, one) for one, other in arcs]
    return NamedGraph(arcs, getattr(source, "variables", ()))


def names_a_network(source: Source) -> bool:
    kind = known_format(unzipped := without_codec(Path(source)))
    is_file = native.is_native(unzipped) or bool(kind and kind.read)
    return is_file or may_be_folder(source) or str(source).lower() in BUNDLED


def _named_by(source: Source) -> NamedGraph:
    if isinstance(source, str) and (graph := read_graph_text(source)):  # a model string
        return graph
    path = Path(source)
    kind = known_format(without_codec(path))
    if names_a_network(source):
        return _graph_in(load_best(source))
    text = ""
    if not path.expanduser().is_file():
        raise InputError(f"There is no file {source}.")
    with suppress(InputError):  # a workbook is no text, and any other fault is told below
        text = text_of(path)
    try:
        graph = kind.read_graph(text) if kind and kind.read_graph else read_graph_text(text)
    except InputError as error:
        raise InputError(f"Cannot read {source}. {error}") from None
    except RecursionError:
        raise InputError(f"Cannot read {source}. Its parts are nested too deeply.") from None
    return graph or graph_in_table(source)


def read_for_graph(
    data: Data, graph: Graph, values: dict[str, Any], noticing: bool, scored: bool = False
) -> tuple[Table, set[Arc]]:
    """A network's variables stay as they are, unless a setting says otherwise."""
    given, own = graph_in(graph), dict[str, Any]()
    if places := places_of(given.known):
        own = {"subject": places.subject, "time": places.time}
        own["lags"] = max(variable.lag for variable in given.known)
    reading = TableSettings.pick(own | values)
    anew = not reading.model_fields_set.isdisjoint(("numbers", "transform"))
    known = [v for v in given.known if not anew and str(v.name) not in reading.named_columns]
    table = prepared_table(data, reading, known, given.variables, noticing=noticing, scored=scored)
    log_notices(table)
    table = replace(table, settled=own | {**table.settled})
    names = Names(table.names)
    refuse_cycle(names, arcs := names.arcs(given.arcs(), "the arcs"), "The arcs")
    refuse_arcs_into_past(table.variables, arcs, "The arcs")
    if table.linear:
        refuse_large_regressions(table, arcs, "The arcs")
    return table, arcs
