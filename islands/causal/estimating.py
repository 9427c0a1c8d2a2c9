"""The size of an estimand: by its design's estimator, over the gaps and the adjustment sets."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from islands.causal.estimand import AdjustmentSet, Estimand, Estimate, Outcome
from islands.causal.estimators import ESTIMATORS, survival
from islands.causal.order import MATTERS, order_matters
from islands.errors import InputError
from islands.networks.distribution import Parents
from islands.stats.intervals import Interval, over_fillings, scaled, t_quantile
from islands.stats.pooling import mixture_quantiles
from islands.tables import gaps_in

_FILLINGS = 8  # of the gaps. Even if half the information is missing, more gain 3% in the error
_HALVINGS = 60  # of the range in which an interval's end lies, which is to a float's precision


class Estimates(NamedTuple):
    own: Estimate  # under the best graph's set
    low: float  # these two allow for the other sets too
    high: float
    direction_range: tuple[float, float] | None
    unadjusted: Interval | None
    order_matters: list[int]


def estimate(estimand: Estimand, parents: Parents) -> Estimates:
    """Gaps are drawn by a network with those `parents`."""
    study, adjustment = _Study(replace(estimand, wants_curve=True), parents), estimand.adjustment
    own, level = study.pooled(adjustment.sets[0]), estimand.question.level
    low, high = _for_all_cases(own)
    by_direction = [own.effect, *study.effects(adjustment.sets[1:])]
    rivals = [some for sets in adjustment.rivals if (some := study.effects(sets))]
    for graphs in filter(None, ([by_direction], rivals)):
        ends = _over_graphs(graphs, level)
        low, high = min(low, ends[0]), max(high, ends[1])

    sizes = [each.effect for each in by_direction]
    error = (own.effect.high - own.effect.low) / 2 / t_quantile(level, math.inf)
    hangs, matters = max(sizes) - min(sizes) > MATTERS * error, []
    if adjustment.unplaced and estimand.design not in ("dynamic", "crossed"):
        matters = order_matters(estimand, own.adjusted, _outcome(estimand).values)
    if hangs:
        disputed = frozenset.union(*adjustment.sets) - frozenset.intersection(*adjustment.sets)
        matters += [each for each in adjustment.open_ends if each not in matters]
        matters = matters or sorted(disputed)
    span = (min(sizes), max(sizes)) if hangs else None
    return Estimates(own, low, high, span, _unadjusted(estimand, own, parents), matters)


class _Study:
    def __init__(self, estimand: Estimand, parents: Parents) -> None:
        self._estimand, self._parents = estimand, parents
        self._known: dict[tuple[AdjustmentSet, int], Estimate] = {}

    def pooled(self, adjustment: AdjustmentSet) -> Estimate:
        """Gaps in what is adjusted for are drawn several times, and pooled by Rubin's rule."""
        count = _FILLINGS if self._has_gaps(adjustment) else 1
        each = [self._under(adjustment, filling) for filling in range(count)]
        level = self._estimand.question.level

        def shared(figures: Sequence[Mapping[Any, Interval]]) -> dict[Any, Interval]:
            names = (name for name in figures[0] if all(name in own for own in figures))
            return {name: over_fillings([own[name] for own in figures], level) for name in names}

        risks = [own.risk_before for own in each if own.risk_before is not None]
        return replace(
            min(each, key=lambda own: own.overlap.share if own.overlap else 1),
            effect=over_fillings([own.effect for own in each], level),
            before=float(np.mean([own.before for own in each])),
            risk_before=float(np.mean(risks)) if risks else None,
            figures=shared([own.figures for own in each]),
            by_time=shared([own.by_time for own in each]),
            by_dose=shared([own.by_dose for own in each]),
            risk_by_time={
                time: tuple(np.mean([own.risk_by_time[time] for own in each], axis=0).tolist())
                for time in each[0].risk_by_time
            },
        )

    def effects(self, sets: Sequence[AdjustmentSet]) -> list[Interval]:
        """Under those sets that leave any like cases to compare."""
        found = []
        for adjustment in sets:
            with suppress(InputError):
                is_own = adjustment == self._estimand.adjustment.sets[0]
                found.append(
                    (self.pooled(adjustment) if is_own else self._under(adjustment)).effect
                )
        return found

    def _under(self, adjustment: AdjustmentSet, filling: int = 0) -> Estimate:
        if (adjustment, filling) not in self._known:
            estimand = self._filled[filling] if self._has_gaps(adjustment) else self._estimand
            if adjustment != estimand.adjustment.sets[0]:
                estimand = replace(estimand, wants_curve=False)
            estimator, candidates = ESTIMATORS[estimand.design], sorted(adjustment)
            if estimand.question.event:
                found = survival.estimate(estimator, estimand, candidates)
            else:
                found = estimator(estimand, candidates, _outcome(estimand))
            self._known[adjustment, filling] = found
        return self._known[adjustment, filling]

    def _has_gaps(self, adjustment: AdjustmentSet) -> bool:
        """A series has its own way with them."""
        cells = self._estimand.rows.codes[sorted(adjustment)]
        return self._estimand.design != "dynamic" and bool(gaps_in(cells).any())

    @cached_property
    def _filled(self) -> list[Estimand]:
        from islands.networks.filling import filled_tables  # loads numba

        tables = filled_tables(self._estimand.rows, self._parents, self._estimand.question.seed)
        return [replace(self._estimand, rows=rows) for rows in islice(tables, _FILLINGS)]


def _outcome(estimand: Estimand) -> Outcome:
    """For a censored time, its pseudo-observations without covariates."""
    if estimand.question.event:
        return Outcome(survival.uncensored(estimand, []).time, False)
    return Outcome(estimand.contrast.outcome(estimand.rows), estimand.contrast.is_of_risk)


def _unadjusted(estimand: Estimand, own: Estimate, parents: Parents) -> Interval | None:
    """The plain difference, with no more than the fixed effects. None if that is the estimate."""
    is_another_design = estimand.design in ("crossed", "instrument", "dynamic")
    if is_another_design:
        is_number = estimand.rows.variables[estimand.contrast.cause].measured
        estimand = replace(estimand, design="dose" if is_number else "arms")
    elif not own.adjusted:
        return None
    if estimand.lag is not None:
        return None
    with suppress(InputError):
        plain = _Study(estimand, parents).pooled(frozenset())
        return plain.figures.get("as_a_line", plain.effect) if is_another_design else plain.effect
    return None


def _for_all_cases(own: Estimate) -> tuple[float, float]:
    """Also for those that do not overlap, of which only bounds are known."""
    effect, low, high = own.effect
    if not own.overlap:
        return low, high
    share, _, (least, most) = own.overlap
    rest = 1 - share
    return low + rest * (least - effect), high + rest * (most - effect)


def _over_graphs(graphs: Sequence[Sequence[Interval]], level: float) -> tuple[float, float]:
    """The ends of a mixture, in which each graph counts by its least and its greatest set."""
    if not np.isfinite(list(chain(*graphs))).all():
        return min(each.low for each in graphs[0]), max(each.high for each in graphs[0])
    ends, quantile = [], t_quantile(level, math.inf)
    for sign in -1, 1:
        furthest = (
            max((scaled(each, sign) for each in sets), key=lambda x: x.high) for sets in graphs
        )
        means, _, highs = np.transpose(list(furthest))
        mixture, errors = np.zeros(len(means), np.intp), (highs - means) / quantile
        [end] = mixture_quantiles(
            (1 + level) / 2, mixture, np.ones(len(means)), means, errors, _HALVINGS
        )
        ends.append(sign * float(end))
    return ends[0], ends[1]
