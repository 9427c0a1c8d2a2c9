"""Rank transforms and bases for curves, against scipy and statsmodels."""

import numpy as np
import pandas as pd
import scipy
from numpy.testing import assert_allclose
from statsmodels.distributions import ECDF
from statsmodels.tsa.deterministic import Fourier

from islands.stats import curves, ranks

random = np.random.default_rng(0)
VALUES, COUNTS = random.poisson(3, 80).astype(float), random.integers(1, 4, 80)
REPEATED = VALUES.repeat(COUNTS)
MID_RANKS = (scipy.stats.rankdata(REPEATED) - 0.5) / len(REPEATED)


def test_normal_scores_are_rankits():
    ours = ranks.normal_scores(VALUES, COUNTS)
    assert_allclose(ours.repeat(COUNTS), scipy.stats.norm.ppf(MID_RANKS))


def test_expected_normal_scores_are_means_of_truncated_normals():
    ends = (scipy.stats.norm.ppf(ECDF(REPEATED, side)(VALUES)) for side in ("left", "right"))
    assert_allclose(ranks.expected_normal_scores(VALUES, COUNTS), scipy.stats.truncnorm.mean(*ends))


def test_a_curve_makes_skewed_values_normal_and_can_be_undone():
    normal = np.random.default_rng(1).normal(size=2000)
    curve = ranks.Curve.fitted(np.exp(normal), np.ones(2000))
    assert np.corrcoef(curve.at(np.exp(normal)), normal)[0, 1] > 0.995
    far = np.array([-5.0, 1.0, 1e4])
    assert_allclose(curve.inverse().at(curve.at(far)), far)


def test_rank_polynomials_are_legendres():
    theirs = [scipy.special.eval_legendre(degree, 2 * MID_RANKS - 1) for degree in (2, 3, 4)]
    assert_allclose(curves.rank_polynomials(VALUES, COUNTS, 3).repeat(COUNTS, 1), theirs)


def test_harmonics_are_fourier_terms():
    theirs = Fourier(period=12, order=2).in_sample(pd.RangeIndex(30))
    assert_allclose(curves.harmonics(np.arange(30), [12, 6]), theirs.T, atol=1e-12)


def test_the_other_bases():
    assert curves.quadratic_terms(np.array([[2.0], [3.0]])).tolist() == [[4], [6], [9]]
    assert curves.quadratic_terms(np.empty((0, 5))).shape == (0, 5)
    assert curves.hinge(np.arange(4), 1).tolist() == [0, 0, 1, 2]


def test_a_natural_spline_spans_what_scipy_interpolates():
    knots, values = np.array([1.0, 2, 4, 9]), np.linspace(1, 9, 50)
    theirs = scipy.interpolate.CubicSpline(knots, [3, -1, 2, 5], bc_type="natural")(values)
    basis = np.vstack([np.ones(50), curves.natural_spline(values, knots)]).T
    assert np.allclose(basis @ np.linalg.lstsq(basis, theirs)[0], theirs)
    assert np.allclose(np.diff(curves.natural_spline(np.arange(9.0, 20), knots), 2), 0)
