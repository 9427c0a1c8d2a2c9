"""What the order of the rows may do to an arc, in a table that has no column of times.

The table may be sorted, or be a series, and nothing here guesses which. Two columns that both drift
with the rows look tied, whether they are or not. Any of three tests shows that they really are:

- One adds to a regression of the other on its own last row. In a sorted table it adds much, since a
  parent explains the child better than the child's last row does. One random walk adds nothing.
- One helps to explain the other's drift away.
- Their correlation is beyond what chance gives two such columns.

Drifting columns that no chain of such ties joins get no arc. Nor do two that are joined only
through others, if what is left of both still wanders. A pure trend keeps its arcs, since a shared
trend is just what a sorted table has.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy

from islands.preparation.columns import columns_of
from islands.stats.arrays import indicators, standardised
from islands.stats.panels import autocorrelations, interpolated, within_transform
from islands.stats.ranks import normal_scores
from islands.stats.selection import Stepwise
from islands.tables.columns import Codes, Floats
from islands.tables.limits import MAX_LINEAR_COLUMNS
from islands.tables.table import Table
from islands.tables.variable import gaps_in

_CHANCE = 0.01  # of a false alarm in a table, which is shared out among its columns or pairs
_MILD = 0.3  # an autocorrelation. Two such raise a variance by a fifth, which prices can bear
# Bartlett's (1935) factors, by which autocorrelation raises the variance of a chance correlation:
_DEPENDENT = 1.5  # from which intervals keep neighbouring rows together
_WANDERING = 8  # from which the search cannot tell a direct tie from one through other columns
# The level of one random walk seems to explain another's steps. Its squared z passes a normal
# limit by about this much (Engle and Granger 1987), and by less for a column that wanders less.
_LEVELS_OF_WALKS = 12
_FOR_EACH_WALK = 3  # that it is regressed on: what MacKinnon's (1991) limits of a squared t add
_LONGEST_SEASON = 12  # steps
_MOST_CELLS, _MOST_COLUMNS, _MOST_NEIGHBOURS = 4_000_000, 2000, 12  # which bound the cost


class _Columns(NamedTuple):
    """Those of the first rows, each less its subjects' means.

    A gap is 0 or, in a column that drifts, lies between its neighbours.
    """

    cells: Floats
    owners: Codes
    subjects: Codes

    @classmethod
    def of(cls, table: Table) -> "_Columns":
        rows = np.arange(min(max(_MOST_CELLS // int(table.widths.sum()), 500), len(table.counts)))
        some = table.taken(rows, table.counts[rows])
        parts = [_columns_of(some, index) for index in range(len(table.names))]
        owners = np.arange(len(parts)).repeat(list(map(len, parts)))
        subjects = (
            np.zeros(len(rows), int)
            if table.structure.subjects is None
            else table.structure.subjects[rows]
        )
        cells = np.vstack(parts)
        if (gaps := np.isnan(cells)).any():
            drifting = _drifting(
                standardised(within_transform(np.nan_to_num(cells), subjects)), subjects
            )
            cells = np.where(gaps & ~drifting[:, None], 0, interpolated(cells, subjects))
        cells = within_transform(cells, subjects)
        varying = cells.std(axis=1) > 1e-9
        return cls(standardised(cells[varying]), owners[varying], subjects)


def _columns_of(table: Table, index: int) -> Floats:
    """A number has no curves here. Each label has a column, so that none is the baseline."""
    variable = table.variables[index]
    if variable.measured or len(variable.states) <= 2:
        return columns_of(table, index)[:1]
    return standardised(indicators(table.codes[index], range(len(variable.states))))


def _drifting(columns: Floats, subjects: Codes, lags: int = 1) -> Codes:
    """Whether each is clearly like its earlier rows.

    The likeness must not rest on one pair of rows, since two rare values may meet by chance.
    """
    drifting = np.zeros(len(columns), bool)
    for lag in range(1, lags + 1):
        values, pairs = autocorrelations(columns, subjects, lag)
        tests = max(len(columns), 1) * (1 if lag == 1 else lags)
        same = subjects[lag:] == subjects[:-lag]
        for index in np.flatnonzero(values > _normal_limit(tests) / math.sqrt(max(pairs, 1))):
            products = (columns[index, lag:] * columns[index, :-lag])[same]
            drifting[index] |= values[index] - products.max() / pairs > _MILD
    return drifting


def is_autocorrelated(table: Table) -> bool:
    """Whether two variables are. One alone makes no false arc."""
    if table.widths.sum() > MAX_LINEAR_COLUMNS:
        return False
    columns = _Columns.of(table)
    lags = min(max(len(columns.subjects) // 10, 1), _LONGEST_SEASON)
    return len(set(columns.owners[_drifting(columns.cells, columns.subjects, lags)])) > 1


def with_order_checked(table: Table) -> Table:
    """With its `spurious` pairs. The cells are as they were, so no other pair is touched."""
    if table.widths.sum() > MAX_LINEAR_COLUMNS:
        return table
    columns = _Columns.of(table)
    drifting = _drifting(columns.cells, columns.subjects)
    if len(drifters := np.unique(columns.owners[drifting])) < 2:
        return table
    if len(columns.cells) > _MOST_COLUMNS:
        kept = np.flatnonzero(drifting)[:_MOST_COLUMNS]
        columns = columns._replace(cells=columns.cells[kept], owners=columns.owners[kept])
        drifting = drifting[kept]

    count, owners = len(table.names), columns.owners
    likeness, explaining = _fits_within_rows(columns)
    direct = _by_variable(_ties_beside_last_row(columns) | explaining, owners, count)
    tied = direct | _by_variable(_ties_beyond_chance(columns), owners, count)
    groups = scipy.sparse.csgraph.connected_components(tied, directed=False)[1]
    inflation = _bartlett(likeness)
    spurious = _by_variable(np.outer(drifting, drifting), owners, count)
    spurious &= groups[:, None] != groups
    spurious |= _by_variable(inflation > _WANDERING, owners, count) & ~direct
    trends = np.array([_is_a_trend(table, index) for index in range(count)])
    spurious &= ~(trends[:, None] | trends)
    if (
        table.structure.subjects is None
        and _by_variable(inflation > _DEPENDENT, owners, count).any()
    ):
        # As one subject's, so that intervals keep neighbouring rows together.
        table = table.with_structure(
            subjects=np.zeros(len(table.counts), np.int64), in_file_order=True
        )
    pairs = table.named(np.argwhere(np.triu(spurious)))
    names = tuple(table.names[index] for index in drifters)
    return table.with_structure(spurious=pairs).recording(drifting=names, barred=len(pairs))


def with_clear_ties_cheap(table: Table) -> Table:
    """For a series with a time. Where it is short or moves by rare jumps, its price factors may be
    beyond any gain. But two columns whose steps go together, even by their ranks, are tied.
    """
    whitened, factors = table.structure.whitened, table.structure.price_factors
    if whitened is None or factors is None or len(whitened) > _MOST_COLUMNS:
        return table
    assert table.structure.subjects is not None
    some = slice(_MOST_CELLS // len(whitened))
    steps = np.diff(whitened[:, some])[:, np.diff(table.structure.subjects[some]) == 0]
    ranks = standardised(np.array([normal_scores(each, np.ones(len(each))) for each in steps]))
    shares = ((ranks @ ranks.T / ranks.shape[1]) ** 2).clip(max=1 - 1e-9)
    squared_z = -ranks.shape[1] * np.log1p(-shares)
    is_clear = squared_z > _WANDERING / 2 * _normal_limit(len(ranks) ** 2) ** 2
    clear = _by_variable(is_clear, table.owners, len(table.names))
    lowered = np.where(clear, np.minimum(factors, _DEPENDENT), factors)
    return table.with_structure(price_factors=lowered.astype(np.float32))


def _is_a_trend(table: Table, index: int) -> bool:
    """Whether it never comes back to a value, so that no last row can tell what follows it."""
    cells = table.codes[index, ~gaps_in(table.codes[index])].astype(float)
    steps = np.diff(cells)
    if table.variables[index].continuous:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return bool(np.count_nonzero(steps) < len(np.unique(cells)))


def _ties_beside_last_row(columns: _Columns) -> Codes:
    """[columns, columns]: whether the step or the level of one adds to the other's last row."""
    later = 1 + np.flatnonzero(np.diff(columns.subjects) == 0)
    now, before, count = columns.cells[:, later], columns.cells[:, later - 1], len(columns.cells)
    steps = np.array([normal_scores(each, np.ones(len(later))) for each in now - before])
    stepwise = Stepwise(standardised(np.vstack([steps, before, now])))
    likeness = autocorrelations(columns.cells, columns.subjects, 1)[0]
    limit, tied = _normal_limit(count * (count - 1)) ** 2, np.zeros((count, count), bool)
    for column, owner in enumerate(columns.owners):
        others = np.tile(columns.owners != owner, 3)
        limit_of_levels = limit + _LEVELS_OF_WALKS * likeness[column] ** 2
        stepwise.begin(column).take(count + column)
        for _ in range(_MOST_NEIGHBOURS):
            gains = stepwise.squared_z * others
            if gains[best := int(gains.argmax())] <= limit:
                break
            tied[column, best % count] |= best < count or gains[best] > limit_of_levels
            stepwise.take(best)
    return tied


