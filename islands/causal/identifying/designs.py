"""Which estimator suits a study, given how its rows depend on each other."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from islands.causal.estimand import Adjustment, Design, Estimand
from islands.causal.estimators.regression import LEAST_ROWS
from islands.causal.identifying.groups import (
    adoption_steps,
    by_groups,
    crossed_by,
    groups_of_subjects,
    is_adopted,
)
from islands.causal.question import Contrast, Question
from islands.errors import InputError, counted
from islands.preparation.columns import tested_columns
from islands.stats.arrays import standardised
from islands.stats.least_squares import partial_out
from islands.stats.panels import is_constant_within
from islands.tables import Table
from islands.tables.structure import RowStructure

_LEAST_DYNAMIC = 4  # steps of a subject, to tell its level from what its past does
_LEAST_SERIES = 12  # steps, to show a trend and its noise without any controls
_LONGEST_HOLD = 12  # steps for which a cause is held, unless the user says
_MOST_HOLD = 1000  # that the user may ask for
_BOTH_WAYS = 0.2  # of a series' steps rise, and so many fall. A sorted column's do not
_CLEAR = 3.3  # a z of autocorrelation, which chance reaches once in 2,000
_HARMFUL = 0.1  # the product of two, which raises a slope's variance by a fifth (Bartlett 1935)


def designed(
    question: Question,
    rows: Table,
    adjustment: Adjustment,
    lag: int | None,
    later: Set[int],
    config: Mapping[str, Any],
) -> tuple[Estimand, frozenset[int]]:
    """With any variables that turn out to say whose each row is, or when it was."""
    contrast, notes, placing = question.contrast, list[str](), frozenset[int]()
    _refuse_small_arms(contrast, rows)
    if rows.structure.in_file_order:
        if question.randomised or not _is_a_series(contrast, rows, adjustment):
            rows = replace(rows, structure=RowStructure())
        else:
            rows, lag = rows.with_structure(steps=np.arange(len(rows.counts))), 0
            notes.append("The rows drift in their order, so each is judged against those before.")
    if rows.structure.steps is None and not config.get("independent"):
        free = [
            each for each in range(len(rows.names)) if each not in {*later, *question.following}
        ]
        rows, placing, notes = next(by_groups(contrast, rows, free), (rows, placing, notes))

    subjects, steps = rows.structure[:2]
    treatment, outcome = contrast.treatment(rows), contrast.outcome(rows)
    within = subjects is not None and not is_constant_within(treatment, subjects)
    within = within and subjects is not None and not is_constant_within(outcome, subjects)
    design: Design = "dose" if rows.variables[contrast.cause].measured else "arms"
    if adjustment.instruments or question.through:
        design = "mediation" if question.through else "instrument"
    elif within and steps is not None and not question.event:
        design = "dynamic" if lag is not None else _over_time(contrast, rows) or design
    if lag and design != "dynamic":
        raise InputError("That question cannot name a lag. Name the series themselves.")
    fixed_effects = within and (rows.structure.levelled or steps is not None)
    estimand = Estimand(question, design, rows, adjustment, fixed_effects, lag)
    if design == "arms" and steps is None and (crossed := crossed_by(estimand)):
        estimand = replace(estimand, design="crossed", crossed=crossed)
    if shared := groups_of_subjects(contrast, rows):
        estimand = replace(estimand, groups=shared[1])
        notes.append(
            f"At each step, all subjects of one {rows.names[shared[0]]!r} have the same "
            f"{rows.names[contrast.cause]!r}, so the interval counts those "
            f"{shared[1].max() + 1:,} groups, and not the subjects."
        )
    estimand = replace(estimand, horizon=_steps_wanted(estimand))
    if doubt := _doubt_about_time(estimand):
        estimand, notes = replace(estimand, is_doubtful=True), [*notes, doubt]
    is_clustered = estimand.clusters is not None and estimand.clusters.max() + 1 < len(treatment)
    if is_clustered and design not in ("step", "dynamic") and not (placing or shared):
        notes.append("The rows depend on each other, so the interval counts them in whole groups.")
    return replace(estimand, notes=notes), placing


def _refuse_small_arms(contrast: Contrast, rows: Table) -> None:
    cause = rows.variables[contrast.cause]
    if cause.measured and not np.ptp(rows.codes[contrast.cause]):
        raise InputError(
            f"{cause.name!r} has one value in these rows, so they cannot tell its effect."
        )
    for arm, states in zip(contrast.arms(rows), contrast.values, strict=True):
        least = 1 if rows.structure.steps is not None else LEAST_ROWS
        if not cause.measured and rows.counts @ arm < least:
            raise InputError(
                f"Only {rows.counts @ arm} rows have {cause.states[int(states[0])]!r} for "
                f"{cause.name!r}, which is too few to tell its effect."
            )


def _is_a_series(contrast: Contrast, rows: Table, adjustment: Adjustment) -> bool:
    """Rows in some order may only be sorted. That does no harm, unless both ends wander."""
    both = np.array([contrast.treatment(rows), contrast.outcome(rows)], float)
    moves = np.diff(both)
    if min((moves > 0).mean(axis=1).min(), (moves < 0).mean(axis=1).min()) < _BOTH_WAYS:
        return False
    columns = [tested_columns(rows, index) for index in sorted(adjustment.sets[0])]
    known = np.vstack([np.ones(both.shape[1]), *columns])[: both.shape[1] // 10 + 1]
    left = standardised(
        np.vstack(
            [partial_out(both[:1], known), partial_out(both[1:], np.vstack([known, both[0]]))]
        )
    )
    autocorrelations = (left[:, 1:] * left[:, :-1]).mean(axis=1)
    is_clear = autocorrelations.min() > _CLEAR / np.sqrt(left.shape[1])
    return bool(is_clear and autocorrelations.prod() > _HARMFUL)


def _over_time(contrast: Contrast, rows: Table) -> Design | None:
    """None if the series are too short for any of these."""
    subjects, steps = rows.structure[:2]
    assert subjects is not None
    assert steps is not None
    starts = adoption_steps(contrast, rows)
    if starts is None:
        return "dynamic" if np.median(np.bincount(subjects)[subjects]) >= _LEAST_DYNAMIC else None
    if is_adopted(contrast, rows):
        return "adoption"
    are_together = (starts <= steps.max()).sum() == 1
    return "step" if are_together and len(np.unique(steps)) >= _LEAST_SERIES else None


def _steps_wanted(estimand: Estimand) -> float | None:
    """For how long the cause is held."""
    horizon, subjects = estimand.question.horizon, estimand.rows.structure.subjects
    if estimand.question.event:
        return None
    is_lasting = estimand.design in ("dynamic", "adoption", "step") and estimand.lag is None
    if horizon is not None and not is_lasting:
        raise InputError(
            "`horizon=` is for a time to an `event=`, or for a cause that changes within a series."
        )
    if horizon is not None and (horizon % 1 or horizon > _MOST_HOLD):
        raise InputError(f"Here `horizon=` is a whole number of steps, up to {_MOST_HOLD:,}.")
    if horizon is None and subjects is not None and estimand.design == "dynamic":
        return min(int(np.bincount(subjects).max()), _LONGEST_HOLD)
    return horizon


def _doubt_about_time(estimand: Estimand) -> str:
    rows, cause = estimand.rows, estimand.rows.variables[estimand.contrast.cause]
    steps = rows.structure.steps
    if steps is None or estimand.design not in ("arms", "dose") or cause.role:
        return ""
    if estimand.question.randomised:
        return ""
    count = len(np.unique(steps))
    if count == 1:
        return (
            f"{cause.name!r} changes within subjects, but one step cannot compare a subject with "
            "itself. So whatever sets the subjects apart counts toward the effect."
        )
    if is_constant_within(estimand.treatment, steps):
        return (
            f"{cause.name!r} changes for all subjects at once, and {counted(count, 'step')} show "
            "no trend. So whatever else changed at the time counts toward the effect."
        )
    return ""
