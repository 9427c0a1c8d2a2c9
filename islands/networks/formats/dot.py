"""Graphviz's DOT: the graph alone."""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

from islands.errors import InputError
from islands.graphs.named import Edge, NamedGraph, with_labels
from islands.networks.formats import dagitty, roles
from islands.networks.formats.dot_syntax import (
    COMMENT,
    QUOTED,
    SHARED_RULES,
    Attributes,
    GrammarError,
    attributes_in,
    kind_of_graph,
    parse,
    quoted,
    text_in,
)
from islands.networks.node import FittedNode, arcs_among

_GRAMMAR = rf"""
start: [STRICT] (GRAPH | DIGRAPH) [name] body
body: "{{" (attribute | defaults | statement)* "}}"
defaults: (GRAPH | NODE | EDGE) attributes
statement: _end (OPERATOR _end)* attributes
_end: nodes | subgraph
nodes: node ("," node)*
node: name (":" name)*
subgraph: ["subgraph"i [name]] body
attributes: ("[" (attribute ","?)* "]")*
attribute: name "=" name

STRICT: "strict"i
GRAPH: "graph"i
DIGRAPH: "digraph"i
NODE: "node"i
EDGE: "edge"i
OPERATOR: "->" | "--"
HTML: /<(?!-)(?:[^<>]|<[^<>]*>)*>/
{SHARED_RULES}
%extend name: HTML
"""
_DAGITTYS_OWN = re.compile("<-|@-|-@")
_IS_PAG = "pag"  # our own class of graph, for a PAG whose edges alone would pass for a DAG's


def write(nodes: Sequence[FittedNode]) -> str:
    names = (f"  {quoted(variable.name)}{_label(variable.name)};" for variable, *_ in nodes)
    arcs = (
        f"  {quoted(parent)} -> {quoted(child)}"
        + (";" if share is None else f' [strength="{share:g}", label="{share:.2f}"];')
        for parent, child, share in arcs_among(nodes)
    )
    return "\n".join(["digraph {", *names, *arcs, "}", ""])


def write_marked(graph: NamedGraph) -> str:
    tips = {"-": "none", "<": "normal", ">": "normal", "o": "odot"}
    names = (f"  {quoted(name)}{_label(name)};" for name in graph.variables)
    edges = (
        f"  {quoted(a)} -> {quoted(b)} [dir=both, arrowtail={tips[m[0]]}, arrowhead={tips[m[2]]}];"
        for a, m, b in graph.edges()
    )
    kind = [] if graph.marked is None else [f"  class={_IS_PAG};"]
    return "\n".join(["digraph {", *kind, *names, *edges, "}", ""])


def read(text: str) -> NamedGraph:
    """It also reads dagitty's text, which may start as DOT does, and is often saved as .dot."""
    if kind_of_graph(text) in ("dag", "pdag", "mag", "pag"):
        return dagitty.read(text)
    try:
        return _read_dot(text)
    except GrammarError as error:
        try:
            return dagitty.read(text)
        except GrammarError:
            if _DAGITTYS_OWN.search(re.sub(f"{QUOTED}|{COMMENT}", "", text)):
                raise
            raise error from None


def _read_dot(text: str) -> NamedGraph:
    strict, kind, _, body = parse(_GRAMMAR, text).children
    contents = _Contents(directed=kind.type == "DIGRAPH", strict=strict is not None)
    whole = _Subgraph()
    contents.add_body(body, whole)
    return contents.graph(is_pag=whole.options.get("class") == _IS_PAG)


@dataclass
class _Subgraph:
    """It takes the defaults of the one around it. If it has a name, it can be opened again."""

    node_defaults: ChainMap[str, str] = field(default_factory=ChainMap)
    edge_defaults: ChainMap[str, str] = field(default_factory=ChainMap)
    options: Attributes = field(default_factory=dict)
    members: dict[str, None] = field(default_factory=dict)
    named: dict[str, "_Subgraph"] = field(default_factory=dict)

    def inner(self, name: str | None) -> "_Subgraph":
        new = _Subgraph(self.node_defaults.new_child(), self.edge_defaults.new_child())
        return new if name is None else self.named.setdefault(name, new)


