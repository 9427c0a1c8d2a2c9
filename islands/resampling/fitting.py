"""The networks of resamples, each fitted to its own rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from islands.graphs.arcs import Arc
from islands.networks.conditionals import Conditional, fit_conditional
from islands.networks.conditionals.family import Cases, Family
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.distribution import Distribution
from islands.networks.filling import new_filling
from islands.networks.filling.loop import Guesses
from islands.networks.fitting import fit_distribution, parent_lists
from islands.resampling.draws import resampled
from islands.settings.search import FitSettings
from islands.tables import Table, gaps_in, to_normal_scale

_SHARING_GAPS = 8  # resamples in a row, that have the same guesses at the gaps
# Of a column. To draw its gaps once and then resample gives 1 + share times the variance of a
# complete column, where 1 / (1 - share) is right. Up to here, a standard error is within 3%.
_MOST_GAPS = 0.25


class ResampleFitter:
    """A family's curves are chosen once, on the whole table, and its coefficients in each resample.

    `best` and `guesses` are the main search's.
    """

    def __init__(
        self, table: Table, settings: FitSettings, best: Sequence[Arc], guesses: Guesses | None
    ) -> None:
        self._table, self._settings, self._best, self._guesses = table, settings, best, guesses
        most_gaps = (gaps_in(table.codes) @ table.counts).max() if table.has_gaps else 0
        self._has_few_gaps = 0 < most_gaps <= _MOST_GAPS * table.row_count
        self._cases = Cases(table.variables, self._whole_table)  # which only some fits load
        self._on_whole, self._filled = cache(self._fit_to_whole), lru_cache(1)(self._draw_gaps)

    def fitted(self, number: int, arcs: Sequence[Arc]) -> Distribution:
        """That of one resample."""
        table = self._table
        if self._has_few_gaps:
            table = self._filled(number // _SHARING_GAPS)
        drawn, own = resampled(table, self._settings, number)
        fit = self._refit if table.linear else fit_conditional
        return fit_distribution(drawn, arcs, own.smoothing, own.seed, rough=True, fit=fit)

    def _whole_table(self) -> Table:
        """As the search filled it, on the normal scale."""
        table = self._table
        if table.has_gaps:
            table = new_filling(table, self._settings.seed, self._guesses).table()
        return replace(table, codes=to_normal_scale(table.variables, table.codes))

    def _refit(self, family: Family, smoothing: Smoothing) -> Conditional:
        return self._on_whole(tuple(family.members)).refitted(family, smoothing)

    def _fit_to_whole(self, members: tuple[int, ...]) -> Conditional:
        return fit_conditional(Family(self._cases, members), 1.0)

    def _draw_gaps(self, draw: int) -> Table:
        table, parents = self._table, parent_lists(self._table, self._best)
        conditionals = [self._on_whole((*some, child)) for child, some in enumerate(parents)]
        filling = new_filling(table, self._settings.seed + 1 + draw, self._guesses)
        filling.redraw(Distribution(table.variables, parents, conditionals))
        return filling.table()
