"""The one encoder of a variable as columns of numbers.

A number becomes itself or its normal scores, and then any polynomials for its curves. A label
becomes a dummy variable for each state but one. The score, the choice of shapes and `check` all
build on `number_columns` and `label_columns`, and differ only in how they scale them and fill gaps.
"""

import numpy as np

from islands.stats.arrays import Codes, Floats, indicators, standardised
from islands.stats.curves import rank_polynomials
from islands.stats.ranks import expected_normal_scores, mid_ranks, normal_scores
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in

_MOST_STATES = 12  # that a test tells apart. Rarer ones would add columns, and little evidence


def number_columns(values: Floats, counts: Codes, ranked: bool, curves: int) -> list[Floats]:
    """The values or their normal scores, and then `curves` polynomials of their ranks."""
    first = expected_normal_scores(values, counts) if ranked else values
    if not curves:
        return [first]
    return [first, *rank_polynomials(values, counts, curves)]


def label_columns(cells: Codes, counts: Codes) -> Floats:
    """For a test: dummies of the commonest states, with the commonest of all as the reference."""
    states, places = np.unique(cells, return_inverse=True)
    by_frequency = np.argsort(-np.bincount(places, counts), kind="stable")
    return indicators(cells, states[by_frequency[1:_MOST_STATES]])


def columns_of(table: Table, index: int) -> Floats:
    """[columns, rows], as a score sees it, each with mean 0 and variance 1. A gap is NaN."""
    variable, seen = table.variables[index], ~gaps_in(table.codes[index])
    cells, width = table.codes[index, seen].astype(float), table.widths[index]
    if not seen.any():
        return np.full((width, len(seen)), np.nan)
    if variable.measured:
        return _among_gaps(np.array(_as_scored(variable, cells, table.counts[seen])), seen)
    return _among_gaps(indicators(cells, range(1, width + 1)), seen)


def all_columns(table: Table) -> tuple[Floats, Codes]:
    """Those of every variable, and whose each is."""
    columns = np.vstack([columns_of(table, index) for index in range(len(table.names))])
    return columns, table.owners


def tested_columns(table: Table, index: int) -> Floats:
    """As a test of independence sees it. A gap is 0, and what cannot be tested has no columns."""
    variable, seen = table.variables[index], ~gaps_in(table.codes[index])
    cells, counts = table.codes[index, seen].astype(float), table.counts[seen]
    if variable.leaned_on or not len(cells) or cells.min() == cells.max():
        return np.empty((0, len(seen)))
    if table.structure.whitened is not None:
        own = table.structure.whitened[table.widths[:index].sum() :][: table.widths[index]]
        return own[own.any(axis=1)].astype(float)
    if variable.measured:
        values = np.array(_as_scored(variable, cells, counts))
    else:
        values = label_columns(cells, counts)
    return _among_gaps(values, seen, gap=0.0)


def score_columns(table: Table) -> tuple[Floats, Codes, Codes]:
    """The cells to correlate, their arities, and the first of them that each variable has.

    A label stays one column of states, of which the score's kernels make the dummies.
    """
    if table.structure.whitened is not None:
        firsts = table.widths.cumsum() - table.widths
        return (
            table.structure.whitened.astype(float),
            np.zeros(len(table.structure.whitened), np.int64),
            firsts,
        )
    if not any(v.knots or v.curves or v.ordered for v in table.variables):
        return table.codes, table.arities, np.arange(len(table.names))
    columns = [
        _as_scored(variable, cells, table.counts)
        for variable, cells in zip(table.variables, table.codes, strict=True)
    ]
    widths = np.array(list(map(len, columns)))
    cells = np.array([column for some in columns for column in some])
    return cells, table.sizes.clip(0).repeat(widths), widths.cumsum() - widths


def _as_scored(variable: Variable, cells: Floats, counts: Codes) -> list[Floats]:
    """A variable has a shape if it was read with `numbers="auto"`."""
    if not variable.shape:
        return [normal_scores(cells, counts) if variable.knots else cells]
    if variable.logged:
        return [variable.to_normal(cells)]
    if variable.mid_ranked:
        return number_columns(mid_ranks(cells, counts), counts, False, variable.curves)
    return number_columns(cells, counts, variable.ranked, variable.curves)


def _among_gaps(values: Floats, seen: Codes, gap: float = np.nan) -> Floats:
    """The values of the rows that are `seen`, standardised, and put in their places."""
    columns = np.full((len(values), len(seen)), gap)
    columns[:, seen] = standardised(values - values[:, :1])  # exact, however large their offset
    return columns
