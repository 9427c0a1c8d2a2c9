"""A conditional as files and users see it: as plain values, and with a name for each term."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from islands.errors import InputError
from islands.networks.mixed.conditionals import Linear, Regression, Softmax, term_starts
from islands.tables.variable import Variable

if TYPE_CHECKING:
    import pandas as pd

FIELDS = ("coefficients", "standard_errors", "sd")


def linear_fields(linear: Linear) -> dict[str, Any]:
    """A softmax has a list of coefficients for each state but the first."""
    errors = None if linear.errors is None else linear.errors.T.tolist()
    fields = {"coefficients": linear.coefficients.T.tolist(), "standard_errors": errors}
    return fields | ({"sd": linear.sd} if isinstance(linear, Regression) else {})


def checked_linear(
    variable: Variable, parents: Sequence[Variable], fields: dict[str, Any]
) -> Regression | Softmax:
    name, arities = variable.name, [len(parent.states) for parent in parents]
    terms = term_starts(arities)[-1]
    shape = (terms,) if variable.continuous else (len(variable.states) - 1, terms)

    def numbers(key: str) -> Any:
        values = np.array(fields[key], float)
        if values.size != np.prod(shape) or not np.isfinite(values).all():
            raise InputError(f"{name!r} needs {np.prod(shape):,} finite numbers as its {key}.")
        return values.reshape(shape).T

    errors = None if fields.get("standard_errors") is None else numbers("standard_errors")
    if not variable.continuous:
        return Softmax(arities, numbers("coefficients"), errors)
    if not (0 < (sd := float(fields["sd"])) < np.inf or (sd == 0 and not parents)):
        raise InputError(f"The standard deviation of {name!r} must be above 0; got {sd}.")
    if variable.knots and (len(variable.knots) < 4 or not _ascending(variable.knots)):
        raise InputError(f"The knots of {name!r} must be ascending values, and then their scores.")
    return Regression(arities, numbers("coefficients"), errors, sd)


def term_names(parents: Sequence[Variable]) -> list[str]:
    names = ["(intercept)"]
    for parent in parents:
        own = [f"{parent.name}={state}" for state in parent.states[1:]]
        names += [str(parent.name)] if parent.continuous else own
    return names


def coefficient_frame(
    variable: Variable, parents: Sequence[Variable], linear: Linear
) -> "pd.DataFrame":
    import pandas as pd

    index = pd.Index(term_names(parents), name="term")
    if not variable.continuous:
        index = pd.MultiIndex.from_product([variable.states[1:], index], names=["state", "term"])
    errors = None if linear.errors is None else linear.errors.T.ravel()
    columns = {"estimate": linear.coefficients.T.ravel(), "standard_error": errors}
    return pd.DataFrame(columns, index)


def _ascending(knots: Sequence[float]) -> bool:
    return bool((np.diff(np.reshape(knots, (2, -1))) > 0).all())
