"""Hugin's NET language, for discrete chance nodes."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from islands.errors import InputError, listed, logger
from islands.networks.conditionals.lookup import ROUNDING
from islands.networks.formats.renaming import portable_nodes
from islands.networks.formats.syntax import NUMBER, at_line, declared, numbers_in, parse, unquoted
from islands.networks.node import FittedNode, Node
from islands.tables import Variable

_VALUE = rf"(?:{NUMBER}|[-+]?infinity)"
_GRAMMAR = rf"""
start: (net | _block)* | "class" WORD "{{" (attribute | _block)* "}}"
_block: node | other | potential
net: "net" attributes
node: "discrete"? "node" _name attributes
other: "discrete"? OTHER WORD _item* attributes
potential: "potential" "(" _name ("|" _name*)? ")" attributes
attributes: "{{" attribute* "}}"
attribute: WORD "=" _item* ";"
_item: STRING | NUMBERS | WORD | SIGN | "(" _item* ")"
_name: WORD | STRING

OTHER.3: /(?:continuous\s+node|decision|utility|function|instance)(?=\s+\w)/
NUMBERS.2: /{_VALUE}(?:\s+{_VALUE})*(?![\w.])/
SIGN: /[-+*\/^<>=!&|,:#]/
WORD: /\w[\w.-]*/
STRING: /"(?:[^"\\]|\\.)*"/
%ignore /\s+|%[^\n]*/
"""
# R's bnlearn writes a node's name as it is, even with spaces.
_BARE_NAME = re.compile(r'^node ([^"{%\r\n]+)\r?$', re.MULTILINE)
# And pyAgrum writes states without quotes, even ranges such as [0.5;1.5[.
_BARE_STATES = re.compile(r'(?m)(\bstates\s*=\s*\()([^"\n]*?)(\s*\)\s*;(?=\s*(?:$|\}|\w+\s*=)))')


def write(nodes: Sequence[FittedNode]) -> str:
    nodes, lines = list(portable_nodes(nodes)), ["net", "{", "}"]
    for variable, *_ in nodes:
        states = " ".join(f'"{state}"' for state in variable.states)
        lines += [f"node {variable.name}", "{", f"  states = ({states});", "}"]
    for node in nodes:
        family, table = " ".join(map(str, [node.variable.name, "|", *node.parents])), node.table
        lines += [f"potential ({family})", "{", f"  data = {_nested(table.tolist())};", "}"]
    return "\n".join([*lines, ""])


def read(text: str) -> list[Node]:
    text = _BARE_STATES.sub(lambda x: x[1] + re.sub(r"\S+", r'"\g<0>"', x[2]) + x[3], text)
    tree, variables, nodes = parse(_GRAMMAR, _with_quoted_names(text)), {}, {}
    rescaled: list[str] = []
    for block in tree.find_data("other"):
        kind, name = str(block.children[0]).split()[0], str(block.children[1])
        with at_line(block):
            raise InputError(f"{name!r} is a node of the kind {kind}, which is not supported.")
    for block in tree.find_data("node"):
        name = unquoted(block.children[0])
        with at_line(block):
            if name in variables:
                raise InputError(f"{name!r} is declared twice.")
            variables[name] = Variable(name, _states(block))
    for block in tree.find_data("potential"):
        name, *parents = map(unquoted, block.children[:-1])
        with at_line(block):
            family = declared(variables, (*parents, name), "a potential", "node")
            if name in nodes:
                raise InputError(f"{name!r} has a second potential.")
            data, arity = _data(block), len(family[-1].states)
            if arity and len(data) % arity == 0:  # Hugin takes a row as odds, or as counts
                sums = data.reshape(-1, arity).sum(axis=1).repeat(arity)
                if (abs(sums - 1) > ROUNDING).any() and ((sums > 0) & (sums < np.inf)).all():
                    data, rescaled = data / sums, [*rescaled, name]
            nodes[name] = Node(family[-1], parents, data)
            nodes[name].conditional(family[:-1])  # so that a fault is told with its line
    if rescaled:
        logger.warning("The rows of %s are scaled to sum to 1, as Hugin does.", listed(rescaled, 5))
    return [nodes.get(name, Node(v, (), ())) for name, v in variables.items()]


def _with_quoted_names(text: str) -> str:
    names = {name.strip() for name in _BARE_NAME.findall(text)}
    if not any(not re.fullmatch(r"\w[\w.-]*", name) for name in names):
        return text
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    each = re.compile(rf"(?<= )(?:{longest_first})(?=\s|$)")
    return re.sub(r"(?m)^(?:node|potential) .*", lambda line: each.sub(r'"\g<0>"', line[0]), text)


def _states(block: Any) -> tuple[str, ...]:
    """Those of a numbered or an interval node may be blank, beside its `state_values`."""
    given = _attribute(block, "states") or ()
    states = [x for s in given for x in (s.split() if s.type == "NUMBERS" else [unquoted(s)])]
    values = " ".join(_attribute(block, "state_values") or ()).split()
    if _attribute(block, "subtype") == ["interval"]:
        values = [f"{low} - {high}" for low, high in pairwise(values)]
    elif _attribute(block, "subtype") == ["boolean"]:
        values = ["false", "true"]
    if len(states) != len(values):
        return tuple(states or values)
    return tuple(state or value for state, value in zip(states, values, strict=True))


def _data(block: Any) -> Any:
    tokens = _attribute(block, "data")
    if not tokens or any(token.type != "NUMBERS" for token in tokens):
        advice = " Have Hugin save its table too." if _attribute(block, "model_data") else ""
        raise InputError(f"{unquoted(block.children[0])!r} needs a plain list of data.{advice}")
    return np.array(numbers_in(tokens))


def _attribute(block: Any, wanted: str) -> list[Any] | None:
    attributes = (attribute.children for attribute in block.children[-1].children)
    return next((values for name, *values in attributes if name == wanted), None)


def _nested(values: list[Any]) -> str:
    if isinstance(values[0], list):
        return "(" + "\n    ".join(map(_nested, values)) + ")"
    return "(" + " ".join(map(str, values)) + ")"
