"""The cases of a user's data, with the cells that are numbers or dates read as such."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from islands.errors import InputError
from islands.settings.tables import TableSettings
from islands.tables.cells.decimal_mark import Notation, find_notation
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted, without_labels
from islands.tables.columns import Label, Names, Note
from islands.tables.encode.decisions import Decisions
from islands.tables.encode.special_columns import AboutRows, columns_in, split_special
from islands.tables.limits import MAX_VARIABLES, check_limit
from islands.tables.read.extra_rows import drop_extra_rows
from islands.tables.read.layout import doubts_about_layout
from islands.tables.read.matrices import refuse_matrix
from islands.tables.read.sources import Data, read_sheet
from islands.tables.read.surroundings import drop_footer, drop_unnamed
from islands.tables.variable import Variable


class Expected(NamedTuple):
    """What the caller knows of a table's columns, or needs of them."""

    known: Sequence[Variable] = ()  # those that are numbers keep their kinds
    needed: frozenset[str] = frozenset()  # they stay variables, under their own names
    mentioned: frozenset[str] = frozenset()  # they stay variables, perhaps as an alias of one
    only: bool = False  # whether the table is to have just the known ones, just as they are
    as_format_3: bool = False  # whether to read cells as the runs of that format did

    @property
    def fixed(self) -> dict[str, Variable]:
        """The variables about which nothing is to be decided."""
        kept = (v for v in self.known if self.only or v.measured or v.cuts or v.parts)
        return {str(variable.name): variable for variable in kept}


class TypedSheet(NamedTuple):
    source: str
    columns: list[AnyColumn]  # all but those that a setting has given a role
    written: dict[str, Any]  # every column, as it was read
    about_rows: AboutRows
    notation: Notation
    notes: list[Note]
    decisions: Decisions  # which has notes of its own, and goes on to make the variables


def columns_wanted(settings: TableSettings, in_file: list[Label]) -> Wanted:
    """Once it has chosen the columns, the names of all of them are `in_file`."""

    def choose(names: Sequence[Label]) -> list[int]:
        in_file[:] = names
        return _choose(names, settings)

    measured = {
        *settings.numeric,
        *settings.cuts,
        *settings.continuous,
    }
    measured |= {settings.counts or "", settings.weights or "", settings.intervened or ""}
    measured -= {"", settings.subject, settings.time}
    return Wanted(
        choose,
        as_numbers=lambda name: settings.may_be_continuous(str(name)),
        as_codes=lambda name: str(name) in measured,
    )


def read_cases(data: Data, settings: TableSettings, wanted: Wanted) -> Sheet:
    """Without the rows and columns that surround them."""
    refuse_matrix(sheet := read_sheet(data, settings, wanted))
    sheet, _ = drop_extra_rows(sheet, settings)
    doubts = [] if settings.transpose else doubts_about_layout(sheet)
    sheet, _ = drop_footer(drop_unnamed(sheet))
    return sheet._replace(notes=[*sheet.notes, *doubts])


def typed_sheet(sheet: Sheet, settings: TableSettings, expected: Expected) -> TypedSheet:
    labelled = {*settings.categorical, *settings.states}
    notation, about_marks = find_notation(sheet, settings, labelled)
    written = {str(column.name): column for column in sheet.columns}
    sheet, about_rows = split_special(sheet, settings, notation.mark)
    decisions = Decisions(settings, notation, expected.known, expected.needed | expected.mentioned)
    fixed = expected.fixed
    columns = [
        _typed(c, fixed.get(str(c.name)), decisions, about_rows.counts) for c in sheet.columns
    ]
    notes = [*sheet.notes, *about_marks]
    return TypedSheet(sheet.source, columns, written, about_rows, notation, notes, decisions)


def _typed(
    column: AnyColumn, known: Variable | None, decisions: Decisions, counts: NDArray[Any]
) -> AnyColumn:
    if known is None:
        return decisions.typed(column, counts)
    if not known.numeric:
        return column
    return decisions.typed(without_labels(column, known.gap_labels), counts)


def _choose(names: Sequence[Label], settings: TableSettings) -> list[int]:
    known = Names(names)
    options = "columns", "drop", "categorical", "numeric", "states", "cuts", "continuous", "shapes"
    named = {key: {known.index(name, key) for name in getattr(settings, key)} for key in options}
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
    for role, name in settings.special.items():
        chosen.update(known.index(each, role) for each in columns_in(name, known))
    return sorted(chosen)
