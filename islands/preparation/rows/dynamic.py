"""A table for a dynamic network: its lags, how many of them, and the columns that are scored."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from islands.errors import InputError
from islands.preparation.columns import all_columns
from islands.preparation.rows.alike import priced, rhythm_columns, with_whitened
from islands.preparation.rows.lagged_variables import dynamic_variables, with_spans
from islands.preparation.rows.rhythms import Rhythms, find_rhythms
from islands.preparation.rows.whitening import Whitened, drawn_into, own_levels_out, without
from islands.preparation.rows.worth import for_uneven_noise, with_prices
from islands.settings.aims import MOST_PAIRED
from islands.stats.panels import bridged, earlier_means, earlier_rows, means_by
from islands.stats.selection import Stepwise
from islands.tables.columns import Codes, Floats
from islands.tables.lags import Places, lagged_cells
from islands.tables.limits import MAX_LINEAR_COLUMNS, check_cells, check_limit
from islands.tables.table import Table

_DEEPEST, _ROWS_PER_LAG, _LEAST_KEPT = 12, 25, 0.5  # for `lags="auto"`; the last is a share of rows
_MOST_ASKED, _MOST_CELLS = 100, 20_000_000  # columns, that decide the depth and the levels
_LEAST_ROWS, _MOST_PARENTS = 5, 12
_SHORT_SERIES = 7  # over the steps of a subject: how much less sure slopes are without its level


class _Series:
    """The columns of a table's series, and what can be told of them before any search."""

    def __init__(self, table: Table, may_regress: bool) -> None:
        assert table.subjects is not None
        assert table.steps is not None
        self.subjects, self.steps, self._may_regress = table.subjects, table.steps, may_regress
        columns, owners = all_columns(table)
        fixed = np.array([bool(variable.role) for variable in table.variables])[owners]
        self.gaps, columns = np.isnan(columns[~fixed]), bridged(columns, self.subjects)
        self.columns, self.fixed = columns[~fixed], means_by(columns[fixed], self.subjects)
        self.owners, self.fixed_owners = owners[~fixed], owners[fixed]
        self.rhythms = find_rhythms(self.columns, self.subjects, self.steps)
        if not may_regress:
            self.rhythms = Rhythms(self.rhythms.clock, [[] for _ in self.owners], False)
        self._asked = range(0, len(self.columns), math.ceil(len(self.columns) / _MOST_ASKED))

    def window(self, lags: int) -> Codes:
        """[lags + 1, rows]: each row that has all its lags, and those."""
        window = earlier_rows(self.subjects, self.steps, lags)
        return window[:, (window >= 0).all(axis=0)]

    def whitened(self, window: Codes, levelled: bool) -> Whitened:
        """The present's columns, and then those of each lag."""
        rows, count = window[0], len(self.columns)
        subjects, steps = self.subjects[rows], self.steps[rows]
        rhythms = rhythm_columns(self.rhythms.clock, self.rhythms.shared, steps)
        columns = np.vstack([self.columns[:, at] for at in window])
        within = without(columns, rhythms, subjects * levelled)
        within = drawn_into(within, np.vstack([self.gaps[:, at] for at in window]))
        if not levelled:
            return Whitened(within)
        present, past = within[:count], within[count:]
        present[:], slopes, doubts = own_levels_out(present, past, subjects, steps)
        between = means_by(without(columns, rhythms, 0 * subjects), subjects)
        between[:count] -= slopes @ between[count:]
        between[count:] = 0
        return Whitened(within, between, doubts)

    def has_levels(self, window: Codes) -> bool:
        """Whether a subject's earlier rows say more of some column than its lags do."""
        if not (self._may_regress and self.subjects[-1]):
            return False
        rows = window[0]
        means = earlier_means(self.columns, self.subjects)[0][:, rows]
        rhythms = rhythm_columns(self.rhythms.clock, self.rhythms.shared, self.steps[rows])
        others = without(np.vstack([self.fixed[:, rows], means]), rhythms, 0 * rows)
        stepwise = Stepwise(columns := np.vstack([self.whitened(window, False).within, others]))
        places, count = np.arange(len(columns)), len(self.columns)
        allowed, least = (places >= count) & (places < len(columns) - count), 2 * math.log(count)
        for column in self._asked:
            stepwise.begin(column).take(count + column)
            if (
                stepwise.grow(allowed, least + 4, _MOST_PARENTS).surprises[column - count]
                > least + 9
            ):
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
        levelled = self.has_levels(window := self.window(most))
        within, _, doubts = self.whitened(window, levelled)
        stepwise, deepest = Stepwise(within), 1
        lags = np.arange(most + 1).repeat(count)
        least = np.full((count, len(lags)), 2 * math.log(len(self._asked) * count * most) + 4)
        if doubts is not None:
            uneven = within[:count] ** 2 @ within.T**2 / within.shape[1]
            uneven /= np.outer(within[:count].var(axis=1), within.var(axis=1)).clip(1e-12)
            least *= np.tile(self.doubt(window, doubts), most + 1) * uneven.clip(1)
        for column in self._asked:
            stepwise.begin(column)
            for lag in range(1, most + 1):
                nearer = (lags > 0) & (lags < lag)
                stepwise.grow(nearer, 2 * math.log(count) + 4, _MOST_PARENTS)
                if lag > deepest and (stepwise.surprises > least[column])[lags == lag].any():
                    stepwise.grow(nearer, 2, 2 * _MOST_PARENTS)  # it may stand in for weak ones
                    if (stepwise.surprises > least[column])[lags == lag].any():
                        deepest = lag
        return deepest

    def doubt(self, window: Codes, doubts: Floats) -> Floats:
        """[present, past]: how many times less sure a slope is, once the levels are taken out."""
        usual = 1 + _SHORT_SERIES * len(np.unique(self.subjects[window[0]])) / window.shape[1]
        return np.maximum(np.maximum.outer(doubts, doubts), usual)


