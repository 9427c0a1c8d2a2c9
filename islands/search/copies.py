"""Variables whose labels are those of another, under other names.

No score can tell which of them an arc belongs to, so the seed would. Instead the first gets all the
arcs, and the others are only its children. Any network that this rules out ties with one that it
allows, or all but.
"""

import hashlib

import numpy as np

from islands.graphs.constraints import Constraints
from islands.graphs.dag import arcs_of
from islands.graphs.rules import FORBIDDEN, FREE, Rules
from islands.tables import Table, gaps_in
from scoring.jit import Array, frozen


def with_copies_as_leaves(constraints: Constraints, table: Table) -> Constraints:
    """Copies that the user's constraints or starting arcs tell apart are left as they are."""
    rules, start = constraints.rules, arcs_of(constraints.start)
    kinds, rows, own_rows = rules.kinds.copy(), rules.rows.copy(), list[Array]()
    for copy, first in _firsts_of_copies(table).items():
        others = np.delete(np.arange(len(kinds)), [copy, first])
        pair = np.array([first, copy])
        as_children, as_parents = rules.among(pair, others), rules.among(others, pair).T
        are_alike = all((one == other).all() for one, other in (as_children, as_parents))
        is_in_start = (start[(start == copy).any(axis=1)] != pair).any()
        if are_alike and rules.on(first, copy) == FREE and not is_in_start:
            rows[:, copy], kinds[copy] = FORBIDDEN, len(rows) + len(own_rows)
            own_rows.append(
                np.where(np.arange(len(kinds)) == first, FREE, FORBIDDEN).astype(np.uint8)
            )
    rows = np.vstack([rows, *own_rows])
    return constraints._replace(rules=Rules(frozen(kinds), frozen(rows)))


def _firsts_of_copies(table: Table) -> dict[int, int]:
    firsts, found = dict[tuple[int, int, bytes], int](), {}
    places = np.arange(len(table.counts), dtype=np.uint32)
    for index in np.flatnonzero(table.labels & ~gaps_in(table.codes).any(axis=1)).tolist():
        states, last_rows = (
            table.codes[index].astype(np.intp),
            np.zeros(table.arities[index], np.uint32),
        )
        np.maximum.at(last_rows, states, places)  # which name the states whatever their labels
        digest = hashlib.sha256(last_rows[states].data).digest()
        first = firsts.setdefault((len(last_rows), table.experiments[index], digest), index)
        if first != index:
            found[index] = first
    return found
