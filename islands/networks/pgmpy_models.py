"""To and from the models of pgmpy, which is not installed with this package."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.lookup import Lookup
from islands.networks.conditionals.regression import Regression
from islands.networks.node import FittedNode, Node
from islands.tables import Variable, plain


def to_model(nodes: Sequence[FittedNode]) -> Any:
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

    variables = [node.variable for node in nodes]
    gaussian = any(variable.continuous for variable in variables)
    kind = Regression if gaussian else Lookup
    if any(node.variable.knots or type(node.conditional) is not kind for node in nodes):
        raise InputError(
            "pgmpy has no model for a network that mixes discrete and continuous variables, or has "
            "a rank transform. `to_networkx` converts the graph alone."
        )
    model = (LinearGaussianBayesianNetwork if gaussian else DiscreteBayesianNetwork)()
    model.add_edges_from((parent, node.variable.name) for node in nodes for parent in node.parents)
    model.add_nodes_from(states := {v.name: list(v.states) for v in variables})
    for variable, parents, own, _ in nodes:
        if isinstance(own, Regression):
            model.add_cpds(LinearGaussianCPD(variable.name, own.coefficients, own.sd, parents))
            continue
        assert own.table is not None
        *cards, card = own.table.shape
        named = {name: states[name] for name in (variable.name, *parents)}
        columns = own.table.reshape(-1, card).T
        model.add_cpds(TabularCPD(variable.name, card, columns, parents, cards, named))
    return model


def nodes_of(model: Any) -> list[Node]:
    from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

    if not isinstance(model, DiscreteBayesianNetwork | LinearGaussianBayesianNetwork):
        raise InputError(
            "Give a LinearGaussianBayesianNetwork or a DiscreteBayesianNetwork; "
            f"got {type(model).__name__}."
        )
    try:
        if missing := set(model.nodes) - {cpd.variable for cpd in model.cpds}:
            raise ValueError(f"{missing.pop()!r} has no CPD")
        model.check_model()
    except ValueError as error:
        raise InputError(f"The pgmpy model is incomplete: {error}") from None
    cpds, nodes = {cpd.variable: cpd for cpd in model.cpds}, []
    for name in model.nodes:
        cpd = cpds[name]
        if isinstance(model, LinearGaussianBayesianNetwork):
            variable = Variable(plain(name), (), continuous=True)
            nodes.append(Node(variable, cpd.evidence, {"coefficients": cpd.beta, "sd": cpd.std}))
        else:
            variable = Variable(plain(name), tuple(map(plain, cpd.state_names[name])))
            nodes.append(Node(variable, cpd.variables[1:], np.moveaxis(cpd.values, 0, -1)))
    return nodes
