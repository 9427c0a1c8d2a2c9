"""How far each direction can be trusted.

Resamples show whether a direction is an accident of the sample. But real tables have hidden causes
and effects that cancel, which mislead every resample alike. So the plain correlations get a say
too. An effect gathers the ties of all its causes, so nearby variables are more closely tied to it
than to any one cause, even beyond what its own edges explain. `docs/statistics.md` has the
figures on real tables.
"""

import math
from functools import cache
from itertools import chain

import numpy as np

from islands.graphs.arcs import GIVEN, OPEN, STABLE, Arc
from islands.graphs.equivalence import Equivalence
from islands.graphs.marked import Mark, MarkedGraph
from islands.graphs.sample import GraphSample
from islands.preparation.columns import tested_columns
from islands.stats.arrays import Floats
from islands.tables import Table

_MOST = 0.5  # of the resamples, which must direct it that way
# On a logarithmic scale: what one more edge adds to a variable's ties, and the least lead of an
# effect's. They were fitted to the real tables of scripts/first_columns.tsv.
_PER_EDGE, _LEAST_LEAD = 0.1, 0.1
_CHANCE = 2  # standard errors, below which two ties are much alike
_MOST_NEAR = 24  # variables that are compared for an arc, which bounds the cost
_LEAST_VARIANCE = 1e-9


def judge_directions(
    table: Table, equivalence: Equivalence, best: MarkedGraph, sample: GraphSample, arcs: list[Arc]
) -> list[str]:
    """A verdict for each of the `arcs`. `best` is the CPDAG of the table's own network."""
    ties = _Ties(table, best)

    def verdict(parent: int, child: int) -> str:
        if equivalence.fixes(parent, child):
            return GIVEN
        is_usual = child in best.children[parent]
        is_usual &= sample.share((parent, child), Mark.ARROW) > _MOST
        return STABLE if is_usual and ties.lead(child, parent) > _LEAST_LEAD else OPEN

    return [verdict(*arc) for arc in arcs]


class _Ties:
    def __init__(self, table: Table, graph: MarkedGraph) -> None:
        self._table, self._marks = table, graph.marks
        self._columns, self._measured = cache(self._orthonormal_columns), cache(self._measure)

    def lead(self, one: int, other: int) -> float:
        """How much more closely the variables near the two are tied to the first."""
        near = self._near(one, other)
        leads = (self._log_tie(each, one) - self._log_tie(each, other) for each in near)
        more_edges = len(self._marks[one]) - len(self._marks[other])
        return sum(leads) / max(len(near), 1) - _PER_EDGE * more_edges

    def _near(self, one: int, other: int) -> list[int]:
        """The others within two edges of either, nearest first."""
        neighbours = sorted({*self._marks[one], *self._marks[other]})
        further = chain.from_iterable(sorted(self._marks[each]) for each in neighbours)
        near = dict.fromkeys(chain(neighbours, further))
        return [each for each in near if each not in (one, other)][:_MOST_NEAR]

    def _log_tie(self, one: int, other: int) -> float:
        return self._measured(min(one, other), max(one, other))

    def _measure(self, one: int, other: int) -> float:
        """Of their tie in standard errors, from the excess of its chi-squared over chance."""
        correlations = self._columns(one) @ self._columns(other).T
        degrees = max(correlations.size, 1)
        excess = (
            self._table.effective_rows * float(np.vdot(correlations, correlations)) - degrees + 1
        )
        return math.log(_CHANCE + math.sqrt(max(excess, 0) / math.sqrt(degrees)))

    def _orthonormal_columns(self, variable: int) -> Floats:
        """[columns, rows], such that the product of two is their correlation."""
        mass, columns = self._table.mass, tested_columns(self._table, variable)
        shares = mass / mass.sum()
        centred = (columns - (columns @ shares)[:, None]) * np.sqrt(shares)
        variances, axes = np.linalg.eigh(centred @ centred.T)
        kept = variances > _LEAST_VARIANCE
        return np.asarray((axes[:, kept] / np.sqrt(variances[kept])).T @ centred)
