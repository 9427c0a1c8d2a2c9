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
    """A Bayesian network: a graph without cycles, and a table of probabilities for each variable.

    A variable's table gives the probability of each of its states for every combination of states
    of its parents, which are the variables that have an arc to it. Get a network from `load`,
    `fit`, `Network.from_tables` or the `network` field of a `Result`. In Jupyter it draws itself.

    Examples
    --------
    >>> import islands
    >>> asia = islands.load("asia")
    >>> asia.states["lung"], asia.parents("lung")
    (['yes', 'no'], ['smoke'])
    """

    def __init__(self, variables: Sequence[Variable], distribution: Distribution) -> None:
        """Wrap the library's internal types. To build a network by hand, use `from_tables`.

        Parameters
        ----------
        variables : list of Variable
            The name and the states of each variable.
        distribution : Distribution
            The parents and the probabilities of each variable, in the same order.
        """
        super().__init__(variables)
        self._distribution = distribution

    @classmethod
    def from_tables(
        cls,
        states: Mapping[Any, Sequence[Label]],
        parents: Mapping[Any, Sequence[Label]],
        probabilities: Mapping[Any, ArrayLike],
    ) -> Self:
        """Build a network from probabilities that you supply.

        Parameters
        ----------
        states : dict
            The list of each variable's states, by the variable's name.
        parents : dict
            The list of each variable's parents. A variable without parents may be left out.
        probabilities : dict
            An array or nested list for each variable. It has an axis for each parent, in the order
            given, and a last axis for the variable's own states. Along that last axis it must sum
            to 1; a sum within 0.02 of 1 is rescaled.

        Returns
        -------
        Network
            The network, with its variables in the order of `states`.

        Raises
        ------
        InputError
            If a parent is unknown, the arcs form a cycle, or a table has the wrong size or sums.

        Examples
        --------
        >>> import islands
        >>> network = islands.Network.from_tables(
        ...     states={"rain": ["yes", "no"], "grass": ["wet", "dry"]},
        ...     parents={"grass": ["rain"]},
        ...     probabilities={"rain": [0.2, 0.8], "grass": [[0.9, 0.1], [0.3, 0.7]]},
        ... )
        >>> round(network.query("grass")["wet"], 2)
        0.42
        """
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
        """Rebuild a network from plain values. This is for the library's own use; see `load`.

        Parameters
        ----------
        fields : dict
            The content of a network's `.json` file, as `to_dict` returns it.

        Returns
        -------
        Network
            The network that the values describe.
        """
        nodes = []
        for node in map(dict, fields["variables"]):
            parents, probabilities = node.pop("parents"), node.pop("probabilities")
            nodes.append(Node(Variable.from_dict(node), parents, probabilities))
        return cls._from_nodes(nodes)

    def to_dict(self) -> dict[str, Any]:
        """Describe the network in plain values, as `save` writes them to a `.json` file.

        Returns
        -------
        dict
            "kind" is "network", and "variables" lists each variable with its name, states, parents
            and probabilities.
        """
        nodes = [
            variable.to_dict()
            | {"parents": parents, "probabilities": table.reshape(-1, table.shape[-1]).tolist()}
            for variable, parents, table in self._nodes()
        ]
        return {"kind": "network", "variables": nodes}

    @property
    def arcs(self) -> list[tuple[Label, Label]]:
        """The arcs, as a list of (parent, child) pairs of names."""
        return [(parent, child.name) for child, parents, _ in self._nodes() for parent in parents]

    def parents(self, name: Label) -> list[Label]:
        """List the parents of a variable, which are the variables that have an arc to it.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        list
            The names of its parents, in the order of the axes of `probabilities(name)`.
        """
        indices = self._distribution.parents[self._names.index(name, "the call")]
        return [self._variables[parent].name for parent in indices]

    def probabilities(self, name: Label) -> Floats:
        """Return a copy of a variable's table of probabilities.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        ndarray
            An array with an axis for each of `parents(name)`, and a last axis for the variable's
            own states. Each axis is in the order of `states`.

        Examples
        --------
        The first row is for smokers, and the second for non-smokers.

        >>> import islands
        >>> islands.load("asia").probabilities("lung").tolist()
        [[0.1, 0.9], [0.01, 0.99]]
        """
        return self._distribution.tables[self._names.index(name, "the call")].copy()

    def to_networkx(self) -> Any:
        """Convert the graph for the networkx package, which must be installed.

        Returns
        -------
        networkx.DiGraph
            The variables and arcs, without probabilities. Each node has an attribute `states`.
        """
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((name, {"states": states}) for name, states in self.states.items())
        graph.add_edges_from(self.arcs)
        return graph

    def to_pgmpy(self) -> Any:
        """Convert the network for the pgmpy package, which must be installed.

        Returns
        -------
        pgmpy.models.DiscreteBayesianNetwork
            A model with the same variables, states, arcs and probabilities.
        """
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
            yield FittedNode(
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
