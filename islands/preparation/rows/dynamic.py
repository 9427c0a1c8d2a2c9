"""A table for a dynamic network: its lags, how many of them, and the columns that are scored."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from islands.errors import InputError
from islands.preparation.columns import all_columns
from islands.preparation.rows.alike import with_whitened
from islands.preparation.rows.lagged_variables import dynamic_variables, with_spans
from islands.preparation.rows.prices import (
    MOST_PARENTS,
    columns_and_factors,
    factors_for_heteroskedasticity,
    with_price_factors,
)
from islands.preparation.rows.trend_and_season import TrendAndSeason, find_trend_and_season
from islands.preparation.rows.whitening import Whitened, imputed
from islands.settings.aims import MOST_PAIRED
from islands.stats.panels import (
    complete_lagged_rows,
    correct_nickell_bias,
    earlier_means,
    group_means,
    interpolated,
    partial_out_fixed_effects,
)
from islands.stats.selection import Stepwise
from islands.tables.columns import Codes, Floats
from islands.tables.lags import Places, lagged_cells
from islands.tables.limits import MAX_LINEAR_COLUMNS, check_cells, check_limit
from islands.tables.table import Table
from islands.tables.variable import Variable

_DEEPEST = 12  # the lag that `lags="auto"` may reach, which is a year of months
_ROWS_PER_LAG = 25  # that it needs to try one more
_LEAST_KEPT = 0.5  # the share of the rows that must have all the lags that it tries
_MOST_ASKED = 100  # columns that decide the depth and the fixed effects, which bounds the cost
_MOST_CELLS = 20_000_000  # of the columns with all the lags that are tried, which is 160 MB
_LEAST_ROWS = 5  # that have their past. Fewer mean a mistake in the settings
_SHORT_SERIES = 7  # over the steps of a subject: how much more slopes vary with fixed effects


class _Series:
    """The columns of a table's series, and what can be told of them before any search."""

    def __init__(self, table: Table, may_regress: bool) -> None:
        assert table.structure.subjects is not None
        assert table.structure.steps is not None
        self.subjects, self.steps, self._may_regress = (
            table.structure.subjects,
            table.structure.steps,
            may_regress,
        )
        columns, owners = all_columns(table)
        varying = np.array([not variable.role for variable in table.variables])[owners]
        self.gaps, columns = np.isnan(columns[varying]), interpolated(columns, self.subjects)
        self.columns, self.owners = columns[varying], owners[varying]
        self.time_invariant = group_means(columns[~varying], self.subjects)
        self.time_invariant_owners = owners[~varying]
        found = find_trend_and_season(self.columns, self.subjects, self.steps)
        if not may_regress:
            found = TrendAndSeason(found.clock, [[] for _ in self.owners], False)
        self.trend_and_season = found
        self._asked = range(0, len(self.columns), math.ceil(len(self.columns) / _MOST_ASKED))

    def window(self, lags: int) -> Codes:
        """[lags + 1, rows]: each row that has all its lags, and those."""
        return complete_lagged_rows(self.subjects, self.steps, lags)

    def whitened(self, window: Codes, fixed_effects: bool) -> Whitened:
        """The present's columns, and then those of each lag."""
        rows, count = window[0], len(self.columns)
        subjects, steps = self.subjects[rows], self.steps[rows]
        time_terms = self.trend_and_season.columns(steps)
        columns = np.vstack([self.columns[:, at] for at in window])
        within = partial_out_fixed_effects(columns, subjects if fixed_effects else None, time_terms)
        within = imputed(within, np.vstack([self.gaps[:, at] for at in window]))
        if not fixed_effects:
            return Whitened(within)
        corrected = correct_nickell_bias(within[:count], within[count:], subjects, steps)
        within[:count] = corrected.present
        between = group_means(partial_out_fixed_effects(columns, None, time_terms), subjects)
        between[:count] -= corrected.slopes @ between[count:]
        between[count:] = 0
        return Whitened(within, between, corrected.variance_inflation)

    def needs_fixed_effects(self, window: Codes) -> bool:
        """Whether the mean of a subject's earlier rows says more of a column than its lags do."""
        if not (self._may_regress and self.subjects[-1]):
            return False
        rows, count = window[0], len(self.columns)
        means = earlier_means(self.columns, self.subjects)[0][:, rows]
        others = np.vstack([self.time_invariant[:, rows], means])
        time_terms = self.trend_and_season.columns(self.steps[rows])
        others = partial_out_fixed_effects(others, None, time_terms)
        columns = np.vstack([self.whitened(window, fixed_effects=False).within, others])
        stepwise, places, first_mean = (
            Stepwise(columns),
            np.arange(len(columns)),
            len(columns) - count,
        )
        allowed = (places >= count) & (places < first_mean)
        chance = 2 * math.log(count)  # about the greatest squared z of so many unrelated columns
        for column in self._asked:
            stepwise.begin(column).take(count + column)
            stepwise.grow(allowed, chance + 4, MOST_PARENTS)
            if stepwise.squared_z[first_mean + column] > chance + 9:
                return True
        return False

    def depth(self) -> int:
        """The deepest lag that says more of some column than all the nearer lags do."""
        rows, count = len(self.steps), len(self.columns)
        usual = int(np.median(np.bincount(self.subjects)[self.subjects]))
        most = min(usual // 3, rows // _ROWS_PER_LAG, _MOST_CELLS // self.columns.size, _DEEPEST)
        most = min(most, MOST_PAIRED // count - 1)
        while most > 1 and self.window(most).shape[1] < _LEAST_KEPT * rows:
            most -= 1
        if most <= 1:
            return 1
        window = self.window(most)
        within, _, inflation = self.whitened(window, self.needs_fixed_effects(window))
        stepwise, deepest = Stepwise(within), 1
        lags = np.arange(most + 1).repeat(count)
        least = np.full((count, len(lags)), 2 * math.log(len(self._asked) * count * most) + 4)
        if inflation is not None:
            uneven = within[:count] ** 2 @ within.T**2 / within.shape[1]
            uneven /= np.outer(within[:count].var(axis=1), within.var(axis=1)).clip(1e-12)
            least *= np.tile(self.slope_inflation(window, inflation), most + 1) * uneven.clip(1)
        for column in self._asked:
            stepwise.begin(column)
            for lag in range(1, most + 1):
                nearer = (lags > 0) & (lags < lag)
                stepwise.grow(nearer, 2 * math.log(count) + 4, MOST_PARENTS)
                if lag > deepest and (stepwise.squared_z > least[column])[lags == lag].any():
                    stepwise.grow(nearer, 2, 2 * MOST_PARENTS)  # it may stand in for weak ones
                    if (stepwise.squared_z > least[column])[lags == lag].any():
                        deepest = lag
        return deepest

    def slope_inflation(self, window: Codes, of_column: Floats) -> Floats:
        """[present, past]: how many times more a slope varies, once fixed effects are out."""
        usual = 1 + _SHORT_SERIES * len(np.unique(self.subjects[window[0]])) / window.shape[1]
        return np.maximum(np.maximum.outer(of_column, of_column), usual)


def with_lags(
    table: Table,
    lags: int | Literal["auto"],
    places: Places,
    may_regress: bool,
    least: int,
    stored: Sequence[Variable],
) -> Table:
    """Only rows that have all their lags are kept.

    A run's `stored` variables stay as they are, whatever trends a later version would find.
    """
    varying = sum(not variable.role for variable in table.variables)
    if not varying:
        raise InputError("No column changes within a subject, so there is no series to learn from.")
    series = _Series(table, may_regress)
    lags = max(series.depth(), least) if lags == "auto" else lags
    advice, width = "Give fewer `lags=`.", len(table.names) + lags * varying
    check_limit(width, MOST_PAIRED, "columns with their lags", "The table", advice)
    check_cells(len(table.counts), width, "The table, with its lags,")
    if may_regress and table.linear:
        columns = (lags + 1) * len(series.columns)
        check_limit(
            columns, MAX_LINEAR_COLUMNS, "states and numbers", "The table, with its lags,", advice
        )
    window = series.window(lags)
    rows = window[0]
    if len(rows) < _LEAST_ROWS:
        raise InputError(
            f"Too few rows have their past, as far back as a lag of {lags}: only {len(rows)}. "
            f"{advice if lags > 1 else 'Check `time=` and `subject=`.'}"
        )
    fixed_effects, time_terms = series.needs_fixed_effects(window), series.trend_and_season
    variables = stored or dynamic_variables(
        table, lags, fixed_effects, time_terms, series.owners, places
    )
    codes = lagged_cells(table, variables)
    forced = None
    if table.forced is not None:
        set_in = dict(zip(table.names, table.forced, strict=True))
        forced = np.array([set_in.get(each.name, 0 * table.counts) > 0 for each in variables])
    lagged = replace(table, variables=with_spans(variables, codes), codes=codes, forced=forced)
    assert table.structure.moments is not None
    lagged = lagged.taken(rows, table.counts[rows]).with_structure(
        levelled=fixed_effects, moments=table.structure.moments[0, window]
    )
    lagged = lagged.recording(fixed_effects=fixed_effects)
    has_time_terms = len(time_terms.columns(series.steps)) > 0
    traits = len({*series.time_invariant_owners})
    if (
        fixed_effects
        or (lagged.linear and (has_time_terms or traits > 0))
        or (may_regress and traits > 1)  # between two, counts would take each row for a subject
    ):
        return with_whitened(lagged, *_scored(lagged, table, series, window))
    if lagged.linear:
        return with_price_factors(lagged, _scored(lagged, table, series, window)[1])
    return lagged


def _scored(
    lagged: Table, table: Table, series: _Series, window: Codes
) -> tuple[Floats, Floats | None]:
    """The whitened columns in the order of the lagged table's variables, and their prices."""
    rows, names = window[0], [str(name) for name in table.names]
    place_of = {
        (v.series or str(v.name), v.lag): i
        for i, v in enumerate(lagged.variables)
        if not v.leaned_on
    }
    owners = [place_of[names[own], lag] for lag in range(len(window)) for own in series.owners]
    owners += [place_of[names[own], 0] for own in series.time_invariant_owners]
    owners += [i for i, variable in enumerate(lagged.variables) if variable.leaned_on]
    within, between, inflation = series.whitened(window, lagged.structure.levelled)
    rest = np.zeros((len(owners) - len(within), len(rows)))
    if between is not None:
        between = np.vstack([between, rest])
    traits = series.time_invariant[:, rows]
    rest[: len(traits)] = traits - traits.mean(axis=1)[:, None]
    columns, order = np.vstack([within, rest]), np.argsort(owners, kind="stable")
    roles = np.array([lagged.variables[owner].role for owner in owners])
    past, time_invariant = roles == "past", roles == "fixed"
    if not (lagged.structure.levelled or len(traits)):
        return columns[order], factors_for_heteroskedasticity(columns[order], past[order])
    whitened = Whitened(columns, between)
    subjects = series.subjects[rows]
    columns, factors = columns_and_factors(whitened, time_invariant, subjects, False, past)
    if inflation is not None:
        of_slopes = np.tile(series.slope_inflation(window, inflation), len(window) - 1)
        np.fill_diagonal(of_slopes, 1)  # that a series follows its last value needs no such proof
        factors[np.ix_(roles == "", past)] *= of_slopes
    return columns[order], factors[np.ix_(order, order)]
