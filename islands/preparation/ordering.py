"""Whether whole numbers measure something, or are only codes. The other columns decide.

A neighbour has a mean at each of the column's values. If the values are codes, those means come in
no order. If they are a scale, the means follow a line for the most part, and each further
polynomial explains less. Both are normal priors on the means, so they have a Bayes factor.
"""

import math

import numpy as np
import scipy

from islands.stats.arrays import Codes, Floats
from islands.stats.least_squares import gram_schmidt

DEGREES = 12  # of the polynomials that are told apart. All higher ones count alike
_DECAYS = 2, 4  # a polynomial's prior variance falls with these powers of its degree
_SIGNALS = 4.0 ** np.arange(1, 16)  # the chi-squared that a tie may add, each as likely beforehand
_MOST_TIES = 12  # that are weighed, which bounds the cost
_UNORDERED = 0.1  # the chance that a scale's further tie has no order
_EVEN_ODDS = 8  # values. Fewer are more often codes, and more are more often a scale


def log_odds_of_order(
    levels: Codes, roots: Floats, smooth: Floats, others: Floats, columns: int
) -> float:
    """`levels` numbers each row's value, and the squares of `roots` are the rows' weights.

    `smooth` has the column's orthonormal polynomials, and `others` has those of the table's
    `columns` that may be tied to it. Both are already multiplied by `roots`.
    """
    prior = 3 * min(math.log((levels.max() + 1) / _EVEN_ODDS), 1)
    untied = math.log(max(columns, 1))  # the odds that any one of them is no neighbour
    strengths = np.maximum(*_log_bayes_factors(levels, roots, smooth, others))
    ties = np.argsort(-strengths, kind="stable")[:_MOST_TIES]
    ties = ties[strengths[ties] > untied]
    if not len(ties):
        return prior
    # Neighbours that are alike would tell the same thing twice.
    apart = np.array(gram_schmidt(roots / np.linalg.norm(roots), list(others[ties])))
    as_scale, as_codes = np.logaddexp(_log_bayes_factors(levels, roots, smooth, apart), untied)
    strongest, *further = as_scale - as_codes
    # A true measurement, such as a town's size, also picks out groups that differ in no order.
    either = np.logaddexp(np.array(further) + math.log(1 - _UNORDERED), math.log(_UNORDERED))
    return float(prior + strongest + either.sum())


def _log_bayes_factors(levels: Codes, roots: Floats, smooth: Floats, others: Floats) -> Floats:
    """[2, others]: of a tie that follows the order, and of one that does not, against no tie."""
    weights, freedom = np.bincount(levels, roots**2), int(levels.max())
    by_level = scipy.sparse.csr_array((roots, (levels, np.arange(len(levels)))))
    of_mean = (others @ roots) ** 2 / weights.sum()
    between = ((by_level @ others.T) ** 2 / weights[:, None]).sum(axis=0) - of_mean
    whole = (others**2).sum(axis=1) - of_mean
    within = np.maximum(whole - between, 1e-4 * whole + 1e-9) / max(weights.sum() - freedom - 1, 1)
    along = (smooth @ others.T) ** 2
    squares = np.vstack([along, (between - along.sum(axis=0)).clip(0)]) / within
    degrees = np.append(np.ones(len(smooth)), freedom - len(smooth))  # of freedom, of each square

    def factor(decay: int) -> Floats:
        shares = np.arange(1.0, freedom + 1) ** -decay
        higher = shares[len(smooth) :].sum() / max(degrees[-1], 1)
        variances = 1 + np.outer(_SIGNALS, [*shares[: len(smooth)], higher]) / shares.sum()
        logs = ((1 - 1 / variances) @ squares - (np.log(variances) @ degrees)[:, None]) / 2
        return np.asarray(np.logaddexp.reduce(logs) - math.log(len(_SIGNALS)))

    ordered = np.logaddexp(*map(factor, _DECAYS)) - math.log(len(_DECAYS))
    return np.array([ordered, factor(0)])
