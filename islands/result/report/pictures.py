"""A result's networks as they are drawn: with its strengths, and with what was assumed."""

from islands.drawing.graph import Diagram
from islands.drawing.strokes import Assumptions
from islands.graphs.constraints import stated_equivalence
from islands.networks.diagrams import network_diagram
from islands.networks.network import Network
from islands.networks.node import named_graph
from islands.result.contents import Contents
from islands.tables.aliases import names_and_aliases


def result_diagram(result: Contents, network: Network) -> Diagram:
    names, config = names_and_aliases(result.network.blend.variables), result.config
    assumed = Assumptions(
        stated_equivalence(result.network.blend.variables, config, result.intervened),
        names.arcs(config["require"], "require"),
        names.arcs(config["forbid"], "forbid"),
        [[names.index(name, "tiers") for name in tier] for tier in config["tiers"]],
    )
    return network_diagram(named_graph(network.distribution), assumed)
