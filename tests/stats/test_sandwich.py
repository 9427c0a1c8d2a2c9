"""Robust errors in small samples, against statsmodels and the formulas written out in full."""

import numpy as np
import pytest
import scipy
import statsmodels.api as sm
from numpy.testing import assert_allclose

from islands.stats.least_squares import LeastSquares
from islands.stats.sandwich import sandwich

random = np.random.default_rng(0)
CLUSTERS = np.arange(7).repeat([3, 9, 4, 12, 6, 2, 4])
ONES = np.ones(len(CLUSTERS))
X = np.array([ONES, CLUSTERS % 2, random.normal(size=len(ONES))])
Y = X[1] + random.normal(size=7)[CLUSTERS] + random.normal(size=len(ONES)) * (1 + abs(X[2]))
WEIGHTS, COUNTS = random.uniform(0.5, 2, len(ONES)), random.integers(1, 4, len(ONES))


def errors_of(columns, clusters=None, weights=ONES, counts=ONES):
    fit = LeastSquares(columns, weights * counts, counts)
    return sandwich(fit, np.eye(len(columns)), fit.residuals(Y), clusters)


def test_without_clusters_it_is_hc2_of_the_repeated_rows():
    ours = errors_of(X, None, WEIGHTS, COUNTS)
    theirs = sm.WLS(Y.repeat(COUNTS), X.T.repeat(COUNTS, 0), WEIGHTS.repeat(COUNTS)).fit()
    assert_allclose(ours.scores @ ours.scores.T, theirs.get_robustcov_results("HC2").cov_params())


@pytest.mark.parametrize("clusters", [CLUSTERS, np.arange(len(ONES)), None])
def test_it_is_bell_and_mccaffreys(clusters):
    ours, groups = errors_of(X, clusters), np.arange(len(ONES)) if clusters is None else clusters
    weights = np.linalg.pinv(X.T)
    residual_maker, columns = np.eye(len(ONES)) - X.T @ weights, []
    for own in np.equal.outer(np.unique(groups), groups):
        root = scipy.linalg.fractional_matrix_power(residual_maker[np.ix_(own, own)], -0.5).real
        columns.append(residual_maker[:, own] @ root @ weights[1, own])
    eigenvalues = np.linalg.eigvalsh(np.array(columns) @ np.transpose(columns))
    assert_allclose(ours.scores[1] @ ours.scores[1], ((np.array(columns) @ Y) ** 2).sum())
    assert_allclose(ours.df[1], eigenvalues.sum() ** 2 / (eigenvalues**2).sum())


def test_one_treated_cluster_gets_the_pooled_t_test_of_the_clusters_means():
    clusters = np.arange(len(ONES)) // 5
    ours = errors_of(np.array([ONES, clusters == 0]), clusters)
    theirs = sm.OLS(Y.reshape(8, 5).mean(axis=1), np.c_[np.ones(8), np.arange(8) == 0]).fit()
    assert_allclose([np.linalg.norm(ours.scores[1]), ours.df[1]], [theirs.bse[1], 6])
