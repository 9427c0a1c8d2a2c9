"""How the rows of a study depend on each other, and which estimator suits them."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import Any

import numpy as np

from islands.causal.estimand import Adjustment, Design, Estimand
from islands.causal.estimators.regression import LEAST_ROWS
from islands.causal.identifying.knowledge import Knowledge
from islands.causal.question import Contrast, Question
from islands.errors import InputError, counted
from islands.preparation.columns import tested_columns
from islands.stats.arrays import standardised
from islands.stats.least_squares import partial_out
from islands.stats.panels import first_switches, is_constant_within
from islands.tables import Codes, Column, Floats, Table, gaps_in
from islands.tables.cells.decimal_mark import Notation
from islands.tables.moments import moments_in
from islands.tables.structure import RowStructure
from islands.tables.subjects import names_a_time, names_a_unit

_LEAST_CLUSTERS = 5  # for a label to name groups. Fewer may as well be arms
_LEAST_REPEATS = 10  # rows beyond one for each group, so that chance does not make them agree
_MOST_FACTORS = 50  # whose pairs are tried as a group and a period, which bounds the cost
_LEAST_DYNAMIC = 4  # steps of a subject, to tell its level from what its past does
_LEAST_SERIES = 12  # steps, to show a trend and its noise without any controls
_FEW_SUBJECTS = 3  # which cannot show their noise by differing from each other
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
        rows, placing, notes = next(_structures(contrast, rows, free), (rows, placing, notes))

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
    if design == "arms" and steps is None and (crossed := _crossed(estimand)):
        estimand = replace(estimand, design="crossed", crossed=crossed)
    estimand = replace(estimand, horizon=_steps_wanted(estimand))
    if doubt := _doubt_about_time(estimand):
        estimand, notes = replace(estimand, is_doubtful=True), [*notes, doubt]
    is_clustered = estimand.clusters is not None and estimand.clusters.max() + 1 < len(treatment)
    if is_clustered and design not in ("step", "dynamic") and not placing:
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


def _structures(
    contrast: Contrast, rows: Table, free: list[int]
) -> Iterator[tuple[Table, frozenset[int], list[str]]]:
    """The rows by a variable that the cause was given to: once for all, or from some time on."""
    treatment, cause = contrast.treatment(rows), rows.names[contrast.cause]
    if rows.has_gaps and rows.counts.max() > 1:  # such rows are filled apart from their places
        return
    groups = {index: own for index in free if (own := _groups_by(rows, index)) is not None}
    groups.pop(contrast.cause, None)
    for index in sorted(groups, key=lambda each: groups[each].max()):
        name, own = rows.names[index], groups[index]
        if _was_given_to(own, treatment, rows):
            note = (
                f"Each {name!r} has one value of {cause!r}, so its {own.max() + 1:,} values are "
                "taken for the groups that the cause was given to, and the interval counts those. "
                "If they are none, learn with `independent=True`."
            )
            yield _placed(rows, own, None), frozenset({index}), [note]
    if rows.structure.subjects is not None or rows.variables[contrast.cause].measured:
        return
    times = {i: own for i in free if (own := _steps_by(rows, i)) is not None}
    for time, steps in times.items():
        for index, own in groups.items():
            cells = own * (steps.max() + 1) + steps
            is_one_each = len(np.unique(cells)) == len(cells)
            if index in times or not (is_one_each or _settle(cells, treatment)):
                continue
            panel = _placed(rows, own, steps)
            if _over_time(contrast, panel) == "adoption":
                note = (
                    f"In each {rows.names[index]!r}, {cause!r} changes once at most as "
                    f"{rows.names[time]!r} goes on, so the rows are taken for a panel."
                )
                yield panel, frozenset({index, time}), [note]


def _settle(groups: Codes, values: Floats) -> bool:
    """Whether each group has one value, and each value repeats too often for that to be chance."""
    if not is_constant_within(values, groups):
        return False
    of_groups = values[np.unique(groups, return_index=True)[1]]
    rows, count = (np.unique(each, return_counts=True)[1] for each in (values, of_groups))
    return bool((rows - count).min() >= _LEAST_REPEATS)


def _crossed(estimand: Estimand) -> tuple[int, ...]:
    """Two variables of the adjustment set that settle the cause, though neither does so alone."""
    rows, treatment, subjects = estimand.rows, estimand.treatment, estimand.rows.structure.subjects
    if estimand.question.randomised:
        return ()
    discrete = (i for i in sorted(estimand.adjustment.sets[0]) if rows.arities[i])
    factors: dict[tuple[int, ...], Codes] = {
        (i,): np.where(gaps_in(rows.codes[i]), np.nan, rows.codes[i])
        for i in islice(discrete, _MOST_FACTORS)
    }
    if estimand.fixed_effects and subjects is not None:
        factors[()] = subjects * 1.0
    some = slice(None, None, len(treatment) // 1000 + 1)  # on which most pairs soon fail
    for (one, first), (other, second) in combinations(factors.items(), 2):
        if not is_constant_within(treatment[some], first[some] + 1j * second[some]):
            continue
        if np.isnan(first + second).any() or any(_settle(x, treatment) for x in (first, second)):
            continue
        if _settle(first + 1j * second, treatment):
            return *one, *other
    return ()


def forms_of_the_target(question: Question, table: Table, knowledge: Knowledge) -> set[int]:
    """Variables that settle its state, as a grade settles whether one passed, are outcomes too."""
    if question.contrast.state_values is None or not knowledge.unplaced:
        return set()
    rows = table.having(question.contrast.target)
    outcome, unplaced = question.contrast.outcome(rows), knowledge.unplaced
    return {i for i in unplaced if len(outcome) and _settle(np.nan_to_num(rows.codes[i]), outcome)}


def _groups_by(rows: Table, index: int) -> Codes | None:
    variable, cells = rows.variables[index], rows.codes[index]
    is_number = variable.measured or variable.cuts
    if (is_number and not names_a_unit(variable.name)) or gaps_in(cells).any():
        return None
    if not variable.continuous and len(variable.states) < _LEAST_CLUSTERS:
        return None
    groups = np.unique(cells, return_inverse=True)[1]
    count = groups.max() + 1
    return groups if _LEAST_CLUSTERS <= count <= rows.row_count - _LEAST_REPEATS else None


def _was_given_to(groups: Codes, treatment: Floats, rows: Table) -> bool:
    """Each value to at least two of them, and any subjects lie within them."""
    subjects = rows.structure.subjects
    if not is_constant_within(treatment, groups):
        return False
    if subjects is not None and not is_constant_within(groups, subjects):
        return False
    of_groups = treatment[np.unique(groups, return_index=True)[1]]
    return bool(np.unique(of_groups, return_counts=True)[1].max() <= len(of_groups) - 2)


def _steps_by(rows: Table, index: int) -> Codes | None:
    variable, cells = rows.variables[index], rows.codes[index]
    if not names_a_time(variable.name) or gaps_in(cells).any():
        return None
    with suppress(InputError):  # then its labels tell no time
        if not variable.continuous:
            cells = moments_in(Column.of(variable.name, variable.decode(cells)), Notation())[0]
        return np.unique(cells, return_inverse=True)[1]
    return None


def _placed(rows: Table, subjects: Codes, steps: Codes | None) -> Table:
    order = np.lexsort([subjects] if steps is None else [steps, subjects])
    rows = replace(rows, structure=RowStructure(subjects, steps))
    return rows.taken(order, rows.counts[order])


def _over_time(contrast: Contrast, rows: Table) -> Design | None:
    """None if the series are too short for any of these."""
    assert rows.structure.subjects is not None
    assert rows.structure.steps is not None
    subjects, steps = (
        np.unique(rows.structure.subjects, return_inverse=True)[1],
        rows.structure.steps,
    )
    treatment = contrast.treatment(rows)
    has_two_values = {*np.unique(treatment)} == {0, 1} and contrast.compared(rows).all()
    switches = first_switches(treatment, subjects, steps) if has_two_values else None
    if not switches:
        return "dynamic" if np.median(np.bincount(subjects)[subjects]) >= _LEAST_DYNAMIC else None
    starts = np.unique(switches[0][switches[0] > steps.min()])
    if len(starts) > 1 and subjects[-1] >= _FEW_SUBJECTS:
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