def with_lags(
    table: Table, lags: int | Literal["auto"], places: Places, may_regress: bool, least: int
) -> Table:
    """Only rows that have all their lags are kept."""
    if not (varying := sum(not variable.role for variable in table.variables)):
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
    if len(rows := (window := series.window(lags))[0]) < _LEAST_ROWS:
        raise InputError(
            f"Too few rows have their past, as far back as a lag of {lags}: only {len(rows)}. "
            f"{advice if lags > 1 else 'Check `time=` and `subject=`.'}"
        )
    levelled, rhythms = series.has_levels(window), series.rhythms
    variables = dynamic_variables(table, lags, levelled, rhythms, series.owners, places)
    codes = lagged_cells(table, variables)
    forced = None
    if table.forced is not None:
        set_in = dict(zip(table.names, table.forced, strict=True))
        forced = np.array([set_in.get(each.name, 0 * table.counts) > 0 for each in variables])
    lagged = replace(table, variables=with_spans(variables, codes), codes=codes, forced=forced)
    lagged = replace(lagged.taken(rows, table.counts[rows]), levelled=levelled)
    shared = len(rhythm_columns(rhythms.clock, rhythms.shared, series.steps)) and lagged.linear
    traits = len({*series.fixed_owners})  # between two, counts would take each row for a subject
    if levelled or shared or (traits and lagged.linear) or (traits > 1 and may_regress):
        return with_whitened(lagged, *_scored(lagged, table, series, window))
    return priced(lagged, _scored(lagged, table, series, window)[1]) if lagged.linear else lagged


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
    owners += [place_of[names[own], 0] for own in series.fixed_owners]
    owners += [i for i, variable in enumerate(lagged.variables) if variable.leaned_on]
    within, between, doubts = series.whitened(window, lagged.levelled)
    rest = np.zeros((len(owners) - len(within), len(rows)))
    if between is not None:
        between = np.vstack([between, rest])
    rest[: len(series.fixed)] = series.fixed[:, rows] - series.fixed[:, rows].mean(axis=1)[:, None]
    columns, order = np.vstack([within, rest]), np.argsort(owners, kind="stable")
    roles = np.array([lagged.variables[owner].role for owner in owners])
    past, fixed = roles == "past", roles == "fixed"
    if not (lagged.levelled or len(series.fixed)):
        return columns[order], for_uneven_noise(columns[order], past[order])
    whitened = Whitened(columns, between)
    columns, factors = with_prices(whitened, fixed, series.subjects[rows], False, past)
    if doubts is not None:
        doubt = np.tile(series.doubt(window, doubts), len(window) - 1)
        np.fill_diagonal(doubt, 1)  # that a series follows its last value needs no such proof
        factors[np.ix_(roles == "", past)] *= doubt
    return columns[order], factors[np.ix_(order, order)]
