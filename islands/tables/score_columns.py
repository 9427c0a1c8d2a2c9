"""A linear table as its score sees it."""

import numpy as np

from islands.tables.columns import Codes, Floats
from islands.tables.ranks import normal_scores, search_columns
from islands.tables.table import Table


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
