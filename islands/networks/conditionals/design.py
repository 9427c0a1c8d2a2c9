"""A family's terms in its rows, as the columns of a regression."""

import math
from typing import NamedTuple, Self

import numpy as np

from islands.networks.conditionals.family import Family, centred
from islands.networks.conditionals.terms import Factors, Terms
from islands.stats.arrays import TINY
from islands.stats.least_squares import LeastSquares, variance_of_sum
from islands.tables import Floats

_PRIOR_SD = 2.5  # of a slope of log odds on a standardised number, which separation leaves finite
_INTERCEPT_SD = 10.0  # wider, since a state may well be very rare


class Design(NamedTuple):
    terms: Terms
    columns: Floats  # [terms, rows]: ones for the intercept, and the rest centred and scaled
    back: Floats  # [terms, terms]: from coefficients on these to those on the parents as they are
    varying: int  # how many of the terms count against the degrees of freedom
    widening: Floats  # of standard errors, where the rows are worth fewer than they count for

    @classmethod
    def of(cls, family: Family, terms: Terms) -> Self:
        mass, factors = family.rows.mass, Factors(terms, family.values[:-1])
        parts = [term for parent in family.columns[:-1] for term in parent]
        parts += [centred(factors.product(bend), mass / mass.sum()) for bend in terms.bends]
        scales = np.array([1, *(term.sd or 1 for term in parts)], float)
        back = np.diag(1 / scales)
        back[0, 1:] = [-term.mean for term in parts] / scales[1:]
        columns = np.array([np.ones(len(mass)), *(term.values for term in parts)])
        varying, weights = 1 + sum(term.sd > 0 for term in parts), family.rows.weights
        widening = 1.0 if weights is None else math.sqrt(weights @ mass / mass.sum())
        return cls(
            terms, columns, back, varying, widening * _cluster_widening(family, columns, back)
        )

    def errors(self, covariance: Floats) -> Floats:
        return np.sqrt(abs((self.back @ covariance * self.back).sum(axis=1))) * self.widening

    @property
    def pull(self) -> Floats:
        """The precision of a weak normal prior on each coefficient of log odds."""
        pull, (terms, starts) = np.ones(len(self.back)), (self.terms, self.terms.starts)
        for parent, start, end in zip(terms.parents, starts, starts[1:], strict=False):
            if not parent.measured:  # a state is on its own scale of 0 and 1
                pull[start:end] = np.diag(self.back)[start:end] ** 2
        return np.append(_INTERCEPT_SD**-2, pull[1:] / _PRIOR_SD**2)


def _cluster_widening(family: Family, columns: Floats, back: Floats) -> Floats:
    """For each coefficient of a straight fit, its clustered standard error over its robust one."""
    rows, own = family.rows, family.columns[-1]
    if rows.clusters is None or not own:
        return np.ones(len(columns))
    fit = LeastSquares(columns, rows.mass, rows.counts)
    influence = fit.influence(back, fit.residuals(own[0].values))
    clustered = variance_of_sum(influence, rows.counts, rows.clusters)
    independent = variance_of_sum(influence, rows.counts).clip(TINY**2)
    return np.sqrt((clustered / independent).clip(1))
