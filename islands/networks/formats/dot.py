"""Graphviz's DOT: the graph alone."""

from islands.networks.network import Network


def write(network: Network) -> str:
    nodes = (f"  {_quoted(name)}{_label(name)};" for name in network.variables)
    arcs = (f"  {_quoted(parent)} -> {_quoted(child)};" for parent, child in network.arcs)
    return "\n".join(["digraph {", *nodes, *arcs, "}", ""])


def _quoted(name: object) -> str:
    return '"' + str(name).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _label(name: object) -> str:
    """Graphviz reads entities in labels, so a name such as R&amp;D needs its own."""
    return f" [label={_quoted(str(name).replace('&', '&amp;'))}]" if "&" in str(name) else ""
