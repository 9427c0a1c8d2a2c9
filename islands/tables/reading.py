"""From a user's data to an encoded table: for a search, or for a network that has its variables."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.settings.questions import AskSettings
from islands.settings.tables import TableSettings
from islands.tables.cells.decimal_mark import Notation, find_notation
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Label, Names, Note
from islands.tables.encode.decisions import Decisions
from islands.tables.encode.special_columns import (
    doubts_about_weights,
    forced_cells,
    scaled_weights,
    split_special,
)
from islands.tables.limits import MAX_LINEAR_COLUMNS, MAX_LINEAR_STATES, MAX_VARIABLES, check_limit
from islands.tables.notices import notices
from islands.tables.read.extra_rows import drop_extra_rows
from islands.tables.read.layout import doubts_about_layout
from islands.tables.read.sources import Data, read_sheet
from islands.tables.read.surroundings import drop_footer, drop_unnamed
from islands.tables.table import Table
from islands.tables.thinning import about_thinning
from islands.tables.variable import GAP_STATE, Variable, put, unobserved


def read_table(
    data: Data, settings: TableSettings | None = None, known: Sequence[Variable] = ()
) -> Table:
    """If its variables are `known` from an earlier reading, they are not decided again."""
    settings = settings or TableSettings()
    in_file: list[Label] = []

    def choose(names: Sequence[Label]) -> list[int]:
        in_file[:] = names
        return _choose(names, settings)

    measured = {*settings.numeric, *settings.cuts, *settings.continuous, *settings.special.values()}
    wanted = Wanted(
        choose, lambda n: settings.may_be_continuous(str(n)), lambda n: str(n) in measured
    )
    sheet, _ = drop_extra_rows(read_sheet(data, settings, wanted), settings)
    doubts = [] if settings.transpose else doubts_about_layout(sheet)
    sheet = drop_footer(drop_unnamed(sheet))
    labelled = {*settings.categorical, *settings.states}
    notation, about_marks = find_notation(sheet, settings, labelled)
    sheet, (counts, weights, intervened) = split_special(sheet, settings, notation.mark)
    decisions = Decisions(settings, notation)
    columns = [decisions.typed(column, counts) for column in sheet.columns]
    if known:
        names = Names(column.name for column in columns)
        columns = [columns[names.index(variable.name, "the run")] for variable in known]
    else:
        columns = [column for column in columns if decisions.keeps(column, counts)]
    about_file = [*sheet.notes, *doubts, *about_marks]
    if not columns:
        told = " ".join(notices(about_file, decisions.notes)[:3])
        raise InputError(f"No column of {sheet.source} is left. {told}")
    rows, about_gaps = _rows_to_keep(columns, settings.missing, sheet.source)
    if not counts[rows].any():
        raise InputError(f"No row of {sheet.source} is left. {' '.join(map(str, about_gaps))}")
    if not rows.all():
        columns, counts = [column.take(rows) for column in columns], counts[rows]
        weights = None if weights is None else weights[rows]
        intervened = intervened and intervened.take(rows)

    columns.sort(key=lambda column: str(column.name))
    variables = list(known) or decisions.variables(columns, counts)
    if settings.missing == "state":
        variables = list(map(_with_gap_state, variables, columns))
    if any(variable.continuous for variable in variables):
        _check_columns_of_numbers(variables)
        for variable in variables:
            decisions.doubt_beside_numbers(variable)
    codes = unobserved(variables, len(counts))
    for index, (variable, column) in enumerate(zip(variables, columns, strict=True)):
        put(codes, index, variable.encode(column))
    forced = forced_cells(intervened, [variable.name for variable in variables], in_file)
    weights = scaled_weights(weights, counts)
    table = Table(tuple(variables), codes, counts, weights=weights, forced=forced)
    table = table if counts.all() else table.recounted(counts)
    if table.linear:
        _check_experiments(table)
    about_weights = doubts_about_weights(table.design_effect, table.row_count)
    first = *about_gaps, *about_thinning(table), *about_file, *about_weights
    notes = *first, *(each.note for each in decisions.notes)
    return replace(table, notes=notes, notices=notices(first, decisions.notes))


class ReadRows(NamedTuple):
    """A user's table, as a network reads it."""

    table: Table
    sheet: Sheet  # of the columns that are variables
    notation: Notation
    skipped: list[int]  # the places of any rows under the header that are no cases


