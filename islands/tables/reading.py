"""From a user's data to an encoded table: for a search, or for a network that has its variables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, counted
from islands.settings.aims import very_wide
from islands.settings.tables import TableSettings
from islands.tables.cells.decimal_mark import find_notation
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted, without_labels
from islands.tables.columns import Codes, Column, Label, Names, Note
from islands.tables.dependent.arranging import about_dependence, arranged, echoes
from islands.tables.dependent.lags import deepest_lag
from islands.tables.dependent.noticing import noticed
from islands.tables.dependent.placing import place
from islands.tables.encode.decisions import Decisions
from islands.tables.encode.identifiers import is_identifier
from islands.tables.encode.shapes import shaped
from islands.tables.encode.special_columns import (
    about_weights,
    forced_cells,
    scaled_weights,
    split_special,
)
from islands.tables.encode.tidying import tidied
from islands.tables.limits import (
    MAX_LINEAR_COLUMNS,
    MAX_LINEAR_STATES,
    MAX_VARIABLES,
    check_limit,
    check_paired,
    most_linear_columns,
)
from islands.tables.notices import notices
from islands.tables.read.extra_rows import drop_extra_rows
from islands.tables.read.layout import doubts_about_layout
from islands.tables.read.matrices import refuse_matrix
from islands.tables.read.sources import Data, read_sheet
from islands.tables.read.surroundings import drop_footer, drop_unnamed
from islands.tables.table import Table
from islands.tables.tall import Encoder, census_of, if_tall, with_the_rest
from islands.tables.thinning import about_thinning
from islands.tables.variable import GAP_STATE, Variable, put, unobserved

_MOST_CELLS_READ_AGAIN = 100_000_000  # of a tall table, which then fits in a few GiB


def read_table(
    data: Data,
    settings: TableSettings | None = None,
    known: Sequence[Variable] = (),
    needed: Iterable[object] = (),
    *,
    only: bool = False,
    noticing: bool = False,
    mentioned: Iterable[object] = (),
    at_its_worth: bool = True,
    scored: bool = False,
    without_extremes: bool = False,
) -> Table:
    """Variables that are `known` keep their kinds, and columns that are `needed` their names.

    It may have `only` the known ones, in their order. With `noticing`, rows that depend on each
    other are taken so, but not by a `mentioned` column. Unless it is `at_its_worth`, its mean
    weight is 1. A tall table gets its totals if it is to be `scored`, perhaps `without_extremes`.
    """
    settings, in_file = settings or TableSettings(), list[Label]()
    wanted, named = _wanted(settings, in_file), (list(needed), list(mentioned))
    encode = partial(_encode, settings, known, *named, only, noticing, at_its_worth, in_file)
    batches = if_tall(data, settings, wanted.choose)
    if batches and (census := census_of(batches, settings, wanted)):
        try:
            sample = encode(drop_unnamed(census.sample))
            if sample.subjects is None:  # rows that depend on each other are needed together
                encoder = Encoder.of(sample, census, settings, "gap" if only else "error")
                return with_the_rest(sample, batches, encoder, settings, scored, without_extremes)
        except InputError:  # the sample may have misled, and then the whole table has the last word
            if batches.rows * len(census.sample.columns) > _MOST_CELLS_READ_AGAIN:
                raise
    refuse_matrix(sheet := read_sheet(data, settings, wanted))
    sheet, _ = drop_extra_rows(sheet, settings)
    doubts = [] if settings.transpose else doubts_about_layout(sheet)
    sheet, _ = drop_footer(drop_unnamed(sheet))
    return encode(sheet._replace(notes=[*sheet.notes, *doubts]))


def _wanted(settings: TableSettings, in_file: list[Label]) -> Wanted:
    """Once it has chosen the columns, the names of all of them are `in_file`."""

    def choose(names: Sequence[Label]) -> list[int]:
        in_file[:] = names
        return _choose(names, settings)

    measured = {*settings.numeric, *settings.cuts, *settings.continuous, *settings.special.values()}
    measured -= {settings.subject, settings.time}
    return Wanted(
        choose,
        as_numbers=lambda name: settings.may_be_continuous(str(name)),
        as_codes=lambda name: str(name) in measured,
    )


def _encode(
    settings: TableSettings,
    known: Sequence[Variable],
    needed: Iterable[object],
    mentioned: Iterable[object],
    only: bool,
    noticing: bool,
    at_its_worth: bool,
    in_file: list[Label],
    sheet: Sheet,
) -> Table:
    known = [variable for variable in known if not variable.is_given]
    needed = {*map(str, needed), *(str(variable.name) for variable in known)}
    labelled = {*settings.categorical, *settings.states}
    notation, about_marks = find_notation(sheet, settings, labelled)
    written: dict[Any, Any] = {str(column.name): column for column in sheet.columns}
    sheet, (counts, weights, intervened) = split_special(sheet, settings, notation.mark)
    decisions = Decisions(settings, notation, known)
    kept = {str(v.name): v for v in known if only or v.measured or v.cuts or v.parts}
    columns = [_typed(c, kept.get(str(c.name)), decisions, counts) for c in sheet.columns]
    settled, named = {}, {*needed, *map(str, mentioned), *settings.named_columns}
    if noticing and not (settings.time or settings.counts or very_wide(len(columns))):
        settled = noticed(columns, written, settings, named, notation)
        settings = settings.model_copy(update=settled)
        columns = [
            column for column in columns if str(column.name) not in settings.special.values()
        ]
    people = _people(written.get(settings.subject), columns, settings)
    useless = [
        c for c in columns if str(c.name) not in kept and not decisions.keeps(c, counts, people)
    ]
    _refuse_named_identifiers(useless, named)
    gone = {column.name for column in useless}
    columns = [column for column in columns if column.name not in gone]
    tidy = tidied(columns, settings, {*needed})
    columns, names = tidy.columns, Names(column.name for column in tidy.columns)
    columns = [columns[names.index(v.name, "the run")] for v in known] if only else columns
    decisions.notes[:0] = tidy.notes
    about_file = [*sheet.notes, *about_marks]
    if not columns:
        told = " ".join(notices(about_file, decisions.notes)[:3])
        raise InputError(f"No column of {sheet.source} is left. {told}")
    about_columns: list[Note] = []
    rows, about_gaps = _rows_to_keep(columns, settings.missing, tidy.skipped, sheet.source)
    for column in columns if settings.missing == "drop" else ():
        if column.name not in tidy.skipped and (gaps := int(column.gaps.sum())):
            about_columns.append(Note(column.name, f"missing in {counted(gaps, 'dropped row')}."))
    if not counts[rows].any():
        raise InputError(f"No row of {sheet.source} is left. {' '.join(map(str, about_gaps))}")
    placing = None
    if settings.places_rows:
        subject, time = written.get(settings.subject), written.get(settings.time)
        placing = place(subject, time, rows & (counts > 0), notation)
        rows = placing.order
    if placing or not rows.all():
        columns, counts = [column.take(rows) for column in columns], counts[rows]
        weights = None if weights is None else weights[rows]
        intervened = intervened and intervened.take(rows)
        people = None if people is None else people[rows]

    columns.sort(key=lambda column: str(column.name))
    as_they_are = {*kept, *(str(name) for name, own in tidy.traits.items() if "parts" in own)}
    columns = [
        c if str(c.name) in as_they_are else decisions.as_states(c, counts, people) for c in columns
    ]
    stated = {c.name for c in columns if settings.missing == "state" and c.gaps.any()}
    stated |= tidy.skipped
    new = [column for column in columns if str(column.name) not in kept]
    for variable in decisions.variables(new, counts, stated):
        variable = _with_gap_state(variable) if variable.name in stated else variable
        kept[str(variable.name)] = replace(variable, **tidy.traits.get(variable.name, {}))
    variables = [kept[str(column.name)] for column in columns]
    forced = forced_cells(intervened, [variable.name for variable in variables], in_file)
    weights = scaled_weights(weights, counts)
    table = Table(tuple(variables), _encoded(variables, columns), counts, (), (), weights, forced)
    if placing:
        steps = None if settings.wanted_lags is None else placing.steps
        table = replace(table, subjects=placing.subjects, steps=steps, settled=settled)
    if settings.numbers == "auto":
        table = _shaped(table, columns, {str(variable.name) for variable in known}, settings)
    if table.linear:
        check_columns_of_numbers(table.variables)
        for variable in table.variables:
            decisions.doubt_beside_numbers(variable)
    table = table if counts.all() else table.recounted(counts)
    if table.linear and table.forced is not None:
        _check_experiments(table)
    weighed = about_weights(table.design_effect, table.row_count)
    table, about_rows = table.at_its_worth() if at_its_worth else table, []
    if placing:
        check_paired(len(variables), "where rows depend on each other")
        before, table = table, arranged(table, settings, placing.calendar, deepest_lag(named))
        about_rows = about_dependence(table, before, settings, placing.calendar)
    first = *about_rows, *about_gaps, *about_thinning(table), *about_file, *weighed
    notes = *first, *(each.note for each in decisions.notes), *about_columns
    return replace(table, notes=notes, notices=notices(first, decisions.notes))


def _typed(
    column: AnyColumn, known: Variable | None, decisions: Decisions, counts: NDArray[Any]
) -> AnyColumn:
    if known is None:
        return decisions.typed(column, counts)
    if not known.numeric:
        return column
    return decisions.typed(without_labels(column, known.gap_labels), counts)


def _people(
    subject: Column | None, columns: Sequence[AnyColumn], settings: TableSettings
) -> Codes | None:
    """A number for each row's person, if a column says who that is."""
    free = (
        c for c in columns if isinstance(c, Column) and str(c.name) not in settings.named_columns
    )
    identifiers = [subject] if subject else list(filter(is_identifier, free))
    if not identifiers:
        return None
    return max(identifiers, key=lambda column: (len(column.labels), str(column.name))).codes


