"""Hugin's NET language, for discrete chance nodes."""

from collections.abc import Sequence
from typing import Any

from islands.errors import InputError
from islands.networks.formats.syntax import (
    NUMBER,
    at_line,
    numbers_in,
    parse,
    portable_nodes,
    unquoted,
)
from islands.networks.node import FittedNode, Node, checked_table
from islands.tables.columns import Names
from islands.tables.variable import Variable

_GRAMMAR = rf"""
start: (net | node | potential)* | "class" WORD "{{" (attribute | node | potential)* "}}"
net: "net" attributes
node: "discrete"? "node" WORD attributes
potential: "potential" "(" WORD ("|" WORD*)? ")" attributes
attributes: "{{" attribute* "}}"
attribute: WORD "=" _value ";"
_value: STRING+ | NUMBERS+ | WORD | "(" _item* ")"
_item: STRING | NUMBERS | WORD | "(" _item* ")"

NUMBERS.2: /{NUMBER}(?:\s+{NUMBER})*(?![\w.])/
WORD: /\w[\w.-]*/
STRING: /"(?:[^"\\]|\\.)*"/
%ignore /\s+|%[^\n]*/
"""


def write(nodes: Sequence[FittedNode]) -> str:
    nodes, lines = list(portable_nodes(nodes)), ["net", "{", "}"]
    for variable, _, _ in nodes:
        states = " ".join(f'"{state}"' for state in variable.states)
        lines += [f"node {variable.name}", "{", f"  states = ({states});", "}"]
    for variable, parents, table in nodes:
        family = " ".join(map(str, [variable.name, "|", *parents]))
        lines += [f"potential ({family})", "{", f"  data = {_nested(table.tolist())};", "}"]
    return "\n".join([*lines, ""])


def read(text: str) -> list[Node]:
    tree, variables, nodes = parse(_GRAMMAR, text), {}, {}
    for block in tree.find_data("node"):
        name = str(block.children[0])
        with at_line(block):
            if name in variables:
                raise InputError(f"{name!r} is declared twice.")
            states = _attribute(block, "states", "STRING", "WORD", "NUMBERS")  # pyAgrum: no quotes
        labels = (s.split() if s.type == "NUMBERS" else [unquoted(s)] for s in states)
        variables[name] = Variable(name, tuple(label for some in labels for label in some))
    known = Names(variables, "There is no node")
    for block in tree.find_data("potential"):
        name, *parents = map(str, block.children[:-1])
        with at_line(block):
            family = [
                variables[known.texts[known.index(n, "a potential")]] for n in (*parents, name)
            ]
            if name in nodes:
                raise InputError(f"{name!r} has a second potential.")
            nodes[name] = Node(
                family[-1], parents, numbers_in(_attribute(block, "data", "NUMBERS"))
            )
            checked_table(nodes[name], [len(parent.states) for parent in family[:-1]])
    return [nodes.get(name, Node(v, (), ())) for name, v in variables.items()]


def _attribute(block: Any, wanted: str, *kinds: str) -> list[Any]:
    for attribute in block.children[-1].children:
        name, *values = attribute.children
        if name == wanted and all(value.type in kinds for value in values):
            return values
    raise InputError(f"{str(block.children[0])!r} needs a plain list of {wanted}.")


def _nested(values: list[Any]) -> str:
    if isinstance(values[0], list):
        return "(" + "\n    ".join(map(_nested, values)) + ")"
    return "(" + " ".join(map(str, values)) + ")"
