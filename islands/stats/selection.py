"""Forward selection of a regression's columns.

`ForwardSelection` works on the rows, which robust errors and leave-one-out errors need. `Stepwise`
takes the same steps on the correlations alone, so that it can regress each of thousands of columns
on the others, at a cost that does not grow with the rows.
"""

from functools import cache
from typing import Self

import numpy as np

from islands.stats.arrays import NO_VARIANCE, TINY, Codes, Floats
from islands.stats.least_squares import LeastSquares

_MOST_AT_ONCE = 4000  # columns whose correlations are all worked out together, which takes 128 MB
_LEAST_TOLERANCE = 1e-6  # a tolerance is found by subtraction, so a smaller one is not exact
_MOST_LEVERAGE = 0.999  # so that a row with a column to itself has a finite leave-one-out error


class ForwardSelection:
    """Responses with their residuals, and candidates that may be taken in one by one.

    Every column comes multiplied by the root of each row's mass, so that least squares is plain
    projection. The `basis` is orthonormal, and spans the columns that are in from the start.
    """

    def __init__(self, basis: Floats, responses: Floats, counts: Codes) -> None:
        self._basis, self._counts = basis, counts
        self._residuals = responses - responses @ basis.T @ basis
        self._candidates = np.empty((0, len(counts)))  # each had length 1 when it was offered
        self._tolerances = np.empty(0)  # the share of each one's squares that is outside the basis
        self._partialled = 0  # so many of the basis are partialled out of the candidates

    def offer(self, candidates: Floats) -> None:
        """They are numbered on from those that were offered before."""
        units = candidates / np.linalg.norm(candidates, axis=1, keepdims=True).clip(TINY)
        tolerances = (units**2).sum(axis=1) - ((units @ self._basis.T) ** 2).sum(axis=1)
        self._candidates = np.vstack([self._candidates, units])
        self._tolerances = np.append(self._tolerances, tolerances)
        self._partialled = 0

    def partial_r_squared(self) -> Floats:
        """[candidates]: the share of the squared residuals that each would explain."""
        tolerances = np.where(self._tolerances > _LEAST_TOLERANCE, self._tolerances, np.inf)
        explained = ((self._candidates @ self._residuals.T) ** 2).sum(axis=1) / tolerances
        return np.asarray(explained / max(float((self._residuals**2).sum()), TINY**2))

    def robust_squared_z(self) -> Floats:
        """[candidates]: for one response, a score test that allows for heteroskedasticity."""
        new = self._basis[self._partialled :]
        self._candidates -= self._candidates @ new.T @ new
        self._partialled = len(self._basis)
        [residuals], squares = self._residuals, self._candidates**2
        variances = np.maximum(squares @ (residuals**2 / self._counts), TINY**2)
        squared_z = (self._candidates @ residuals) ** 2 / variances
        return np.where(squares.sum(axis=1) > NO_VARIANCE, squared_z, 0)

    def take(self, candidate: int) -> None:
        self._move_to(*self._with(candidate))

    def take_if_it_predicts(self, candidate: int) -> bool:
        """Only if it lowers the leave-one-out error. Either way, it has no more to explain."""
        basis, residuals = self._with(candidate)
        self._tolerances[candidate] = 0
        if self._loo_error(basis, residuals) >= self._loo_error(self._basis, self._residuals):
            return False
        self._move_to(basis, residuals)
        return True

    def _with(self, candidate: int) -> tuple[Floats, Floats]:
        """The basis and the residuals that taking it in would give."""
        column = self._candidates[candidate]
        direction = column - self._basis @ column @ self._basis
        direction /= np.linalg.norm(direction)
        residuals = self._residuals - np.outer(self._residuals @ direction, direction)
        return np.vstack([self._basis, direction]), residuals

    def _move_to(self, basis: Floats, residuals: Floats) -> None:
        self._basis, self._residuals = basis, residuals
        self._tolerances -= (self._candidates @ basis[-1]) ** 2

    def _loo_error(self, basis: Floats, residuals: Floats) -> float:
        leverage = ((basis**2).sum(axis=0) / self._counts).clip(max=_MOST_LEVERAGE)
        return float(((residuals / (1 - leverage)) ** 2).sum())


def select_by_robust_z(
    base: Floats,
    candidates: Floats,
    response: Floats,
    mass: Floats,
    counts: Codes,
    least: float,
    most: int,
) -> list[int]:
    """Up to `most` candidates to add to the `base`, while the best has a squared z over `least`."""
    roots = np.sqrt(mass)
    basis = LeastSquares(base, mass, counts).orthonormal * roots
    selection = ForwardSelection(basis, response[None] * roots, counts)
    selection.offer(candidates * roots)
    taken: list[int] = []
    while len(taken) < min(most, len(candidates)):
        squared_z = selection.robust_squared_z()
        best = int(squared_z.argmax())
        if squared_z[best] <= least:
            break
        selection.take(best)
        taken.append(best)
    return taken


class Stepwise:
    """Regresses one column at a time on some of the others, which it takes in one by one.

    The columns must be centred. Each step adds a row to the Cholesky factor of their correlations.
    """

    def __init__(self, columns: Floats) -> None:
        self._rows = columns.shape[1]
        self._lengths = np.linalg.norm(columns, axis=1).clip(TINY)
        units = columns / self._lengths[:, None]
        self._varying = 1.0 * units.any(axis=1)
        if len(units) <= _MOST_AT_ONCE:
            self._correlations = (units @ units.T).__getitem__
        else:
            self._correlations = cache(lambda column: units @ units[column])

    def begin(self, response: int) -> Self:
        self.taken: list[int] = []
        self._response = response
        self._factor: list[Floats] = []
        # Each column's covariance with the response and its variance, given those that are taken.
        self._covariances = self._correlations(response).copy()
        self._variances = self._varying.copy()
        return self

    @property
    def squared_z(self) -> Floats:
        """For each column, the likelihood-ratio statistic of its slope if it were taken in next."""
        unexplained = self._variances[self._response]
        if unexplained <= NO_VARIANCE:
            return np.zeros(len(self._variances))
        shares = self._covariances**2 / np.maximum(self._variances * unexplained, NO_VARIANCE**2)
        shares[self._variances <= NO_VARIANCE] = 0
        shares[self._response] = 0
        df_resid = max(self._rows - len(self.taken) - 2, 0)
        return np.asarray(-df_resid * np.log1p(-shares.clip(max=1 - 1e-12)))

    def take(self, column: int) -> None:
        """Unless it repeats those that are taken."""
        if self._variances[column] <= NO_VARIANCE:
            return
        row = self._correlations(column) - sum(each[column] * each for each in self._factor)
        row /= np.sqrt(self._variances[column])
        self._covariances -= row * row[self._response]
        self._variances -= row**2
        self._factor.append(row)
        self.taken = [*self.taken, column]

    def grow(self, allowed: Codes, least: float, most: int) -> Self:
        """Takes in up to `most` of the `allowed`, while the best has a squared z above `least`."""
        for _ in range(most):
            squared_z = self.squared_z * allowed
            best = int(squared_z.argmax())
            if squared_z[best] <= least:
                break
            self.take(best)
        return self

    @property
    def slopes(self) -> Floats:
        """On the columns that it has `taken`."""
        factor = np.reshape(self._factor, (-1, len(self._lengths)))
        slopes = np.linalg.solve(factor[:, self.taken], factor[:, self._response])
        return np.asarray(slopes * self._lengths[self._response] / self._lengths[self.taken])
