"""Read a table by the variables that a network already has."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from islands.errors import InputError, listed
from islands.settings.questions import AskSettings
from islands.tables.aliases import column_for
from islands.tables.cells.decimal_mark import Notation, find_notation
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Codes, Column, Label, Names, Note, narrowed, quoting
from islands.tables.encode.special_columns import columns_in, scaled_weights, split_special
from islands.tables.lags import Places, carried, lagged_cells, places_of
from islands.tables.notices import notices
from islands.tables.placing import Placing, place
from islands.tables.read.extra_rows import drop_extra_rows
from islands.tables.read.sources import Data, read_sheet
from islands.tables.table import Table
from islands.tables.variable import RARE_STATE, Variable, gap_for, gaps_in, put, unobserved


class ReadRows(NamedTuple):
    """A user's table, as a network reads it."""

    table: Table
    sheet: Sheet  # of the columns that are variables
    notation: Notation
    skipped: list[int]  # the places of any rows under the header that are no cases
    gaps: Codes  # [variables, rows], before other rows had filled any
    placing: Placing | None  # if the rows were read as series

    def in_order(self) -> Table:
        """By subject and step, if they were placed."""
        if not (placing := self.placing):
            return self.table
        table = self.table.taken(placing.order, self.table.counts[placing.order])
        levelled = any(variable.role == "mean" for variable in table.variables)
        return table.with_structure(
            subjects=placing.subjects, steps=placing.steps, levelled=levelled
        )


def read_for(
    variables: Sequence[Variable],
    data: Data,
    settings: AskSettings,
    ignored: Iterable[int] = (),
    notations: Mapping[str, Notation] | None = None,
) -> ReadRows:
    """Encode every row, in order, by the states of a network's variables.

    A variable that is `ignored`, or has no column, is all gaps. For a dynamic network, a table
    that has no lags of its own gets them from its earlier rows. If the rows are some of a table's,
    that has decided the `notations` of its columns.
    """
    skipped, places = set(ignored), places_of(variables)
    used = {index: v for index, v in enumerate(variables) if places or index not in skipped}
    wanted = {str(name) for v in used.values() for name in (v.name, *v.aliases)}
    for setting in filter(None, places[:2] if places else ()):
        wanted |= {setting, *columns_in(setting, ())}

    def choose(names: Sequence[Label]) -> list[int]:
        if not {str(name) for name in names} & (wanted | {str(v.name) for v in variables}):
            raise InputError(
                f"The columns {listed(names, 5)} are none of the network's variables, "
                f"{listed([variable.name for variable in variables], 5)}."
            )
        special = {Names(names).index(name, role) for role, name in settings.special.items()}
        return [i for i, name in enumerate(names) if str(name) in wanted or i in special] or [0]

    continuous = {str(v.name) for v in variables if v.continuous} - {*settings.special.values()}
    numeric = {str(name) for v in variables if v.numeric for name in (v.name, *v.aliases)}
    asked = Wanted(choose, lambda name: str(name) in continuous, lambda name: str(name) in numeric)
    if notations is not None:
        asked = asked._replace(is_measured=asked.as_numbers)
    sheet, extra = read_sheet(data, settings, asked), list[int]()
    if isinstance(data, str | os.PathLike):  # a frame's rows must all get their answers
        sheet, extra = drop_extra_rows(sheet, settings, partial(_is_case, variables, sheet))
    notation, about_marks = find_notation(sheet, settings, wanted - numeric)
    sheet, (counts, weights, _) = split_special(sheet, settings, notation.mark)
    codes, notes = unobserved(variables, len(counts)), [*sheet.notes, *about_marks]
    columns, absent = {str(column.name): column for column in sheet.columns}, []
    if any(str(variable.name) in columns for variable in variables if variable.lag):
        places = None
    for index, variable in used.items():
        if column := column_for(variable, columns, notation):
            own = (notations or {}).get(str(variable.name), notation)
            placed = variable.with_others_placed(column, own)
            put(codes, index, variable.encode(placed, own, settings.unknown == "gap"))
            notes += _about_others(variable, column, placed)
        elif not (index in skipped or (places and variable.is_given)):
            absent.append(str(variable.name))
    if absent:
        notes.append(Note(None, f"Not in the data, so unobserved: {listed(absent, 5)}."))
    weights = scaled_weights(weights, counts)
    table = Table(tuple(variables), codes, counts, tuple(notes), notices(notes, ()), weights)
    placing = places and _placed(places, variables, sheet, notation)
    rows = ReadRows(table, sheet, notation, extra, gaps_in(codes), placing)
    if rows.placing:
        codes[:, rows.placing.order] = lagged_cells(carried(rows.in_order()), variables)
    codes[sorted(skipped)] = gap_for(codes)
    return rows


def _about_others(variable: Variable, column: AnyColumn, placed: AnyColumn) -> list[Note]:
    if not (isinstance(column, Column) and isinstance(placed, Column)) or placed is column:
        return []
    kept = {*placed.labels, *variable.gap_labels}
    others = [x for x in column.labels if x not in kept and narrowed(x) not in kept]
    text = f"labels that it does not know are taken as {RARE_STATE!r}."
    text = text if variable.pooled else "words among its numbers are gaps."
    return [Note(variable.name, quoting(text, others))] if others else []


def _placed(
    places: Places, variables: Sequence[Variable], sheet: Sheet, notation: Notation
) -> Placing:
    columns: dict[Any, Any] = {str(column.name): column for column in sheet.columns}
    subject, time = (columns_in(setting, columns) for setting in places[:2])
    if lacking := [name for name in (*subject, *time) if name not in columns]:
        raise InputError(
            f"The network is dynamic, and {sheet.source} lacks {listed(lacking)}, by which its "
            "rows are put in order."
        )
    every = np.ones(len(sheet.columns[0].gaps), bool)
    placing = place(
        [columns[n] for n in subject], [columns[n] for n in time], every, notation, places.calendar
    )
    last = max((v.clock.last for v in variables if v.role == "clock"), default=0)
    if not time and placing.steps.max() < last:
        raise InputError(
            "The network follows trends or seasons by counting rows, so it needs them from the "
            "first that it learned from. To give only later ones, learn with `time=`."
        )
    return placing


def _is_case(variables: Sequence[Variable], sheet: Sheet, row: int) -> bool:
    """Whether the variables know every label in a row, however rare."""
    columns = {str(column.name): column.take(np.array([row])) for column in sheet.columns}
    try:
        for variable in variables:
            if column := columns.get(str(variable.name)):
                variable.encode(variable.with_others_placed(column) if variable.pooled else column)
    except InputError:
        return False
    return True
