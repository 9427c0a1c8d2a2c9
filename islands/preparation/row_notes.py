"""What the user is told of the rows. All of it is read off the table's `Handling`."""

from collections.abc import Iterator

from islands.errors import counted, listed
from islands.tables.columns import Note
from islands.tables.handling import rows_kept
from islands.tables.lags import CLOCK
from islands.tables.notices import about_gaps
from islands.tables.table import Table

_UNEVEN = 1.5  # a design effect that is worth a notice


def with_row_notes(table: Table) -> Table:
    parts = _sampling, _order, _dependence, _lags, _thinning, _gaps_and_weights
    return table.with_notes([Note(None, text) for part in parts for text in part(table)])


def _sampling(table: Table) -> Iterator[str]:
    handling = table.handling
    if not (rows := handling.sampled_from):
        return
    drawn = f"a seeded sample of {handling.decided_on:,} of the {rows:,} rows"
    if not table.linear:
        text = f"The table is read in batches, and {table.row_count:,} of {rows:,} rows are used."
        if any(variable.cuts for variable in table.variables):
            text += f" Bins are chosen on {drawn}."
    elif handling.totalled:
        user = "The score's regressions use" if table.labels.any() else "The score uses"
        text = f"{user} {handling.totalled:,} rows, and all else {drawn}."
        if handling.totalled < rows:
            text += " It leaves out those with a gap."
    else:
        text = f"Only {drawn} is used."
    yield f"{text} `max_rows=` changes that."


def _order(table: Table) -> Iterator[str]:
    if not (drifting := table.handling.drifting):
        return
    text = "The rows are in some order, since each is like the one before in "
    text += f"{listed(drifting, 4)}."
    if table.handling.barred:
        pairs, some = counted(table.handling.barred, "pair"), listed(table.structure.spurious, 3)
        text += f" That could explain any tie in {pairs}, which so get no arc: {some}."
    yield (
        f"{text} Columns that only share a trend keep their arc. For a series, give `time=` or "
        "`lags=`, and for separate cases `independent=True`."
    )


def _dependence(table: Table) -> Iterator[str]:
    handling = table.handling
    dated = f'`time="{handling.time}"`' if handling.time else "`time=`"
    if "subject" in handling.noticed:
        how = "count for less where they are alike"
        text = (
            f"The rows come in {handling.subjects:,} groups by {handling.subject!r}, so they are "
            f'taken as with `subject="{handling.subject}"`, and '
            f"{'each is compared with itself' if handling.fixed_effects else how}."
        )
        is_timed = table.lags or "time" in handling.noticed
        yield text if is_timed else f"{text} To learn arcs from earlier rows, add {dated}."
    if "time" in handling.noticed:
        trends = "trends are taken out, and " if handling.detrended else ""
        yield (
            f"{handling.time!r} is taken for the time, and is no variable. Each row is like those "
            f"before it, so {trends}the evidence is counted for what it is worth. To learn arcs "
            f"from the past, give {dated}."
        )
    if fixed := [variable.name for variable in table.variables if variable.role == "fixed"]:
        yield (
            "These count once for each subject, since they are constant within one or only rise "
            f"with time: {listed(fixed, 5)}."
        )


def _lags(table: Table) -> Iterator[str]:
    handling = table.handling
    if not table.lags:
        return
    chosen = ", as far as the rows show any" if "lags" in handling.noticed else ""
    yield (
        f"Arcs may reach {counted(table.lags, 'step')} back{chosen}. {handling.with_past:,} of "
        f"{rows_kept(handling):,} rows have that much of their past, and are learned from."
    )
    if handling.uneven:
        yield f"{handling.time!r} is uneven, so each row counts as one step after the last."
    if timed := [v.name for v in table.variables if not v.role and CLOCK in v.leans_on]:
        yield f"Trends or seasons are allowed for, in {listed(timed, 5)}."
    if handling.fixed_effects:
        yield "The subjects have levels of their own, which make no arcs."


def _thinning(table: Table) -> Iterator[str]:
    if (factor := table.handling.thinning) > 1:
        yield (
            "Rows with gaps occur too often to fill each occurrence, so all counts are divided by "
            f"{factor:,.1f}. Scores and standard errors are those of that smaller table."
        )


def _gaps_and_weights(table: Table) -> Iterator[str]:
    yield from about_gaps(table.handling)
    rows, effect = rows_kept(table.handling), table.handling.design_effect
    if effect and effect > _UNEVEN:
        yield f"With their weights, the {rows:,} rows count as {rows / effect:,.0f} equal ones."
