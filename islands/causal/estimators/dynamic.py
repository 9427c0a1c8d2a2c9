"""The effect of a cause that varies from step to step.

The cause, the target and the series that predict either make a vector autoregression. Forcing the
cause in that shows what follows in the same step, and how it builds up while the cause is held.
Errors are by the jackknife, over subjects or blocks of steps.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.causal.estimators.confounders import DETERMINED
from islands.causal.estimators.regression import time_terms
from islands.errors import InputError, counted
from islands.preparation.columns import columns_of
from islands.stats.arrays import standardised
from islands.stats.intervals import Interval, t_interval
from islands.stats.least_squares import LeastSquares
from islands.stats.panels import (
    complete_lagged_rows,
    correct_nickell_bias,
    interpolated,
    is_constant_within,
    partial_out_fixed_effects,
)
from islands.stats.selection import Stepwise
from islands.tables import Codes, Floats

_MOST_LAGS = 4  # that are tried, unless the network has more
_STEPS_PER_LAG = 4  # of a subject, since each lag costs it a row
_ROWS_PER_COLUMN = 10  # as is usual for a coefficient
_LEAST_SQUARED_Z = 6  # for another lag or series, over twice the log of how many were tried
_SHORT = 50  # steps of a subject. With more, Nickell's bias is a few percent at most
_MOST_GROUPS = 40  # that the jackknife leaves out in turn, which bounds its cost
_LEAST_GROUPS = 8  # subjects. With fewer, blocks of steps serve
_HANGS_ON_CORRECTION = (
    "As fitted, the series hardly forget their past, so the effect goes on growing. With so few "
    "steps, that hangs on a correction for bias. Without it the effect is {:+.4g}, and the "
    "interval reaches that. A short `horizon=` is surer."
)


class _System(NamedTuple):
    """Its series are in their order within a step."""

    present: Floats  # [series, rows]
    past: Floats  # [lags * series, rows]
    subjects: Codes
    steps: Codes
    cause: int
    target: int
    held: Sequence[int]  # the cause's other states, which stay as they are


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, level = estimand.rows, estimand.question.level
    system, adjusted = _system(estimand, candidates, outcome.values)
    is_held = estimand.lag is None
    last = int(estimand.horizon or 1) - 1 if estimand.lag is None else estimand.lag
    every = np.ones(len(system.steps), bool)
    responses = _responses(system, every, last, is_held)
    groups = _groups(estimand, system)
    count = groups.max() + 1
    left_out = np.array([_responses(system, groups != g, last, is_held) for g in range(count)])
    variances = (count - 1) * left_out.var(axis=0)
    scale = float(outcome.values.std() / estimand.treatment.std())
    by_time = {
        step: t_interval(scale * responses[step], scale**2 * variances[step], count - 1, level)
        for step in range(last + 1)
    }
    notes = []
    if last and _is_short(system.subjects) and _hardly_forgets(system):
        plain = scale * _responses(system, every, last, is_held, corrects=False)
        by_time = {
            step: Interval(size, min(low, plain[step]), max(high, plain[step]))
            for step, (size, low, high) in by_time.items()
        }
        notes.append(_HANGS_ON_CORRECTION.format(plain[last]))
    effect = by_time[last]
    when = f"{counted(last, 'step')} later" if last else "in the same step"
    if is_held:
        when = f"once the cause has been held for {counted(last + 1, 'step')}"
    lags = counted(len(system.past) // len(system.present), "lag")
    return Estimate(
        effect,
        float(np.average(outcome.values - effect.effect * estimand.treatment, weights=rows.mass)),
        adjusted,
        f"a linear autoregression with {lags}",
        when=when,
        figures={"same_step": by_time[0]} if is_held else {},
        by_time=by_time if is_held else {},
        notes=notes,
        is_doubtful=bool(notes),
    )


def _system(
    estimand: Estimand, before: Sequence[int], outcome: Floats
) -> tuple[_System, list[int]]:
    """With the variables that are held fixed within a step."""
    rows, contrast = estimand.rows, estimand.contrast
    subjects, steps = rows.structure[:2]
    assert subjects is not None
    assert steps is not None
    others = [i for i, v in enumerate(rows.variables) if not v.role and np.ptp(rows.codes[i]) != 0]
    others = [each for each in others if each not in (contrast.cause, contrast.target)]
    if estimand.adjustment.is_stated:
        others = [each for each in others if each in before]
    own = standardised(np.array([estimand.treatment, outcome, ~contrast.compared(rows)], float))
    blocks = [*own[:, None], *(interpolated(columns_of(rows, i), subjects) for i in others)]
    columns = np.vstack(blocks)
    owners = np.repeat([-1, -1, -1, *others], list(map(len, blocks)))
    is_before, terms = np.isin(owners, before), time_terms(estimand, outcome)
    is_before[1:3] = estimand.target_is_first, True

    def lagged(chosen: Sequence[int], lags: int) -> tuple[Floats, Codes]:
        """The present and then each lag, less the subjects' and the steps' own levels."""
        window = complete_lagged_rows(subjects, steps, lags)
        if window.shape[1] < _ROWS_PER_COLUMN + 2 * lags:
            raise InputError(f"{window.shape[1]} rows have their past, which is too few.")
        at, stacked = window[0], np.vstack([columns[chosen][:, each] for each in window])
        left = partial_out_fixed_effects(stacked, subjects[at], terms[:, at])
        return left * np.sqrt(rows.mass[at] / rows.mass.mean()), at

    usual = int(np.median(np.bincount(subjects)[subjects]))
    most = min(max(_MOST_LAGS, rows.lags), usual // _STEPS_PER_LAG, len(steps) // 50)
    while most > 1 and complete_lagged_rows(subjects, steps, most).shape[1] < len(steps) / 2:
        most -= 1
    most = max(most, estimand.lag or 1)
    stacked = lagged(range(len(columns)), most)[0]
    chosen, lags = _selected(stacked, is_before, max(estimand.lag or 1, 1))
    chosen |= {2} if own[2].any() else set()
    chosen |= {*range(3, len(columns))} if estimand.adjustment.is_stated else set()
    order = sorted(chosen, key=lambda each: (not is_before[each], each))
    stacked, at = lagged(order, lags)
    cause, count = order.index(0), len(order)
    system = _System(
        *(stacked[:count], stacked[count:], subjects[at], steps[at], cause, order.index(1)),
        held=[order.index(2)] if 2 in order else [],
    )
    fit = _fit(np.vstack([system.present[:cause], system.past]))
    if fit.residuals(system.present[cause]).var() < DETERMINED:
        raise InputError(
            f"{rows.names[contrast.cause]!r} follows exactly from the subject, the step and what "
            "came before, so the rows cannot tell its effect from theirs."
        )
    return system, sorted({int(owners[each]) for each in order[:cause]} - {-1})


def _selected(stacked: Floats, is_before: Codes, least_lags: int) -> tuple[set[int], int]:
    """The series that predict the cause or the target, and the deepest lag that predicts that."""
    count, stepwise = len(is_before), Stepwise(stacked)
    lags, series = np.divmod(np.arange(len(stacked)), count)
    allowed = (lags > 0) | is_before[series]
    least = _LEAST_SQUARED_Z + 2 * math.log(allowed.sum() / 2)
    most = stacked.shape[1] // (2 * _ROWS_PER_COLUMN * (lags.max() + 1))
    chosen, deepest = {0, 1}, least_lags
    for end, given in (0, []), (1, [0]):
        stepwise.begin(end)
        for column in *given, count, count + 1:
            stepwise.take(column)
        taken = stepwise.grow(allowed, least, most).taken
        chosen.update(series[taken].tolist())
        deepest = max([deepest, *lags[taken].tolist()])
    return chosen, deepest


def _is_short(subjects: Codes) -> bool:
    return len(subjects) < _SHORT * len(np.unique(subjects))


def _slopes(system: _System, kept: Codes, corrects: bool) -> Floats:
    present, past, subjects = system.present[:, kept], system.past[:, kept], system.subjects[kept]
    if corrects and _is_short(subjects):
        present = correct_nickell_bias(present, past, subjects, system.steps[kept]).present
    return _fit(past).coefficients(present)


def _hardly_forgets(system: _System) -> bool:
    """Whether over half of some shock is left after as many steps as a subject has.

    So few steps cannot tell such a series from one whose subjects have levels of their own.
    """
    slopes, count = _slopes(system, np.ones(len(system.steps), bool), True), len(system.present)
    slopes[[system.cause, *system.held]] = 0
    companion = np.vstack([slopes, np.eye(len(system.past))[:-count]])
    steps = len(system.subjects) / len(np.unique(system.subjects))
    return bool(abs(np.linalg.eigvals(companion)).max() ** steps > 0.5)


def _responses(
    system: _System, kept: Codes, last: int, is_held: bool, corrects: bool = True
) -> Floats:
    """Of the target at each step, if the cause is raised by 1 in the first or, `is_held`, all."""
    present, past, cause = system.present[:, kept], system.past[:, kept], system.cause
    slopes = _slopes(system, kept, corrects)
    shocks, impact = present - slopes @ past, np.zeros(len(present))
    impact[cause:] = _fit(shocks[: cause + 1]).coefficients(shocks[cause:])[:, cause]
    state, responses = np.zeros(len(past)), []
    for step in range(last + 1):
        now = slopes @ state
        if is_held or not step:
            now += impact * (1 - now[cause])
            now[system.held] = 0
        state = np.append(now, state[: -len(now)])
        responses.append(now[system.target])
    return np.array(responses)


def _fit(columns: Floats) -> LeastSquares:
    return LeastSquares(columns, np.ones(columns.shape[1]), np.ones(columns.shape[1]))


def _groups(estimand: Estimand, system: _System) -> Codes:
    """Subjects that all get the same cause are no independent trials of it."""
    assert estimand.rows.structure.subjects is not None
    assert estimand.rows.structure.steps is not None
    subjects = system.subjects
    if estimand.groups is not None:
        subjects = estimand.groups[np.searchsorted(estimand.rows.structure.subjects, subjects)]
    subjects = np.unique(subjects, return_inverse=True)[1]
    is_shared = is_constant_within(estimand.treatment, estimand.rows.structure.steps)
    if subjects.max() + 1 >= _LEAST_GROUPS and not is_shared:
        return subjects % _MOST_GROUPS
    distinct, places = np.unique(system.steps, return_inverse=True)
    return places * min(len(distinct), _MOST_GROUPS) // len(distinct)
