"""Pseudo-observations, against lifelines."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import restricted_mean_survival_time

from islands.stats import survival

ROWS = 3000
random = np.random.default_rng(0)
AGE, ARM, ONES = random.normal(size=ROWS), random.integers(2, size=ROWS), np.ones(ROWS)
TRUE = random.exponential(20 * np.exp(0.5 * ARM - AGE))
ENDS = random.exponential(25 * np.exp(-AGE))
TIMES, CAME = np.minimum(TRUE, ENDS), TRUE <= ENDS


@pytest.mark.parametrize(("times", "close"), [(np.ceil(TIMES), 1e-4), (TIMES, 2e-3)])
def test_their_means_are_those_of_each_arms_kaplan_meier_curve(times, close):
    ours = survival.pseudo_observations(times, CAME, 15, np.empty((0, ROWS)), ARM, ONES)
    for own in ARM == 0, ARM == 1:
        curve = KaplanMeierFitter().fit(times[own], CAME[own])
        steps = curve.survival_function_.iloc[:, 0]
        area = steps.to_numpy() @ np.diff(np.append(steps.index, np.inf).clip(max=15))
        assert area == pytest.approx(restricted_mean_survival_time(curve, 15), 0.01)
        assert ours.time[own].mean() == pytest.approx(area, close)
        assert ours.event[own].mean() == pytest.approx(1 - curve.predict(15), close)


def test_without_censoring_they_are_the_times_themselves():
    times = np.ceil(TRUE)
    ours = survival.pseudo_observations(times, ONES > 0, 15, AGE[None], ARM, ONES)
    assert np.allclose(ours.time, times.clip(max=15)) and np.allclose(ours.event, times <= 15)


def test_censoring_that_follows_a_covariate_misleads_only_without_it():
    plain, adjusted = (
        survival.pseudo_observations(TIMES, CAME, 15, columns, ARM, ONES).event.mean()
        for columns in (np.empty((0, ROWS)), AGE[None])
    )
    assert plain + 0.03 < (TRUE <= 15).mean() == pytest.approx(adjusted, abs=0.012)


def test_coxs_regression():
    ends = TIMES.argsort().argsort()
    ours = survival._cox(ends, CAME, AGE[None], ARM, ONES, ROWS)
    rows = pd.DataFrame({"time": TIMES, "came": CAME, "age": AGE, "arm": ARM})
    theirs = CoxPHFitter().fit(rows, "time", "came", strata="arm").params_["age"]
    assert np.log(ours.relative) / AGE == pytest.approx(theirs, 0.005)
