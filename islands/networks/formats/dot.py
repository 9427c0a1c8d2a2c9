"""Graphviz's DOT: the graph alone."""

from collections.abc import Sequence

from islands.networks.node import FittedNode


def write(nodes: Sequence[FittedNode]) -> str:
    names = (f"  {_quoted(variable.name)}{_label(variable.name)};" for variable, _, _ in nodes)
    arcs = (
        f"  {_quoted(parent)} -> {_quoted(child.name)};"
        for child, parents, _ in nodes
        for parent in parents
    )
    return "\n".join(["digraph {", *names, *arcs, "}", ""])


def _quoted(name: object) -> str:
    return '"' + str(name).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _label(name: object) -> str:
    """Graphviz decodes HTML entities in labels, so a name such as R&amp;D needs an escaped one."""
    return f" [label={_quoted(str(name).replace('&', '&amp;'))}]" if "&" in str(name) else ""
