"""A table with more rows than are worth holding. A sample of them decides how it is read.

A linear one then keeps that sample, with totals of all its rows for the score. Counts have no such
totals, so a discrete one keeps as many rows as fit.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from islands.errors import InputError
from islands.settings.questions import AskSettings
from islands.settings.tables import TableSettings
from islands.tables.columns import Codes, Note
from islands.tables.matching import read_for
from islands.tables.read.batches import Batches, Sample
from islands.tables.read.parts import Choose
from islands.tables.read.pieces import Piece
from islands.tables.read.sources import Data, batches_of
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in, unobserved

if TYPE_CHECKING:
    from islands.tables.totals import Rulers

_SAMPLED, _CELLS_PER_ROW = 8, 100  # `max_rows` over the first, and times the second, are held
_FEW_GAPS, _MOST_TOTALLED = 0.01, 2000  # a share of the rows, and a number of columns


def if_tall(data: Data, settings: TableSettings, choose: Choose) -> Batches | None:
    """Rows that a setting describes, or counts by their places, are always held whole."""
    if settings.special or settings.places_rows or settings.transpose or any(settings.skip_rows):
        return None
    batches = batches_of(data, settings, choose)
    return batches if batches and batches.has_more_rows_than(settings.max_rows) else None


def first_sample(batches: Batches, settings: TableSettings) -> Piece:
    return batches.gathered(Sample.of(batches.rows, settings.max_rows // _SAMPLED))


def with_the_rest(sample: Table, batches: Batches, settings: TableSettings, scored: bool) -> Table:
    """Totals are worked out only for a table that is to be `scored` as a whole."""
    asked = AskSettings.pick(settings.model_dump() | {"unknown": "gap"})
    drawn = f"a seeded sample of {sample.row_count:,} of the {batches.rows:,} rows"
    if not sample.linear:
        table = _with_more_rows(sample, batches, settings, asked)
        text = f"The states come from {drawn}, and any other label is a gap. "
        text += f"All else uses {table.row_count:,} rows."
    elif scored and _may_be_totalled(sample):
        from islands.tables.totals import rulers_of, totals_from  # loads numba

        rulers = rulers_of(sample.without_gaps())
        totals = totals_from(rulers, batches.map(partial(_sums, sample.variables, asked, rulers)))
        table = replace(sample, totals=totals)
        text = f"The score uses {totals.rows:,} rows, and all else {drawn}."
        if totals.rows < batches.rows:
            text += " It leaves out those with a gap, or a label or size that the sample lacks."
    else:
        table, text = sample, f"Only {drawn} is used."
    note = Note(None, f"{text} `max_rows=` changes that.")
    return replace(table, notes=(note, *sample.notes), notices=(str(note), *sample.notices))


def _may_be_totalled(sample: Table) -> bool:
    """With many gaps, the complete rows might be unlike the others."""
    few = gaps_in(sample.codes).any(axis=0).mean() <= _FEW_GAPS
    return few and sample.widths.sum() <= _MOST_TOTALLED and np.nanvar(sample.codes, axis=1).any()


def _with_more_rows(
    sample: Table, batches: Batches, settings: TableSettings, asked: AskSettings
) -> Table:
    kept = Sample.of(batches.rows, _CELLS_PER_ROW * settings.max_rows // len(sample.names))
    codes = np.hstack(list(batches.map(partial(_some_codes, sample.variables, asked, kept))))
    gaps = sum(gaps_in(column).astype(np.int32) for column in codes)
    if settings.missing == "error" and np.any((gaps > 0) & (gaps < len(codes))):
        raise InputError(f"{batches.source} has gaps. Fill them, or choose another `missing=`.")
    used = gaps == 0 if settings.missing == "drop" else gaps < len(codes)
    codes = codes if np.all(used) else np.compress(used, codes, axis=1)
    return replace(sample, codes=codes, counts=np.ones(codes.shape[1], np.int64))


def _codes(variables: Sequence[Variable], asked: AskSettings, piece: Piece) -> Codes:
    if not len(piece):
        return unobserved(variables, 0)
    return read_for(variables, piece, asked).table.codes


def _some_codes(
    variables: Sequence[Variable], asked: AskSettings, kept: Sample, piece: Piece, first: int
) -> Codes:
    return _codes(variables, asked, kept.part(piece, first))


def _sums(
    variables: Sequence[Variable], asked: AskSettings, rulers: "Rulers", piece: Piece, _first: int
) -> Any:
    from islands.tables.totals import sums_of

    return sums_of(rulers, _codes(variables, asked, piece))
