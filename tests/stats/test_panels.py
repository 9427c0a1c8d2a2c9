"""Fixed effects and lags against statsmodels."""

import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.oneway import anova_oneway
from statsmodels.tsa.tsatools import lagmat

from islands.stats import panels
from islands.stats.arrays import indicators, standardised

random = np.random.default_rng(0)
SUBJECTS = np.arange(12).repeat(random.integers(3, 9, 12))
X, Y = random.normal(size=(2, len(SUBJECTS))) + 0.5 * random.normal(size=12)[SUBJECTS]
DUMMIES = indicators(SUBJECTS, range(12))


def short_series(subjects=3000, steps=6, slope=0.5):
    """The present and the past of autoregressions with fixed effects, and their places."""
    cells = np.random.default_rng(1).normal(size=(subjects, 50))
    for step in range(1, 50):
        cells[:, step] += slope * cells[:, step - 1]
    cells += np.random.default_rng(2).normal(size=(subjects, 1))
    present, past = cells[:, -steps:].reshape(1, -1), cells[:, -steps - 1 : -1].reshape(1, -1)
    return present, past, *np.divmod(np.arange(subjects * steps), steps)


def test_fixed_effects_are_a_dummy_for_each_group_in_any_order():
    theirs = sm.OLS(Y, np.vstack([DUMMIES, X]).T).fit()
    order = np.random.default_rng(1).permutation(len(Y))
    [ours] = panels.partial_out_fixed_effects(Y[None, order], SUBJECTS[order], X[None, order])
    assert_allclose(ours, theirs.resid[order])
    [ours] = panels.partial_out_fixed_effects(Y[None], None, X[None])
    assert_allclose(ours, sm.OLS(Y, sm.add_constant(X)).fit().resid)


def test_a_time_invariant_column_becomes_exactly_zero():
    assert not panels.partial_out_fixed_effects(np.sin(SUBJECTS)[None], SUBJECTS).any()


def test_the_f_test():
    [p], [within] = panels.fixed_effects_test(Y[None], SUBJECTS)
    assert_allclose(p, anova_oneway(Y, SUBJECTS, use_var="equal").pvalue)
    assert_allclose(within, sm.OLS(Y, DUMMIES.T).fit().scale)


def test_the_correction_undoes_the_bias_of_short_series():
    present, past, subjects, steps = short_series()
    now, before = (panels.within_transform(each, subjects) for each in (present, past))
    assert sm.OLS(now[0], before[0]).fit().params[0] < 0.3
    assert_allclose(
        panels.correct_nickell_bias(now, before, subjects, steps).slopes, 0.5, atol=0.03
    )


def test_two_way_effects_are_those_of_dummies_on_the_rows_that_are_used():
    steps = np.arange(len(Y)) - np.searchsorted(SUBJECTS, SUBJECTS)
    used = (np.arange(len(Y)) % 5 > 0) | (steps < 2) | (steps == steps.max())
    steps = np.minimum(steps, 3)
    design = np.vstack([DUMMIES, np.equal.outer([1, 2, 3], steps)]).T
    theirs = sm.OLS(Y[used], design[used]).fit().predict(design)
    assert_allclose(
        np.add(*panels.two_way_effects(Y[None], SUBJECTS, steps, used))[0], theirs, 1e-6
    )


def test_the_first_switches_of_a_treatment_that_changes_one_way():
    subjects, steps = np.divmod(np.arange(9), 3)
    treatment = np.array([1.0, 1, 0, 0, 0, 0, 1, 1, 1])
    starts, rises = panels.first_switches(treatment, subjects, steps)
    assert (starts.tolist(), rises) == ([2, 0, 3], False)
    treatment[4] = 1
    assert panels.first_switches(treatment, subjects, steps) is None


def test_lags_and_autocorrelations_of_one_series():
    one, steps = np.zeros(len(Y), int), np.arange(len(Y))
    window = panels.complete_lagged_rows(one, steps, 3)
    assert_allclose(Y[window].T, lagmat(Y, 3, trim="both", original="in"))
    ours = [panels.autocorrelations(standardised(Y[None]), one, lag)[0][0] for lag in (1, 2, 3)]
    assert_allclose(ours, sm.tsa.acf(Y, adjusted=True, nlags=3)[1:])


def test_no_lag_crosses_a_subject_or_a_missing_step():
    subjects, steps = np.array([0, 0, 0, 1, 1]), np.array([0, 1, 3, 4, 5])
    assert panels.lagged_rows(subjects, steps, 1)[1].tolist() == [-1, 0, -1, -1, 3]
    means, counts = panels.earlier_means(np.array([[1.0, 3, 5, 7, 9]]), subjects)
    assert (means.tolist(), counts.tolist()) == ([[0, 1, 2, 0, 7]], [0, 1, 2, 0, 1])
    filled = panels.interpolated(np.array([[1, np.nan, 5, np.nan, np.nan]]), subjects)
    assert filled.tolist() == [[1, 3, 5, 0, 0]]
