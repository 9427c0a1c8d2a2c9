"""From a typed sheet to a plain table: which columns and rows it has, and its variables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, counted
from islands.settings.tables import TableSettings
from islands.tables.cells.sheet import AnyColumn
from islands.tables.clock import Calendar
from islands.tables.columns import Codes, Column, Label, Note
from islands.tables.encode.identifiers import is_identifier
from islands.tables.encode.special_columns import (
    columns_in,
    doubts_about_counts,
    doubts_about_weights,
    forced_cells,
    scaled_weights,
)
from islands.tables.encode.tidying import Tidied, as_known, tidied
from islands.tables.handling import Handling, count_gaps
from islands.tables.notices import about_gaps, notices
from islands.tables.placing import Placing, numbered_subjects, place
from islands.tables.table import Table
from islands.tables.typed_sheet import Expected, TypedSheet
from islands.tables.variable import GAP_STATE, Variable, put, unobserved


class PlainTable(NamedTuple):
    table: Table
    calendar: Calendar | None  # if its rows are placed by subject or time
    may_be_shaped: set[int]  # the variables that are numbers or may be scales, and are not fixed


def plain_table(
    typed: TypedSheet, settings: TableSettings, expected: Expected, in_file: list[Label]
) -> PlainTable:
    """`in_file` names every column of the data, read or not."""
    (counts, weights, intervened), decisions = typed.about_rows, typed.decisions
    people = _people(typed, settings)
    tidy = _useful_columns(typed, settings, expected, people)
    rows, handling = _rows_to_keep(tidy, counts, settings.missing, typed.source)
    if not counts[rows].any():
        raise InputError(f"No row of {typed.source} is left. {' '.join(about_gaps(handling))}")
    about_dropped = _about_dropped_rows(tidy) if settings.missing == "drop" else []

    columns = sorted(tidy.columns, key=lambda column: str(column.name))
    placing = _placing(typed, settings, rows & (counts > 0)) if settings.places_rows else None
    if placing or not rows.all():
        rows = placing.order if placing else rows
        columns, counts = [column.take(rows) for column in columns], counts[rows]
        weights = None if weights is None else weights[rows]
        people = None if people is None else people[rows]
        intervened = intervened and intervened.take(rows)

    fixed = expected.fixed
    joined = {str(name) for name, traits in tidy.traits.items() if "parts" in traits}
    columns = decisions.settled(columns, counts, people, {*fixed, *joined})
    stated = {c.name for c in columns if settings.missing == "state" and c.gaps.any()}
    stated |= tidy.skipped
    new = [column for column in columns if str(column.name) not in fixed]
    for variable in decisions.variables(new, counts, stated):
        variable = _with_gap_state(variable) if variable.name in stated else variable
        traits = dict(tidy.traits.get(variable.name, {}))
        gap_labels = (*variable.gap_labels, *traits.pop("gap_labels", ()))
        fixed[str(variable.name)] = replace(variable, gap_labels=gap_labels, **traits)
    variables = tuple(fixed[str(column.name)] for column in columns)

    table = Table(
        variables,
        _encoded(variables, columns),
        counts,
        weights=scaled_weights(weights, counts),
        forced=forced_cells(intervened, [variable.name for variable in variables], in_file),
    )
    if placing:
        table = table.with_structure(subjects=placing.subjects)
        if settings.wanted_lags is not None:
            table = table.with_structure(steps=placing.steps, moments=placing.moments[None])
    table = table if counts.all() else table.recounted(counts)
    first = [*typed.notes]
    if not (settings.counts or settings.weights):
        first[:0] = *doubts_about_counts(columns), *doubts_about_weights(columns)
    notes = *first, *(each.note for each in decisions.notes), *about_dropped
    table = replace(table, notes=notes, notices=notices(first, decisions.notes), handling=handling)
    used = {name for variable in variables for name in (variable.name, *variable.parts)}
    table = table.recording(
        left_out=tuple(column.name for column in typed.columns if column.name not in used),
        design_effect=None if weights is None else table.design_effect,
    )

    known = {str(variable.name) for variable in expected.known}
    may_be_shaped = {
        index
        for index, (column, variable) in enumerate(zip(columns, variables, strict=True))
        if settings.numbers == "auto"
        and str(column.name) not in known
        and _may_be_shaped(column, variable, settings)
    }
    return PlainTable(table, placing.calendar if placing else None, may_be_shaped)


def _people(typed: TypedSheet, settings: TableSettings) -> Codes | None:
    """A number for each row's person, if a column says who that is."""
    if settings.subject:
        return numbered_subjects(_written(typed, settings.subject), typed.notation)[1]
    free = (c for c in typed.columns if str(c.name) not in settings.named_columns)
    if not (identifiers := [c for c in free if isinstance(c, Column) and is_identifier(c)]):
        return None
    return max(identifiers, key=lambda column: (len(column.labels), str(column.name))).codes


