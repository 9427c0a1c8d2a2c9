"""What every kind of regression shares: a sum of terms, each with its coefficient."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import Conditional, Fields, Given, shortened
from islands.networks.conditionals.design import Design
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.nonlinear_terms import (
    nonlinear_factors,
    plain_terms,
    with_nonlinear_terms,
)
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.conditionals.terms import Terms
from islands.slow import pd
from islands.stats.pooling import rubins_rule
from islands.stats.ranks import span_of
from islands.tables import Floats, Variable

_MOST_STEPS = 100  # of Newton's method, which seldom needs ten
_CLOSE_ENOUGH = 1e-9  # the nats that one more step would gain
_WORTH_BENDING = 0.01  # nats for each row. For less, answers had better stay exact


class Linear(Conditional):
    def __init__(self, terms: Terms, coefficients: Floats, errors: Floats | None) -> None:
        self.terms = terms
        self.coefficients = coefficients  # [terms], or in a softmax [terms, states - 1]
        self.errors = errors  # their standard errors, if they were fitted

    @property
    def bent(self) -> frozenset[int]:
        return self.terms.bent

    @property
    def curves(self) -> bool:
        parents = (self.terms.parents[place] for bend in self.terms.bends for place, _ in bend)
        return any(parent.role != "clock" for parent in parents)

    @classmethod
    @abstractmethod
    def fit_to(
        cls, family: Family, design: Design, roughly: bool = False, near: Self | None = None
    ) -> Self:
        """`roughly` is as in `climb`. It starts from any fit to the same terms in `near` rows."""

    @abstractmethod
    def residuals(self, given: Given, own: Floats) -> Floats:
        """[predictors, rows]: in proportion to the slope of each row's log density."""

    @classmethod
    def fit(cls, family: Family, smoothing: Smoothing) -> Self:
        design = Design.of(family, plain_terms(family))
        straight = cls.fit_to(family, design)
        if not nonlinear_factors(family):
            return straight
        (*given, own), mass = family.values, family.rows.mass
        terms = with_nonlinear_terms(family, design.columns, straight.residuals(given, own))
        if terms.bends == design.terms.bends:
            return straight
        bent, rows = cls.fit_to(family, Design.of(family, terms)), mass.sum()
        gain = (bent.log_density(given, own) - straight.log_density(given, own)) @ mass
        price = (bent.coefficients.size - straight.coefficients.size) * math.log(rows) / 2
        if gain <= max(price, _WORTH_BENDING * rows):
            return straight
        # A softmax's chances cannot run away, and a trend is meant to.
        trends = any(parent.role == "clock" for parent in family.parents)
        sums = bent.predictor(given)
        if sums.ndim == 1 and not trends:
            bent.terms = replace(terms, reach=span_of(sums))
        return bent

    @classmethod
    def sketched(cls, family: Family) -> Self:
        if any(each.curves for each in (family.variable, *family.parents)):
            return super().sketched(family)
        return cls.fit_to(family, Design.of(family, plain_terms(family)), roughly=True)

    def refitted(self, family: Family, smoothing: Smoothing) -> Self:
        return self.fit_to(family, Design.of(family, self.terms), True, self)

    def is_like(self, other: Conditional) -> bool:
        return type(other) is type(self) and other.terms == self.terms

    def predictor(self, given: Given) -> Floats:
        return self.terms.total(self.coefficients, given)

    def to_fields(self) -> Fields:
        """A softmax has a list of coefficients for each state but the first."""
        errors = None if self.errors is None else self.errors.T.tolist()
        own = {"coefficients": self.coefficients.T.tolist(), "standard_errors": errors}
        return own | self.terms.to_fields()

    @property
    def size(self) -> int:
        return 2 * self.coefficients.size + 1

    def coefficient_frame(self, variable: Variable) -> "pd.DataFrame":
        index = pd.Index(self.terms.names, name="term")
        if self.coefficients.ndim > 1:
            states = pd.Index(variable.states[1:], name="state")
            index = pd.MultiIndex.from_product([states, index])
        errors = None if self.errors is None else self.errors.T.ravel()
        columns = {"estimate": self.coefficients.T.ravel(), "standard_error": errors}
        return pd.DataFrame(columns, index)

    def for_report(self, most: int) -> Fields:
        """A list of terms for each of a softmax's states but the first, or else one."""
        assert self.errors is not None  # a result's network is always fitted
        names = self.terms.names
        return self.terms.to_fields() | {
            "terms": names,
            "coefficients": self.coefficients.T.reshape(-1, len(names)).tolist(),
            "errors": list(map(shortened, self.errors.T.reshape(-1, len(names)))),
        }


def climb(
    start: Floats,
    judge: Callable[[Floats], tuple[float, Any]],
    newton: Callable[[Floats, Any], tuple[Floats, Floats, Any]],
    roughly: bool,
) -> tuple[Floats, Any]:
    """To the top of a concave function, by Newton's method. With the curvature there.

    `judge` gives the value, and what `newton` needs to give the slope, the step and that
    curvature, in whatever form suits it.
    `roughly`, it ends after a step that is within chance, since the next would be far smaller.
    """
    at, (value, known) = start, judge(start)
    for _ in range(_MOST_STEPS):
        slope, step, curvature = newton(at, known)
        while (promise := (step * slope).sum()) > _CLOSE_ENOUGH:
            if (trial := judge(at + step))[0] >= value:
                at, (value, known) = at + step, trial
                break
            step /= 2
        if not promise > (start.size / 4 if roughly else _CLOSE_ENOUGH):
            break
    return at, curvature


def pooled_terms(fits: Sequence[Any]) -> tuple[Terms, Floats, Floats]:
    """The spread between the fits widens the standard errors, by Rubin's rule."""
    coefficients = np.array([fit.coefficients for fit in fits])
    errors = np.array([fit.errors for fit in fits])
    return fits[0].terms, *rubins_rule(coefficients, errors)


def stored_terms(
    variable: Variable, parents: Sequence[Variable], fields: Fields, *lists: int
) -> tuple[Terms, Floats, Floats | None]:
    """With so many `lists` of coefficients, or else just one."""
    name, terms = variable.name, Terms.from_fields(parents, fields)
    shape = (*lists, terms.starts[-1] + len(terms.bends))

    def numbers(key: str) -> Any:
        values = np.array(fields[key], float)
        if values.size != np.prod(shape) or not np.isfinite(values).all():
            raise InputError(f"{name!r} needs {np.prod(shape):,} finite numbers as its {key}.")
        return values.reshape(shape).T

    errors = None if fields.get("standard_errors") is None else numbers("standard_errors")
    return terms, numbers("coefficients"), errors
