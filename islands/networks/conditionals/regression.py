"""A continuous variable that is normal around a sum of its parents' terms."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import Fields, Given
from islands.networks.conditionals.design import Design
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.linear import Linear, pooled_terms, stored_terms
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.conditionals.terms import Terms
from islands.networks.logs import Random
from islands.stats.least_squares import LeastSquares
from islands.tables import Floats, Variable
from scoring.units import RIDGE


class Regression(Linear):
    field = "sd"
    sd: float

    def __init__(
        self, terms: Terms, coefficients: Floats, errors: Floats | None, sd: float
    ) -> None:
        """`sd` is 0 if it is forced to one value."""
        super().__init__(terms, coefficients, errors)
        self.sd, self.all_possible = sd, sd > 0

    @classmethod
    def suits(cls, family: Family) -> bool:
        return family.variable.continuous

    @classmethod
    def fit_to(
        cls, family: Family, design: Design, roughly: bool = False, near: Self | None = None
    ) -> Self:
        """Least squares, with the score's own tiny ridge for collinear parents."""
        mass, [child] = family.rows.mass, family.columns[-1]
        columns, rows = design.columns, mass.sum()
        fit = LeastSquares(columns, mass, family.rows.counts, ridge=rows * RIDGE)
        fitted = fit.coefficients(child.values)
        variance = (child.values - fitted @ columns) ** 2 @ mass / max(rows - design.varying, 1)
        sd = math.sqrt(max(float(variance), RIDGE)) * (child.sd or abs(child.mean) or 1)
        coefficients = design.back @ fitted * child.sd
        coefficients[0] += child.mean
        return cls(design.terms, coefficients, sd * design.errors(fit.unscaled_covariance), sd)

    @classmethod
    def pooled(cls, fits: Sequence[Self], smoothing: Smoothing) -> Self:
        return cls(*pooled_terms(fits), float(np.mean([fit.sd**2 for fit in fits]) ** 0.5))

    def log_density(self, given: Given, own: Floats) -> Floats:
        return normal_log_density(own - self.predictor(given), self.sd**2)

    def residuals(self, given: Given, own: Floats) -> Floats:
        return (own - self.predictor(given))[None] / self.sd

    def draw(self, given: Given, rows: int, random: Random) -> Floats:
        return self.predictor(given) + self.sd * random.standard_normal(rows)

    def to_fields(self) -> Fields:
        return super().to_fields() | {"sd": self.sd}

    @classmethod
    def from_fields(cls, variable: Variable, parents: Sequence[Variable], fields: Fields) -> Self:
        if not variable.continuous:
            raise InputError(f"{variable.name!r} has states, so it has no standard deviation.")
        if not (0 < (sd := float(fields["sd"])) < np.inf or (sd == 0 and not parents)):
            raise InputError(
                f"The standard deviation of {variable.name!r} must be above 0; got {sd}."
            )
        return cls(*stored_terms(variable, parents, fields), sd)

    def for_report(self, most: int) -> Fields:
        return super().for_report(most) | {"sd": self.sd}


def normal_log_density(errors: Floats, variance: float) -> Floats:
    if variance == 0:
        return np.where(errors == 0, 0.0, -np.inf)
    with np.errstate(over="ignore"):
        return -((errors / math.sqrt(variance)) ** 2 + math.log(2 * math.pi * variance)) / 2
