"""How much better some numbers predict a label, among rows that agree in its other parents.

The regression measures the reverse: how much the label adds to a normal model of the numbers. That
overrates it in two cases. If the other parents interact, the label stands in for their interaction.
And if its states lie far apart, it gets the credit for the numbers not being normal.

So this fits a linear discriminant within the strata, which are the combinations of the other
parents' labels, and takes the likelihood of the label itself, by Bayes' rule.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.bundles import bundle
from scoring.discrete.rows import Grouping, Rows, group_rows, new_grouping
from scoring.gaussian.narrowing import eliminate
from scoring.jit import Array, frozen, helper, sparse_zeros, vectorised
from scoring.primitives import fill

_LEAST_VARIANCE = 1e-9  # of a standardised column, which is above the rounding of its sums
_MOST_ODDS = 30  # nats against a row's own state, so that no outlier decides


class Cases(NamedTuple):
    """The rows as they are, since those that agree in their labels differ in their numbers."""

    labels: Rows  # whose weights do not count
    numbers: Array  # float32[columns, rows], standardised
    starts: Array  # int64[variables + 1]: each variable's first column. A label has none
    mass: Array  # float64[rows]: what each counts for

    def part(self, variables: Array) -> "Cases":
        columns = np.concatenate([np.arange(*self.starts[v : v + 2]) for v in variables])
        starts = np.append(0, np.diff(self.starts)[variables].cumsum())
        numbers = frozen(self.numbers[columns])
        return Cases(self.labels.part(variables), numbers, frozen(starts), self.mass)


@bundle
class Discriminant(NamedTuple):
    """One thread's scratch space."""

    cases: Cases
    grouping: Grouping
    mass: Array  # float64[rows]: 0 where the child was set
    strata: Array  # float64[2, strata]: the mass of each, and a column's mean in it
    centred: Array  # float64[rows]: a column less its strata's means
    columns: Array  # int64: those of the numbers
    products: Array  # float64[states + columns, the same]: within the strata
    means: Array  # float64[states, columns]: what each state adds to each number
    slopes: Array  # float64[columns]: of one state's log odds
    along: Array  # float64[states]: each one's means, times those slopes
    chances: Array  # float32[states, rows]: of each state, in the row's stratum
    log_odds: Array  # float32[states, rows]: what the numbers add to those


def new_discriminant(cases: Cases, most_columns: int) -> Discriminant:
    grouping, rows = new_grouping(cases.labels), len(cases.mass)
    states, columns = int(cases.labels.arities.max()), min(len(cases.numbers), most_columns)
    return Discriminant(
        cases,
        grouping,
        mass=np.zeros(rows),
        strata=sparse_zeros((2, len(grouping.tally)), np.float64),
        centred=np.zeros(rows),
        columns=np.zeros(columns, np.int64),
        products=sparse_zeros((states + columns, states + columns), np.float64),
        means=np.zeros((states, columns)),
        slopes=np.zeros(max(states, columns)),
        along=np.zeros(states),
        chances=sparse_zeros((states, rows), np.float32),
        log_odds=sparse_zeros((states, rows), np.float32),
    )


@helper
def discriminant_gain(own: Discriminant, child: int, labels: Array, parents: Array) -> float:
    """The nats that the numbers among `parents` add to the child's likelihood."""
    cases, states = own.cases, own.cases.labels.arities[child]
    count, strata = _list_columns(own, parents), group_rows(cases.labels, own.grouping, labels)
    total, codes = _weigh_strata(own, child, strata), cases.labels.codes[child]
    _add_up_products(own, codes, states, count, strata)
    eliminate(own.products, states + count, states + count, _LEAST_VARIANCE * total)
    for place in range(count):
        for state in range(states):
            own.slopes[state] = own.products[state, states + place]
        _substitute_back(own.products, 0, own.slopes[:states])
        for state in range(states):
            own.means[state, place] = own.slopes[state]
    for state in range(states):
        slopes = own.slopes[:count]
        for place in range(count):
            slopes[place] = total * own.means[state, place]
        _substitute_forward(own.products, states, slopes)
        _substitute_back(own.products, states, slopes)
        _set_log_odds(own, codes, state, slopes, strata)
    return _log_likelihood_gain(own, codes, states)


