"""Intervals of risks and ratios, against statsmodels and published figures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from islands.stats.intervals import (
    Interval,
    difference_of,
    fieller_interval,
    over_fillings,
    ratio_of,
    scaled,
    score_interval,
)

Z = 1.959964


def wilson(events, cases):
    risk = events / cases
    return score_interval(risk, risk * (1 - risk) / cases, cases, Z)


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (0, 10, 0, 20), (10, 10, 0, 20)])
def test_risks_and_their_difference(counts):
    one, other = wilson(*counts[:2]), wilson(*counts[2:])
    assert_allclose(one[1:], proportion_confint(*counts[:2], method="wilson"), atol=1e-6)
    theirs = confint_proportions_2indep(*counts, method="newcomb")
    assert_allclose(difference_of(one, other, 0)[1:], theirs, atol=1e-6)


@pytest.mark.parametrize("correlation", [0, 0.4])
def test_at_the_ends_of_a_ratio_the_difference_just_reaches_zero(correlation):
    after, before = wilson(7, 34), wilson(2, 34)
    _, low, high = ratio_of(after, before, correlation)
    assert difference_of(after, scaled(before, low), correlation).low == pytest.approx(0)
    assert difference_of(after, scaled(before, high), correlation).high == pytest.approx(0)


def test_a_ratio_with_no_event_on_top_still_has_an_upper_end():
    ratio = ratio_of(wilson(0, 60), wilson(17, 840), 0)
    assert ratio[:2] == (0, 0) and 2 < ratio.high < 4


def test_fiellers_interval_has_no_ends_if_the_denominator_may_be_zero():
    assert_allclose(fieller_interval(np.array([6.0, 2]), np.diag([1.0, 0]), 2), [3, 2, 4])
    assert fieller_interval(np.array([6.0, 2]), np.eye(2), 2.5) == (3, -np.inf, np.inf)


def test_fillings_that_agree_change_nothing_and_others_widen():
    same = Interval(1, 0, 3)
    assert_allclose(over_fillings([same] * 3, 0.9), same)
    pooled = over_fillings([Interval(0, -1, 2), Interval(2, 1, 4)], 0.9)
    assert pooled.effect == 1 and pooled.low < 0 and pooled.high > 3
