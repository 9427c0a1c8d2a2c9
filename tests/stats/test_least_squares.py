"""Least squares against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from islands.stats.least_squares import (
    LeastSquares,
    fit_each,
    gram_schmidt,
    partial_out,
    variance_of_sum,
)

ROWS = 120
ONES, EACH = np.ones(ROWS), np.eye(4)
random = np.random.default_rng(0)
X = np.vstack([ONES, random.normal(size=(3, ROWS)) * [[1], [1e3], [1e-2]]])
Y = X[1] + 50 * X[3] + random.normal(size=ROWS) * (1 + abs(X[1]))
WEIGHTS, COUNTS = random.uniform(0.5, 2, ROWS), random.integers(1, 4, ROWS)
CLUSTERS = np.arange(ROWS) // 6


@pytest.fixture(params=["plain", "weights", "counts", "both"])
def fits(request):
    """Ours, and that of statsmodels on rows that are repeated as often as they count."""
    weights = WEIGHTS if request.param in ("weights", "both") else ONES
    counts = COUNTS if request.param in ("counts", "both") else np.ones(ROWS, int)
    weights = weights / np.average(weights, weights=counts)
    model = sm.WLS(Y.repeat(counts), X.T.repeat(counts, axis=0), weights.repeat(counts))
    return LeastSquares(X, weights * counts, counts), model, counts


def test_coefficients_and_classical_errors(fits):
    ours, model, counts = fits
    theirs = model.fit()
    assert_allclose(ours.coefficients(Y), theirs.params)
    assert_allclose(ours.residuals(Y).repeat(counts), theirs.resid)
    assert_allclose(ours.unscaled_covariance * theirs.scale, theirs.cov_params())
    assert ours.df_resid == theirs.df_resid


def test_leverage_and_leave_one_out_residuals(fits):
    ours, model, counts = fits
    theirs = sm.OLS(model.wendog, model.wexog).fit().get_influence()
    assert_allclose(ours.leverage.repeat(counts), theirs.hat_matrix_diag)
    weighted = ours.loo_residuals(Y) * np.sqrt(ours.weights)
    assert_allclose(weighted.repeat(counts), theirs.resid_press)


@pytest.mark.parametrize("kind", ["HC0", "HC3"])
def test_robust_errors(fits, kind):
    ours, model, counts = fits
    residuals = ours.residuals(Y) if kind == "HC0" else ours.loo_residuals(Y)
    variances = variance_of_sum(ours.influence(EACH, residuals), counts)
    assert_allclose(np.sqrt(variances), model.fit(cov_type=kind).bse)


def test_clustered_errors(fits):
    ours, model, counts = fits
    asked = {"groups": CLUSTERS.repeat(counts), "use_correction": False}
    theirs = model.fit(cov_type="cluster", cov_kwds=asked)
    variances = variance_of_sum(ours.influence(EACH, ours.residuals(Y)), counts, CLUSTERS)
    assert_allclose(variances, theirs.bse**2 * 20 / 19)


def test_extra_sums_of_squares(fits):
    ours, model, _ = fits
    smaller = sm.WLS(model.endog, model.exog[:, :2], model.weights).fit()
    extra = ours.extra_sums_of_squares(Y, [np.array([2, 3])])
    assert_allclose(extra, smaller.ssr - model.fit().ssr)


def test_columns_that_repeat_or_are_zero_change_nothing():
    ours = LeastSquares(np.vstack([X[:2], 0 * ONES, X[2:], X[1] + X[2]]), ONES, ONES)
    assert_allclose(ours.residuals(Y), sm.OLS(Y, X.T).fit().resid)
    assert (ours.df_resid, ours.coefficients(Y)[2]) == (ROWS - 4, 0)


def test_a_ridge():
    theirs = sm.OLS(Y, X.T).fit_regularized(alpha=5 / ROWS, L1_wt=0)
    assert_allclose(LeastSquares(X, ONES, ONES, ridge=5).coefficients(Y), theirs.params)


def test_partialling_out_ignores_a_column_of_rounding_errors():
    nuisance = np.vstack([X, 1e-16 * np.sin(np.arange(ROWS))])
    assert_allclose(partial_out(Y[None], nuisance)[0], sm.OLS(Y, X.T).fit().resid)
    assert_allclose(partial_out(X, X[:0]), X)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_many_regressions_at_once(precision):
    cells = np.random.default_rng(1).normal(size=(5, 4, ROWS)).astype(precision)
    slopes, residuals = fit_each(cells[:, 0], cells[:, 1:], ridge=1e-9)
    assert residuals.dtype == precision
    for own, its_slopes, its_residuals in zip(cells.astype(float), slopes, residuals, strict=True):
        theirs = sm.OLS(own[0], own[1:].T).fit()
        assert_allclose(its_slopes, theirs.params, atol=1e-5)
        assert_allclose(its_residuals, theirs.resid, atol=1e-5)


def test_gram_schmidt():
    _, repeated, last = gram_schmidt(ONES, [X[1], 2 * X[1] + 1, Y])
    residuals = sm.OLS(Y, X[:2].T).fit().resid
    assert not repeated.any()
    assert_allclose(last, residuals / np.linalg.norm(residuals))
