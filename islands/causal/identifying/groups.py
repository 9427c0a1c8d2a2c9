"""What settles a cause or a target exactly: the groups it was given to, or a time of adoption."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from islands.causal.estimand import Estimand
from islands.causal.identifying.knowledge import Knowledge
from islands.causal.question import Contrast, Question
from islands.errors import InputError
from islands.stats.panels import first_switches, is_constant_within
from islands.tables import Codes, Column, Floats, Table, gaps_in
from islands.tables.cells.decimal_mark import Notation
from islands.tables.moments import moments_in
from islands.tables.structure import RowStructure
from islands.tables.subjects import names_a_time, names_a_unit

_LEAST_CLUSTERS = 5  # for a label to name groups. Fewer may as well be arms
_LEAST_REPEATS = 10  # rows beyond one for each group, so that chance does not make them agree
_MOST_FACTORS = 50  # whose pairs are tried as a group and a period, which bounds the cost
_FEW_SUBJECTS = 3  # which cannot show their noise by differing from each other


def by_groups(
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
            if is_adopted(contrast, panel):
                note = (
                    f"In each {rows.names[index]!r}, {cause!r} changes once at most as "
                    f"{rows.names[time]!r} goes on, so the rows are taken for a panel."
                )
                yield panel, frozenset({index, time}), [note]


def groups_of_subjects(contrast: Contrast, rows: Table) -> tuple[int, Codes] | None:
    """In a panel: the coarsest trait whose subjects share the cause at each step, and its groups.

    Some of them must have the same history, or it might only name the cause's own cohorts.
    """
    subjects, steps = rows.structure[:2]
    if subjects is None or steps is None or rows.variables[contrast.cause].role:
        return None
    treatment, found = contrast.treatment(rows), []
    for index, variable in enumerate(rows.variables):
        if variable.role != "fixed" or variable.drift or gaps_in(rows.codes[index]).any():
            continue
        groups = np.unique(rows.codes[index], return_inverse=True)[1]
        count = groups.max() + 1
        is_coarse = _LEAST_CLUSTERS <= count <= len(np.unique(subjects)) / 2
        if is_coarse and is_constant_within(treatment, groups * (steps.max() + 1) + steps):
            histories = np.full((count, steps.max() + 1), np.inf)
            histories[groups, steps] = treatment
            if 1 < len(np.unique(histories, axis=0)) <= count - 2:
                found.append((index, groups))
    return min(found, key=lambda each: each[1].max(), default=None)


def _settle(groups: Codes, values: Floats) -> bool:
    """Whether each group has one value, and each value repeats too often for that to be chance."""
    if not is_constant_within(values, groups):
        return False
    of_groups = values[np.unique(groups, return_index=True)[1]]
    rows, count = (np.unique(each, return_counts=True)[1] for each in (values, of_groups))
    return bool((rows - count).min() >= _LEAST_REPEATS)


def crossed_by(estimand: Estimand) -> tuple[int, ...]:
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


def adoption_steps(contrast: Contrast, rows: Table) -> Codes | None:
    """If the cause has two values and changes only one way: the steps at which any subject changes,
    and one past the last if any never does.
    """
    subjects, steps = rows.structure[:2]
    assert subjects is not None
    assert steps is not None
    treatment = contrast.treatment(rows)
    if {*np.unique(treatment)} != {0, 1} or not contrast.compared(rows).all():
        return None
    switches = first_switches(treatment, np.unique(subjects, return_inverse=True)[1], steps)
    return np.unique(switches[0][switches[0] > steps.min()]) if switches else None


def is_adopted(contrast: Contrast, rows: Table) -> bool:
    """Whether some subjects change while others have not, and are enough to show their noise."""
    assert rows.structure.subjects is not None
    starts, subjects = adoption_steps(contrast, rows), np.unique(rows.structure.subjects)
    return starts is not None and len(starts) > 1 and len(subjects) > _FEW_SUBJECTS
