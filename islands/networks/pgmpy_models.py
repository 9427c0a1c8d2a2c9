"""To and from the models of pgmpy, which is not installed with this package."""

from typing import Any

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.regression import Regression
from islands.networks.distribution import Distribution
from islands.networks.formats.discretised import discretised
from islands.networks.node import Node, nodes_in
from islands.tables import Variable, plain


def to_model(network: Distribution) -> Any:
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

    straight = all(isinstance(own, Regression) and not own.bent for own in network.conditionals)
    gaussian = straight and not any(variable.knots for variable in network.variables)
    nodes = nodes_in(network if gaussian else discretised(network, "pgmpy's discrete model"))
    variables = [node.variable for node in nodes]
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
