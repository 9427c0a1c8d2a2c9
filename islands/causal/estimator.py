"""One question about an effect, put to a table's rows under every adjustment set."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import scipy

from islands.causal.adjusting import AdjustmentSet
from islands.causal.estimating import Contrast, Estimate, estimate, unadjustable
from islands.errors import InputError
from islands.graphs.paths import children_of, reach
from islands.networks.distribution import Parents
from islands.stats.pooling import mixture_quantiles, rubins_rule
from islands.tables import Table, gaps_in

_FILLINGS = 8  # of the gaps. Even if half the information is missing, more gain 3% in the error
_HALVINGS = 60  # of the range in which an interval's end lies, which is to a float's precision


class Estimator:
    def __init__(self, table: Table, contrast: Contrast, parents: Parents, seed: int) -> None:
        """It leaves out the rows that lack the cause or the target, or in which an experimenter
        set the target or anything between the two.
        """
        cause, target = contrast.cause, contrast.target
        useful: Any = ~gaps_in(table.codes[[cause, target]]).any(axis=0)
        if table.forced is not None:
            between = reach(children_of(parents), [cause]) & reach(parents, [target])
            useful &= ~table.forced[sorted((between | {target}) - {cause})].any(axis=0)
        if not useful.any():
            raise InputError("No row shows both the cause and the target, as it came about.")
        self.rows = table.recounted(table.counts * useful)
        series = {table.variables[end].series for end in (cause, target)} - {""}
        present = (i for i, v in enumerate(table.variables) if v.series in series and not v.role)
        origins = sorted({parent for each in present for parent in parents[each]})
        self._contrast = contrast._replace(origins=origins)
        self._parents, self._seed = parents, seed
        self._known: dict[frozenset[int], Estimate] = {}

    def under(self, adjustment: frozenset[int]) -> Estimate:
        """Gaps in what is adjusted for are drawn several times, and pooled by Rubin's rule."""
        if adjustment not in self._known:
            candidates = sorted(adjustment)
            tables = self._filled if gaps_in(self.rows.codes[candidates]).any() else [self.rows]
            each = [estimate(table, self._contrast, candidates) for table in tables]
            effects, errors = np.array([(own.effect, own.error) for own in each]).T
            effect, error = rubins_rule(effects, errors)
            worst = min(each, key=lambda own: own.share)
            self._known[adjustment] = worst._replace(effect=float(effect), error=float(error))
        return self._known[adjustment]

    def interval(
        self, networks: Sequence[Sequence[AdjustmentSet]], level: float
    ) -> tuple[float, float]:
        """For all the rows. Each network counts by the least and the greatest of its sets."""
        ends, quantile = [], (1 + level) / 2
        far = scipy.special.ndtri(quantile)
        for side, sign in enumerate((-1, 1)):
            by_set = {each: self._end(each, side) for each in dict.fromkeys(chain(*networks))}
            pairs = [
                max((by_set[each] for each in sets), key=lambda end: sign * end[0] + far * end[1])
                for sets in networks
            ]
            means, errors = np.array(pairs).T
            mixture, weights = np.zeros(len(pairs), np.intp), np.ones(len(pairs))
            [end] = mixture_quantiles(quantile, mixture, weights, sign * means, errors, _HALVINGS)
            is_zero = abs(end) <= 1e-12 * max(errors.max(), 1e-100)  # as by a set without an effect
            ends.append(0.0 if is_zero else float(sign * end))
        return ends[0], ends[1]

    def _end(self, adjustment: AdjustmentSet, side: int) -> tuple[float, float]:
        if adjustment is None:
            return 0.0, 0.0
        try:
            own = self.under(adjustment)
        except InputError:  # a set that some resample proposes must not end the whole study
            return unadjustable(self.rows, self._contrast)[side], 0.0
        return own.share * own.effect + (1 - own.share) * own.rest[side], own.error

    @cached_property
    def _filled(self) -> list[Table]:
        from islands.networks.filling import filled_tables  # loads numba

        return list(islice(filled_tables(self.rows, self._parents, self._seed), _FILLINGS))
