"""GeNIe's XDSL, for discrete chance nodes.

In a table, the last parent changes fastest, as GeNIe's manual says. pyAgrum reads and writes the
list of parents backwards (up to version 3.3.1, the last that we have tried), and names itself in
its files.
"""

import graphlib
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree as ET

from islands.errors import InputError, logger
from islands.networks.formats.renaming import IDENTIFIER, portable_nodes
from islands.networks.formats.syntax import numbers_in
from islands.networks.node import FittedNode, Node
from islands.storage.safe_xml import add, parse_xml, to_text
from islands.tables import Variable

_WIDTH, _HEIGHT = 110, 40  # of a node in GeNIe's picture
_BACKWARDS = "aGrUM"


def write(nodes: Sequence[FittedNode]) -> str:
    if any(len(node.parents) > 1 for node in nodes):
        logger.warning("This is for GeNIe. pyAgrum would mix up its tables, and needs .agrum.xdsl.")
    return _write(nodes, "bn-islands")


def write_for_pyagrum(nodes: Sequence[FittedNode]) -> str:
    backwards = [node._replace(parents=node.parents[::-1]) for node in nodes]
    return _write(backwards, f"bn-islands for {_BACKWARDS}")


def _write(nodes: Sequence[FittedNode], app: str) -> str:
    by_id = {n.variable.name: n for n in portable_nodes(nodes, IDENTIFIER, IDENTIFIER)}
    root = ET.Element("smile", version="1.0", id="Network", numsamples="10000")
    body = add(root, "nodes")
    picture = add(add(root, "extensions"), "genie", version="1.0", app=app, name="Network")
    order = graphlib.TopologicalSorter({name: node.parents for name, node in by_id.items()})
    order.prepare()  # a parent must come before its children
    top = 20
    while layer := order.get_ready():
        for place, name in enumerate(layer):
            _add_table(body, by_id[name])
            _add_box(picture, name, 20 + place * (_WIDTH + 30), top)
        order.done(*layer)
        top += 2 * _HEIGHT
    return to_text(root)


def _add_table(body: ET.Element, node: FittedNode) -> None:
    table = add(body, "cpt", id=node.variable.name)
    for state in node.variable.states:
        add(table, "state", id=state)
    if node.parents:
        add(table, "parents", " ".join(map(str, node.parents)))
    add(table, "probabilities", " ".join(map(str, node.table.ravel().tolist())))


def _add_box(picture: ET.Element, name: object, left: int, top: int) -> None:
    box = add(picture, "node", id=name)
    add(box, "name", name)
    add(box, "interior", color="e5f6f7")
    add(box, "outline", color="000080")
    add(box, "font", color="000000", name="Arial", size=8)
    add(box, "position", f"{left} {top} {left + _WIDTH} {top + _HEIGHT}")


def read(text: str) -> list[Node]:
    root = parse_xml(text)
    if root.find("dynamic") is not None:
        raise InputError("It is a dynamic network, which is not supported.")
    nodes = list(map(_node, root.findall("nodes/*")))
    if not any(_BACKWARDS in about.get("app", "") for about in root.iter("genie")):
        return nodes
    if any(len(node.parents) > 1 for node in nodes):
        logger.warning("The tables are read in pyAgrum's order of parents, and not in GeNIe's.")
    return [node._replace(parents=node.parents[::-1]) for node in nodes]


def _node(block: ET.Element) -> Node:
    name, states = block.get("id", ""), [state.get("id", "") for state in block.findall("state")]
    table: Any
    if block.tag == "deterministic":
        results = block.findtext("resultingstates", "").split()
        table = [[float(state == result) for state in states] for result in results]
    elif block.tag == "cpt":
        try:
            table = numbers_in([block.findtext("probabilities", "")])
        except ValueError as error:
            raise InputError(f"In the table of {name!r}: {error}.") from None
    else:
        advice = " In GeNIe, change its type to Chance - General." * block.tag.startswith("noisy")
        kind = f"{name!r} is a node of the kind {block.tag}"
        raise InputError(f"{kind}, which is not supported.{advice}")
    return Node(Variable(name, tuple(states)), block.findtext("parents", "").split(), table)
