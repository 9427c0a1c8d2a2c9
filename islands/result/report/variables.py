"""The best network as the page's scripts take it, to describe it and to answer what-ifs."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from islands.drawing.graph import Diagram
from islands.networks.conditionals.base import shortened
from islands.networks.inference.elimination import plan_elimination
from islands.networks.node import nodes_in
from islands.result.contents import Contents, Tally, handling_of, origin_of
from islands.result.report.pictures import directions_of
from islands.result.report.traits import slopes_of_traits
from islands.tables import Variable
from islands.tables.clock import HINGES
from islands.tables.columns import folded

_MOST_NUMBERS, _LEAST_NUMBERS = 400_000, 100  # on a page; and for each variable, if that is passed
_MOST_CELLS = 1 << 22  # that exact inference may take in a browser
_MOST_NORMAL = 3000  # continuous variables, whose covariances are held together
_NOES = "0", "false", "no", "n", "none", "never", "absent", "negative"


def describe_network(result: Contents, diagram: Diagram) -> dict[str, Any]:
    nodes = nodes_in(result.network.distribution)
    places = {name: index for index, name in enumerate(result.variables)}
    whole = sum(node.conditional.size for node in nodes) <= _MOST_NUMBERS
    most = _MOST_NUMBERS if whole else max(_MOST_NUMBERS // 4 // len(nodes), _LEAST_NUMBERS)
    described = []
    table = origin_of(result).table
    for index, (node, tally) in enumerate(zip_longest(nodes, result.tallies)):
        parents = [places[name] for name in node.parents]
        own = node.conditional.for_report(most)
        whole &= bool(own)
        if tally and "chances" in own:
            own["cases"] = tally.cases[: len(own["chances"]) // len(node.variable.states)]
        if table and (traits := slopes_of_traits(result.network.distribution, table, index)):
            own["traits"] = traits
        seen = _seen(node.variable, tally) if tally else {}
        described.append(_general(node.variable) | {"parents": parents} | own | seen)
    return {
        "variables": described,
        "arcs": _arcs(result, diagram),
        "meanings": {style.name: style.meaning for style in diagram.styles},
        "weighted": bool(handling_of(result).design_effect),
        "order": result.network.distribution.order,
    } | (_method(described) if whole else {"method": None})


def baseline_state(variable: Variable, shares: Sequence[float]) -> int:
    """The one whose chance nobody asks for: a no, or else the commonest."""
    words = [folded(state) for state in variable.states]
    noes = [code for code, word in enumerate(words) if word in _NOES]
    return noes[0] if noes else int(np.argmax(shares))


def _seen(variable: Variable, tally: Tally) -> dict[str, Any]:
    seen: dict[str, Any] = {"seen": shortened(tally.seen), "span": tally.span}
    if tally.span is None:
        return seen | {"baseline": baseline_state(variable, tally.seen)}
    if tally.usual:
        return seen | {"usual": tally.usual}
    # Before version 0.4, the shares of ten ranges were all that was kept.
    below = np.cumsum([0, *tally.seen])
    edges = np.linspace(tally.span[0], tally.span[1], len(below))
    return seen | {
        "usual": np.interp(below[-1] * np.array([0.05, 0.5, 0.95]), below, edges).tolist()
    }


def _general(variable: Variable) -> dict[str, Any]:
    rare: dict[str, Any] = {
        key: getattr(variable, key)
        for key in ("knots", "logged", "time", "day_starts", "whole", "bounds", "series", "role")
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
