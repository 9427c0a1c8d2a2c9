"""The variables of a dynamic network: the table's own, their lags, and what the fit leans on."""

from collections.abc import Sequence
from dataclasses import replace

from islands.errors import InputError
from islands.preparation.rows.trend_and_season import TrendAndSeason
from islands.stats.ranks import span_of
from islands.tables.clock import HINGES
from islands.tables.columns import Codes
from islands.tables.lags import CLOCK, Places, lagged_name
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in


def dynamic_variables(
    table: Table,
    lags: int,
    fixed_effects: bool,
    time_terms: TrendAndSeason,
    owners: Codes,
    places: Places,
) -> list[Variable]:
    """The table's own, their lags, and what the fit leans on, by name.

    `owners` has the variable of each column of the `time_terms`.
    """
    shown: list[set[int]] = [set() for _ in table.variables]
    for owner, found in zip(owners, time_terms.of_column, strict=True):
        shown[owner].update(found)
    variables = [variable for variable in table.variables if variable.role]
    for variable, numbers in zip(table.variables, shown, strict=True):
        if variable.role:
            continue
        if (
            variable.logged and numbers
        ):  # a rate of growth seldom lasts, so the later half's goes on
            numbers.add((HINGES + 1) // 2)
        name, leans_on = str(variable.name), [CLOCK] if numbers else []
        own = replace(variable, series=name, rhythms=tuple(sorted(numbers - {0})))
        copy = replace(own, role="past", parts=(), copies=(), leans_on=tuple(leans_on))
        variables += [replace(copy, name=lagged_name(name, k), lag=k) for k in range(1, lags + 1)]
        if fixed_effects and (variable.measured or len(variable.states) == 2):
            variables.append(_mean_of(variable))
            leans_on.append(str(variables[-1].name))
        if fixed_effects:
            leans_on.append(lagged_name(name, 1))
        variables.append(replace(own, leans_on=tuple(leans_on)))
    if any(shown):
        span, times = (0.0, 1.0 * time_terms.clock.last), tuple(time_terms.clock)
        clock = Variable(CLOCK, (), continuous=True, span=span, whole=True, role="clock")
        variables.append(replace(clock, times=times))
    if len({str(variable.name) for variable in variables}) < len(variables):
        raise InputError("A column has the name of another's lag, such as x[t-1]. Rename it.")
    variables.sort(key=lambda variable: str(variable.name))
    first = next(index for index, variable in enumerate(variables) if variable.lag)
    variables[first] = replace(variables[first], placed=(*places[:2], *places.calendar.fields()))
    return variables


def with_spans(variables: Sequence[Variable], codes: Codes) -> tuple[Variable, ...]:
    """For the means, which have none of their own."""
    spans = (
        span_of(cells[~gaps_in(cells)]) if v.role == "mean" else v.span
        for v, cells in zip(variables, codes, strict=True)
    )
    return tuple(replace(v, span=span) for v, span in zip(variables, spans, strict=True))


def _mean_of(variable: Variable) -> Variable:
    own = Variable(f"{variable.name}[mean]", (), continuous=True, knots=variable.knots)
    return replace(own, logged=variable.logged, role="mean", series=str(variable.name))