def _refuse_named_identifiers(left_out: Sequence[AnyColumn], named: set[str]) -> None:
    for column in left_out:
        if str(column.name) in named and not column.gaps.all():
            raise InputError(
                f"Column {column.name!r} looks like an identifier or free text, so it is no "
                "variable. `categorical=` makes it one, and the result then has all its labels."
            )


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
    return sorted(chosen | {known.index(name, role) for role, name in settings.special.items()})


def check_columns_of_numbers(variables: Sequence[Variable]) -> None:
    advice = (
        "That is with continuous variables or hidden causes. Merge some states, or give `drop=`."
    )
    widest = max(variables, key=lambda variable: len(variable.states))
    check_limit(len(widest.states), MAX_LINEAR_STATES, "states", f"Column {widest.name!r}", advice)
    total = sum(len(variable.states) or 1 for variable in variables)
    most = most_linear_columns(len(variables))
    check_limit(total, most, "states and continuous columns", "The table", advice)


def _check_experiments(table: Table) -> None:
    check_paired(len(table.names), "with `intervened=` and continuous variables")
    groups, columns = int(table.experiments.max()) + 1, int(abs(table.sizes).sum())
    advice = "Variables that were set in different rows each need their own. Use bins, or `drop=`."
    check_limit(groups * columns**2, MAX_LINEAR_COLUMNS**2, "correlations", "The table", advice)


