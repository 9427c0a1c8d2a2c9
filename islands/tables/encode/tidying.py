"""`numbers="auto"` first puts right what researchers' columns often have, and says so."""

import re
from typing import Any, NamedTuple

import numpy as np

from islands.errors import listed
from islands.settings.tables import TableSettings
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn, as_measurements
from islands.tables.columns import Column, Label, Note
from islands.tables.encode.blunders import without_blunders
from islands.tables.encode.looks import has_only_numbers
from islands.tables.encode.skips import skipped_questions
from islands.tables.encode.twins import as_one, copies_among, one_hot_groups
from islands.tables.notices import ColumnNote
from islands.tables.variable import GAP_STATE

_FEW_POINTS = 4  # columns with so few values may well agree by design, and stay apart
_INDEX = re.compile(
    r"Unnamed: ?\d+(\.\d+)?|\.\.\.\d+|_*index(_level_\d+__)?|level_0|X|V1|row\.?names"
)


class Tidied(NamedTuple):
    columns: list[AnyColumn]
    notes: list[ColumnNote]
    traits: dict[Label, dict[str, Any]]  # fields for the variables, by name
    skipped: set[Label]  # the columns whose gaps are a state


def tidied(columns: list[AnyColumn], settings: TableSettings, needed: set[str]) -> Tidied:
    """A column that a setting names stays as it is, and a `needed` one stays a variable."""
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

    for column in filter(_is_index, spare()):
        text = "left out, as the numbers of the rows. `numeric=` keeps it."
        note(by_name.pop(column.name).name, text, f"are {text}")
    for name, group in list(one_hot_groups(spare(), by_name)):
        parts = tuple(by_name.pop(column.name).name for column in group)
        by_name[name], traits[name] = as_one(name, group), {"parts": parts}
        advice = "`categorical=` keeps them apart."
        text = f"it is made of {listed(parts, 4)}, of which no row has two. {advice}"
        note(name, text, f"are each made of several columns of 0 and 1. {advice}")
    for column in filter(_is_measurement, free()) if settings.missing != "error" else ():
        by_name[column.name], rows = without_blunders(column)
        if rows:
            where = f"data row{'s' * (len(rows) > 1)} {listed([row + 1 for row in rows], 5)}"
            why = "far from all others, which is taken for an error and a gap. `numeric=` keeps it."
            note(column.name, f"{where}: a value {why}", f"have a value {why}")
    measured = [
        as_measurements(column) for column in free() if _is_measurement(column, _FEW_POINTS)
    ]
    for kept, copy, *line in list(copies_among(measured, needed)):
        own = traits.setdefault(kept, {"copies": ()})
        own["copies"] += ((by_name.pop(copy).name, *line),)
        advice = "Evidence may name either. `numeric=` keeps both."
        note(copy, f"left out, as a copy of {kept!r}. {advice}", f"are copies of others. {advice}")
    skipped = dict(skipped_questions([*by_name.values()])) if settings.missing == "em" else {}
    numbers = {*settings.continuous, *settings.shapes}
    skipped = {name: gate for name, gate in skipped.items() if str(name) not in numbers}
    for name, gate in skipped.items():
        text = f"{gate!r} decides whether it is asked, so its gaps are the state {GAP_STATE!r}."
        note(name, text, f"are asked only of some rows, so their gaps are the state {GAP_STATE!r}.")
    return Tidied(list(by_name.values()), notes, traits, set(skipped))


def _is_measurement(column: AnyColumn, too_few: int = MOST_STATES) -> bool:
    if isinstance(column, Measurements):
        return True
    return len(column.labels) > too_few and has_only_numbers(column) and not column.declared


def _is_index(column: AnyColumn) -> bool:
    """As pandas and R name one, even after rows were picked or tables were stacked."""
    if not (isinstance(column, Column) and _INDEX.fullmatch(str(column.name))):
        return False
    whole = all(isinstance(label, int) for label in column.labels) and not column.gaps.any()
    steps = np.diff(column.cells()) if whole and len(column.labels) > MOST_STATES else np.zeros(1)
    return whole and (str(column.name).startswith("Unnamed") or bool((steps > 0).mean() > 0.9))
