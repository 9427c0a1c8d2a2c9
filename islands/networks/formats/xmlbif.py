"""XMLBIF 0.3."""

from collections.abc import Sequence
from xml.etree import ElementTree as ET

from islands.errors import InputError
from islands.networks.formats.renaming import note_lost_cuts
from islands.networks.formats.syntax import numbers_in
from islands.networks.node import FittedNode, Node
from islands.storage.safe_xml import add, parse_xml, to_text
from islands.tables import Variable


def write(nodes: Sequence[FittedNode]) -> str:
    root = ET.Element("BIF", VERSION="0.3")
    body = add(root, "NETWORK")
    add(body, "NAME", "unknown")
    for child, *_ in nodes:
        variable = add(body, "VARIABLE", TYPE="nature")
        add(variable, "NAME", child.name)
        for state in child.states:
            add(variable, "OUTCOME", state)
    for node in nodes:
        definition = add(body, "DEFINITION")
        add(definition, "FOR", node.variable.name)
        for parent in node.parents:
            add(definition, "GIVEN", parent)
        add(definition, "TABLE", " ".join(map(str, node.table.ravel().tolist())))
    note_lost_cuts(nodes)
    return to_text(root)


def read(text: str) -> list[Node]:
    root = parse_xml(text)
    blocks = [*root.iter("DEFINITION"), *root.iter("PROBABILITY")]
    definitions = {"".join(_texts(block, "FOR")): block for block in blocks}
    if len(definitions) < len(blocks):
        raise InputError("A variable has two definitions.")
    nodes = []
    for block in root.iter("VARIABLE"):
        name = "".join(_texts(block, "NAME"))
        by_chance = block.get("TYPE", "nature").lower() in ("nature", "discrete")
        if not by_chance or name not in definitions:
            raise InputError(f"{name!r} must be a chance variable with a definition.")
        try:
            table = numbers_in(_texts(definitions[name], "TABLE"))
        except ValueError as error:
            raise InputError(f"In the table of {name!r}: {error}.") from None
        variable = Variable(name, tuple(_texts(block, "OUTCOME") or _texts(block, "VALUE")))
        nodes.append(Node(variable, _texts(definitions[name], "GIVEN"), table))
    return nodes


def _texts(block: ET.Element, tag: str) -> list[str]:
    return [(element.text or "").strip() for element in block.findall(tag)]