def read_for(
    variables: Sequence[Variable], data: Data, settings: AskSettings, ignored: Iterable[int] = ()
) -> ReadRows:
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
        special = {Names(names).index(name, role) for role, name in settings.special.items()}
        return [i for i, name in enumerate(names) if str(name) in wanted or i in special] or [0]

    continuous = {str(v.name) for v in variables if v.continuous} - {*settings.special.values()}
    numeric = {str(variable.name) for variable in variables if variable.numeric}
    asked = Wanted(choose, lambda name: str(name) in continuous, lambda name: str(name) in numeric)
    sheet, extra = read_sheet(data, settings, asked), list[int]()
    if isinstance(data, str | os.PathLike):  # a frame's rows must all get their answers
        sheet, extra = drop_extra_rows(sheet, settings, partial(_is_case, variables, sheet))
    notation, about_marks = find_notation(sheet, settings, wanted.keys() - numeric)
    sheet, (counts, weights, _) = split_special(sheet, settings, notation.mark)
    codes, notes = unobserved(variables, len(counts)), [*sheet.notes, *about_marks]
    for column in sheet.columns:
        if (index := wanted.pop(str(column.name), None)) is not None:
            put(codes, index, variables[index].encode(column, notation, settings.unknown == "gap"))
    if wanted:
        notes.append(Note(None, f"Not in the data, so unobserved: {listed(wanted, 5)}."))
    weights = scaled_weights(weights, counts)
    table = Table(tuple(variables), codes, counts, tuple(notes), notices(notes, ()), weights)
    return ReadRows(table, sheet, notation, extra)


def _is_case(variables: Sequence[Variable], sheet: Sheet, row: int) -> bool:
    """Whether the variables know every label in a row, however rare."""
    columns = {str(column.name): column.take(np.array([row])) for column in sheet.columns}
    try:
        for variable in variables:
            if column := columns.get(str(variable.name)):
                variable.encode(column)
    except InputError:
        return False
    return True


def _choose(names: Sequence[Label], settings: TableSettings) -> list[int]:
    known = Names(names)
    named = {
        option: {known.index(name, option) for name in getattr(settings, option)}
        for option in ("columns", "drop", "categorical", "numeric", "states", "cuts", "continuous")
    }
    if both := (named["categorical"] | named["states"]) & (named["numeric"] | named["cuts"]):
        raise InputError(f"Column {names[min(both)]!r} is set both to be binned and not to be.")
    if both := named["continuous"] & (named["categorical"] | named["states"] | named["cuts"]):
        raise InputError(
            f"Column {names[min(both)]!r} is set both to be continuous and to have states."
        )
    kept, dropped = ({known.texts[i] for i in named[option]} for option in ("columns", "drop"))
    chosen = {i for i, x in enumerate(known.texts) if x not in dropped and (x in kept or not kept)}
    if not chosen:
        raise InputError("Every column is dropped.")
    check_limit(len(chosen), MAX_VARIABLES, "columns", "The table", "Choose some with `columns=`.")
    return sorted(chosen | {known.index(name, role) for role, name in settings.special.items()})


def _check_columns_of_numbers(variables: Sequence[Variable]) -> None:
    advice = "That is for a table with continuous variables. Merge some states, or give `drop=`."
    widest = max(variables, key=lambda variable: len(variable.states))
    check_limit(len(widest.states), MAX_LINEAR_STATES, "states", f"Column {widest.name!r}", advice)
    total = sum(len(variable.states) or 1 for variable in variables)
    check_limit(total, MAX_LINEAR_COLUMNS, "states and continuous columns", "The table", advice)


def _check_experiments(table: Table) -> None:
    groups, columns = int(table.experiments.max()) + 1, int(table.arities.clip(1).sum())
    advice = "Variables that were set in different rows each need their own. Use bins, or `drop=`."
    check_limit(groups * columns**2, MAX_LINEAR_COLUMNS**2, "correlations", "The table", advice)


def _rows_to_keep(
    columns: list[AnyColumn], missing: str, source: str
) -> tuple[NDArray[Any], list[Note]]:
    gaps = sum(column.gaps.astype(np.int16) for column in columns)
    used = np.asarray(gaps < len(columns))
    empty = f"{len(used) - used.sum():,} rows have no value in any column used, and are left out."
    notes = [] if used.all() else [Note(None, empty)]
    if not (partial := used & (gaps > 0)).any():
        return used, notes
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
    text = f"{cells:,} gaps in {rows:,} of {used.sum():,} rows {action}. See `missing=`."
    note = Note(None, text)
    return used & ~partial if missing == "drop" else used, [note, *notes]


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
