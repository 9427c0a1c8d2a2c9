"""BIF, the Bayesian Interchange Format, version 0.15."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from islands.errors import InputError
from islands.networks.formats.renaming import portable_nodes
from islands.networks.formats.syntax import NUMBER, at_line, declared, numbers_in, parse, unquoted
from islands.networks.node import FittedNode, Node
from islands.tables import Floats, Variable
from islands.tables.limits import check_network_cells, check_table_size

_GRAMMAR = rf"""
start: (network | variable | probability)*
network: "network" _name* "{{" _PROPERTY* "}}"
variable: "variable" _name "{{" _PROPERTY* _type _PROPERTY* "}}"
_type: "type" "discrete" "[" COUNT "]" "{{" names "}}" ";"
probability: "probability" "(" _name ("|" | ",")? names ")" "{{" _entry* "}}"
_entry: table | default | row | _PROPERTY
table: "table" NUMBERS+ ";"
default: "default" NUMBERS+ ";"
row: "(" names ")" NUMBERS+ ";"
names: (_name ","?)*
_name: WORD | STRING

COUNT: /\d+/
NUMBERS: /{NUMBER}(?:[\s,]+{NUMBER})*(?:\s*,)?/
WORD: /(?:(?!\/[\/*])[^\s,;(){{}}\[\]|"])+/
STRING: /"(?:[^"\\\n]|\\.)*"/
_PROPERTY: /property\b(?:[^;"]|"[^"]*")*;/
%ignore /\s+|\/\/[^\n]*|\/\*[\s\S]*?\*\//
"""
# The lines as R's bnlearn writes them. It quotes nothing, whatever spaces or brackets a name has.
_BARE_LIST = re.compile(
    r'^(?:(variable )([^"\n]+)( \{)|( *type discrete \[ \d+ \] \{ )([^"\n]+)( \};)'
    r'|(probability \( )([^"\n]+)( \) \{)|( *\()([^"\n]+)(\) [^()\n]*;))(?=\s*$)',
    re.MULTILINE,
)


def write(nodes: Sequence[FittedNode]) -> str:
    nodes = list(portable_nodes(nodes))
    states = {variable.name: variable.states for variable, *_ in nodes}
    lines = ["network unknown {", "}"]
    for name, labels in states.items():
        kind = f"  type discrete [ {len(labels)} ] {{ {_commas(labels)} }};"
        lines += [f"variable {name} {{", kind, "}"]
    for node in nodes:
        variable, parents, table = node.variable, node.parents, node.table
        given = f" | {_commas(parents)}" if parents else ""
        lines.append(f"probability ( {variable.name}{given} ) {{")
        rows = table.reshape(-1, table.shape[-1]).tolist()
        for labels, row in zip(itertools.product(*(states[p] for p in parents)), rows, strict=True):
            start = f"({_commas(labels)})" if parents else "table"
            lines.append(f"  {start} {_commas(row)};")
        lines.append("}")
    return "\n".join([*lines, ""])


def read(text: str) -> list[Node]:
    try:
        return _read(text)
    except InputError as error:
        try:
            return _read(_BARE_LIST.sub(_with_quotes, text))
        except InputError:
            raise error from None


def _with_quotes(found: re.Match[str]) -> str:
    opening, names, closing = filter(None, found.groups())
    return opening + " ".join(f'"{name}"' for name in re.split(r", | \| ", names)) + closing


def _read(text: str) -> list[Node]:
    tree, variables, nodes = parse(_GRAMMAR, text), {}, {}
    for block in (block for block in tree.children if block.data == "variable"):
        name, count, states = block.children
        name, count, states = unquoted(name), int(count), _names(states)
        with at_line(block):
            if name in variables or count != len(states):
                raise InputError(f"{name!r} must be declared once, and list its {count} states.")
        variables[name] = Variable(name, states)
    blocks = [block for block in tree.children if block.data == "probability"]
    _check_sizes(blocks, variables)
    for block in blocks:
        name, parents = unquoted(block.children[0]), _names(block.children[1])
        with at_line(block):
            family = declared(variables, (*parents, name), "a probability")
            if name in nodes:
                raise InputError(f"{name!r} has a second probability block.")
            node = Node(family[-1], parents, _table(family, block.children[2:]))
            node.conditional(family[:-1])  # so that a fault is told with its line
        nodes[name] = node
    return [nodes.get(name, Node(v, (), ())) for name, v in variables.items()]


def _check_sizes(blocks: list[Any], variables: dict[str, Variable]) -> None:
    """Before any table is made, since one line with a default can ask for a large one."""
    cells = 0
    for block in blocks:
        family = *_names(block.children[1]), unquoted(block.children[0])
        shape = [len(variables[name].states) for name in family if name in variables]
        with at_line(block):
            check_table_size(family[-1], shape)
        cells += math.prod(shape)
    check_network_cells(cells, "The network")


def _table(family: list[Variable], entries: list[Any]) -> Floats:
    *parents, child = family
    shape = [len(member.states) for member in family]
    table, default = np.full(shape, np.nan), None
    indices = [{state: code for code, state in enumerate(parent.states)} for parent in parents]
    for entry in entries:
        values = numbers_in(entry.children[entry.data == "row" :])
        with at_line(entry):
            if len(values) != (needed := table.size if entry.data == "table" else shape[-1]):
                raise InputError(
                    f"{child.name!r} needs {needed} numbers here, and has {len(values)}."
                )
            if entry.data == "table":  # the child changes slowest, and the last parent fastest
                table = np.moveaxis(np.reshape(values, (shape[-1], *shape[:-1])), 0, -1)
            elif entry.data == "default":
                default = values
            else:
                labels = _names(entry.children[0])
                at = tuple(index.get(label) for index, label in zip(indices, labels, strict=False))
                if len(labels) != len(parents) or None in at:
                    raise InputError(
                        f"({_commas(labels)}) are not states of the parents of {child.name!r}."
                    )
                table[at] = values
    if (absent := np.isnan(table[..., 0])).any():
        if default is None:
            raise InputError(f"{child.name!r} lacks {absent.sum()} of its {absent.size} rows.")
        table[absent] = default
    return table


def _names(tree: Any) -> tuple[str, ...]:
    return tuple(map(unquoted, tree.children))


def _commas(items: Any) -> str:
    return ", ".join(map(str, items))
