"""How far each direction can be trusted.

Resamples show whether a direction is an accident of the sample. But real tables have hidden causes
and effects that cancel, which mislead every resample alike. So the plain correlations get a say
too. A cause passes its ties on to its effect, and an effect does not pass its ties back. So a
*witness* for a -> b is a third variable that is clearly tied to b, and not to a.
"""

import math
from functools import cache
from itertools import chain, islice

import numpy as np

from islands.graphs.arcs import GIVEN, OPEN, STABLE, Arc
from islands.graphs.equivalence import Equivalence
from islands.graphs.marked import Mark, MarkedGraph
from islands.graphs.sample import GraphSample
from islands.preparation.columns import tested_columns
from islands.stats.arrays import Floats
from islands.tables import Table

# The shares of the resamples that must direct it so: with a witness, and without.
_MOST, _NEARLY_ALL = 0.5, 0.8
# In standard errors: a clear tie, one that does not show, and one that should leave some trace.
_CLEAR, _UNSEEN, _TRACE = 4.0, 2.5, 0.5
_MOST_WITNESSES = 24  # that are heard for an arc, which bounds the cost
_LEAST_VARIANCE = 1e-9


def judge_directions(
    table: Table, equivalence: Equivalence, best: MarkedGraph, sample: GraphSample, arcs: list[Arc]
) -> list[str]:
    """A verdict for each of the `arcs`. `best` is the CPDAG of the table's own network."""
    witnesses = _Witnesses(table, best)

    def verdict(parent: int, child: int) -> str:
        if equivalence.fixes(parent, child):
            return GIVEN
        share = sample.share((parent, child), Mark.ARROW)
        if share <= _MOST or child not in best.children[parent]:
            return OPEN
        is_supported = share >= _NEARLY_ALL or witnesses.support(parent, child)
        return STABLE if is_supported and not witnesses.contradict(parent, child) else OPEN

    return [verdict(*arc) for arc in arcs]


class _Witnesses:
    def __init__(self, table: Table, graph: MarkedGraph) -> None:
        self._table, self._graph = table, graph
        self._columns, self._z = cache(self._orthonormal_columns), cache(self._tie)

    def support(self, parent: int, child: int) -> bool:
        return any(self._is_witness(each, parent, child) for each in self._near(child, parent))

    def contradict(self, parent: int, child: int) -> bool:
        """Whether the reverse has a witness, whose tie the arc should have passed on to `child`."""
        return any(
            self._is_witness(each, child, parent) and self._passed_on(each, parent, child) > _TRACE
            for each in self._near(parent, child)
        )

    def _near(self, centre: int, other: int) -> list[int]:
        """Those within two edges of `centre`, nearest first."""
        neighbours = sorted(self._graph.marks[centre])
        further = chain.from_iterable(sorted(self._graph.marks[each]) for each in neighbours)
        near = (each for each in dict.fromkeys(chain(neighbours, further)) if each != centre)
        return list(islice((each for each in near if each != other), _MOST_WITNESSES))

    def _is_witness(self, third: int, parent: int, child: int) -> bool:
        return self._z(third, child) > _CLEAR and self._z(third, parent) < _UNSEEN

    def _tie(self, one: int, other: int) -> float:
        """In standard errors, roughly: the excess of its chi-squared over chance."""
        correlations = self._correlations(one, other)
        degrees = max(correlations.size, 1)
        excess = self._table.effective_rows * float((correlations**2).sum()) - degrees + 1
        return math.sqrt(max(excess, 0) / math.sqrt(degrees))

    def _passed_on(self, first: int, middle: int, last: int) -> float:
        """The tie of the two ends of a chain, in standard errors."""
        product = self._correlations(first, middle) @ self._correlations(middle, last)
        return math.sqrt(self._table.effective_rows * float((product**2).sum()))

    def _correlations(self, one: int, other: int) -> Floats:
        return self._columns(one) @ self._columns(other).T

    def _orthonormal_columns(self, variable: int) -> Floats:
        """[columns, rows], such that the product of two is their correlation."""
        mass, columns = self._table.mass, tested_columns(self._table, variable)
        shares = mass / mass.sum()
        centred = (columns - (columns @ shares)[:, None]) * np.sqrt(shares)
        variances, axes = np.linalg.eigh(centred @ centred.T)
        kept = variances > _LEAST_VARIANCE
        return np.asarray((axes[:, kept] / np.sqrt(variances[kept])).T @ centred)
