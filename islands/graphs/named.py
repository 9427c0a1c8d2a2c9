"""A graph as a user brings it: by name, and perhaps with edges that have no direction."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from islands.errors import InputError, logger
from islands.graphs.ancestral import one_member
from islands.graphs.arcs import Arc, refuse_cycle
from islands.graphs.confounding import Confounding
from islands.graphs.marked import Mark, MarkedGraph
from islands.graphs.paths import arcs_in
from islands.tables import Names, Variable, plain

NO_NETWORK = "A graph that allows for hidden causes stands for no network."
PAG_MARKS = "-->", "<->", "o->", "o-o"
_TURNED = {"<--": "-->", "<-o": "o->"}
Edge = tuple[str, str, str]  # such as (a, "o->", b)


class NamedGraph(NamedTuple):
    pairs: list[Any]  # (from, to). An edge without a direction is listed both ways
    declared: Sequence[Any] = ()  # all its variables, if it lists them
    known: Sequence[Variable] = ()  # those of its network, if it has one
    strengths: Mapping[Any, float] | None = None  # by arc, if its network has them
    undirected: list[Any] | None = None  # the arcs of a learned network that could point either way
    confounded: Sequence[Any] = ()  # the pairs that have a hidden common cause
    latent: Sequence[Any] = ()  # those of its variables that are not measured
    marked: Sequence[Any] | None = None  # if it is a PAG, which has no `pairs`: (from, mark, to)
    verdicts: Mapping[Any, str] | None = None  # by arc, if its network has them

    @property
    def hides_causes(self) -> bool:
        return bool(self.confounded or self.latent) or self.marked is not None

    @property
    def measured(self) -> list[str]:
        latent = {str(plain(name)) for name in self.latent}
        return [name for name in self.variables if name not in latent]

    @property
    def has_undirected_edges(self) -> bool:
        pairs = {(str(plain(a)), str(plain(b))) for a, b in self.pairs}
        return any(a != b and (b, a) in pairs for a, b in pairs)

    def confounding(self, names: Names) -> Confounding:
        """`names` must have its `measured` variables."""
        count = len(names.texts)
        if self.marked is not None:
            pag = MarkedGraph(count)
            for one, mark, other in self.marked:
                ends = names.index(one, "the edges"), names.index(other, "the edges")
                pag.join(*ends, Mark(mark[0].replace("<", ">")), Mark(mark[-1]))
            refuse_cycle(names, one_member(pag)[0], "The edges")
            return Confounding.of_pag(pag)
        if self.has_undirected_edges:
            return Confounding.of_pdag(self._class_of_dags(names))
        latent = sorted(set(self.variables) - set(self.measured))
        every = Names(
            [*(name if name not in latent else f"{name}\0" for name in names.texts), *latent]
        )
        refuse_cycle(every, arcs := every.arcs(self.pairs, "the arcs"), "The arcs")
        pairs = {(min(pair), max(pair)) for pair in every.arcs(self.confounded, "the edges")}
        whole = Confounding(len(every.texts), sorted(arcs), (p for p in pairs if p[0] != p[1]))
        if latent:
            whole = whole.without(range(count, whole.variables))
        return Confounding(count, whole.arcs, whole.confounded)

    def edges(self) -> list[tuple[Any, str, Any]]:
        arcs = [(parent, "-->", child) for parent, child in self.pairs]
        return [*arcs, *((a, "<->", b) for a, b in self.confounded), *(self.marked or ())]

    def ordinary(self) -> "NamedGraph":
        """A DAG of the measured variables, with further arcs in place of any hidden causes."""
        if not self.hides_causes:
            return self
        parents = self.confounding(Names(names := sorted(self.measured))).ordinary
        return NamedGraph([(names[a], names[b]) for a, b in arcs_in(parents)], names, self.known)

    @property
    def variables(self) -> list[str]:
        pairs = *self.pairs, *self.confounded, *(edge[::2] for edge in self.marked or ())
        names = (*self.declared, *(name for pair in pairs for name in pair))
        return list(dict.fromkeys(str(plain(name)) for name in names))

    def indexed(self, names: Names) -> MarkedGraph:
        pairs = names.arcs(self.pairs, "the arcs")
        edges = {(a, b) for a, b in pairs if a != b and (b, a) in pairs}
        refuse_cycle(names, pairs - edges, "The arcs")
        return MarkedGraph(len(names.texts), pairs - edges, edges)

    def open_edges(self, names: Names) -> list[Arc]:
        """Those without a direction, to which the arcs around them give none either."""
        if not self.has_undirected_edges:
            return []
        pdag = self.indexed(names)
        if stands_for(pdag, pdag.to_dag()):
            pdag.apply_meek_rules()
        return pdag.edges()

    def _class_of_dags(self, names: Names) -> MarkedGraph:
        pdag = self.indexed(names)
        if added := MarkedGraph(len(names.texts), pdag.to_dag()).colliders() - pdag.colliders():
            one, other, child = (names.texts[index] for index in min(added))
            raise InputError(
                "The graph stands for no DAG: however its edges are directed, they make a cycle or "
                f"a new collider, such as {one} -> {child} <- {other}. Give those a direction."
            )
        pdag.apply_meek_rules()
        return pdag

    def arcs(self) -> list[Any]:
        """With a direction for each edge: one that makes no new collider, if that can be done."""
        if not self.has_undirected_edges:
            return self.pairs
        graph = self.indexed(names := Names(sorted(self.variables)))
        arcs = graph.to_dag()
        logger.warning(
            "Edges that have no direction, or are listed both ways, are given one (%s of them). %s",
            f"{len(graph.edges()):,}",
            "Any that makes no new collider describes the same distributions."
            if stands_for(graph, arcs)
            else "That makes a new collider, so the graph stands for no network as it is.",
        )
        return [(names.texts[parent], names.texts[child]) for parent, child in arcs]


def with_marks(
    edges: Iterable[Edge],
    declared: Sequence[str] = (),
    latent: Sequence[str] = (),
    is_pag: bool = False,
) -> NamedGraph:
    """From edges such as (a, "<->", b). With a circle it is a PAG, whatever its format says."""
    turned = ((b, _TURNED[mark], a) if mark in _TURNED else (a, mark, b) for a, mark, b in edges)
    edges = list(dict.fromkeys(turned))
    is_pag |= any("o" in mark for _, mark, _ in edges)
    for one, mark, other in edges:
        if mark not in PAG_MARKS and (is_pag or mark != "---"):
            raise InputError(
                f"The edge {one} {mark} {other} stands for selection bias, which is not modelled."
            )
    if is_pag:
        joined = {frozenset(edge[::2]) for edge in edges if edge[0] != edge[2]}
        if latent or len(joined) < len(edges):
            raise InputError("A PAG has no latent variable, and at most one edge for each pair.")
        return NamedGraph([], declared, marked=edges)
    pairs = [(a, b) for a, mark, b in edges if mark != "<->"]
    pairs += [(b, a) for a, mark, b in edges if mark == "---"]
    confounded = [(a, b) for a, mark, b in edges if mark == "<->"]
    graph = NamedGraph(list(dict.fromkeys(pairs)), declared, confounded=confounded, latent=latent)
    if graph.hides_causes and graph.has_undirected_edges:
        raise InputError(
            "It has both hidden causes and an edge without a direction, which may then stand for "
            "selection bias. That is not modelled. Give each such edge a direction, or give a PAG."
        )
    return graph


def with_labels(
    edges: list[Edge], labels: dict[str, str], latent: Sequence[str], is_pag: bool = False
) -> NamedGraph:
    """A node is named by its id, unless all ids are serial numbers with labels of their own."""
    names = {name: name for name in (*labels, *(name for edge in edges for name in edge[::2]))}
    serial = all(re.fullmatch(r"(?i)(n|node)?_?\d+(::n\d+)*", name) for name in names)
    if serial and len(set(filter(None, labels.values()))) == len(names):
        names = labels
    named = ((names[one], mark, names[other]) for one, mark, other in edges)
    return with_marks(named, list(names.values()), [names[name] for name in latent], is_pag)


def refuse_feedback(edges: Iterable[Edge]) -> None:
    """Where a format has a sign for an undirected edge, an arc each way is a cycle."""
    arcs = {(a, b) if mark == "-->" else (b, a) for a, mark, b in edges if mark in ("-->", "<--")}
    for one, other in sorted(arcs):
        if one != other and (other, one) in arcs:
            raise InputError(f"The arcs form a cycle: {one} -> {other} -> {one}.")


def stands_for(graph: MarkedGraph, arcs: Iterable[tuple[int, int]]) -> bool:
    return MarkedGraph(len(graph.parents), arcs).colliders() == graph.colliders()
