"""From a user's data to an encoded table: for a search, or for a network that has its variables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.settings.tables import RowSettings, TableSettings
from islands.tables.columns import Column, Label, Names, Note
from islands.tables.decisions import Decisions
from islands.tables.limits import (
    MAX_LINEAR_COLUMNS,
    MAX_LINEAR_STATES,
    MAX_ROWS,
    MAX_VARIABLES,
    check_limit,
)
from islands.tables.notices import notices
from islands.tables.numbers import as_numbers
from islands.tables.sheet import AnyColumn, Sheet, Wanted
from islands.tables.sources import Data, read_sheet
from islands.tables.surroundings import doubts_about_header, drop_footer, drop_unnamed
from islands.tables.table import Table
from islands.tables.variable import GAP_STATE, Variable, put, unobserved


def read_table(data: Data, settings: TableSettings | None = None) -> Table:
    settings = settings or TableSettings()
    wanted = Wanted(
        lambda names: _choose(names, settings), lambda name: settings.may_be_continuous(str(name))
    )
    sheet = read_sheet(data, settings, wanted)
    sheet, counts = _split_counts(drop_footer(drop_unnamed(sheet)), settings)
    decisions = Decisions(settings, settings.decimal or sheet.decimal_mark())
    columns = [decisions.typed(column) for column in sheet.columns]
    columns = [column for column in columns if decisions.keeps(column, counts)]
    about_file = [*sheet.notes, *doubts_about_header(sheet)]
    if not columns:
        told = " ".join(notices(about_file, decisions.notes)[:3])
        raise InputError(f"No column of {sheet.source} is left. {told}")
    rows, about_gaps = _rows_to_keep(columns, settings.missing, sheet.source)
    if not counts[rows].any():
        raise InputError(f"No row of {sheet.source} is left. {' '.join(map(str, about_gaps))}")
    if not rows.all():
        columns, counts = [column.take(rows) for column in columns], counts[rows]

    columns.sort(key=lambda column: str(column.name))
    variables = [decisions.variable(column, counts) for column in columns]
    if settings.missing == "state":
        variables = list(map(_with_gap_state, variables, columns))
    if any(variable.continuous for variable in variables):
        _check_columns_of_numbers(variables)
        for variable in variables:
            decisions.doubt_beside_numbers(variable)
    codes = unobserved(variables, len(counts))
    for index, (variable, column) in enumerate(zip(variables, columns, strict=True)):
        put(codes, index, variable.encode(column))
    first = *about_gaps, *about_file
    table = Table(tuple(variables), codes, counts, (*first, *(n.note for n in decisions.notes)))
    table = table if counts.all() else table.recounted(counts)
    return replace(table, notices=notices(first, decisions.notes))


def read_for(
    variables: Sequence[Variable],
    data: Data,
    settings: RowSettings,
    unknown_as_gap: bool = False,
    ignored: Iterable[int] = (),
) -> Table:
    """Encode every row, in order, by the states of a network's variables.

    A variable that is `ignored`, or has no column, is all gaps.
    """
    skipped = set(ignored)
    wanted = {str(v.name): index for index, v in enumerate(variables) if index not in skipped}

    def choose(names: Sequence[Label]) -> list[int]:
        if not {str(name) for name in names} & {str(v.name) for v in variables}:
            raise InputError(
                f"The columns {listed(names, 5)} are none of the network's variables, "
                f"{listed([variable.name for variable in variables], 5)}."
            )
        if settings.counts:
            Names(names).index(settings.counts, "counts")
        return [i for i, name in enumerate(names) if str(name) in (*wanted, settings.counts)] or [0]

    continuous = {str(v.name) for v in variables if v.continuous} - {settings.counts}
    sheet = read_sheet(data, settings, Wanted(choose, lambda name: str(name) in continuous))
    sheet, counts = _split_counts(sheet, settings)
    mark = settings.decimal or sheet.decimal_mark()
    codes, notes = unobserved(variables, len(counts)), list(sheet.notes)
    for column in sheet.columns:
        if (index := wanted.pop(str(column.name), None)) is not None:
            put(codes, index, variables[index].encode(column, mark, unknown_as_gap))
    if wanted:
        notes.append(Note(None, f"Not in the data, so unobserved: {listed(wanted, 5)}."))
    return Table(tuple(variables), codes, counts, tuple(notes), notices(notes, ()))


def _choose(names: Sequence[Label], settings: TableSettings) -> list[int]:
    known = Names(names)
    named = {
        option: {known.index(name, option) for name in getattr(settings, option)}
        for option in ("columns", "drop", "categorical", "numeric", "states", "cuts", "continuous")
    }
    for both in (named["categorical"] | named["states"]) & (named["numeric"] | named["cuts"]):
        raise InputError(f"Column {names[both]!r} is set both to be binned and not to be.")
    for both in named["continuous"] & (named["categorical"] | named["states"] | named["cuts"]):
        raise InputError(f"Column {names[both]!r} is set both to be continuous and to have states.")
    chosen = (named["columns"] or set(range(len(names)))) - named["drop"]
    if not chosen:
        raise InputError("Every column is dropped.")
    check_limit(len(chosen), MAX_VARIABLES, "columns", "The table", "Choose some with `columns=`.")
    if settings.counts:
        chosen.add(known.index(settings.counts, "counts"))
    return sorted(chosen)


def _check_columns_of_numbers(variables: Sequence[Variable]) -> None:
    advice = "That is for a table with continuous variables. Merge some states, or give `drop=`."
    widest = max(variables, key=lambda variable: len(variable.states))
    check_limit(len(widest.states), MAX_LINEAR_STATES, "states", f"Column {widest.name!r}", advice)
    total = sum(len(variable.states) or 1 for variable in variables)
    check_limit(total, MAX_LINEAR_COLUMNS, "states and continuous columns", "The table", advice)


def _split_counts(sheet: Sheet, settings: RowSettings) -> tuple[Sheet, NDArray[np.int64]]:
    if not sheet.columns or not len(sheet.columns[0].gaps):
        raise InputError(f"{sheet.source} has column names but no rows.")
    if not settings.counts:
        return sheet, np.ones(len(sheet.columns[0].gaps), np.int64)
    others = [column for column in sheet.columns if str(column.name) != settings.counts]
    [column] = (column for column in sheet.columns if str(column.name) == settings.counts)
    assert isinstance(column, Column)
    numeric = as_numbers(column, settings.decimal) or column
    valid = [isinstance(label, int) and label >= 0 for label in numeric.labels]
    counts = np.array(
        [x if ok else -1 for x, ok in zip(numeric.labels, valid, strict=True)] + [-1], float
    )
    counts = counts[numeric.codes]
    counts[np.all([each.gaps for each in sheet.columns], axis=0)] = 0  # an empty row
    if len(wrong := np.flatnonzero(counts < 0)):
        raise InputError(
            f"Column {column.name!r} must hold whole numbers, 0 or more; data row "
            f"{wrong[0] + 1} does not."
        )
    check_limit(counts.sum(), MAX_ROWS, "rows by its counts", sheet.source, "Scale them down.")
    return sheet._replace(columns=others), counts.astype(np.int64)


def _rows_to_keep(
    columns: list[AnyColumn], missing: str, source: str
) -> tuple[NDArray[Any], list[Note]]:
    gaps = sum(column.gaps.astype(np.int16) for column in columns)
    used = np.asarray(gaps < len(columns))
    if not (partial := used & (gaps > 0)).any():
        return used, []
    cells, rows = np.asarray(gaps)[used].sum(), partial.sum()
    if missing == "error":
        row = np.flatnonzero(partial)[0]
        name = next(column.name for column in columns if column.gaps[row])
        raise InputError(
            f"Column {name!r} of {source} has a gap in data row {row + 1} "
            f"({cells:,} in the table). "
            "Fill them, or choose another `missing=`."
        )
    action = {
        "em": "are filled by structural EM",
        "state": f"count as the state {GAP_STATE!r}",
        "drop": "go, with those rows",
    }[missing]
    note = Note(
        None, f"{cells:,} gaps in {rows:,} of {used.sum():,} rows {action}. See `missing=`."
    )
    return used & ~partial if missing == "drop" else used, [note]


def _with_gap_state(variable: Variable, column: AnyColumn) -> Variable:
    if not column.gaps.any():
        return variable
    if variable.continuous:
        raise InputError(
            f"Column {variable.name!r} is continuous, so its gaps cannot be a state. "
            "Choose another `missing=`, or bin the column with `cuts=`."
        )
    named = [state for state in variable.states if state != GAP_STATE]
    return replace(variable, states=(*named, GAP_STATE), gap_is_state=True)
