"""How much more than usual each pair of variables must gain for an arc, in rows that are alike.

Chance ties two unrelated columns more closely if both resemble themselves in the same pairs of
rows. The factor is Bartlett's (1935) for a series, and Kish's design effect for groups.
"""

import numpy as np
import scipy

from islands.preparation.rows.whitening import Whitened
from islands.stats.panels import means_by, standardised
from islands.stats.selection import Stepwise
from islands.tables.columns import Codes, Floats

_MOST_ROWS, _MOST_LAGS, _MOST_REGRESSED = 20_000, 1000, 2000
_MARGIN, _SERIES_MARGIN = 1.2, 1.5  # since the factors are estimates, and so is a series' filter
_CLEARLY_UNEVEN = 10  # over the root of the rows, which is 3.5 standard errors
_NEIGHBOUR, _MOST_NEIGHBOURS = 12, 12  # a squared z, and a number


def inflation(columns: Floats, subjects: Codes, in_order: bool) -> Floats:
    """[columns, columns]: how many times more than usual a chance correlation varies."""
    columns, subjects = standardised(columns[:, :_MOST_ROWS]), subjects[:_MOST_ROWS]
    rows, sizes = len(subjects), np.bincount(subjects)
    if in_order:
        lags = min(int(2 * np.median(sizes[subjects])), sizes.max() - 1, rows // 2, _MOST_LAGS)
        spread = np.zeros((1 + len(columns), rows + lags * (subjects[-1] + 2)), np.float32)
        spread[:, np.arange(rows) + lags * subjects] = np.vstack([np.ones(rows), columns])
        sums = scipy.fft.irfft(abs(scipy.fft.rfft(spread)) ** 2)[:, 1 : lags + 1] * 2
    else:
        squares = means_by(columns, subjects) ** 2 @ sizes[subjects] - (columns**2).sum(axis=1)
        sums = np.append(sizes @ (sizes - 1), squares)[:, None]
    likeness = sums[1:] / np.sqrt(sums[0].clip(1) * rows)  # the first row counts pairs of rows
    return np.asarray((1 + likeness @ likeness.T).clip(1) * _unevenness(columns).clip(1))


def for_uneven_noise(columns: Floats, past: Codes) -> Floats | None:
    """Like factors for series whose noise swells and fades together, if any clearly do."""
    if len(columns) > _MOST_REGRESSED:
        return None
    left = _left_by_neighbours(standardised(columns[:, :_MOST_ROWS]), None, past | True, past)[0]
    factors = _unevenness(standardised(left))
    clear = (factors > 1 + _CLEARLY_UNEVEN / np.sqrt(left.shape[1])) & ~np.outer(past, past)
    np.fill_diagonal(clear, False)
    return np.where(clear, _MARGIN * factors, 1) if clear.any() else None


def _unevenness(columns: Floats) -> Floats:
    squares, products = (each @ each.T / columns.shape[1] for each in (columns**2, columns))
    return np.asarray(squares / (1 + 2 * products**2))


def with_prices(
    whitened: Whitened, fixed: Codes, subjects: Codes, in_order: bool, past: Codes
) -> tuple[Floats, Floats]:
    """The columns to score, and the factor on the price of each pair of them.

    Where the subjects' levels are out, a little of what the `fixed` columns say of those is put
    back. An arc from such a column then gains little, and its price is as much lower.
    """
    (columns, between, _), rows = whitened, len(subjects)
    left, levels = _left_by_neighbours(columns, between, ~fixed, past)
    own = (left,) if past.any() else (columns, left)  # given the past, rows are unlike each other
    factors = np.max([inflation(each, subjects, in_order) for each in own], axis=0)
    factors = (
        (_SERIES_MARGIN if in_order else _MARGIN) * rows / np.maximum(rows / factors - 1.5, 0.25)
    )
    if between is None or levels is None or not fixed.any():
        return columns, factors
    size = np.bincount(subjects)[subjects].mean()
    ratios = np.max(
        [
            size * b.var(axis=1) / w.var(axis=1).clip(1e-12)
            for w, b in ((columns, between), (left, levels))
        ],
        axis=0,
    ) * left.any(axis=1)
    ratios = np.where(left.var(axis=1) > 1e-9, ratios, 0)
    share, basis = 1 / max(ratios.max(), 1), scipy.linalg.orth(columns[fixed].T, 1e-9)
    own_factors = np.where(ratios > 0, (_MARGIN * share * ratios).clip(1e-3), _MARGIN * size)
    factors[np.ix_(fixed, ~fixed)] = own_factors[~fixed]
    factors[np.ix_(~fixed, fixed)] = own_factors[~fixed, None]
    return columns + np.sqrt(share) * between @ basis @ basis.T, factors


def _left_by_neighbours(
    columns: Floats, between: Floats | None, varying: Codes, past: Codes
) -> tuple[Floats, Floats | None]:
    """What a search would leave of each column. In that, rows may be more alike than before."""
    left, levels = columns.copy(), None if between is None else between.copy()
    stepwise = Stepwise(columns) if len(columns) <= _MOST_REGRESSED else None
    for column in np.flatnonzero(varying & ~past).tolist() if stepwise else ():
        assert stepwise is not None
        taken = stepwise.begin(column).grow(varying, _NEIGHBOUR, _MOST_NEIGHBOURS).taken
        left[column] -= (slopes := stepwise.slopes) @ columns[taken]
        if levels is not None and between is not None:
            levels[column] -= slopes @ between[taken]
    return left, levels


def for_gaps(gaps: Codes) -> Floats:
    """[columns, columns]: a like factor, since a gap's draw adds noise and no evidence."""
    seen = (~gaps).astype(np.float32)
    shares = (seen @ seen.T).clip(1) / gaps.shape[1]
    return np.asarray(1 / shares + 1 - shares)
