"""The score of one family: a child and its parents."""

from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.adaptive import Ladder, add_terms, set_priors, take_average
from scoring.discrete.formulas import Formula, penalised, priors, term
from scoring.discrete.rows import (
    Grouping,
    Rows,
    count_state,
    group_rows,
    leave_out_forced,
    split_groups,
)
from scoring.jit import Array, helper, inline, kernel, vectorised
from scoring.primitives import fill
from scoring.scorer import compute_family

_FEW_STATES = 8  # up to here, a vectorised pass for each state beats one pass for all


@bundle
class FamilyCounter(NamedTuple):
    """What a discrete table keeps in `Scorer.own`."""

    rows: Rows
    formula: Formula
    grouping: Grouping
    ladder: Ladder


@compute_family.register(FamilyCounter)
@helper
def count_family(counter: FamilyCounter, child: int, parents: Array) -> int:
    configurations = count_configurations(counter.rows, parents)
    arity = counter.rows.arities[child]
    if penalised(counter.formula, 0, configurations, arity, len(parents)) == counter.formula.floor:
        return counter.formula.floor
    fit = _fit(counter, child, parents)
    return penalised(counter.formula, fit, configurations, arity, len(parents))


@inline
def count_configurations(rows: Rows, parents: Array) -> float:
    """Seen or not. A float, because 64 binary parents overflow an integer."""
    configurations = 1.0
    for parent in parents:
        configurations *= rows.arities[parent]
    return configurations


@kernel
def fit_one_family(counter: FamilyCounter, child: int, parents: Array) -> int:
    return _fit(counter, child, parents)


@vectorised
def _fit(counter: FamilyCounter, child: int, parents: Array) -> int:
    """The score before its penalty."""
    rows, formula, grouping = counter.rows, counter.formula, counter.grouping
    column, arity, weights = rows.codes[child], rows.arities[child], grouping.weights
    leave_out_forced(rows, grouping, child)
    if formula.adaptive:
        return _adaptive_fit(counter, child, parents)
    cell_prior, configuration_prior = priors(formula, count_configurations(rows, parents), arity)
    if len(parents) == 0 and arity <= _FEW_STATES:  # every island asks this of every variable
        fit = whole = 0
        for state in range(arity):
            count = count_state(column, weights, np.uint16(state))
            fit, whole = fit + term(formula, count, cell_prior), whole + count
        return fit - term(formula, whole, configuration_prior)
    count = group_rows(rows, grouping, parents)
    tally = grouping.tally
    if count * arity > len(tally):
        fit = -_sum_terms(counter, count, configuration_prior)
        return fit + _sum_terms(counter, split_groups(grouping, count, column, arity), cell_prior)
    _tally_cells(grouping, column, arity)
    fit = 0
    for configuration in range(count):
        total = 0
        for cell in range(configuration * arity, (configuration + 1) * arity):
            total += tally[cell]
            fit += term(formula, tally[cell], cell_prior)
            tally[cell] = 0
        fit -= term(formula, total, configuration_prior)
    return fit


@helper
def _adaptive_fit(counter: FamilyCounter, child: int, parents: Array) -> int:
    rows, formula, grouping = counter.rows, counter.formula, counter.grouping
    ladder = counter.ladder
    column, groups, tally = rows.codes[child], grouping.groups, grouping.tally
    arity = rows.arities[child]
    configurations, count = count_configurations(rows, parents), group_rows(rows, grouping, parents)
    fill(ladder.counts[:arity], 0)
    if count * arity <= len(groups):  # so one pass over the rows, and two over the table, will do
        _tally_cells(grouping, column, arity)
        for first in range(0, count * arity, arity):
            for state in range(arity):
                ladder.counts[state] += tally[first + state]
        set_priors(formula, ladder, configurations, arity)
        _add_cells(counter, count, arity)
        return take_average(formula, ladder)
    for row, weight in enumerate(grouping.weights):
        ladder.counts[column[row]] += weight
    set_priors(formula, ladder, configurations, arity)
    _tally_groups(grouping)
    for group in range(count):
        add_terms(formula, ladder, arity, tally[group], -1)
        tally[group] = 0
    split_groups(grouping, count, column, arity)
    _tally_groups(grouping)
    for row, group in enumerate(groups):
        if tally[group]:
            add_terms(formula, ladder, column[row], tally[group], 1)
            tally[group] = 0
    return take_average(formula, ladder)


@inline
def _add_cells(counter: FamilyCounter, configurations: int, arity: int) -> None:
    """From the tally to the ladder, which clears the tally."""
    tally = counter.grouping.tally
    for first in range(0, configurations * arity, arity):
        total = 0
        for state in range(arity):
            count = tally[first + state]
            if count:
                add_terms(counter.formula, counter.ladder, state, count, 1)
                total, tally[first + state] = total + count, 0
        if total:
            add_terms(counter.formula, counter.ladder, arity, total, -1)


@inline
def _tally_cells(grouping: Grouping, column: Array, arity: int) -> None:
    groups, tally, weights = grouping.groups, grouping.tally, grouping.weights
    for row in range(len(groups)):
        tally[np.uint32(groups[row] * arity + column[row])] += weights[row]


@inline
def _tally_groups(grouping: Grouping) -> None:
    for row, group in enumerate(grouping.groups):
        grouping.tally[group] += grouping.weights[row]


@helper
def _sum_terms(counter: FamilyCounter, count: int, prior: float) -> int:
    _tally_groups(counter.grouping)
    tally, total = counter.grouping.tally, 0
    for group in range(count):
        total += term(counter.formula, tally[group], prior)
        tally[group] = 0
    return total