class _Contents:
    """The nodes and edges of a graph. Each has the defaults that held where it first occurred."""

    def __init__(self, directed: bool, strict: bool) -> None:
        self.directed, self.strict = directed, strict
        self.nodes: dict[str, Attributes] = {}
        self.edges: dict[object, tuple[str, str, Attributes]] = {}

    def add_body(self, body: Any, scope: _Subgraph) -> None:
        for each in body.children:
            if each.data == "statement":
                self._add_statement(each, scope)
            elif each.data == "attribute":
                scope.options |= attributes_in([each])
            else:
                keyword, lists = each.children
                kinds = {"NODE": scope.node_defaults, "EDGE": scope.edge_defaults}
                kinds.get(keyword.type, scope.options).update(attributes_in(lists.children))

    def _add_statement(self, statement: Any, scope: _Subgraph) -> None:
        *chain, lists = statement.children
        if set(chain[1::2]) - {"->" if self.directed else "--"}:
            raise GrammarError(
                "In DOT, the edges of a digraph are ->, and those of a graph are --."
            )
        attributes = attributes_in(lists.children)
        ends = [self._add_end(end, scope) for end in chain[::2]]
        if len(chain) == 1 and chain[0].data == "nodes":
            for name in ends[0]:
                self.nodes[name] |= attributes
        for tails, heads in pairwise(ends):
            for tail, head in product(tails, heads):
                new = tail, head, dict(scope.edge_defaults)
                *_, own = self.edges.setdefault(self._identity(tail, head), new)
                own.update(attributes)

    def _identity(self, tail: str, head: str) -> object:
        """In a strict graph, an edge that is stated again is the same edge."""
        if not self.strict:
            return len(self.edges)
        return (tail, head) if self.directed else frozenset((tail, head))

    def _add_end(self, end: Any, scope: _Subgraph) -> dict[str, None]:
        if end.data == "subgraph":
            name, body = end.children
            inner = scope.inner(None if name is None else text_in(name))
            self.add_body(body, inner)
            names = inner.members  # no copy, since the same statement may add to it
        else:
            names = {text_in(node.children[0]): None for node in end.children}  # without ports
            for name in names:
                self.nodes.setdefault(name, dict(scope.node_defaults))
        scope.members |= names
        return names

    def graph(self, is_pag: bool) -> NamedGraph:
        for name, attributes in self.nodes.items():
            if roles.says_yes(attributes, roles.SELECTED):
                raise roles.selection_error(name)
        edges: list[Edge] = [
            (tail, _mark(attributes, self.directed), head)
            for tail, head, attributes in self.edges.values()
            if "invis" not in attributes.get("style", "")  # such an edge only steers the layout
        ]
        labels = {
            name: own.get("label", "").replace(r"\N", name) for name, own in self.nodes.items()
        }
        latent = [name for name, own in self.nodes.items() if roles.says_latent(own)]
        return with_labels(edges, labels, latent, is_pag)


def _mark(attributes: Mapping[str, str], directed: bool) -> str:
    """As the edge is drawn: `dir` says which of its ends show their shapes."""
    direction = attributes.get("dir") or ("forward" if directed else "none")
    if direction not in ("forward", "back", "both", "none"):
        raise InputError(f"An edge has dir={direction}. Write forward, back, both or none.")
    tail = attributes.get("arrowtail", "") if direction in ("back", "both") else "none"
    head = attributes.get("arrowhead", "") if direction in ("forward", "both") else "none"
    return f"{_tip(tail, '<')}-{_tip(head, '>')}"


def _tip(shape: str, arrow: str) -> str:
    """Shapes may be strung together, and "none" then only leaves a space."""
    if not shape:
        return arrow
    return {"": "-", "odot": "o"}.get(shape.replace("none", ""), arrow)


def _label(name: object) -> str:
    """Graphviz decodes HTML entities in labels, so a name such as R&amp;D needs an escaped one."""
    return f" [label={quoted(str(name).replace('&', '&amp;'))}]" if "&" in str(name) else ""
