"""How a variable depends on its parents. Only this package knows the kinds, and picks one."""

from collections.abc import Sequence

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import KINDS, Conditional, Fields
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.conditionals.terms import Terms

# isort: off
# From the most general kind to the most particular, since a later one is asked first.
from islands.networks.conditionals.softmax import Softmax  # noqa: F401
from islands.networks.conditionals.regression import Regression
from islands.networks.conditionals.cumulative import Cumulative  # noqa: F401
from islands.networks.conditionals.lookup import Lookup

# isort: on
from islands.tables import Variable


def fit_conditional(family: Family, smoothing: Smoothing) -> Conditional:
    return kind_for(family).fit(family, smoothing)


def kind_for(family: Family) -> type[Conditional]:
    return next(kind for kind in KINDS if kind.suits(family))


def stored_conditional(
    variable: Variable, parents: Sequence[Variable], fields: Fields
) -> Conditional:
    if not (kind := next((kind for kind in KINDS if kind.field in fields), None)):
        raise InputError(f"{variable.name!r} has neither probabilities nor coefficients.")
    return kind.from_fields(variable, parents, fields)


def certainly(variable: Variable, value: float) -> Conditional:
    """That of a variable which is forced to a state, or to a number in its own units."""
    if not variable.continuous:
        return Lookup(1.0 * (np.arange(len(variable.states)) == value))
    return Regression(Terms(()), variable.to_normal(np.array([value], float)), None, 0.0)
