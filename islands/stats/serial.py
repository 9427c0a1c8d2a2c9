"""Regression in one series, whose noise may wander as well as jitter."""

from itertools import product
from typing import NamedTuple

import numpy as np

from islands.stats.arrays import TINY, Codes, Floats
from islands.stats.least_squares import LeastSquares

_MEMORIES = 10  # that are tried, from one step to the whole series
_WANDERING = 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0  # the shares of the variance that are tried
_WHITE = 0.2  # the prior chance that nothing wanders


class Noise(NamedTuple):
    """ARMA(1, 1) with variance 1: a share of it is autoregressive, and the rest is white."""

    share: Floats  # [kinds]
    autocorrelation: Floats  # [kinds]: of that share, from one step to the next


class Fits(NamedTuple):
    """Of some sums of the coefficients, under each kind of noise."""

    values: Floats  # [kinds, sums]
    variances: Floats  # [kinds, sums]
    log_likelihoods: Floats  # [kinds]: restricted ones (REML)
    df_resid: int


def generalised_least_squares(
    columns: Floats, response: Floats, steps: Codes, combinations: Floats, noise: Noise
) -> Fits:
    """A Kalman filter whitens all the columns, under every kind of noise at once."""
    plain = LeastSquares(columns, np.ones(len(steps)), np.ones(len(steps)))
    basis = plain.orthonormal
    combinations = combinations @ plain.coefficients(basis).T
    cells = np.vstack([basis, response - response @ basis.T @ basis]).T
    state, doubt = np.zeros((len(noise.share), len(basis) + 1)), noise.share
    products, log_determinants = np.zeros((*state.shape, state.shape[1])), 0.0
    for row, gap in zip(cells, np.diff(steps, prepend=steps[0]), strict=True):
        kept = noise.autocorrelation**gap
        state, doubt = state * kept[:, None], noise.share + kept**2 * (doubt - noise.share)
        surprise, variance = row - state, doubt + 1 - noise.share
        products += surprise[:, :, None] * (surprise / variance[:, None])[:, None]
        log_determinants += np.log(variance)
        state += surprise * (doubt / variance)[:, None]
        doubt = doubt * (1 - doubt / variance)
    inverses = np.linalg.inv(products[:, :-1, :-1])
    slopes = np.einsum("kab,kb->ka", inverses, products[:, :-1, -1])
    squares = (products[:, -1, -1] - (slopes * products[:, :-1, -1]).sum(axis=1)).clip(TINY)
    unscaled = np.einsum("sa,kab,sb->ks", combinations, inverses, combinations)
    fit = plain.df_resid * np.log(squares) + log_determinants - np.linalg.slogdet(inverses)[1]
    values = (slopes + basis @ response) @ combinations.T
    return Fits(values, unscaled * squares[:, None] / plain.df_resid, -fit / 2, plain.df_resid)


def averaged_over_noise(
    columns: Floats, response: Floats, steps: Codes, combinations: Floats
) -> tuple[Floats, Floats, int]:
    """The sums, their variances and the degrees of freedom.

    A short series hardly shows how far its noise wanders, so each kind counts by its likelihood.
    """
    memories = np.exp(-1 / np.geomspace(1, np.ptp(steps), _MEMORIES))
    kinds = [(0.0, 0.0), *product(_WANDERING, memories)]
    fits = generalised_least_squares(
        columns, response, steps, combinations, Noise(*np.transpose(kinds))
    )
    priors = np.append(_WHITE, np.full(len(kinds) - 1, (1 - _WHITE) / (len(kinds) - 1)))
    weights = priors * np.exp(fits.log_likelihoods - fits.log_likelihoods.max())
    values = np.average(fits.values, 0, weights)
    return (
        values,
        np.average(fits.variances + (fits.values - values) ** 2, 0, weights),
        fits.df_resid,
    )