def _useful_columns(
    typed: TypedSheet, settings: TableSettings, expected: Expected, people: Codes | None
) -> Tidied:
    if expected.only:
        return as_known(typed.columns, expected.known, settings, expected.as_format_3)
    fixed, decisions, columns = expected.fixed, typed.decisions, []
    for column in typed.columns:
        if str(column.name) in fixed or decisions.keeps(column, typed.about_rows.counts, people):
            columns.append(column)
        elif str(column.name) in expected.needed and not column.gaps.all():
            raise InputError(
                f"Column {column.name!r} looks like an identifier or free text, so it is no "
                "variable. `categorical=` makes it one, and the result then has all its labels."
            )
    tidy = tidied(columns, settings, expected.needed, expected.mentioned)
    decisions.notes[:0] = tidy.notes
    if not tidy.columns:
        told = " ".join(notices(typed.notes, decisions.notes)[:3])
        raise InputError(f"No column of {typed.source} is left. {told}")
    return tidy


def _placing(typed: TypedSheet, settings: TableSettings, used: Codes) -> Placing:
    subject, time = _written(typed, settings.subject), _written(typed, settings.time)
    return place(subject, time, used, typed.notation)


def _written(typed: TypedSheet, setting: str | None) -> list[Column]:
    return [typed.written[name] for name in columns_in(setting, typed.written)]


def _about_dropped_rows(tidy: Tidied) -> list[Note]:
    gaps = ((c.name, int(c.gaps.sum())) for c in tidy.columns if c.name not in tidy.skipped)
    return [Note(name, f"missing in {counted(n, 'dropped row')}.") for name, n in gaps if n]


def _rows_to_keep(
    tidy: Tidied, counts: Codes, missing: str, source: str
) -> tuple[NDArray[Any], Handling]:
    columns = tidy.columns
    gaps: Any = sum(column.gaps.astype(np.int32) for column in columns)
    used = np.asarray(gaps < len(columns))
    gaps -= sum(column.gaps.astype(np.int32) for column in columns if column.name in tidy.skipped)
    counted_gaps: Any = count_gaps(gaps, counts * used)
    handling = Handling(**counted_gaps, empty=int(counts @ ~used), missing=missing)
    partial = used & (gaps > 0)
    if missing == "error" and partial.any():
        row = np.flatnonzero(partial)[0]
        name = next(column.name for column in columns if column.gaps[row])
        raise InputError(
            f"Column {name!r} of {source} has a gap in data row {row + 1} "
            f"({gaps[used].sum():,} in the table). "
            "Fill them, or choose another `missing=`."
        )
    return used & ~partial if missing == "drop" else used, handling


def _encoded(variables: Sequence[Variable], columns: Sequence[AnyColumn]) -> Codes:
    codes = unobserved(variables, len(columns[0].gaps))
    for index, (variable, column) in enumerate(zip(variables, columns, strict=True)):
        put(codes, index, variable.encode(variable.with_others_placed(column)))
    return codes


def _may_be_shaped(column: AnyColumn, variable: Variable, settings: TableSettings) -> bool:
    fixed = (name := str(column.name)) in (*settings.categorical, *settings.continuous)
    if fixed or variable.cuts or variable.gap_is_state:
        return False
    if variable.continuous or not isinstance(column, Column):
        return bool(variable.span)  # a constant has none
    in_order = column.ordered or name in settings.states
    if name in settings.shapes and not (in_order or variable.numeric):
        raise InputError(f"Column {name!r} holds words. Put them in order with `states=`.")
    return in_order or name in settings.shapes or (variable.numeric and not column.declared)


def _with_gap_state(variable: Variable) -> Variable:
    if variable.continuous:
        raise InputError(
            f"Column {variable.name!r} is continuous, so its gaps cannot be a state. "
            "Choose another `missing=`, or bin the column with `cuts=`."
        )
    named = [state for state in variable.states if state != GAP_STATE]
    return replace(variable, states=(*named, GAP_STATE), gap_is_state=True)