def _ties_beyond_chance(columns: _Columns) -> Codes:
    """[columns, columns]: whether a correlation is clear, even on its effective number of rows.

    An autocorrelation is taken at its upper limit, since a random walk's is 1, and is always
    measured as less.
    """
    cells, rows = columns.cells, len(columns.subjects)
    likeness, pairs = autocorrelations(cells, columns.subjects, 1)
    bias = (1 + 3 * likeness) * len(np.unique(columns.subjects)) / rows
    upper = likeness + bias + 2 * np.sqrt((1 - likeness**2).clip(0) / pairs)
    gains = -np.log1p(-((cells @ cells.T / rows) ** 2).clip(max=1 - 1e-9))
    return np.asarray(gains * (rows / _bartlett(upper) - 2) > _normal_limit(len(cells) ** 2) ** 2)


def _bartlett(likeness: Floats) -> Floats:
    """[columns, columns]: his factor for each pair, from their first autocorrelations."""
    products = np.outer(*[likeness.clip(0, 0.999)] * 2)
    return np.asarray((1 + products) / (1 - products))


def _fits_within_rows(columns: _Columns) -> tuple[Floats, Codes]:
    """The autocorrelation of what the rest of its own row leaves of each column, and [columns,
    columns]: whether another clearly helps to explain its drift away.

    That is Engle and Granger's test of cointegration, which few rows can pass.
    """
    cells, stepwise = columns.cells, Stepwise(columns.cells)
    likeness, explaining = np.zeros(len(cells)), np.zeros((len(cells), len(cells)), bool)
    limit = _normal_limit(len(cells)) ** 2
    for column, owner in enumerate(columns.owners):
        gains: list[float] = []
        stepwise.begin(column)
        while len(gains) < _MOST_NEIGHBOURS:
            offered = stepwise.squared_z * (columns.owners != owner)
            if offered.max() <= limit:
                break
            gains.append(offered.max())
            stepwise.take(int(offered.argmax()))
        residuals = standardised(cells[[column]] - stepwise.slopes @ cells[stepwise.taken])
        [likeness[column]], pairs = autocorrelations(residuals, columns.subjects, 1)
        inflation = _bartlett(np.array([likeness[column], 1]))[0, 1]
        needed = _LEVELS_OF_WALKS + _FOR_EACH_WALK * len(gains) + 2 * math.log(len(cells))
        if inflation < _WANDERING / 2 and pairs / inflation > needed:
            explaining[column, stepwise.taken] = np.array(gains) / inflation > limit
    return likeness, explaining


def _by_variable(holds: Codes, owners: Codes, count: int) -> Codes:
    """[variables, variables]: whether it holds for any pair of their columns, either way."""
    pairs, (ones, others) = np.zeros((count, count), bool), np.nonzero(holds)
    pairs[owners[ones], owners[others]] = True
    return (pairs | pairs.T) & ~np.eye(count, dtype=bool)


def _normal_limit(tests: int) -> float:
    return -NormalDist().inv_cdf(_CHANCE / tests)
