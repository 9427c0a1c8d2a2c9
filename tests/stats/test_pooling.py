"""Rubin's rule against statsmodels, and a mixture's quantiles against scipy."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.imputation.mice import MICE

from islands.stats.pooling import mixture_quantiles, rubins_rule


def test_rubins_rule():
    random = np.random.default_rng(0)
    fits = [sm.OLS(random.normal(size=30), random.normal(size=(30, 2))).fit() for _ in range(5)]
    mice = MICE("y ~ x1 + x2", sm.OLS, SimpleNamespace())
    mice.results_list, mice.exog_names, mice.endog_names = fits, ["x1", "x2"], "y"
    theirs = mice.combine()
    estimates, errors = np.array([(fit.params, fit.bse) for fit in fits]).swapaxes(0, 1)
    assert_allclose(rubins_rule(estimates, errors), (theirs.params, theirs.bse))
    assert_allclose(rubins_rule(estimates[:1], errors[:1]), (estimates[0], errors[0]))


@pytest.mark.parametrize("level", [0.05, 0.5, 0.9])
def test_quantiles_of_mixtures(level):
    mixtures, weights = np.array([0, 0, 0, 1]), np.array([0.2, 0.5, 0.3, 1])
    means, sds = np.array([-3.0, 0, 8, 2]), np.array([1, 0.1, 4, 3])
    ours = mixture_quantiles(level, mixtures, weights, means, sds, halvings=50)
    below = weights * scipy.stats.norm.cdf(ours[mixtures], means, sds)
    assert_allclose(np.bincount(mixtures, below), level)


def test_a_quantile_may_be_a_point_mass():
    means, sds = np.array([0.0, 0, 0, 5]), np.array([0.0, 0, 0, 1])
    [ours] = mixture_quantiles(0.7, np.zeros(4, int), np.ones(4), means, sds, halvings=60)
    assert ours == pytest.approx(0, abs=1e-12)
