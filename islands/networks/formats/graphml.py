"""GraphML: the graph alone, with each node's name as its id."""

from collections.abc import Sequence
from xml.etree import ElementTree as ET

from islands.networks.node import FittedNode
from islands.storage.safe_xml import add, to_text


def write(nodes: Sequence[FittedNode]) -> str:
    root = ET.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = add(root, "graph", edgedefault="directed")
    for variable, _, _ in nodes:
        add(graph, "node", id=variable.name)
    for child, parents, _ in nodes:
        for parent in parents:
            add(graph, "edge", source=parent, target=child.name)
    return to_text(root)
