"""A Bayesian network: a DAG, and a table of probabilities for each variable."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from islands.errors import InputError
from islands.graphs.arcs import refuse_cycle
from islands.networks.distribution import Codes, Distribution, Floats
from islands.networks.formats import native
from islands.networks.formats.extensions import format_of
from islands.networks.inference import Inferred, infer
from islands.networks.model import Model
from islands.networks.node import FittedNode, Node, checked_table
from islands.tables.columns import Label, Names
from islands.tables.variable import Variable


class Network(Model):
    """A fitted Bayesian network. Get one from `learn`, `fit`, `load` or `from_tables`."""

    def __init__(self, variables: Sequence[Variable], distribution: Distribution) -> None:
        super().__init__(variables)
        self._distribution = distribution

    @classmethod
    def from_tables(
        cls,
        states: Mapping[Any, Sequence[Label]],
        parents: Mapping[Any, Sequence[Label]],
        probabilities: Mapping[Any, ArrayLike],
    ) -> Self:
        """Each variable's probabilities have an axis for each of its parents, and then its own."""
        return cls._from_nodes(
            [
                Node(
                    Variable(name, tuple(labels)),
                    parents.get(name, ()),
                    probabilities.get(name, ()),
                )
                for name, labels in states.items()
            ]
        )

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        nodes = []
        for node in map(dict, fields["variables"]):
            parents, probabilities = node.pop("parents"), node.pop("probabilities")
            nodes.append(Node(Variable.from_dict(node), parents, probabilities))
        return cls._from_nodes(nodes)

    def to_dict(self) -> dict[str, Any]:
        nodes = [
            variable.to_dict()
            | {"parents": parents, "probabilities": table.reshape(-1, table.shape[-1]).tolist()}
            for variable, parents, table in self._nodes()
        ]
        return {"kind": "network", "variables": nodes}

    @property
    def arcs(self) -> list[tuple[Label, Label]]:
        return [(parent, child.name) for child, parents, _ in self._nodes() for parent in parents]

    def parents(self, name: Label) -> list[Label]:
        indices = self._distribution.parents[self._names.index(name, "the call")]
        return [self._variables[parent].name for parent in indices]

    def probabilities(self, name: Label) -> Floats:
        """An array with an axis for each of `parents(name)`, and then one for its own states."""
        return self._distribution.tables[self._names.index(name, "the call")].copy()

    def to_networkx(self) -> Any:
        """A DiGraph whose nodes have their `states`. Needs networkx."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((name, {"states": states}) for name, states in self.states.items())
        graph.add_edges_from(self.arcs)
        return graph

    def to_pgmpy(self) -> Any:
        """A DiscreteBayesianNetwork. Needs pgmpy."""
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

        model, states = DiscreteBayesianNetwork(self.arcs), self.states
        model.add_nodes_from(self.variables)
        for variable, parents, table in self._nodes():
            *cards, card = table.shape
            named = {name: states[name] for name in (variable.name, *parents)}
            columns = table.reshape(-1, card).T
            model.add_cpds(TabularCPD(variable.name, card, columns, parents, cards, named))
        return model

    def __repr__(self) -> str:
        return f"<Network of {len(self._variables):,} variables and {len(self.arcs):,} arcs>"

    def _repr_svg_(self) -> str:
        from islands.drawing.graph import draw_network  # loads numba

        return draw_network(self.variables, self.arcs)

    @classmethod
    def _from_nodes(cls, nodes: Sequence[Node]) -> Self:
        variables = [node.variable for node in nodes]
        names = Names((variable.name for variable in variables), "The network has no variable")
        if not nodes or len(set(names.texts)) < len(nodes):
            raise InputError("A network needs variables, each with a name of its own.")
        parents = [
            [
                names.index(parent, f"the parents of {node.variable.name!r}")
                for parent in node.parents
            ]
            for node in nodes
        ]
        refuse_cycle(names, [(p, c) for c, some in enumerate(parents) for p in some], "The arcs")
        tables = [
            checked_table(node, [len(variables[parent].states) for parent in some])
            for node, some in zip(nodes, parents, strict=True)
        ]
        return cls(variables, Distribution(parents, tables))

    def _nodes(self) -> Iterator[FittedNode]:
        names, distribution = self.variables, self._distribution
        for index, variable in enumerate(self._variables):
            yield (
                variable,
                [names[p] for p in distribution.parents[index]],
                distribution.tables[index],
            )

    def _text_for(self, path: Path) -> str:
        if native.is_native(path):
            return super()._text_for(path)
        return format_of(path).write(list(self._nodes()))

    def _infer(
        self, codes: Codes, target: int | None, seed: int, relative: bool = False
    ) -> Inferred:
        return infer(self._distribution, codes, target, seed, relative)

    def _sample(self, rows: int, rng: np.random.Generator) -> Codes:
        return self._distribution.sample(rows, rng)

    def _intervened(self, states: dict[int, int]) -> Self:
        parents, tables = list(self._distribution.parents), list(self._distribution.tables)
        for variable, state in states.items():
            parents[variable] = ()
            tables[variable] = (np.arange(tables[variable].shape[-1]) == state).astype(float)
        return type(self)(self._variables, Distribution(parents, tables))
