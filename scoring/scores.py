"""Every score that a user can choose. The settings, their checks and `--help` are made from this.

A score is a sum over families (a variable with its parents) of a fit, less a price for each free
parameter and for each arc. The fit is the log-likelihood or, where there is a prior, the log
marginal likelihood. This module loads neither numpy nor numba, so that help stays quick.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

RUNGS = (1, 0), (4, 0), (8, 8), (16, 48)  # imaginary rows: see `discrete/adaptive.py`
MIXED = "mixed"  # see `mixed/`


class Score(NamedTuple):
    description: str
    price: Callable[[int], float] = lambda rows: 0.0  # in nats, of one free parameter
    prior: Callable[[float], float] = lambda sample_size: 0.0  # a count; 0 for no prior
    spread_prior: bool = False  # whether that count is shared out over a table, or is for each cell
    equivalent: bool = True  # whether equivalent DAGs always score the same
    discrete: bool = True  # whether it can score a table of discrete variables
    linear: bool = False  # and a table with continuous ones
    adaptive: bool = False  # whether it averages over the priors in `RUNGS`
    arc_price: float = 0.0  # in nats

    def priced(self, penalty: float, arc_price: float = 0.0) -> "Score":
        """With the price of a parameter multiplied by `penalty`, and a price on each arc."""
        return self._replace(price=lambda rows: penalty * self.price(rows), arc_price=arc_price)


SCORES = {
    "bic": Score(
        "the log-likelihood less ln(rows) / 2 for each free parameter",
        price=lambda rows: math.log(rows) / 2,
        linear=True,
    ),
    "aic": Score(
        "the log-likelihood less 1 for each free parameter", price=lambda rows: 1.0, linear=True
    ),
    "bdeu": Score(
        "the marginal likelihood, with the sample size spread evenly over each table as its prior",
        prior=float,
        spread_prior=True,
    ),
    "k2": Score(
        "the marginal likelihood, with a prior count of 1 in each cell",
        prior=lambda sample_size: 1.0,
        equivalent=False,
    ),
    "dirichlet": Score(
        "the marginal likelihood, with a prior count of 10 in each cell",
        prior=lambda sample_size: 10.0,
        equivalent=False,
    ),
    "adaptive": Score(
        "the marginal likelihood, where the data choose how strong each table's prior is",
        adaptive=True,
        equivalent=False,
    ),
    MIXED: Score(
        "adaptive for the labels, plus a regression of the numbers on them",
        price=lambda rows: math.log(rows) / 4,  # of a coefficient, whose arc pays most of the price
        equivalent=False,
        linear=True,
    ),
    "bge": Score(
        "the marginal likelihood of continuous variables, under a normal-Wishart prior",
        prior=float,
        discrete=False,
        linear=True,
    ),
}
# Not a choice, since every arc raises it. Mutual information and PC's tests are made from it.
LIKELIHOOD = "likelihood"
ALL_SCORES = SCORES | {LIKELIHOOD: Score("the log-likelihood")}
