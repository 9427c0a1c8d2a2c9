"""A result's networks as they are drawn: with its strengths, and with what was assumed."""

import re
from typing import NamedTuple

from islands.drawing.graph import Diagram, draw
from islands.drawing.strokes import Assumptions
from islands.graphs.arcs import Arc
from islands.graphs.constraints import stated_equivalence
from islands.networks.diagrams import marked_diagram, network_diagram
from islands.networks.network import Network
from islands.networks.node import named_graph
from islands.networks.pag import Pag
from islands.networks.separation import parts_of
from islands.result.contents import Contents
from islands.settings.search import DEFAULT_METHOD
from islands.tables.aliases import names_and_aliases

_PHONE, _PAPER = 440, 860  # pixels of a picture, whose letters then have 10 px and 7 pt
_MOST_VARIABLES, _MOST_ARCS = 80, 160  # that are worth a narrow layout


class Drawings(NamedTuple):
    """Each of the last two is empty if the first will serve."""

    screen: str
    phone: str = ""
    paper: str = ""


def drawings(diagram: Diagram) -> Drawings:
    usual = draw(diagram, cropped=True)
    if len(diagram.names) > _MOST_VARIABLES or len(diagram.strokes) > _MOST_ARCS:
        return Drawings(usual)
    width = int(re.findall(r'width="(\d+)"', usual[:200])[0])
    narrow = (draw(diagram, False, most) if width > most else "" for most in (_PHONE, _PAPER))
    return Drawings(usual, *narrow)


def result_diagram(result: Contents, network: Network, as_class: bool = False) -> Diagram:
    """By its verdicts if it has resamples or seeks the structure, unless it is `as_class`."""
    names, config = names_and_aliases(result.network.blend.variables), result.config
    assumed = Assumptions(
        stated_equivalence(result.network.blend.variables, config, result.intervened),
        names.arcs(config["require"], "require"),
        names.arcs(config["forbid"], "forbid"),
        [[names.index(name, "tiers") for name in tier] for tier in config["tiers"]],
    )
    is_plain = (result.method, config.get("aim")) == (DEFAULT_METHOD, "structure")
    is_judged = is_plain or result.confidence is not None
    return network_diagram(named_graph(network.distribution), assumed, is_judged and not as_class)


def directions_of(result: Contents) -> dict[Arc, float]:
    """The share of the resamples with an arc in which it points that way."""
    places = {name: place for place, name in enumerate(result.variables)}
    directions: dict[Arc, float] = {}
    for parent, child, _, share in result.confidence.strengths if result.confidence else ():
        arc = places[parent], places[child]
        directions |= {arc: share, arc[::-1]: 1 - share}
    return directions


def pag_diagram(result: Contents, pag: Pag) -> Diagram:
    """An edge is as sure as the less sure of its marks."""
    diagram = marked_diagram(parts_of(pag)[0], [min(each) for each in pag.confidence])
    names = names_and_aliases(result.network.blend.variables)
    tiers = [[names.index(name, "tiers") for name in tier] for tier in result.config["tiers"]]
    return diagram._replace(tiers=tiers)
