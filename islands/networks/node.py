"""One variable with its parents and its conditional, as network files read and write it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from islands.errors import InputError
from islands.graphs.arcs import refuse_cycle
from islands.graphs.named import NamedGraph
from islands.graphs.paths import arcs_in
from islands.networks.conditionals import stored_conditional
from islands.networks.conditionals.base import Conditional
from islands.networks.distribution import Distribution
from islands.tables import Label, Names, Variable


class FittedNode(NamedTuple):
    """A variable of a network, as a format writes it."""

    variable: Variable
    parents: list[Label]
    conditional: Conditional
    strengths: Sequence[float] = ()  # of the arc from each parent, if there was a bootstrap

    @property
    def table(self) -> Any:
        """For the formats that are given only networks of tables."""
        return self.conditional.table


class Node(NamedTuple):
    """A variable as a file describes it."""

    variable: Variable
    parents: Sequence[Label]
    numbers: Any  # the `Fields` of its conditional, or just the probabilities of a table

    def conditional(self, parents: Sequence[Variable]) -> Conditional:
        """Raises an InputError if the file's account does not hold together."""
        self.variable.check()
        if len(set(self.parents)) < len(self.parents):
            raise InputError(f"{self.variable.name!r} has a parent twice.")
        numbers = self.numbers
        fields = numbers if isinstance(numbers, dict) else {"probabilities": numbers}
        return stored_conditional(self.variable, parents, fields)


def distribution_of(nodes: Sequence[Node]) -> Distribution:
    variables = [node.variable for node in nodes]
    names = Names((variable.name for variable in variables), "The network has no variable")
    if not nodes or len(set(names.texts)) < len(nodes):
        raise InputError("A network needs variables, each with a name of its own.")
    if any(variable.latent for variable in variables[:-1]):
        raise InputError("Only the last variable of a network can be its hidden cluster.")
    parents = [
        [names.index(parent, f"the parents of {node.variable.name!r}") for parent in node.parents]
        for node in nodes
    ]
    refuse_cycle(names, arcs_in(parents), "The arcs")
    given = ([variables[parent] for parent in some] for some in parents)
    return Distribution(variables, parents, list(map(Node.conditional, nodes, given)))


def arcs_among(nodes: Iterable[FittedNode]) -> Iterator[tuple[Label, Label, float | None]]:
    """Each parent and child, with the arc's strength if it has one."""
    for node in nodes:
        for parent, strength in zip_longest(node.parents, node.strengths):
            yield parent, node.variable.name, strength


def named_graph(distribution: Distribution) -> NamedGraph:
    variables, edges = distribution.variables, distribution.undirected
    names = [variable.name for variable in variables]
    every = [(names[parent], names[child]) for parent, child in arcs_in(distribution.parents)]
    arcs = [(names[parent], names[child]) for parent, child in distribution.arcs]
    shares = dict(zip(every, distribution.strengths, strict=False))
    strengths = {arc: shares[arc] for arc in arcs if shares}
    undirected = None if edges is None else [(names[one], names[other]) for one, other in edges]
    confounded = [(names[one], names[other]) for one, other in distribution.confounded]
    verdicts = dict(zip(every, distribution.verdicts, strict=False))
    return NamedGraph(arcs, names, variables, strengths, undirected, confounded, verdicts=verdicts)


def nodes_in(distribution: Distribution) -> list[FittedNode]:
    variables, strengths, nodes = distribution.variables, iter(distribution.strengths), []
    for index, some in enumerate(distribution.parents):
        child, own = variables[index], distribution.conditionals[index]
        parents = [variables[parent].name for parent in some]
        nodes.append(FittedNode(child, parents, own, list(islice(strengths, len(some)))))
    return nodes


def shown_nodes(distribution: Distribution) -> list[FittedNode]:
    """For a file that keeps only the graph: with the arcs that users see."""
    graph, nodes = named_graph(distribution), nodes_in(distribution)
    shown, strengths = {*graph.pairs}, graph.strengths or {}
    for place, node in enumerate(nodes):
        arcs = [arc for parent in node.parents if (arc := (parent, node.variable.name)) in shown]
        shares = [strengths[arc] for arc in arcs if strengths]
        nodes[place] = node._replace(parents=[parent for parent, _ in arcs], strengths=shares)
    return nodes
