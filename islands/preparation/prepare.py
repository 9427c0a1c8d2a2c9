"""From a user's data to the table that a score sees: for a search, a fit, or a stored run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from islands.errors import InputError
from islands.preparation.row_notes import with_row_notes
from islands.preparation.rows.arranging import about_counters, arranged, lagged_covariates
from islands.preparation.rows.order import (
    is_autocorrelated,
    with_clear_ties_cheap,
    with_order_checked,
)
from islands.preparation.rows.seasons import with_multiplying_seasons
from islands.preparation.shapes import about_many_states, with_shapes
from islands.preparation.tall import (
    Encoder,
    census_of,
    if_tall,
    refuse_uncounted_labels,
    with_the_rest,
)
from islands.settings.aims import very_wide
from islands.settings.tables import TableSettings
from islands.tables.cells.sheet import Sheet
from islands.tables.columns import Label
from islands.tables.lags import deepest_lag
from islands.tables.limits import (
    MAX_LINEAR_COLUMNS,
    MAX_LINEAR_STATES,
    check_limit,
    check_paired,
    most_linear_columns,
)
from islands.tables.notices import notices
from islands.tables.read.sources import Data
from islands.tables.read.surroundings import drop_unnamed
from islands.tables.reading import PlainTable, plain_table
from islands.tables.subjects import Roles, named_roles
from islands.tables.table import Table
from islands.tables.thinning import thinning
from islands.tables.typed_sheet import Expected, columns_wanted, read_cases, typed_sheet
from islands.tables.variable import Variable

_MOST_CELLS_READ_AGAIN = 100_000_000  # of a tall table, which then fits in a few GiB


def prepared_table(
    data: Data,
    settings: TableSettings | None = None,
    known: Sequence[Variable] = (),
    needed: Iterable[object] = (),
    *,
    only: bool = False,
    noticing: bool = False,
    mentioned: Iterable[object] = (),
    at_effective_size: bool = True,
    as_format_3: bool = False,
    scored: bool = False,
    without_extremes: bool = False,
) -> Table:
    """`Expected` describes `known`, `needed`, `only`, `mentioned` and `as_format_3`.

    With `noticing`, rows that depend on each other are taken so. Unless the table is
    `at_effective_size`, its mean weight is 1. A tall table gets its totals if it is to be `scored`,
    perhaps `without_extremes`.
    """
    settings, in_file = settings or TableSettings(), list[Label]()
    stored = known if only else ()
    known = [variable for variable in known if not variable.is_given]
    names = frozenset(map(str, (*needed, *(variable.name for variable in known))))
    expected = Expected(known, names, frozenset(map(str, mentioned)), only, as_format_3)
    steps = _Preparation(settings, expected, in_file, noticing, at_effective_size, stored)
    wanted = columns_wanted(settings, in_file)
    batches = if_tall(data, settings, wanted.choose)
    if batches and (census := census_of(batches, settings, wanted)):
        try:
            sample = steps.table_of(drop_unnamed(census.sample))
            if not only:
                refuse_uncounted_labels(sample, census, settings)
            if not sample.structure.is_placed:  # or else the rows are needed together
                encoder = Encoder.of(sample, census, settings, "gap" if only else "error")
                table = with_the_rest(sample, batches, encoder, settings, scored, without_extremes)
                return with_row_notes(table)
        except InputError:  # the sample may have misled, and then the whole table has the last word
            if batches.rows * len(census.sample.columns) > _MOST_CELLS_READ_AGAIN:
                raise
    return with_row_notes(steps.table_of(read_cases(data, settings, wanted)))


@dataclass(frozen=True)
class _Preparation:
    given: TableSettings
    expected: Expected
    in_file: list[Label]
    noticing: bool
    at_effective_size: bool
    stored: Sequence[Variable]  # all those of a run whose rows are read again, with its lags

    def table_of(self, sheet: Sheet) -> Table:
        plain, roles = self._plain(sheet)
        settings = self.given.model_copy(update=plain.table.settled)
        table = plain.table
        if settings.numbers == "auto":
            table = with_shapes(
                table, plain.may_be_shaped, settings, lagged_covariates(table), self.noticing
            )
            if settings.wanted_lags and settings.transform != "rank":
                free = [
                    i for i in plain.may_be_shaped if str(table.names[i]) not in settings.shapes
                ]
                table = with_multiplying_seasons(table, sorted(free))
        if table.linear:
            check_columns_of_numbers(table.variables)
            _check_experiments(table)
            table = table.with_notes(last=about_many_states(table))
        table = _with_doubts(table, roles)
        table = table.recording(thinning=thinning(table))
        table = table.at_effective_size() if self.at_effective_size else table
        if plain.calendar:
            check_paired(len(table.names), "where rows depend on each other")
            lags = deepest_lag(self.expected.needed | self.expected.mentioned)
            table = table.with_notes(about_counters(table))
            table = arranged(table, settings, plain.calendar, lags, self.stored)
        if settings.independent is not False or table.lags:
            return table
        return (
            with_order_checked(table)
            if table.structure.steps is None
            else with_clear_ties_cheap(table)
        )

    def _plain(self, sheet: Sheet) -> tuple[PlainTable, Roles]:
        """Its `settled` settings say how the rows are taken, where the user has not."""
        given, expected = self.given, self.expected
        typed = typed_sheet(sheet, given, expected)
        is_open = not (given.independent or given.counts or very_wide(len(sheet.columns)))
        if not (self.noticing and is_open):
            return plain_table(typed, given, expected, self.in_file), Roles()
        roles = named_roles(typed, given, expected)
        if roles.series and len(typed.columns) > len(roles.series):  # so two others may be left
            plain = self._plain_with(sheet, roles.series | {"independent": False})
            if is_autocorrelated(plain.table):
                return plain, roles._replace(doubts=())
        settled: dict[str, Any] = {} if given.wanted_lags else {"independent": False}
        if roles.subject:
            return self._plain_with(sheet, settled | {"subject": roles.subject}), roles
        plain = plain_table(typed, given, expected, self.in_file)
        return plain._replace(table=replace(plain.table, settled=settled)), roles

    def _plain_with(self, sheet: Sheet, settled: dict[str, Any]) -> PlainTable:
        settings = self.given.model_copy(update=settled)
        typed = typed_sheet(sheet, settings, self.expected)
        plain = plain_table(typed, settings, self.expected, self.in_file)
        return plain._replace(table=replace(plain.table, settled=settled))


def check_columns_of_numbers(variables: Sequence[Variable]) -> None:
    advice = (
        "That is with continuous variables or hidden causes. Merge some states, or give `drop=`."
    )
    widest = max(variables, key=lambda variable: len(variable.states))
    check_limit(len(widest.states), MAX_LINEAR_STATES, "states", f"Column {widest.name!r}", advice)
    total = sum(len(variable.states) or 1 for variable in variables)
    most = most_linear_columns(len(variables))
    check_limit(total, most, "states and continuous columns", "The table", advice)


def _with_doubts(table: Table, roles: Roles) -> Table:
    doubts = [doubt for doubt in roles.doubts if doubt.note.column in table.names]
    notes = *(doubt.note for doubt in doubts), *table.notes
    return replace(table, notes=notes, notices=(*notices((), doubts), *table.notices))


def _check_experiments(table: Table) -> None:
    if table.forced is None:
        return
    check_paired(len(table.names), "with `intervened=` and continuous variables")
    groups, columns = int(table.experiments.max()) + 1, int(abs(table.sizes).sum())
    advice = "Variables that were set in different rows each need their own. Use bins, or `drop=`."
    check_limit(groups * columns**2, MAX_LINEAR_COLUMNS**2, "correlations", "The table", advice)
