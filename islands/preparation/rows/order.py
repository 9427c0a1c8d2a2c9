"""What the order of the rows may do to an arc, in a table that has no column of times.

The table may be sorted, or be a series, and nothing here guesses which. Each pair of variables is
judged by itself. If what the rest of the row leaves of both is autocorrelated, chance ties them
more closely than usual, by Bartlett's (1935) factor. Such a pair may get an arc if its tie is
beyond that chance, or else if it shows in a regression that has the row before. A sorted table
passes, since the parent explains the child better than the child's last row does. Two random walks
do not.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from islands.errors import counted, listed
from islands.preparation.columns import all_columns
from islands.stats.panels import autocorrelations, less_means, standardised
from islands.stats.selection import Stepwise
from islands.tables.columns import Codes, Floats, Label, Note
from islands.tables.limits import MAX_LINEAR_COLUMNS
from islands.tables.table import Table

_CHANCE = 0.01  # of a false alarm in a table, which is shared out among its columns or pairs
_MILD = 0.3  # an autocorrelation. Two such raise a variance by a fifth, which prices can bear
_DEPENDENT = 2  # an inflation of variance, from which intervals keep neighbouring rows together
_LONGEST_SEASON = 12  # steps
_MOST_CELLS, _MOST_COLUMNS, _MOST_NEIGHBOURS = 4_000_000, 2000, 12  # which bound the cost


class _Columns(NamedTuple):
    """Those of the first rows, each less its subjects' means. A gap is 0."""

    cells: Floats
    owners: Codes
    subjects: Codes

    @classmethod
    def of(cls, table: Table) -> "_Columns":
        rows = np.arange(min(max(_MOST_CELLS // int(table.widths.sum()), 500), len(table.counts)))
        cells, owners = all_columns(table.taken(rows, table.counts[rows]))
        subjects = np.zeros(len(rows), int) if table.subjects is None else table.subjects[rows]
        cells = less_means(np.nan_to_num(cells), subjects)
        varying = cells.std(axis=1) > 1e-9
        return cls(standardised(cells[varying]), owners[varying], subjects)

    def drifting(self, lags: int = 1) -> Codes:
        """Whether each is clearly like its earlier rows."""
        drifting = np.zeros(len(self.cells), bool)
        for lag in range(1, lags + 1):
            values, pairs = autocorrelations(self.cells, self.subjects, lag)
            tests = max(len(self.cells), 1) * (1 if lag == 1 else lags)
            drifting |= values > max(_MILD, _normal_limit(tests) / math.sqrt(max(pairs, 1)))
        return drifting


def is_autocorrelated(table: Table) -> bool:
    """Whether two variables are. One alone makes no false arc."""
    if table.widths.sum() > MAX_LINEAR_COLUMNS:
        return False
    columns = _Columns.of(table)
    lags = min(max(len(columns.subjects) // 10, 1), _LONGEST_SEASON)
    return len(set(columns.owners[columns.drifting(lags)])) > 1


def with_order_checked(table: Table) -> Table:
    """With its `spurious` pairs. The cells are as they were, so no other pair is touched."""
    if table.widths.sum() > MAX_LINEAR_COLUMNS:
        return table
    columns = _Columns.of(table)
    drifting = columns.drifting()
    if len(drifters := np.unique(columns.owners[drifting])) < 2:
        return table
    if len(columns.cells) > _MOST_COLUMNS:
        kept = np.flatnonzero(drifting)[:_MOST_COLUMNS]
        columns = columns._replace(cells=columns.cells[kept], owners=columns.owners[kept])

    price = 3 * math.log(len(table.names)) + math.log(len(columns.subjects)) / 2  # as a squared z
    residuals, evidence = _within_rows(columns, price)
    inflation = _variance_inflation(residuals, columns.subjects)
    inflation[columns.owners[:, None] == columns.owners] = 1
    doubted = _by_variable(inflation > 1, columns.owners, len(table.names))
    if doubted.any():
        limit = _normal_limit(int(doubted.sum())) ** 2
        shown = (evidence / inflation > price) | _shown_beside_last_row(columns, inflation, limit)
        doubted &= ~_by_variable(shown, columns.owners, len(table.names))
    spurious = table.named(np.argwhere(np.triu(doubted)))
    if table.subjects is None and inflation.max() >= _DEPENDENT:
        table = replace(table, subjects=np.zeros(len(table.counts), np.int64))
    names = [table.names[index] for index in drifters]
    return replace(table, spurious=spurious).with_notes([_about_order(names, len(spurious))])


def _within_rows(columns: _Columns, price: float) -> tuple[Floats, Floats]:
    """What its neighbours leave of each column, and the best squared z that each pair reaches."""
    cells, stepwise = columns.cells, Stepwise(columns.cells)
    residuals, evidence = cells.copy(), np.zeros((len(cells), len(cells)))
    for column, owner in enumerate(columns.owners):
        stepwise.begin(column)
        for _ in range(_MOST_NEIGHBOURS):
            evidence[column] = np.maximum(evidence[column], stepwise.surprises)
            before = len(stepwise.taken)
            if len(stepwise.grow(columns.owners != owner, price, 1).taken) == before:
                break
        residuals[column] -= stepwise.slopes @ cells[stepwise.taken]
    return standardised(residuals), np.maximum(evidence, evidence.T)


def _variance_inflation(residuals: Floats, subjects: Codes) -> Floats:
    """[columns, columns]: (1 + ab) / (1 - ab), for autocorrelations a and b. It is 1 if mild.

    Each is taken at its upper limit, since a random walk's is 1, and is always measured as less.
    """
    values, pairs = autocorrelations(residuals, subjects, 1)
    pairs = max(pairs, 1)
    is_clear = values > max(_MILD, 2 / math.sqrt(pairs))
    steps = len(subjects) / len(np.unique(subjects))
    upper = values + (1 + 3 * values) / steps + 2 * np.sqrt((1 - values**2).clip(0) / pairs)
    upper = np.where(is_clear, upper.clip(max=0.999), 0)
    products = np.outer(upper, upper)
    return np.asarray((1 + products) / (1 - products))


def _shown_beside_last_row(columns: _Columns, inflation: Floats, limit: float) -> Codes:
    """[columns, columns]: whether one adds to the other's last row, by its value or its step."""
    later = 1 + np.flatnonzero(np.diff(columns.subjects) == 0)
    now, before, count = columns.cells[:, later], columns.cells[:, later - 1], len(columns.cells)
    stepwise = Stepwise(standardised(np.vstack([now, now - before, before])))
    shown = np.zeros((count, count), bool)
    for column in np.flatnonzero((inflation > 1).any(axis=1)).tolist():
        others = columns.owners != columns.owners[column]
        stepwise.begin(column).take(2 * count + column)
        stepwise.grow(np.r_[others, others, np.zeros(count, bool)], limit, 2 * _MOST_NEIGHBOURS)
        shown[column, np.array(stepwise.taken, int) % count] = True
    return shown | shown.T


def _by_variable(holds: Codes, owners: Codes, count: int) -> Codes:
    """[variables, variables]: whether it holds for any pair of their columns."""
    pairs = np.zeros((count, count), bool)
    ones, others = np.nonzero(holds)
    pairs[owners[ones], owners[others]] = True
    return pairs


def _normal_limit(tests: int) -> float:
    return float(-scipy.special.ndtri(_CHANCE / tests))


def _about_order(drifting: list[Label], spurious: int) -> Note:
    text = (
        f"The rows are in some order, since each is like the one before in {listed(drifting, 4)}."
    )
    if spurious:
        text += f" That could explain the ties of {counted(spurious, 'pair')}, which get no arc."
    text += (
        " Columns that only share a trend keep their arc. For a series, give `time=` or `lags=`,"
        " and for separate cases `independent=True`."
    )
    return Note(None, text)
