"""GraphML: the graph alone, with each node's name as its id."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree as ET

from islands.errors import InputError
from islands.graphs.named import Edge, NamedGraph, with_labels
from islands.networks.formats.roles import says_latent
from islands.networks.node import FittedNode, arcs_among
from islands.storage.safe_xml import add, parse_xml, to_text

_UNMODELLED = {
    "hyperedge": "It has a hyperedge, which is not modelled. Write an edge for each pair.",
    "locator": "It has a locator, which refers to another file. Write the whole graph in one.",
}
_YED_TIPS = {"none": "-", "transparent_circle": "o"}  # any other shape is an arrow


def write(nodes: Sequence[FittedNode]) -> str:
    root = ET.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    if any(node.strengths for node in nodes):
        about = {"id": "strength", "for": "edge", "attr.name": "strength", "attr.type": "double"}
        add(root, "key", **about)
    graph = add(root, "graph", edgedefault="directed")
    for node in nodes:
        add(graph, "node", id=node.variable.name)
    for parent, child, strength in arcs_among(nodes):
        edge = add(graph, "edge", source=parent, target=child)
        if strength is not None:
            add(edge, "data", strength, key="strength")
    return to_text(root)


def read(text: str) -> NamedGraph:
    root = parse_xml(text)
    if len(graphs := root.findall("{*}graph")) != 1:
        raise InputError(f"It must hold one graph, and has {len(graphs)}.")
    for tag, message in _UNMODELLED.items():
        if graphs[0].find(f".//{{*}}{tag}") is not None:
            raise InputError(message)
    edges = list(_edges(graphs[0], "directed"))
    joined = {name for edge in edges for name in edge[::2]}
    keys = [key for key in root.findall("{*}key") if key.get("for", "all") in ("node", "all")]
    labels, latent = {}, []
    for node in graphs[0].findall(".//{*}node"):
        name, data = node.get("id", ""), _data(node, keys)
        if node.find("{*}graph") is not None and name not in joined:
            continue  # only a box around other nodes
        label = data.get("name") or data.get("label") or node.findtext("{*}data//{*}NodeLabel")
        labels[name] = label or ""
        if says_latent(data):
            latent.append(name)
    return with_labels(edges, labels, latent)


def _data(node: ET.Element, keys: list[ET.Element]) -> dict[str, str]:
    """By the names of the keys, with their defaults."""
    own = {data.get("key"): data.text or "" for data in node.findall("{*}data")}
    return {
        key.get("attr.name", "").lower(): own.get(key.get("id"), key.findtext("{*}default", ""))
        for key in keys
    }


def _edges(graph: ET.Element, outer_default: str) -> Iterator[Edge]:
    """With those of the graphs inside it, each of which has its own default direction."""
    default = graph.get("edgedefault", outer_default)
    for edge in graph.findall("{*}edge"):
        source, target = edge.get("source"), edge.get("target")
        if source is None or target is None:
            raise InputError("An edge lacks its source or its target.")
        yield source, _mark(edge, default), target
    for inner in graph.findall("*/{*}graph"):
        yield from _edges(inner, default)


def _mark(edge: ET.Element, default: str) -> str:
    """yEd calls every edge directed, and keeps what its user drew in an element of its own."""
    if (arrows := edge.find("{*}data//{*}Arrows")) is not None:
        tail = _YED_TIPS.get(arrows.get("source", "none"), "<")
        head = _YED_TIPS.get(arrows.get("target", "none"), ">")
        return f"{tail}-{head}"
    directed = edge.get("directed", "false" if default == "undirected" else "true")
    return "---" if directed.strip().lower() in ("false", "0") else "-->"
