"""How large a table may be. Each limit is checked before the memory for it is taken."""

import math
from collections.abc import Sequence

from islands.errors import InputError
from islands.settings.aims import MOST_PAIRED, very_wide

MAX_VARIABLES = 100_000
MAX_STATES = 65_000
MAX_CELLS = 1_000_000_000
MAX_ROWS = 1_000_000_000  # with a column of counts, their sum
MAX_TEXT_BYTES = 2 << 30  # of a CSV file or a workbook, once decompressed
MAX_PARENTS = 32  # of a variable that has a table of probabilities
MAX_FAMILY_CELLS = 1 << 24  # in one variable's table of probabilities
MAX_NETWORK_CELLS = 1 << 26  # in all the tables that a user's graph or file asks for
# Beside a continuous variable, each state of a discrete one is a column of numbers in regressions.
MAX_JOINT_STATES = 6000  # that joint binning counts against each other
MAX_LINEAR_STATES, MAX_LINEAR_COLUMNS = 250, 12_000
MAX_FAMILY_COLUMNS = 1000
MAX_COMBINATIONS = 1 << 16  # of the states in a joint query


def most_linear_columns(variables: int) -> int:
    """A very wide table holds nothing for each pair, and so has room for more."""
    return 2 * variables if very_wide(variables) else MAX_LINEAR_COLUMNS


def check_paired(variables: int, what: str) -> None:
    if very_wide(variables):
        raise InputError(
            f"The table has {variables:,} columns; {what}, the limit is {MOST_PAIRED:,}. "
            "Choose some with `columns=`."
        )


def check_limit(amount: float, limit: int, what: str, source: str, advice: str) -> None:
    if amount > limit:
        raise InputError(f"{source} has {amount:,.0f} {what}; the limit is {limit:,}. {advice}")


def check_network_cells(cells: int, source: str) -> None:
    what = "cells in its tables of probabilities"
    check_limit(cells, MAX_NETWORK_CELLS, what, source, "Give its variables fewer parents.")


def check_cells(rows: int, columns: int, source: str) -> None:
    advice = "Take a sample, or merge repeated rows and give `counts=`."
    check_limit(rows * columns, MAX_CELLS, "cells", source, advice)


def check_table_size(name: object, shape: Sequence[int]) -> None:
    cells = math.prod(map(int, shape))
    if cells > MAX_FAMILY_CELLS or len(shape) > MAX_PARENTS + 1:
        raise InputError(
            f"With its {len(shape) - 1} parents, the table of {name!r} would have {cells:,} cells. "
            f"The limits are {MAX_PARENTS} parents and {MAX_FAMILY_CELLS:,} cells."
        )
