"""Least squares: coefficients, residuals, leverage and standard errors, and partialling out.

A row stands for `counts` equal cases (frequency weights). Its `mass` is that count times any
sampling weight. No intercept is added: give a column of ones.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from islands.stats.arrays import Codes, Floats

COLLINEAR = 1e-10  # an eigenvalue of correlations, over the largest. Below it, columns repeat
_NEGLIGIBLE = 1e-9  # a singular value over the largest, below which a direction is only rounding
_NOTHING_NEW = 1e-8  # the same for the share of its length that a column keeps in `gram_schmidt`
_MOST_LEVERAGE = 0.95  # a row that has a column to itself has 1, and no leave-one-out residual


class LeastSquares:
    """Weighted regression on some columns. It is factored once, and then takes any responses.

    A response is [rows] or [responses, rows]. A column that repeats the others does no harm: it is
    left out of the rank, or else a `ridge` on the diagonal shares the coefficient out.
    """

    def __init__(self, columns: Floats, mass: Floats, counts: Codes, ridge: float = 0.0) -> None:
        self.columns, self.mass, self.counts = columns, mass, counts
        self._weighted = columns if (mass == 1).all() else columns * mass
        products = self._weighted @ columns.T
        # [columns, rank]: a square root of the inverse of X'WX.
        if ridge:
            self._root = np.linalg.inv(
                np.linalg.cholesky(products + ridge * np.eye(len(columns)))
            ).T
        else:
            self._root = root_of_pseudo_inverse(products)

    @property
    def df_resid(self) -> int:
        """The residual degrees of freedom."""
        return max(round(float(self.mass.sum())), 1) - int(self._root.shape[1])

    @property
    def weights(self) -> Floats:
        """[rows]: the sampling weight of one case."""
        return self.mass / self.counts

    @property
    def unscaled_covariance(self) -> Floats:
        """The inverse of X'WX. Times the noise's variance, it is the classical covariance."""
        return self._root @ self._root.T

    @property
    def orthonormal(self) -> Floats:
        """[rank, rows]: columns with the same span, which are orthonormal under the mass."""
        return self._root.T @ self.columns

    @property
    def leverage(self) -> Floats:
        """[rows]: the diagonal of the hat matrix, for one case."""
        return np.asarray((self.orthonormal**2).sum(axis=0) * self.weights)

    def coefficients(self, response: Floats) -> Floats:
        return response @ self._weighted.T @ self._root @ self._root.T

    def residuals(self, response: Floats) -> Floats:
        return response - self.coefficients(response) @ self.columns

    def loo_residuals(self, response: Floats) -> Floats:
        """The residual that each case would have, had the fit been made without it."""
        return self.residuals(response) / (1 - self.leverage.clip(max=_MOST_LEVERAGE))

    def influence(self, combinations: Floats, residuals: Floats) -> Floats:
        """[..., rows]: what one case adds to the error of some sums of the coefficients.

        `combinations` is [..., columns]. The `variance_of_sum` of this is the sandwich estimate:
        HC0 from plain residuals, HC3 from leave-one-out ones, and CR1 with clusters.
        """
        return combinations @ self._root @ self._root.T @ self.columns * self.weights * residuals

    def extra_sums_of_squares(self, response: Floats, groups: Sequence[Codes]) -> Floats:
        """For each group of columns, how much the squared residuals would grow without it."""
        coefficients, sums = self.coefficients(response), []
        for group in groups:
            covariance = self._root[group] @ self._root[group].T
            sums.append(coefficients[group] @ np.linalg.pinv(covariance) @ coefficients[group])
        return np.array(sums)


def root_of_pseudo_inverse(products: Floats) -> Floats:
    """It is taken from the correlations, so that a column's units cannot decide the rank."""
    lengths = np.sqrt(np.diag(products))
    lengths = np.where(lengths > 0, lengths, np.inf)  # a column of zeros gets a coefficient of 0
    values, vectors = np.linalg.eigh(products / np.outer(lengths, lengths))
    kept = values > COLLINEAR * values.max()
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]) / lengths[:, None])


def variance_of_sum(parts: Floats, counts: Codes, clusters: Codes | None = None) -> Floats:
    """Of parts [..., rows] that have a mean of 0, such as an estimate's `influence`.

    `clusters` numbers the rows from 0, in ascending order. Each cluster then varies as one, and the
    variance is raised by G / (G - 1) for G of them.
    """
    if clusters is None:
        return np.asarray(parts**2 @ counts)
    starts = np.flatnonzero(np.diff(clusters, prepend=-1))
    sums = np.add.reduceat(parts * counts, starts, axis=-1)
    return np.asarray((sums**2).sum(axis=-1) * (1 + 1 / max(clusters.max(), 1)))


def projection(columns: Floats, onto: Floats) -> Floats:
    """The fitted values of each column, in an unweighted regression on the columns of `onto`.

    Unlike `LeastSquares`, this does not rescale those. So one that an earlier step has reduced to
    rounding errors, as the within transform may, counts as nothing.
    """
    basis = scipy.linalg.orth(onto.T, _NEGLIGIBLE)
    return np.asarray(columns @ basis @ basis.T)


def partial_out(columns: Floats, nuisance: Floats) -> Floats:
    """The residuals of that regression, in which there may be no `nuisance` columns at all."""
    return columns - projection(columns, nuisance) if len(nuisance) else columns


def fit_each(responses: Floats, regressors: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The slopes and the residuals of many small regressions at once, in the responses' precision.

    Each of the [responses, rows] has its own regressors, which are [responses, columns, rows].
    """
    products = regressors @ regressors.mT + ridge * np.eye(regressors.shape[1])
    slopes = np.linalg.solve(products, regressors @ responses[..., None]).astype(responses.dtype)
    return slopes[..., 0], responses - (slopes.mT @ regressors)[:, 0]


def gram_schmidt(first: Floats, columns: Sequence[Floats]) -> list[Floats]:
    """Each column with `first` and those before it partialled out, and of length 1 or else 0."""
    done = [first / np.linalg.norm(first)]
    for column in columns:
        residual = column - sum((column @ each) * each for each in done)
        length = np.linalg.norm(residual)
        if length > _NOTHING_NEW * np.linalg.norm(column):
            done.append(residual / length)
        else:
            done.append(np.zeros_like(residual))
    return done[1:]