def _rows_to_keep(
    columns: list[AnyColumn], missing: str, skipped: set[Label], source: str
) -> tuple[NDArray[Any], list[Note]]:
    gaps: Any = sum(column.gaps.astype(np.int16) for column in columns)
    used = np.asarray(gaps < len(columns))
    empty = f"Left out {counted(len(used) - used.sum(), 'row')} with no value in any column used."
    notes = [] if used.all() else [Note(None, empty)]
    gaps -= sum(column.gaps.astype(np.int16) for column in columns if column.name in skipped)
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
    text = f"{cells:,} gaps in {rows:,} of {used.sum():,} rows {action}. `missing=` changes that."
    note = Note(None, text)
    return used & ~partial if missing == "drop" else used, [note, *notes]


def _encoded(variables: Sequence[Variable], columns: Sequence[AnyColumn]) -> Codes:
    codes = unobserved(variables, len(columns[0].gaps))
    for index, (variable, column) in enumerate(zip(variables, columns, strict=True)):
        put(codes, index, variable.encode(variable.with_others_placed(column)))
    return codes


def _shaped(
    table: Table, columns: Sequence[AnyColumn], known: set[str], settings: TableSettings
) -> Table:
    pairs = enumerate(zip(columns, table.variables, strict=True))
    open_to = {
        i for i, (c, v) in pairs if str(c.name) not in known and _may_be_shaped(c, v, settings)
    }
    new = shaped(table.at_its_worth(), open_to, settings, echoes(table))
    variables = tuple(new.get(index, old) for index, old in enumerate(table.variables))
    pairs_alike = (v.continuous and table.variables[i].continuous for i, v in new.items())
    codes = table.codes if all(pairs_alike) else _encoded(variables, columns)
    return replace(table, variables=variables, codes=codes)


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
