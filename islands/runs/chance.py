"""How many arcs a score would find in a table of the same shape whose columns are independent."""

from collections import Counter
from itertools import product

import scipy

from islands.graphs.constraints import limiting_arities
from islands.settings.search import SearchSettings
from islands.tables import Note, Table
from scoring.scores import SCORES

_FEW_ARCS, _SMALL_SHARE = 5, 1 / 3


def doubts_about_chance(table: Table, settings: SearchSettings, arcs: int) -> list[Note]:
    price = SCORES[settings.score].price(table.scored_rows) * settings.penalty
    if not price or settings.aim != "score" or settings.arc_penalty or settings.method == "pc":
        return []
    pairs = _pairs_that_pay(table, price) if arcs >= _FEW_ARCS else 0
    if pairs < max(_FEW_ARCS, _SMALL_SHARE * arcs):
        return []
    text = (
        f"With {table.row_count:,} rows and {len(table.names):,} columns, chance alone gives many "
        f"arcs: about {pairs:,.0f} pairs of independent columns would look related, and the "
        f'network has {arcs:,} arcs. To keep only the sure ones, give `aim="structure"`.'
    )
    return [Note(None, text)]


def _pairs_that_pay(table: Table, price: float) -> float:
    """Twice the gain from a false arc is about chi-squared, with a degree for each parameter."""
    columns = Counter(arity - 1 for arity in limiting_arities(table).tolist() if arity > 1)
    return sum(
        columns[a] * (columns[b] - (a == b)) / 2 * scipy.special.chdtrc(a * b, 2 * price * a * b)
        for a, b in product(columns, repeat=2)
    )
