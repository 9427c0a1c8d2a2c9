"""A table's variables as columns of numbers."""

import numpy as np

from islands.stats.panels import standardised
from islands.stats.ranks import normal_scores, search_columns
from islands.tables.columns import Codes, Floats
from islands.tables.table import Table
from islands.tables.variable import gaps_in


def columns_of(table: Table, variable: int) -> Floats:
    """[columns, rows], as a score sees it, each with mean 0 and variance 1. A gap is NaN."""
    own, seen = table.variables[variable], ~gaps_in(table.codes[variable])
    cells, counts = table.codes[variable, seen].astype(float), table.counts[seen]
    columns = np.full((table.widths[variable], len(seen)), np.nan)
    if not seen.any():
        return columns
    if not own.measured:
        values = 1.0 * np.equal.outer(range(1, len(columns) + 1), cells)
    elif own.shape:
        values = np.array(search_columns(cells, counts, own.ranked, own.curves))
    else:
        values = np.array([normal_scores(cells, counts) if own.knots else cells])
    columns[:, seen] = standardised(values - values[:, :1])
    return columns


def all_columns(table: Table) -> tuple[Floats, Codes]:
    """Those of every variable, and whose each is."""
    columns = np.vstack([columns_of(table, index) for index in range(len(table.names))])
    return columns, table.owners


def score_columns(table: Table) -> tuple[Floats, Codes, Codes]:
    """The cells to correlate, their arities, and the first of them that each variable has."""
    if (whitened := table.whitened) is not None:
        firsts = table.widths.cumsum() - table.widths
        return whitened.astype(float), np.zeros(len(whitened), np.int64), firsts
    if not any(v.knots or v.curves or v.ordered for v in table.variables):
        return table.codes, table.arities, np.arange(len(table.names))
    columns = []
    for variable, cells in zip(table.variables, table.codes, strict=True):
        if variable.shape:
            ranked = variable.ranked
            columns.append(search_columns(cells, table.counts, ranked, variable.curves))
        else:
            columns.append([normal_scores(cells, table.counts) if variable.knots else cells])
    widths = np.array(list(map(len, columns)))
    cells = np.array([column for some in columns for column in some])
    return cells, table.sizes.clip(0).repeat(widths), widths.cumsum() - widths
