"""A family's terms in its rows, as the columns of a regression."""

import math
from typing import NamedTuple, Self

import numpy as np

from islands.networks.conditionals.family import Family, centred
from islands.networks.conditionals.terms import Factors, Terms
from islands.tables import Floats

_PRIOR_SD, _INTERCEPT_SD = 2.5, 10.0  # of the log odds, on standardised numbers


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
        return cls(terms, columns, back, varying, widening * _for_clusters(family, columns, back))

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


def _for_clusters(family: Family, columns: Floats, back: Floats) -> Floats:
    """How much more each coefficient of a straight fit varies, since rows come in clusters."""
    rows, own = family.rows, family.columns[-1]
    if rows.clusters is None or not own:
        return np.ones(len(columns))
    sway = np.linalg.pinv(columns * rows.mass @ columns.T, hermitian=True) @ columns
    left = own[0].values - sway @ (own[0].values * rows.mass) @ columns
    parts = back @ sway * left * rows.mass / rows.counts
    return np.sqrt((rows.variance_of_sum(parts) / (parts**2 @ rows.counts).clip(1e-300)).clip(1))
