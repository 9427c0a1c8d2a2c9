"""What the user knows about each possible arc."""

from typing import NamedTuple, Self

import numpy as np

from scoring.bundles import bundle
from scoring.jit import Array, frozen, inline

FORBIDDEN, FREE, REQUIRED = 0, 1, 2  # they double as the roles of parents in `scoring.scorer`


@bundle
class Rules(NamedTuple):
    """Children of one kind share a row, since a wide table has no room for a row each.

    So a row cannot say that a variable is never its own parent. Whoever reads one must add that.
    """

    kinds: Array  # int64[children]: each one's row. Of a region, only its own variables have one
    rows: Array  # uint8[kinds, variables]

    @classmethod
    def one_each(cls, matrix: Array) -> Self:
        return cls(frozen(np.arange(len(matrix))), frozen(matrix))

    def on(self, parent: int, child: int) -> int:
        return FORBIDDEN if parent == child else int(self.rows[self.kinds[child], parent])

    def directs(self, parent: int, child: int) -> bool:
        """Whether an arc between them may point only this way."""
        onward = self.on(parent, child)
        return onward == REQUIRED or self.on(child, parent) == FORBIDDEN != onward

    def among(self, children: Array, parents: Array) -> Array:
        """uint8[children, parents]"""
        some = self.rows[self.kinds[children, None], parents]
        return frozen(some * (children[:, None] != parents))

    def matrix(self) -> Array:
        """uint8[child, parent], for the methods that look at every pair anyway."""
        matrix = self.rows[self.kinds]
        np.fill_diagonal(matrix, FORBIDDEN)
        return frozen(matrix)

    def with_arcs(self, arcs: dict[tuple[int, int], int]) -> Self:
        """With a rule for each of some (parent, child)."""
        kinds, children = self.kinds.copy(), sorted({child for _, child in arcs})
        rows = np.concatenate([self.rows, self.rows[kinds[children]]])
        kinds[children] = len(self.rows) + np.arange(len(children))
        for (parent, child), given in arcs.items():
            rows[kinds[child], parent] = given
        return type(self)(frozen(kinds), frozen(rows))

    def roots(self) -> Array:
        """bool[children]: those that may have no parent."""
        own = self.rows[self.kinds, np.arange(len(self.kinds))] != FORBIDDEN
        return np.asarray(np.count_nonzero(self.rows, axis=1)[self.kinds] == own)


@inline
def rule(rules: Rules, child: int, parent: int) -> int:
    return rules.rows[rules.kinds[child], parent] * (child != parent)
