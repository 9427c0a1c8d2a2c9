"""The text of dagitty (Textor and others 2016): a graph that may have hidden causes."""

import re
from collections.abc import Iterable
from itertools import product
from typing import Any

from islands.errors import InputError, listed, logger
from islands.graphs.named import Edge, NamedGraph, refuse_feedback, with_marks
from islands.networks.formats import roles
from islands.networks.formats.dot_syntax import (
    SHARED_RULES,
    Attributes,
    attributes_in,
    kind_of_graph,
    parse,
    quoted,
    text_in,
)

_MARKS = {"<->": "<->", "->": "-->", "<-": "<--", "--": "---"}
_MARKS |= {"@->": "o->", "<-@": "<-o", "@-@": "o-o", "@--": "o--", "--@": "--o"}
_GRAMMAR = rf"""
start: "strict"i? KIND name? group
group: "{{" (option | statement)* "}}"
option: name "=" name
statement: (name | group) (EDGE (name | group))* attributes
attributes: ("[" attribute* "]")*
attribute: name ("=" name)?

KIND: /(?:p?dag|mag|pag|(?:di)?graph)\b/i
EDGE: /{"|".join(sorted(_MARKS, key=len, reverse=True))}/
%ignore ","
{SHARED_RULES}
"""
_WITHOUT_HEADER = re.compile(r"[^{]*(?:->|<-)")
_ADJUSTED = ("adjusted", "a")


def write(graph: NamedGraph) -> str:
    ours = {mark: own for own, mark in _MARKS.items()}
    edges = (f"{quoted(a)} {ours[mark]} {quoted(b)}" for a, mark, b in graph.edges())
    kind = "dag" if graph.marked is None else "pag"
    return "\n".join([f"{kind} {{", *map(quoted, graph.variables), *edges, "}", ""])


def read(text: str) -> NamedGraph:
    if _WITHOUT_HEADER.match(text) and not kind_of_graph(text):  # dagitty then supplies one
        text = f"dag {{ {text}\n}}"
    kind, *_, body = parse(_GRAMMAR, text).children
    contents = _Contents(kind.lower())
    contents.add_group(body)
    return contents.graph()


class _Contents:
    """The variables and edges of a graph, gathered statement by statement."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.variables: dict[str, Attributes] = {}
        self.edges: list[Edge] = []

    def add_group(self, group: Any) -> list[str]:
        """Returns the variables that its braces hold. An option is only about the picture."""
        members = []
        for statement in group.children:
            if statement.data == "statement":
                members += self._add_statement(statement)
        return list(dict.fromkeys(members))

    def _add_statement(self, statement: Any) -> list[str]:
        *chain, lists = statement.children
        attributes = attributes_in(lists.children)
        if len(chain) == 1 and chain[0].children == ["graph"] and attributes:
            return []  # options again
        ends = [self._add_end(end) for end in chain[::2]]
        if len(ends) == 1:
            for name in ends[0]:
                self.variables[name] |= attributes
        elif attributes.keys() & {"dir", "arrowhead", "arrowtail"}:
            raise InputError(
                "It mixes dagitty's text with the attributes by which DOT directs an edge. Write "
                "each edge as ->, <-, <-> or --, without dir, arrowhead or arrowtail."
            )
        for starts, operator, stops in zip(ends, chain[1::2], ends[1:], strict=False):
            self.edges += [(a, _MARKS[operator], b) for a, b in product(starts, stops)]
        return [name for end in ends for name in end]

    def _add_end(self, end: Any) -> list[str]:
        if end.data == "group":
            return self.add_group(end)
        name = text_in(end)
        keywords = ("node", "edge", "subgraph") if self.kind.endswith("graph") else ("node",)
        if end.children[0] in keywords:
            raise InputError(
                f"It mixes dagitty's text with DOT's keyword {name}. Leave that statement out, or "
                "put the word in double quotes if it names a variable."
            )
        self.variables.setdefault(name, {})
        return [name]

    def _marked(self, flags: Iterable[str]) -> list[str]:
        """dagitty heeds a flag whatever value it is given."""
        return [name for name, own in self.variables.items() if not own.keys().isdisjoint(flags)]

    def graph(self) -> NamedGraph:
        if selected := self._marked(roles.SELECTED):
            raise roles.selection_error(selected[0])
        for one, mark, other in self.edges:
            if mark == "---" and self.kind == "dag":
                raise InputError(
                    f"In a dag, the edge {one} -- {other} stands for selection bias, which is not "
                    "modelled. If its direction is only unknown, write pdag in place of dag."
                )
        refuse_feedback(self.edges)
        if adjusted := self._marked(_ADJUSTED):
            logger.warning(
                "The graph marks %s as adjusted for. That is no part of its structure, so no "
                "answer takes it as given.",
                listed(adjusted, 4),
            )
        latent, is_pag = self._marked(roles.LATENT), self.kind in ("mag", "pag")
        return with_marks(self.edges, list(self.variables), latent, is_pag)
