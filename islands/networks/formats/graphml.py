"""GraphML: the graph alone, with each node's name as its id."""

from collections.abc import Sequence
from xml.etree import ElementTree as ET

from islands.errors import InputError
from islands.graphs.named import NamedGraph, with_labels
from islands.networks.node import FittedNode, arcs_among
from islands.storage.safe_xml import add, parse_xml, to_text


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
    about = {key.get("id"): key.get("attr.name", "").lower() for key in root.findall("{*}key")}
    keys = [key for key, name in about.items() if name in ("name", "label")]
    labels, edges = {}, []
    for node in graphs[0].findall(".//{*}node"):
        texts = [data.text for data in node.findall("{*}data") if data.get("key") in keys]
        labels[node.get("id", "")] = (texts[0] if texts else node.findtext(".//{*}NodeLabel")) or ""
    usually = "false" if graphs[0].get("edgedefault") == "undirected" else "true"
    for edge in graphs[0].findall(".//{*}edge"):
        mark = "---" if edge.get("directed", usually) in ("false", "0") else "-->"
        edges.append((edge.get("source", ""), mark, edge.get("target", "")))
    return with_labels(edges, labels)
