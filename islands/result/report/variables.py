"""The best network as the page's scripts take it, to describe it and to answer what-ifs."""

from itertools import zip_longest
from typing import Any

from islands.drawing.graph import Diagram
from islands.networks.conditionals.base import shortened
from islands.networks.inference.elimination import plan_elimination
from islands.networks.node import nodes_in
from islands.result.contents import Contents, is_weighted
from islands.result.report.pictures import directions_of
from islands.tables import Variable
from islands.tables.clock import HINGES

_MOST_NUMBERS, _LEAST_NUMBERS = 400_000, 100  # on a page; and for each variable, if that is passed
_MOST_CELLS = 1 << 22  # that exact inference may take in a browser
_MOST_NORMAL = 3000  # continuous variables, whose covariances are held together


def describe_network(result: Contents, diagram: Diagram) -> dict[str, Any]:
    nodes = nodes_in(result.network.distribution)
    places = {name: index for index, name in enumerate(result.variables)}
    whole = sum(node.conditional.size for node in nodes) <= _MOST_NUMBERS
    most = _MOST_NUMBERS if whole else max(_MOST_NUMBERS // 4 // len(nodes), _LEAST_NUMBERS)
    described = []
    for node, tally in zip_longest(nodes, result.tallies):
        parents = [places[name] for name in node.parents]
        own = node.conditional.for_report(most)
        whole &= bool(own)
        if tally and "chances" in own:
            own["cases"] = tally.cases[: len(own["chances"]) // len(node.variable.states)]
        seen = {"seen": shortened(tally.seen), "span": tally.span} if tally else {}
        described.append(_general(node.variable) | {"parents": parents} | own | seen)
    return {
        "variables": described,
        "arcs": _arcs(result, diagram),
        "meanings": {style.name: style.meaning for style in diagram.styles},
        "weighted": is_weighted(result),
        "order": result.network.distribution.order,
    } | (_method(described) if whole else {"method": None})


def _general(variable: Variable) -> dict[str, Any]:
    rare: dict[str, Any] = {
        key: getattr(variable, key)
        for key in ("knots", "logged", "time", "day_starts", "whole", "bounds")
    }
    rare["positions"] = variable.ordered and variable.positions.tolist()
    rare["clock"] = variable.times and [*variable.times, HINGES]
    always = {"name": str(variable.name), "states": list(map(str, variable.states))}
    return always | {key: value for key, value in rare.items() if value}


def _arcs(result: Contents, diagram: Diagram) -> list[dict[str, Any]]:
    directions = directions_of(result)
    return [
        {"parent": parent, "child": child, "kind": style.name, "strength": strength}
        | {"direction": directions.get((parent, child))}
        for parent, child, style, strength, _ in diagram.strokes
    ]


def _method(variables: list[dict[str, Any]]) -> dict[str, Any]:
    arities = [len(variable["states"]) for variable in variables]
    if all("sd" in variable and "bends" not in variable for variable in variables):
        return {"method": "normal" if len(variables) <= _MOST_NORMAL else None}
    if all("chances" in variable for variable in variables):
        families = [[*variable["parents"], index] for index, variable in enumerate(variables)]
        plan = plan_elimination(families, arities, (), _MOST_CELLS)
        if plan and plan.cells <= _MOST_CELLS:
            return {"method": "tree", "eliminated": plan.order}
    return {"method": "sampling"}
