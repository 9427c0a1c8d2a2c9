"""One question about an effect, put to a table's rows under every way that it may be adjusted."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import scipy

from islands.causal.adjusting import Way
from islands.causal.estimating import Contrast, Estimate, estimate, unadjustable
from islands.errors import InputError
from islands.graphs.paths import children_of, reach
from islands.networks.distribution import Parents
from islands.tables import Table, gaps_in

_FILLINGS = 8


class Study:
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

    def under(self, way: frozenset[int]) -> Estimate:
        """Gaps in what is adjusted for are drawn several times, and pooled by Rubin's rule."""
        if way not in self._known:
            candidates = sorted(way)
            tables = self._filled if gaps_in(self.rows.codes[candidates]).any() else [self.rows]
            each = [estimate(table, self._contrast, candidates) for table in tables]
            effects, errors = np.array([own[:2] for own in each]).T
            between = effects.var(ddof=1) * (1 + 1 / len(each)) if len(each) > 1 else 0
            error = math.sqrt((errors**2).mean() + between)
            worst = min(each, key=lambda own: own.share)
            self._known[way] = worst._replace(effect=float(effects.mean()), error=error)
        return self._known[way]

    def interval(self, networks: Sequence[Sequence[Way]], level: float) -> tuple[float, float]:
        """For all the rows. Each network counts by its least and its greatest way."""
        ends, far = [], scipy.special.ndtri((1 + level) / 2)
        for side, sign in enumerate((-1, 1)):
            by_way = {way: self._end(way, side) for way in dict.fromkeys(chain(*networks))}
            each = [[by_way[way] for way in ways] for ways in networks]
            pairs = [max(own, key=lambda end: sign * end[0] + far * end[1]) for own in each]
            means, errors = np.array(pairs).T * [[sign], [1]]
            low, high = (means - 9 * errors).min(), (means + 9 * errors).max()
            for _ in range(60):
                middle = (low + high) / 2
                below = scipy.special.ndtr((middle - means) / errors.clip(1e-150)).mean()
                low, high = (low, middle) if below >= (1 + level) / 2 else (middle, high)
            ends.append(
                0.0 if abs(high) <= 1e-12 * max(errors.max(), 1e-100) else float(sign * high)
            )
        return ends[0], ends[1]

    def _end(self, way: Way, side: int) -> tuple[float, float]:
        if way is None:
            return 0.0, 0.0
        try:
            own = self.under(way)
        except InputError:  # a set that some resample proposes must not end the whole study
            return unadjustable(self.rows, self._contrast)[side], 0.0
        return own.share * own.effect + (1 - own.share) * own.rest[side], own.error

    @cached_property
    def _filled(self) -> list[Table]:
        from islands.networks.filling import filled_tables  # loads numba

        return list(islice(filled_tables(self.rows, self._parents, self._seed), _FILLINGS))
