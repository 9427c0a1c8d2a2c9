"""Our own JSON, which holds the `to_dict()` of a network or an ensemble, and so loses nothing."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from islands.networks.distribution import Distribution
from islands.networks.node import Node, distribution_of, named_graph, nodes_in
from islands.storage.versions import format_versioned, parse_versioned
from islands.tables import Names, Variable

FORMAT_VERSION = 4  # which adds pooled labels, and stray words whose text is not kept
EXTENSION = ".json"
MARK = rb'(?s).*"kind":\s*"(network|ensemble)"'


def is_native(path: Path) -> bool:
    return path.suffix.lower() == EXTENSION


def write(fields: dict[str, Any]) -> str:
    return format_versioned(fields, FORMAT_VERSION)


def read(text: str | bytes) -> dict[str, Any]:
    return parse_versioned(text, "The file", FORMAT_VERSION)


def fields_of(distribution: Distribution) -> dict[str, Any]:
    variables = [
        variable.to_dict() | {"parents": parents} | conditional.to_fields()
        for variable, parents, conditional, _ in nodes_in(distribution)
    ]
    fields: dict[str, Any] = {"kind": "network", "variables": variables}
    if (edges := named_graph(distribution).undirected) is not None:
        fields["undirected"] = list(map(list, edges))
    if distribution.background:
        fields["background"] = sorted(map(list, distribution.background))
    if distribution.confounded:
        fields["confounded"] = list(map(list, distribution.confounded))
    judged = {"strengths": distribution.strengths, "verdicts": distribution.verdicts}
    return fields | {key: list(each) for key, each in judged.items() if each}


def distribution_in(fields: dict[str, Any]) -> Distribution:
    nodes = [Node(Variable.from_dict(own), own["parents"], own) for own in fields["variables"]]
    names, edges = Names(node.variable.name for node in nodes), fields.get("undirected")
    edges = edges and [tuple(names.index(end, "undirected") for end in edge) for edge in edges]
    judged = {key: fields.get(key, ()) for key in ("strengths", "verdicts")}
    fitted = replace(distribution_of(nodes), undirected=edges, **judged)
    background, confounded = (
        map(tuple, fields.get(key, ())) for key in ("background", "confounded")
    )
    return replace(fitted, background=frozenset(background), confounded=tuple(confounded))
