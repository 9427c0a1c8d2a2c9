"""Regression with wandering noise, against statsmodels."""

import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose

from islands.stats.serial import Noise, generalised_least_squares


def test_the_filter_is_generalised_least_squares_even_with_missing_steps():
    random = np.random.default_rng(0)
    steps = np.sort(random.choice(80, 60, replace=False))
    columns, response = np.array([np.ones(60), steps, steps > 40]), random.normal(size=60).cumsum()
    noise = Noise(np.array([0, 0.5, 1]), np.array([0, 0.9, 0.6]))
    ours, restricted = generalised_least_squares(columns, response, steps, np.eye(3), noise), []
    for kind, (share, memory) in enumerate(zip(*noise, strict=True)):
        covariance = share * memory ** abs(steps - steps[:, None]) + (1 - share) * np.eye(60)
        theirs = sm.GLS(response, columns.T, covariance).fit()
        assert_allclose([ours.values[kind], ours.variances[kind]], [theirs.params, theirs.bse**2])
        determinants = np.linalg.det(covariance) / np.linalg.det(theirs.normalized_cov_params)
        restricted.append(-(57 * np.log(theirs.ssr) + np.log(determinants)) / 2)
    assert_allclose(np.diff(ours.log_likelihoods), np.diff(restricted))
