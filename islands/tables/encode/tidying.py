"""`numbers="auto"` first puts right what researchers' columns often have, and says so."""

import re
from collections.abc import Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from islands.errors import listed
from islands.settings.tables import TableSettings
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn, as_measurements, without_labels
from islands.tables.columns import Column, Label, Names, Note
from islands.tables.encode.format_3 import without_gross_errors
from islands.tables.encode.looks import has_only_numbers
from islands.tables.encode.missing_codes import far_codes
from islands.tables.encode.skips import skipped_questions
from islands.tables.encode.twins import (
    as_one,
    copies_among,
    filled_from,
    one_hot_groups,
    rescalings_among,
)
from islands.tables.notices import ColumnNote
from islands.tables.variable import GAP_STATE, Variable

_FEW_POINTS = 4  # columns with so few values may well agree by design, and stay apart
_INDEX = re.compile(
    r"Unnamed: ?\d+(\.\d+)?|\.\.\.\d+|_*index(_level_\d+__)?|level_0|X|V1|row\.?names"
)


class Tidied(NamedTuple):
    columns: list[AnyColumn]
    notes: list[ColumnNote]
    traits: dict[Label, dict[str, Any]]  # fields for the variables, by name
    skipped: set[Label]  # the columns whose gaps are a state


def tidied(
    columns: list[AnyColumn], settings: TableSettings, needed: Set[str], mentioned: Set[str]
) -> Tidied:
    """A column that a setting names stays as it is, and a `needed` one stays a variable.

    So does a `mentioned` one, unless its name becomes an alias of another.
    """
    if settings.numbers != "auto":
        return Tidied(columns, [], {}, set())
    named, notes, traits = settings.named_columns, [], dict[Label, dict[str, Any]]()
    by_name = {column.name: column for column in columns}

    def note(name: Label, text: str, of_many: str) -> None:
        notes.append(ColumnNote(Note(name, text), of_many))

    def free() -> list[AnyColumn]:
        return [column for name, column in by_name.items() if str(name) not in named]

    def spare() -> list[AnyColumn]:
        return [column for column in free() if str(column.name) not in needed]

    def measured() -> list[Measurements]:
        return [as_measurements(each) for each in free() if _is_measurement(each, _FEW_POINTS)]

    for column in filter(_is_index, spare()):
        text = "left out, as the numbers of the rows. `numeric=` keeps it."
        note(by_name.pop(column.name).name, text, f"are {text}")
    for name, group in list(one_hot_groups(spare(), by_name)):
        parts = tuple(by_name.pop(column.name).name for column in group)
        by_name[name], traits[name] = as_one(name, group), {"parts": parts}
        advice = "`categorical=` keeps them apart."
        text = f"it is made of {listed(parts, 4)}, of which each row has one. {advice}"
        note(name, text, f"are each made of several columns of 0 and 1. {advice}")
    for column in filter(_is_measurement, free()) if settings.missing != "error" else ():
        if codes := [f"{code:.15g}" for code in far_codes(as_measurements(column).values)]:
            by_name[column.name] = without_labels(column, codes)
            traits[column.name] = {"gap_labels": tuple(codes)}
            why = "a code for no answer, far from the rest, and so a gap. `numeric=` keeps it."
            note(column.name, f"{' and '.join(codes)} is {why}", f"have {why}")
    for kept, copy, *line in list(copies_among(measured(), needed)):
        own = traits.setdefault(kept, {})
        own["copies"] = (*own.get("copies", ()), (copy, *line))
        by_name[kept] = filled_from(by_name[kept], by_name.pop(copy), *line)
        advice = "Evidence may name either. `numeric=` keeps both."
        note(copy, f"left out, as a copy of {kept!r}. {advice}", f"are copies of others. {advice}")
    for kept, copy in list(rescalings_among(measured(), needed | mentioned)):
        del by_name[copy]
        why = "on another scale, such as a logarithm."
        text = f"left out, as {kept!r} {why} To use it instead, give {kept!r} to `drop=`."
        note(copy, text, f"are left out, since each is another column {why}")
    skipped = set[Label]()
    for name, gate in skipped_questions([*by_name.values()]) if settings.missing == "em" else ():
        if _is_measurement(by_name[name], too_few=2):
            advice = 'filled like any others. If it was not asked there, give `missing="state"`.'
            note(
                name,
                f"its gaps follow {gate!r}, and are {advice}",
                f"have blocks of gaps, {advice}",
            )
        elif str(name) not in (*settings.continuous, *settings.shapes):
            skipped.add(name)
            state = f"gaps are the state {GAP_STATE!r}."
            text = f"{gate!r} decides whether it is asked, so its {state}"
            note(name, text, f"are asked only of some rows, so their {state}")
    return Tidied(list(by_name.values()), notes, traits, skipped)


def as_known(
    columns: list[AnyColumn], known: Sequence[Variable], settings: TableSettings, as_format_3: bool
) -> Tidied:
    """The columns of these variables, tidied as they say that they were."""
    names, tidy = Names(column.name for column in columns), list[AnyColumn]()
    lost_values = as_format_3 and settings.numbers == "auto" and settings.missing != "error"

    def named(name: Label) -> Any:
        return columns[names.index(name, "the run")]

    for variable in known:
        if variable.parts:
            tidy.append(as_one(variable.name, [named(part) for part in variable.parts]))
            continue
        column = named(variable.name)
        if (
            lost_values
            and _is_measurement(column)
            and str(column.name) not in settings.named_columns
        ):
            column = without_gross_errors(column)
        for name, *line in variable.copies:
            if name in names and not as_format_3:
                column = filled_from(column, named(name), *line)
        tidy.append(column)
    return Tidied(tidy, [], {}, {variable.name for variable in known if variable.gap_is_state})


def _is_measurement(column: AnyColumn, too_few: int = MOST_STATES) -> bool:
    if isinstance(column, Measurements):
        return True
    return len(column.labels) > too_few and has_only_numbers(column) and not column.declared


def _is_index(column: AnyColumn) -> bool:
    """As pandas and R name one, even after rows were picked or tables were stacked."""
    if not (isinstance(column, Column) and _INDEX.fullmatch(name := str(column.name))):
        return False
    if column.gaps.any() or not all(isinstance(label, int) for label in column.labels):
        return False
    if name.startswith(("Unnamed", "...", "__")):  # no person gives a column such a name
        return True
    return len(column.codes) > MOST_STATES and bool((np.diff(column.cells()) > 0).all())
