"""What the report's side panel shows of each variable: its probabilities, or its coefficients."""

import itertools
from typing import Any

import numpy as np

from islands.networks.distribution import Floats
from islands.networks.mixed.conditionals import Linear, Regression
from islands.networks.mixed.description import term_names
from islands.networks.network import Network
from islands.tables.variable import Variable

_CELLS_SHOWN, _LEAST_CELLS = 100_000, 200  # in all, and for each variable


def describe_variables(network: Network) -> list[dict[str, Any]]:
    variables = {variable.name: variable for variable in network._variables}
    places = {name: place for place, name in enumerate(variables)}
    budget, described = max(_CELLS_SHOWN // len(places), _LEAST_CELLS), []
    for variable, names, own, _ in network._nodes():
        parents = [variables[name] for name in names]
        describe = _coefficients if isinstance(own, Linear) else _probabilities
        general = {"name": str(variable.name), "parents": [places[name] for name in names]}
        described.append(general | describe(variable, parents, own, budget))
    return described


def _probabilities(
    variable: Variable, parents: list[Variable], table: Floats, budget: int
) -> dict[str, Any]:
    rows = table.reshape(-1, table.shape[-1])
    shown = rows[: max(budget // rows.shape[1], 1)].round(4).tolist()
    given = itertools.product(*(map(str, parent.states) for parent in parents))
    return {
        "kind": "Probabilities",
        "headings": [*(str(parent.name) for parent in parents), *map(str, variable.states)],
        "rows": list(zip(given, shown, strict=False)),
        "total": len(rows),
    }


def _coefficients(
    variable: Variable, parents: list[Variable], linear: Linear, budget: int
) -> dict[str, Any]:
    assert linear.errors is not None  # a result's network is always fitted
    labels = [list(map(str, variable.states[1:])), term_names(parents)][variable.continuous :]
    numbers = np.column_stack([linear.coefficients.T.ravel(), linear.errors.T.ravel()])
    shown = [[f"{number:.4g}" for number in row] for row in numbers[: budget // 2].tolist()]
    if isinstance(linear, Regression):
        remarks = [
            f"It is the sum of these terms, plus noise with standard deviation {linear.sd:.4g}."
        ]
    else:
        remarks = [f"A state's terms sum to the log of its odds against {variable.states[0]}."]
    if any(parent.states for parent in parents):
        remarks.append("A parent's state is set against the one state of it that is not listed.")
    if any(each.knots for each in (variable, *parents)):
        remarks.append("Continuous variables are in ranks made normal, and not in their own units.")
    return {
        "kind": "Coefficients",
        "remark": " ".join(remarks),
        "headings": ["State", "Term", "Estimate", "Standard error"][variable.continuous :],
        "rows": list(zip(itertools.product(*labels), shown, strict=False)),
        "total": len(numbers),
    }
