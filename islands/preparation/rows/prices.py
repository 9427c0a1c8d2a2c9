"""The factors on the price of an arc, in rows that depend on each other.

Chance ties two unrelated columns more closely if both resemble themselves in the same pairs of
rows. So their arc must gain more, by as much as the variance of their correlation is inflated. That
factor is Bartlett's (1935) for a series, and Kish's design effect for groups. The usual price,
which it multiplies, is `arc_price` in the score's settings.
"""

import numpy as np
import scipy

from islands.preparation.rows.whitening import Whitened
from islands.stats.arrays import NO_VARIANCE, Codes, Floats, standardised
from islands.stats.least_squares import projection
from islands.stats.panels import group_means
from islands.stats.selection import Stepwise
from islands.tables.table import Table

_MOST_ROWS = 20_000  # that a factor is estimated from, which bounds the cost
_MOST_LAGS = 1000  # whose autocorrelations are summed. Further ones would mostly add noise
_MOST_REGRESSED = 2000  # columns. In a wider table, none is regressed on its neighbours
_MARGIN = 1.2  # on a factor, since that is an estimate
_SERIES_MARGIN = 1.5  # the same in a series, whose autoregression is an estimate too
_CLEARLY_UNEVEN = 10  # over the root of the rows, which is 3.5 standard errors
_NEIGHBOUR = 12  # the squared z at which a search would take a column as a parent
MOST_PARENTS = 12  # of a regression that stands in for the search, which bounds the cost
_STEPS_PER_DOUBLING = 16  # to which factors are rounded, so that they are the same on any host


def with_price_factors(table: Table, factors: Floats | None) -> Table:
    """`factors` are for each pair of its columns. Two variables get the greatest of theirs."""
    if factors is None:
        return table
    starts = table.widths.cumsum() - table.widths
    factors = np.maximum.reduceat(np.maximum.reduceat(factors, starts), starts, axis=1)
    steps = (_STEPS_PER_DOUBLING * np.log2(np.maximum(factors, factors.T))).round()
    return table.with_structure(
        price_factors=np.exp2(steps / _STEPS_PER_DOUBLING).astype(np.float32)
    )


def variance_inflation(columns: Floats, subjects: Codes, in_order: bool) -> Floats:
    """[columns, columns]: how many times more than usual a chance correlation varies."""
    columns, subjects = standardised(columns[:, :_MOST_ROWS]), subjects[:_MOST_ROWS]
    rows, sizes = len(subjects), np.bincount(subjects)
    if in_order:  # the autocovariances at each lag, with zeros between one subject and the next
        lags = min(int(2 * np.median(sizes[subjects])), sizes.max() - 1, rows // 2, _MOST_LAGS)
        spread = np.zeros((1 + len(columns), rows + lags * (subjects[-1] + 2)), np.float32)
        spread[:, np.arange(rows) + lags * subjects] = np.vstack([np.ones(rows), columns])
        sums = scipy.fft.irfft(abs(scipy.fft.rfft(spread)) ** 2)[:, 1 : lags + 1] * 2
    else:  # the intraclass covariance
        squares = group_means(columns, subjects) ** 2 @ sizes[subjects] - (columns**2).sum(axis=1)
        sums = np.append(sizes @ (sizes - 1), squares)[:, None]
    likeness = sums[1:] / np.sqrt(sums[0].clip(1) * rows)  # the first row counts pairs of rows
    return np.asarray((1 + likeness @ likeness.T).clip(1) * _heteroskedasticity(columns).clip(1))


def factors_for_heteroskedasticity(columns: Floats, past: Codes) -> Floats | None:
    """For series whose noise swells and fades together, if any clearly do."""
    if len(columns) > _MOST_REGRESSED:
        return None
    every = np.ones(len(columns), bool)
    residuals, _ = _given_neighbours(standardised(columns[:, :_MOST_ROWS]), None, every, past)
    factors = _heteroskedasticity(standardised(residuals))
    clear = (factors > 1 + _CLEARLY_UNEVEN / np.sqrt(residuals.shape[1])) & ~np.outer(past, past)
    np.fill_diagonal(clear, False)
    return np.where(clear, _MARGIN * factors, 1) if clear.any() else None


def factors_for_gaps(gaps: Codes) -> Floats:
    """[variables, variables]: since a gap's draw adds noise and no evidence."""
    seen = (~gaps).astype(np.float32)
    shares = (seen @ seen.T).clip(1) / gaps.shape[1]
    return np.asarray(1 / shares + 1 - shares)


def columns_and_factors(
    whitened: Whitened, time_invariant: Codes, subjects: Codes, in_order: bool, past: Codes
) -> tuple[Floats, Floats]:
    """The columns to score, and the factor on the price of each pair of them.

    Where fixed effects are out, a little of what the `time_invariant` columns say of those is put
    back. An arc from such a column then gains little, and its price is as much lower.
    """
    columns, between, varying = whitened.within, whitened.between, ~time_invariant
    residuals, between_residuals = _given_neighbours(columns, between, varying, past)
    factors = variance_inflation(residuals, subjects, in_order)
    if not past.any():  # given the past, only the residuals need be unlike from row to row
        factors = np.maximum(factors, variance_inflation(columns, subjects, in_order))
    rows, margin = len(subjects), _SERIES_MARGIN if in_order else _MARGIN
    effective_rows = np.maximum(rows / factors - 1.5, 0.25)  # less what a fit uses up of them
    factors = margin * rows / effective_rows
    if between is None or between_residuals is None or not time_invariant.any():
        return columns, factors

    size = np.bincount(subjects)[subjects].mean()
    ratios = np.maximum(
        size * between.var(axis=1) / columns.var(axis=1).clip(1e-12),
        size * between_residuals.var(axis=1) / residuals.var(axis=1).clip(1e-12),
    )
    ratios = np.where(residuals.var(axis=1) > NO_VARIANCE, ratios, 0)
    share = 1 / max(ratios.max(), 1)
    own_factors = np.where(ratios > 0, (_MARGIN * share * ratios).clip(1e-3), _MARGIN * size)
    factors[np.ix_(time_invariant, varying)] = own_factors[varying]
    factors[np.ix_(varying, time_invariant)] = own_factors[varying, None]
    return columns + projection(np.sqrt(share) * between, columns[time_invariant]), factors


def _heteroskedasticity(columns: Floats) -> Floats:
    """[columns, columns]: the mean product of two squares, over that of normal variables."""
    squares, products = (each @ each.T / columns.shape[1] for each in (columns**2, columns))
    return np.asarray(squares / (1 + 2 * products**2))


def _given_neighbours(
    columns: Floats, between: Floats | None, varying: Codes, past: Codes
) -> tuple[Floats, Floats | None]:
    """The residuals that a search would leave, in which rows may be more alike than before.

    The same slopes are applied to any columns `between` the subjects.
    """
    if len(columns) > _MOST_REGRESSED:
        return columns, between
    residuals, between_residuals = columns.copy(), None if between is None else between.copy()
    stepwise = Stepwise(columns)
    for column in np.flatnonzero(varying & ~past).tolist():
        stepwise.begin(column).grow(varying, _NEIGHBOUR, MOST_PARENTS)
        slopes, taken = stepwise.slopes, stepwise.taken
        residuals[column] -= slopes @ columns[taken]
        if between is not None and between_residuals is not None:
            between_residuals[column] -= slopes @ between[taken]
    return residuals, between_residuals
