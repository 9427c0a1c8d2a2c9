"""From a table of rows as they were read to one that knows how they depend on each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from islands.preparation.rows.alike import allowing_for_dependence
from islands.preparation.rows.dynamic import with_lags
from islands.settings.tables import TableSettings
from islands.stats.panels import group_means, interpolated
from islands.tables.clock import Calendar
from islands.tables.columns import Floats, Note
from islands.tables.lags import Places, carried
from islands.tables.limits import MAX_LINEAR_COLUMNS, MAX_LINEAR_STATES
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in


def lagged_covariates(table: Table) -> list[tuple[int, Floats]]:
    """For each continuous variable, what the fellows of each row say of it.

    Given these, what is left of a column is as in independent rows, so its shape can be judged.
    """
    indices = [index for index, variable in enumerate(table.variables) if variable.continuous]
    if (subjects := table.structure.subjects) is None or not indices:
        return []
    cells = table.codes[indices]
    cells = interpolated(cells - np.nanmean(cells, axis=1, keepdims=True), subjects)
    if table.structure.steps is None:
        sizes = np.bincount(subjects)[subjects]
        others = (group_means(cells, subjects) * sizes - cells) / (sizes - 1).clip(1)
        return list(zip(indices, np.where(sizes > 1, others, np.nan), strict=True))
    rows, firsts = np.arange(len(subjects)), np.searchsorted(subjects, subjects)
    earlier = (cells[:, np.maximum(rows - lag, firsts)] for lag in (1, 2))
    return [echo for columns in earlier for echo in zip(indices, columns, strict=True)]


def arranged(
    table: Table,
    settings: TableSettings,
    calendar: Calendar,
    least_lags: int,
    stored: Sequence[Variable],
) -> Table:
    """Its `settled` settings gain the lags, which "auto" makes `least_lags` or more."""
    subjects = table.structure.subjects
    assert subjects is not None
    table = replace(table, variables=tuple(_with_role(table, i) for i in range(len(table.names))))
    noticed = [name for name in ("subject", "time") if name in table.settled]
    if settings.wanted_lags == "auto":
        noticed.append("lags")
    table = carried(table).recording(
        subject=settings.subject,
        time=settings.time,
        subjects=len(np.unique(subjects)),
        noticed=tuple(noticed),
    )
    narrow = table.arities.max() <= MAX_LINEAR_STATES and table.widths.sum() <= MAX_LINEAR_COLUMNS
    may_regress = table.linear or (settings.numbers != "bins" and bool(narrow))
    if not (lags := settings.wanted_lags):
        return allowing_for_dependence(table, may_regress)
    table = with_lags(
        table,
        lags,
        Places(settings.subject, settings.time, calendar),
        may_regress,
        least_lags,
        stored,
    )
    table = table.recording(with_past=table.row_count, uneven=not calendar.even)
    return replace(table, settled={**table.settled, "lags": table.lags})


def about_counters(table: Table) -> list[Note]:
    """Totals that only rise, until they start again from about nothing."""
    if table.structure.steps is None or table.structure.subjects is None:
        return []
    notes, same = [], np.diff(table.structure.subjects) == 0
    for variable, cells in zip(table.variables, table.codes, strict=True):
        if not variable.continuous or variable.role:
            continue
        before, after = cells[:-1][same], cells[1:][same]
        rises, falls = after > before, after < before
        restarts = falls & (after >= 0) & (after < before / 4)
        if falls.any() and restarts.sum() == falls.sum() and rises.sum() > 4 * falls.sum():
            text = (
                "it looks like a running total that starts again, which hides its arcs and makes "
                "false ones. Give the amount of each step in its place."
            )
            notes.append(Note(variable.name, text))
    return notes


def _with_role(table: Table, index: int) -> Variable:
    """Fixed, if it differs between subjects, and within them at most by a drift that all share."""
    assert table.structure.subjects is not None
    variable, seen = table.variables[index], ~gaps_in(table.codes[index])
    cells, same = 1.0 * table.codes[index, seen], np.diff(table.structure.subjects[seen]) == 0
    drift = 0.0
    if (
        same.any()
        and variable.continuous
        and table.structure.steps is not None
        and table.structure.subjects[-1]
    ):
        drift = float(
            f"{np.median(np.diff(cells)[same] / np.diff(table.structure.steps[seen])[same]):.9g}"
        )
        cells -= drift * table.structure.steps[seen]
    changes = abs(np.diff(cells)) > 1e-6 * abs(drift)
    fixed = (
        table.structure.subjects[-1] + 1 < len(seen) and changes.any() and not changes[same].any()
    )
    return replace(variable, role="fixed", drift=drift) if fixed else replace(variable, role="")
