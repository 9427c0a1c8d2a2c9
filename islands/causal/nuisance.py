"""What an effect is adjusted for where rows depend on each other, besides the rest of a row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from islands.preparation.columns import columns_of
from islands.preparation.rows.trend_and_season import find_trend_and_season
from islands.stats.arrays import standardised
from islands.stats.panels import forward_orthogonal_deviations, lagged_rows, within_transform
from islands.tables import Codes, Floats, Table

_ROWS_PER_LAGGED = 50  # for each further lag, and each lagged covariate, so that they cost little
_MOST_LAGS = 3  # beyond which they seldom say more, while each costs every subject a row


class NuisanceTerms(NamedTuple):
    columns: Floats  # trend, season and lagged covariates
    usable: Codes  # the rows that have those
    fixed_effects: bool  # whether only a subject's own rows are compared


def nuisance_terms(
    rows: Table, cause: int, target: int, origins: Sequence[int], own: Floats, adjusted: Floats
) -> NuisanceTerms:
    """`origins` are as in `Contrast`, and `own` holds the treatment and the outcome."""
    time_invariant = any(rows.variables[end].role == "fixed" for end in (cause, target))
    fixed_effects = rows.structure.levelled and not time_invariant
    subjects, steps, count = rows.structure.subjects, rows.structure.steps, len(rows.counts)
    time_terms = np.empty((0, count))
    if subjects is None or (steps is None and rows.structure.is_placed):
        return NuisanceTerms(time_terms, np.ones(count, bool), fixed_effects)
    if steps is not None:  # without a time, only the rows before are allowed for
        time_terms = find_trend_and_season(standardised(own), subjects, steps).columns(steps)
    if rows.lags and steps is not None:
        # What drove a lag may lie further back than its row reaches.
        lag = rows.variables[cause].lag
        far = [each for each in origins if rows.variables[each].lag + lag > rows.lags]
        values = np.nan_to_num(np.vstack([own[:0], *(columns_of(rows, each) for each in far)]))
        window = lagged_rows(subjects, steps, lag if far else 0)[-1:]
    else:
        lags = min(count // len(np.unique(subjects)) // _ROWS_PER_LAGGED + 1, _MOST_LAGS)
        values = np.vstack([own, adjusted[: count // _ROWS_PER_LAGGED]])
        window = lagged_rows(subjects, np.arange(count), lags)[1:]
    columns = np.vstack([time_terms, *(values[:, at] for at in window)])
    return NuisanceTerms(standardised(columns), window.min(axis=0) >= 0, fixed_effects)


def without_fixed_effects(rows: Table, columns: Floats) -> Floats:
    """With lags among the columns, the within transform would bias their slopes."""
    assert rows.structure.subjects is not None
    if rows.lags:
        return forward_orthogonal_deviations(columns, rows.structure.subjects)
    return within_transform(columns, rows.structure.subjects)
