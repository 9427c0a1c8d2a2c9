"""Each step of a forward selection, against a regression that statsmodels fits afresh."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from islands.stats import selection
from islands.stats.arrays import standardised
from islands.stats.selection import ForwardSelection, Stepwise, select_by_robust_z

ROWS = 200
ONES = np.ones(ROWS)
random = np.random.default_rng(0)
X = standardised(random.normal(size=(6, ROWS)) + 0.5 * random.normal(size=ROWS))
[Y] = standardised((2 * X[4] - X[1] + random.normal(size=ROWS) * (1 + abs(X[0])))[None])


def fitted(taken, response=Y):
    return sm.OLS(response, np.vstack([ONES, X[taken]]).T).fit()


def after_taking_one():
    forward = ForwardSelection(ONES[None] / ROWS**0.5, Y[None], ONES)
    forward.offer(X[:5])
    forward.take(4)
    forward.offer(X[5:])
    return forward


def test_partial_r_squared():
    expected = [1 - fitted([4, each]).ssr / fitted([4]).ssr for each in (0, 1, 2, 3, 5)]
    assert_allclose(after_taking_one().partial_r_squared(), np.insert(expected, 4, 0))


def test_the_robust_z_is_that_of_the_mean_product_of_two_residuals():
    products = [fitted([4]).resid * fitted([4], X[each]).resid for each in (0, 1, 2, 3, 5)]
    expected = [ROWS - sm.OLS(ONES, each).fit().ssr for each in products]
    assert_allclose(after_taking_one().robust_squared_z(), np.insert(expected, 4, 0))


@pytest.mark.parametrize("candidate", [0, 1, 2, 3, 5])
def test_a_candidate_predicts_if_it_lowers_press(candidate):
    before, after = (fitted(each).get_influence().ess_press for each in ([4], [4, candidate]))
    forward = after_taking_one()
    assert forward.take_if_it_predicts(candidate) == (after < before)
    assert forward.partial_r_squared()[candidate] == 0


def test_the_true_columns_are_selected_and_counts_are_repeated_rows():
    assert select_by_robust_z(ONES[None], X, Y, ONES, ONES, least=9, most=6) == [4, 1]
    assert select_by_robust_z(ONES[None], X, Y, ONES, ONES, least=9, most=1) == [4]
    assert select_by_robust_z(ONES[None], X[:0], Y, ONES, ONES, least=9, most=6) == []
    counts = np.random.default_rng(1).integers(1, 9, ROWS)
    ones = np.ones(counts.sum())
    repeated = select_by_robust_z(
        ones[None], X.repeat(counts, 1), Y.repeat(counts), ones, ones, 2, 6
    )
    assert select_by_robust_z(ONES[None], X, Y, 1.0 * counts, counts, 2, 6) == repeated


@pytest.mark.parametrize("at_once", [0, 100])
def test_stepwise_on_correlations(at_once, monkeypatch):
    monkeypatch.setattr(selection, "_MOST_AT_ONCE", at_once)
    stepwise = Stepwise(np.vstack([X, Y])).begin(6).grow(np.ones(7, bool), least=9, most=6)
    assert stepwise.taken == [4, 1]
    assert_allclose(stepwise.slopes, fitted([4, 1]).params[1:])
    for each in 0, 2, 3, 5:
        larger = fitted([4, 1, each])
        statistic = larger.compare_lr_test(fitted([4, 1]))[0]
        assert stepwise.squared_z[each] == pytest.approx(statistic * larger.df_resid / ROWS)
    assert not stepwise.squared_z[[1, 4, 6]].any()
