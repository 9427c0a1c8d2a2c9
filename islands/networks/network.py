"""A Bayesian network: a DAG, and how each variable depends on its parents."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from islands.errors import InputError, logger
from islands.networks import pgmpy_models
from islands.networks.blend import Blend
from islands.networks.conditionals.base import Conditional
from islands.networks.distribution import Distribution
from islands.networks.formats import native
from islands.networks.formats.discretised import discretised
from islands.networks.formats.extensions import format_of, marked_text
from islands.networks.formats.graph_texts import write_model_string
from islands.networks.graph_questions import GraphQuestions
from islands.networks.node import Node, distribution_of, named_graph, nodes_in, shown_nodes
from islands.slow import pd
from islands.tables import Floats, Label, Variable


class Network(GraphQuestions):
    """A Bayesian network: a graph without cycles, and how each variable depends on its parents.

    A variable's parents are those that have an arc to it. A discrete variable with discrete parents
    has a table of `probabilities`. Where the variable or a parent is continuous, it has the
    `coefficients` of a regression instead. Get a network from `load`, `fit`, `Network.from_tables`,
    `Network.from_pgmpy` or the `network` field of a `Result`. In Jupyter it draws itself.

    Examples
    --------
    >>> import islands
    >>> asia = islands.load("asia")
    >>> asia.states["lung"], asia.parents("lung")
    (['yes', 'no'], ['smoke'])
    """

    def __init__(self, distribution: Distribution) -> None:
        super().__init__(Blend(distribution.variables, [distribution]))
        self.distribution = distribution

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
        nodes = [
            Node(Variable(name, tuple(labels)), parents.get(name, ()), probabilities.get(name, ()))
            for name, labels in states.items()
        ]
        return cls(distribution_of(nodes))

    @classmethod
    def from_pgmpy(cls, model: Any) -> Self:
        """Convert a model of the pgmpy package.

        Parameters
        ----------
        model : pgmpy.models.LinearGaussianBayesianNetwork or DiscreteBayesianNetwork
            The model, with a CPD (conditional distribution) for every variable.

        Returns
        -------
        Network
            A network with the same variables, arcs, and coefficients or probabilities.

        Raises
        ------
        InputError
            If the model is of another kind, or incomplete.
        """
        return cls(distribution_of(pgmpy_models.nodes_of(model)))

    def to_dict(self) -> dict[str, Any]:
        """Describe the network in plain values, as `save` writes them to a `.json` file.

        Returns
        -------
        dict
            "kind" is "network", and "variables" lists each variable with its name, states, parents
            and probabilities or coefficients. If the network was learned, "undirected" lists the
            pairs whose arc could point either way. After resamples, "strengths" has a number for
            each of `arcs`, and "verdicts" has "given", "stable" or "open".
        """
        return native.fields_of(self.distribution)

    @property
    def arcs(self) -> list[tuple[Label, Label]]:
        """The arcs, as a list of (parent, child) pairs of names."""
        return named_graph(self.distribution).pairs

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
        indices = self.distribution.parents[self._names.index(name, "the call")]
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

        Raises
        ------
        InputError
            If the variable has `coefficients` instead.

        Examples
        --------
        The first row is for smokers, and the second for non-smokers.

        >>> import islands
        >>> islands.load("asia").probabilities("lung").tolist()
        [[0.1, 0.9], [0.01, 0.99]]
        """
        if (table := self.distribution.table_of(self._names.index(name, "the call"))) is None:
            raise InputError(f"{name!r} has no table of probabilities. See `coefficients`.")
        return table.copy()

    def probability_table(self, name: Label) -> "pd.DataFrame":
        """Return a variable's `probabilities` with their labels.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        DataFrame
            A column for each of its states, and a row for each combination of its parents' states.

        Raises
        ------
        InputError
            If the variable has `coefficients` instead.

        Examples
        --------
        >>> import islands
        >>> islands.load("asia").probability_table("lung").loc["no"].to_dict()
        {'yes': 0.01, 'no': 0.99}
        """
        table, own = self.probabilities(name), self._variables[self._names.index(name, "the call")]
        states = self.states
        axes = [pd.Index(states[parent], name=parent) for parent in self.parents(name)]
        rows = pd.MultiIndex.from_product(axes) if len(axes) > 1 else next(iter(axes), None)
        columns = pd.Index(states[own.name], name=own.name)
        return pd.DataFrame(table.reshape(-1, len(columns)), rows, columns)

    def coefficients(self, name: Label) -> "pd.DataFrame":
        """Return the coefficients of a variable that is continuous, or has a continuous parent.

        A continuous variable is the sum of an intercept, each continuous parent times its
        coefficient, the coefficient of each discrete parent's state, and normal noise. A parent's
        first state has none, so the others are differences from it. For a discrete variable, the
        same sum without noise is the logarithm of a state's odds against its own first state.

        A discrete variable has coefficients too if its table would have more cells than there were
        rows, and over 1,000. A variable that is taken on ranks is on its normal scale here, where
        it has a standard deviation of about 1. For an ordered scale or a count, the sum is the log
        odds of a higher value. A term such as `s(a)^2 * s(b)` is a curve, in which `s` squashes a
        standardised number z to tanh(z / 2).

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        DataFrame
            The columns "estimate" and "standard_error", with a row for each term or, if the
            variable is discrete, for each state and term. The errors take the arcs as given, and
            are None if the network was not fitted to rows.

        Raises
        ------
        InputError
            If the variable has `probabilities` instead.

        Examples
        --------
        >>> import islands
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"dose": [1, 2, 3, 4], "response": [3.1, 4.9, 7.1, 8.9]})
        >>> network = islands.fit(rows, [("dose", "response")], continuous=["dose", "response"])
        >>> network.coefficients("response").loc["dose"].round(2).to_dict()
        {'estimate': 1.96, 'standard_error': 0.06}
        """
        index = self._names.index(name, "the call")
        frame = self._conditional(name).coefficient_frame(self._variables[index])
        if frame is None:
            raise InputError(f"{name!r} has no coefficients. See `probabilities`.")
        return frame

    def residual_sd(self, name: Label) -> float:
        """Return the standard deviation of a continuous variable around its regression.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        float
            The standard deviation of the noise, on the same scale as `coefficients`.

        Raises
        ------
        InputError
            If the variable is discrete or a count, or piles up at a limit.
        """
        if (sd := self._conditional(name).sd) is None:
            raise InputError(f"{name!r} has no normal noise, so it has no standard deviation.")
        return sd

    def model_string(self) -> str:
        """Write the graph as R's bnlearn does, for its `model2network`.

        Returns
        -------
        str
            Each variable in brackets, with its parents after a bar. Any call that takes a graph
            takes this too.

        Examples
        --------
        >>> import islands
        >>> islands.load("asia").model_string()[:23]
        '[asia][tub|asia][smoke]'
        """
        return write_model_string(shown_nodes(self.distribution)).strip()

    def adjacency_matrix(self) -> "pd.DataFrame":
        """Lay the graph out as a square table.

        Returns
        -------
        DataFrame
            A row and a column for each variable. A cell is 1 if there is an arc from its row's
            variable to its column's, and otherwise 0.
        """
        cells = np.zeros((len(self._variables),) * 2, int)
        for arc in self.distribution.arcs:
            cells[arc] = 1
        return pd.DataFrame(cells, self.variables, self.variables)

    def to_networkx(self) -> Any:
        """Convert the graph for the networkx package, which must be installed.

        Returns
        -------
        networkx.DiGraph
            The variables and arcs, without probabilities. Each node has an attribute `states` and,
            after a bootstrap, each edge has a `strength`.
        """
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((name, {"states": states}) for name, states in self.states.items())
        graph.add_edges_from(self.arcs)
        networkx.set_edge_attributes(graph, named_graph(self.distribution).strengths, "strength")
        return graph

    def to_pgmpy(self) -> Any:
        """Convert the network for the pgmpy package, which must be installed.

        Returns
        -------
        pgmpy.models.DiscreteBayesianNetwork or LinearGaussianBayesianNetwork
            A model with the same variables and arcs, and the same probabilities or coefficients.
            Unless all its variables are straight and normal, any numbers are cut into ranges, and
            a warning says so.
        """
        return pgmpy_models.to_model(self.distribution)

    def __repr__(self) -> str:
        return f"<Network of {len(self._variables):,} variables and {len(self.arcs):,} arcs>"

    def _repr_svg_(self) -> str:
        from islands.drawing.graph import draw  # loads numba
        from islands.networks.diagrams import network_diagram

        graph = named_graph(self.distribution)
        return draw(network_diagram(graph, judged=bool(graph.verdicts)))

    def _content(self) -> object:
        return self.to_dict()["variables"]

    def _conditional(self, name: Label) -> Conditional:
        return self.distribution.conditionals[self._names.index(name, "the call")]

    def _text_for(self, path: Path) -> str:
        if native.is_native(path):
            return super()._text_for(path)
        kind, own = format_of(path), self.distribution
        if own.confounded and not kind.read:
            return marked_text(named_graph(own), path)
        if own.confounded:
            logger.warning("%s has ordinary arcs in place of the hidden causes.", path)
        return kind.write(
            nodes_in(discretised(own, f"A {path.suffix} file")) if kind.read else shown_nodes(own)
        )

    def _intervened(self, forced: dict[int, float]) -> Self:
        return type(self)(self.distribution.intervened(forced))