@vectorised
def _add_up_products(own: Discriminant, codes: Array, states: int, count: int, strata: int) -> None:
    """Of the states' dummies and the numbers, in the upper triangle. It sets `chances` too."""
    products, numbers = own.products, own.cases.numbers
    for state in range(states):
        for row, code in enumerate(codes):
            own.centred[row] = code == state
        _centre(own, strata)
        for row, group in enumerate(own.grouping.groups):
            own.chances[state, row] = own.strata[1, group]
        _sum_by_state(own, codes, products[state, :states])
    for place in range(count):
        for row, value in enumerate(numbers[own.columns[place]]):
            own.centred[row] = value
        _centre(own, strata)
        _sum_by_state(own, codes, products[states + place, :states])
        for state in range(states):
            products[state, states + place] = products[states + place, state]
        for other in range(place, count):
            total = 0.0
            for row, value in enumerate(numbers[own.columns[other]]):
                total += own.mass[row] * own.centred[row] * value
            products[states + place, states + other] = total


@helper
def _substitute_forward(upper: Array, start: int, values: Array) -> None:
    """`upper` has been through `eliminate`, and the equations are its rows from `start` on."""
    for row in range(len(values)):
        line = upper[start + row, start:]
        for later in range(row + 1, len(values)):
            values[later] -= line[later] / line[row] * values[row]


@helper
def _substitute_back(upper: Array, start: int, values: Array) -> None:
    for row in range(len(values) - 1, -1, -1):
        line = upper[start + row, start:]
        for later in range(row + 1, len(values)):
            values[row] -= line[later] * values[later]
        values[row] /= line[row]


@vectorised
def _set_log_odds(own: Discriminant, codes: Array, state: int, slopes: Array, strata: int) -> None:
    """slopes . (x - the stratum's intercept - half the state's means)"""
    for each in range(len(own.along)):
        own.along[each] = 0
        for place, slope in enumerate(slopes):
            own.along[each] += slope * own.means[each, place]
    for row, code in enumerate(codes):
        own.centred[row] = -own.along[code]
    for place, slope in enumerate(slopes):
        for row, value in enumerate(own.cases.numbers[own.columns[place]]):
            own.centred[row] += slope * value
    _centre(own, strata)
    for row, code in enumerate(codes):
        own.log_odds[state, row] = own.centred[row] + own.along[code] - own.along[state] / 2


@vectorised
def _log_likelihood_gain(own: Discriminant, codes: Array, states: int) -> float:
    gain = 0.0
    for row, code in enumerate(codes):
        if own.mass[row]:
            total = float(own.chances[code, row])
            for state in range(states):
                if state != code and own.chances[state, row]:
                    against = float(own.log_odds[state, row] - own.log_odds[code, row])
                    total += own.chances[state, row] * math.exp(min(against, _MOST_ODDS))
            gain -= own.mass[row] * math.log(total)
    return gain


@helper
def _list_columns(own: Discriminant, parents: Array) -> int:
    """In ascending order, so that a family's rounding errors are always the same."""
    count, columns = 0, own.columns
    for parent in parents:
        for column in range(own.cases.starts[parent], own.cases.starts[parent + 1]):
            place, count = count, count + 1
            while place and columns[place - 1] > column:
                columns[place] = columns[place - 1]
                place -= 1
            columns[place] = column
    return count


@vectorised
def _weigh_strata(own: Discriminant, child: int, strata: int) -> float:
    """Returns the mass of them all."""
    forced, total = own.cases.labels.forced[child], 0.0
    fill(own.strata[0, :strata], 0)
    for row, group in enumerate(own.grouping.groups):
        own.mass[row] = 0 if len(forced) and forced[row] else own.cases.mass[row]
        own.strata[0, group] += own.mass[row]
        total += own.mass[row]
    return max(total, 1.0)


@vectorised
def _centre(own: Discriminant, strata: int) -> None:
    groups, means = own.grouping.groups, own.strata[1, :strata]
    fill(means, 0)
    for row, group in enumerate(groups):
        means[group] += own.mass[row] * own.centred[row]
    for group in range(strata):
        means[group] /= own.strata[0, group] or 1.0
    for row, group in enumerate(groups):
        own.centred[row] -= means[group]


@vectorised
def _sum_by_state(own: Discriminant, codes: Array, sums: Array) -> None:
    fill(sums, 0)
    for row, code in enumerate(codes):
        sums[code] += own.mass[row] * own.centred[row]
