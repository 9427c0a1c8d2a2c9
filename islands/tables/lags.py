"""A series as a table that has, beside each step's values, those of the steps before it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from islands.stats.panels import earlier_sums, lagged_rows
from islands.tables.clock import Calendar
from islands.tables.columns import Codes, Floats
from islands.tables.structure import RowStructure
from islands.tables.table import Table
from islands.tables.variable import Variable, gap_for, gaps_in, put, unobserved

CLOCK = "[step]"


class Places(NamedTuple):
    """How the rows that a dynamic network learned from were placed, and so how new ones are."""

    subject: str | None
    time: str | None
    calendar: Calendar


def places_of(variables: Sequence[Variable]) -> Places | None:
    placed = next((variable.placed for variable in variables if variable.placed), None)
    return Places(placed[0], placed[1], Calendar(*placed[2:])) if placed else None


def by_series_and_lag(variables: Sequence[Variable]) -> dict[tuple[str, int], int]:
    return {(v.series, v.lag): i for i, v in enumerate(variables) if v.series and not v.leaned_on}


def lagged_name(series: object, lag: int) -> str:
    return f"{series}[t-{lag}]"


def lagged_cells(table: Table, variables: Sequence[Variable]) -> Codes:
    """[variables, rows], from the present values in a table's rows. An unseen step is a gap."""
    assert table.structure.subjects is not None
    assert table.structure.steps is not None
    window = lagged_rows(
        table.structure.subjects, table.structure.steps, max(each.lag for each in variables)
    )
    codes = unobserved(variables, window.shape[1])
    place_of = {str(name): place for place, name in enumerate(table.names)}
    for index, variable in enumerate(variables):
        if variable.role == "clock":
            codes[index] = table.structure.steps
            continue
        source = place_of[variable.series or str(variable.name)]
        if variable.role == "mean":
            codes[index] = _means_so_far(table, source)
        else:
            cells = np.append(table.codes[source], gap_for(table.codes)).astype(table.codes.dtype)
            put(codes, index, cells[window[variable.lag]])
    return codes


def with_first_steps(table: Table) -> Table:
    """With a row again for each step that only the lags of later rows have."""
    subjects, steps, moments = table.structure[:3]
    if not table.lags or subjects is None or steps is None:
        return table
    lags, sources = np.divmod(np.arange((table.lags + 1) * len(steps)), len(steps))
    places = np.array([subjects[sources], steps[sources] - lags])
    places, firsts = np.unique(places, axis=1, return_index=True)
    lags, sources = lags[firsts], sources[firsts]
    rows, at = table.taken(sources, table.counts[sources]), by_series_and_lag(table.variables)
    for index, variable in enumerate(table.variables):
        if not variable.role:
            columns = np.array([at[variable.series, lag] for lag in range(table.lags + 1)])
            rows.codes[index] = table.codes[columns[lags], sources]
        elif variable.role == "clock":
            rows.codes[index] = places[1]
        elif variable.is_given:
            rows.codes[index, lags > 0] = gap_for(rows.codes)
        elif variable.drift:
            rows.codes[index] -= variable.drift * lags
    if rows.forced is not None:
        rows.forced[:, lags > 0] = False
    moments = None if moments is None else moments[lags, sources][None]
    structure = RowStructure(places[0], places[1], moments, levelled=rows.structure.levelled)
    return replace(rows, structure=structure)


def carried(table: Table) -> Table:
    """With the gaps of each fixed variable filled from its subject's other rows."""
    assert table.structure.subjects is not None
    codes, subjects = table.codes.copy(), table.structure.subjects
    for variable, cells in zip(table.variables, codes, strict=True):
        if variable.role == "fixed" and len(seen := np.flatnonzero(~gaps_in(cells))):
            source = seen[np.searchsorted(subjects[seen], subjects).clip(max=len(seen) - 1)]
            since = (
                0
                if table.structure.steps is None
                else table.structure.steps - table.structure.steps[source]
            )
            known = gaps_in(cells) & (subjects[source] == subjects)
            cells[known] = (cells[source] + variable.drift * since)[known]
    return replace(table, codes=codes)


def deepest_lag(names: Iterable[object]) -> int:
    found = (re.search(r"\[t-(\d{1,3})\]$", str(name)) for name in names)
    return max((int(each[1]) for each in found if each), default=0)


def _means_so_far(table: Table, variable: int) -> Floats:
    """Over each subject's earlier rows."""
    assert table.structure.subjects is not None
    seen = ~gaps_in(cells := table.codes[variable])
    numbers = table.variables[variable].as_numbers(np.where(seen, cells, 0)) * 1.0
    offset = numbers[seen.argmax()]
    totals, counts = earlier_sums(
        np.array([(numbers - offset) * seen, seen]), table.structure.subjects
    )
    return np.where(counts > 0, offset + totals / counts.clip(1), np.nan)
