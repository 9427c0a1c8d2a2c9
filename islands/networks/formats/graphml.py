"""GraphML: the graph alone, with each node's name as its id."""

from xml.etree import ElementTree as ET

from islands.markup import add, to_text
from islands.networks.network import Network


def write(network: Network) -> str:
    root = ET.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = add(root, "graph", edgedefault="directed")
    for name in network.variables:
        add(graph, "node", id=name)
    for parent, child in network.arcs:
        add(graph, "edge", source=parent, target=child)
    return to_text(root)
