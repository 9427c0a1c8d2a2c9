"""What a regression and a softmax share: a sum of terms, each with its coefficient."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import Conditional, Fields, Given, shortened
from islands.networks.conditionals.family import Family
from islands.slow import pd
from islands.tables import Floats, Variable


def term_starts(arities: Sequence[int]) -> list[int]:
    """Where each parent's terms start, and at last their number.

    Term 0 is the intercept. A continuous parent, whose arity is 0, has one. A discrete parent has
    one for each state but its first.
    """
    return np.cumsum([1, *(arity - 1 if arity else 1 for arity in arities)]).tolist()


class Design(NamedTuple):
    columns: Floats  # [terms, rows]: ones for the intercept, and the rest centred and scaled
    back: Floats  # [terms, terms]: from coefficients on these to those on the parents as they are
    varying: int  # how many of the terms count against the degrees of freedom
    widening: float  # of standard errors, for uneven weights

    @classmethod
    def of(cls, family: Family) -> Self:
        terms = [term for parent in family.columns[:-1] for term in parent]
        scales = np.array([1, *(term.sd or 1 for term in terms)], float)
        back = np.diag(1 / scales)
        back[0, 1:] = [-term.mean for term in terms] / scales[1:]
        columns = np.array([np.ones(len(family.rows.counts)), *(term.values for term in terms)])
        varying = 1 + sum(term.sd > 0 for term in terms)
        return cls(columns, back, varying, math.sqrt(family.rows.design_effect))

    def errors(self, covariance: Floats) -> Floats:
        return np.sqrt(abs((self.back @ covariance * self.back).sum(axis=1))) * self.widening


class Linear(Conditional):
    def __init__(self, arities: Sequence[int], coefficients: Floats, errors: Floats | None) -> None:
        self.arities, self.starts = arities, term_starts(arities)  # of the parents
        self.coefficients = coefficients  # [terms], or in a softmax [terms, states - 1]
        self.errors = errors  # their standard errors, if they were fitted

    def predictor(self, given: Given) -> Floats:
        """With an axis for the states at the end, if the coefficients have one."""
        coefficients = self.coefficients
        total = coefficients[0]
        for values, arity, start in zip(given, self.arities, self.starts, strict=False):
            if arity:
                effects = np.insert(coefficients[start : start + arity - 1], 0, 0, axis=0)
                total = total + effects[np.asarray(values, np.intp)]
            else:
                total = total + np.multiply.outer(values, coefficients[start])
        return total

    def to_fields(self) -> Fields:
        """A softmax has a list of coefficients for each state but the first."""
        errors = None if self.errors is None else self.errors.T.tolist()
        return {"coefficients": self.coefficients.T.tolist(), "standard_errors": errors}

    def coefficient_frame(self, variable: Variable, parents: Sequence[Variable]) -> "pd.DataFrame":
        index = pd.Index(_term_names(parents), name="term")
        if not variable.continuous:
            states = pd.Index(variable.states[1:], name="state")
            index = pd.MultiIndex.from_product([states, index])
        errors = None if self.errors is None else self.errors.T.ravel()
        columns = {"estimate": self.coefficients.T.ravel(), "standard_error": errors}
        return pd.DataFrame(columns, index)

    def for_report(self, parents: Sequence[Variable], most: int) -> Fields:
        """A list of terms for each of its states but the first, or one if it is continuous."""
        assert self.errors is not None  # a result's network is always fitted
        terms = _term_names(parents)
        return {
            "terms": terms,
            "coefficients": self.coefficients.T.reshape(-1, len(terms)).tolist(),
            "errors": list(map(shortened, self.errors.T.reshape(-1, len(terms)))),
        }


def pooled_terms(fits: Sequence[Any]) -> tuple[Sequence[int], Floats, Floats]:
    """The spread between the fits widens the standard errors, by Rubin's rule."""
    coefficients = np.array([fit.coefficients for fit in fits])
    within = np.mean([fit.errors**2 for fit in fits], axis=0)
    between = coefficients.var(axis=0, ddof=1) if len(fits) > 1 else 0
    errors = np.sqrt(within + (1 + 1 / len(fits)) * between)
    return fits[0].arities, coefficients.mean(axis=0), errors


def stored_terms(
    variable: Variable, parents: Sequence[Variable], fields: Fields
) -> tuple[Sequence[int], Floats, Floats | None]:
    name, arities = variable.name, [len(parent.states) for parent in parents]
    terms = term_starts(arities)[-1]
    shape = (terms,) if variable.continuous else (len(variable.states) - 1, terms)

    def numbers(key: str) -> Any:
        values = np.array(fields[key], float)
        if values.size != np.prod(shape) or not np.isfinite(values).all():
            raise InputError(f"{name!r} needs {np.prod(shape):,} finite numbers as its {key}.")
        return values.reshape(shape).T

    errors = None if fields.get("standard_errors") is None else numbers("standard_errors")
    return arities, numbers("coefficients"), errors


def _term_names(parents: Sequence[Variable]) -> list[str]:
    names = ["(intercept)"]
    for parent in parents:
        own = [f"{parent.name}={state}" for state in parent.states[1:]]
        names += [str(parent.name)] if parent.continuous else own
    return names
