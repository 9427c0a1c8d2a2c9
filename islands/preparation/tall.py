"""A table with more rows than are worth holding. A sample, and a census of its labels, decide how
it is read.

A linear one then keeps that sample, with totals of all its rows for the score. Counts have no such
totals, so a discrete one keeps as many rows as fit.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from islands.errors import InputError
from islands.settings.questions import AskSettings
from islands.settings.tables import TableSettings
from islands.tables.cells.decimal_mark import Notation, find_notation, notation_of
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import Choose, Wanted
from islands.tables.columns import Codes, Column
from islands.tables.encode.identifiers import is_identifier
from islands.tables.handling import count_gaps
from islands.tables.matching import read_for
from islands.tables.read.batches import Batches, Sample
from islands.tables.read.census import Census, take_census
from islands.tables.read.pieces import Piece
from islands.tables.read.sources import Data, batches_of
from islands.tables.structure import RowStructure
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in, unobserved

if TYPE_CHECKING:
    from islands.preparation.totals import Rulers

_SAMPLED, _CELLS_PER_ROW = 8, 100  # `max_rows` over the first, and times the second, are held
_FEW_GAPS, _MOST_TOTALLED = 0.01, 2000  # a share of the rows, and a number of columns


def if_tall(data: Data, settings: TableSettings, choose: Choose) -> Batches | None:
    """Rows that a setting describes, or counts by their places, are always held whole."""
    if settings.special or settings.places_rows or settings.transpose or any(settings.skip_rows):
        return None
    batches = batches_of(data, settings, choose)
    return batches if batches and batches.has_more_rows_than(settings.max_rows) else None


def census_of(batches: Batches, settings: TableSettings, wanted: Wanted) -> Census | None:
    sample = Sample.of(batches.rows, settings.max_rows // _SAMPLED)
    return take_census(batches, settings, wanted, sample)


def refuse_uncounted_labels(sample: Table, census: Census, settings: TableSettings) -> None:
    """Which labels are rare cannot be told where the census took a column for a measurement, or
    where a case is a person and not a row.
    """
    ids = (c for c in census.sample.columns if isinstance(c, Column) and is_identifier(c))
    has_people = any(column.frequencies().max() > 1 for column in ids)
    for variable in sample.variables:
        name, has_many = str(variable.name), variable.pooled or len(variable.states) > MOST_STATES
        may_pool = has_many and not variable.numeric and name not in settings.named_columns
        if may_pool and (has_people or name in census.measurements):
            raise InputError(
                f"The rare labels of column {variable.name!r} cannot be told in batches. Give "
                "`drop=` or `categorical=`, or raise `max_rows=`."
            )


@dataclass(frozen=True)
class Encoder:
    """Encodes any piece of a table as its sample was."""

    variables: Sequence[Variable]
    asked: AskSettings
    notations: Mapping[str, Notation]
    skipped: Codes  # the numbers of the rows that are no cases

    @classmethod
    def of(cls, sample: Table, census: Census, settings: TableSettings, unknown: str) -> "Encoder":
        labelled = {*settings.categorical, *settings.states}
        usual = find_notation(census.sample, settings, labelled)[0]
        numeric = {str(variable.name) for variable in sample.variables if variable.numeric}
        columns = (column for column in census.sample.columns if str(column.name) in numeric)
        notations = {str(column.name): notation_of(column, usual) for column in columns}
        asked = AskSettings.pick(settings.model_dump() | {"unknown": unknown})
        return cls(sample.variables, asked, notations, census.skipped)

    def codes(self, piece: Piece, first: int, among: Sample | None = None) -> Codes:
        rows = first + np.arange(len(piece))
        kept = ~np.isin(rows, self.skipped)
        if among:
            kept &= among.has(rows)
        if not kept.any():
            return unobserved(self.variables, 0)
        piece = piece if kept.all() else piece.only(kept)
        return read_for(self.variables, piece, self.asked, notations=self.notations).table.codes

    def sums(self, rulers: "Rulers", piece: Piece, first: int) -> Any:
        from islands.preparation.totals import sums_of

        return sums_of(rulers, self.codes(piece, first))


def with_the_rest(
    sample: Table,
    batches: Batches,
    encoder: Encoder,
    settings: TableSettings,
    scored: bool,
    without_extremes: bool,
) -> Table:
    """Totals are worked out only for a table that is to be `scored` as a whole."""
    rows = batches.rows - len(encoder.skipped)
    sample = sample.recording(sampled_from=rows, decided_on=sample.row_count)
    if not sample.linear:
        return _with_more_rows(sample, batches, encoder, settings)
    if not (scored and _may_be_totalled(sample)):
        return sample
    from islands.preparation.totals import rulers_of, totals_from  # loads numba

    rulers = rulers_of(sample.without_gaps(), without_extremes)
    totals = totals_from(rulers, batches.map(partial(encoder.sums, rulers)))
    if totals.rows < rows:
        _refuse_gaps_unless_expected(batches.source, settings)
    return replace(sample, totals=totals).recording(totalled=totals.rows)


def _may_be_totalled(sample: Table) -> bool:
    """With many gaps, the complete rows might be unlike the others."""
    few = gaps_in(sample.codes).any(axis=0).mean() <= _FEW_GAPS
    return few and sample.widths.sum() <= _MOST_TOTALLED and np.nanvar(sample.codes, axis=1).any()


def _with_more_rows(
    sample: Table, batches: Batches, encoder: Encoder, settings: TableSettings
) -> Table:
    kept = Sample.of(batches.rows, _CELLS_PER_ROW * settings.max_rows // len(sample.names))
    codes = np.hstack(list(batches.map(partial(encoder.codes, among=kept))))
    gaps: Any = sum(gaps_in(column).astype(np.int32) for column in codes)
    if np.any((gaps > 0) & (gaps < len(codes))):
        _refuse_gaps_unless_expected(batches.source, settings)
    has_values = gaps < len(codes)
    used = gaps == 0 if settings.missing == "drop" else has_values
    for variable, column in zip(sample.variables, codes, strict=True):
        if settings.missing == "state" and variable.gap_is_state:
            gaps += column == len(variable.states) - 1
    sample = sample.recording(**count_gaps(gaps, 1 * has_values), empty=int((~has_values).sum()))
    codes = codes if np.all(used) else np.compress(used, codes, axis=1)
    structure = RowStructure(spurious=sample.structure.spurious)
    counts = np.ones(codes.shape[1], np.int64)
    return replace(sample, codes=codes, counts=counts, structure=structure)


def _refuse_gaps_unless_expected(source: str, settings: TableSettings) -> None:
    if settings.missing in ("error", "state"):
        raise InputError(
            f"{source} has gaps that its sample lacks. Fill them, or choose another `missing=`."
        )
