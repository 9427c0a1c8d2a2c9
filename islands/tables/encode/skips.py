"""Questions that were not asked of some rows, such as cigarettes a day of non-smokers."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn, as_measurements
from islands.tables.columns import Codes, Column, Label
from islands.tables.encode.looks import has_only_numbers

_LEAST_ROWS = 20  # that all skip a question, for that to be no chance
_NEARLY_ALL = 0.99  # of the rows with an answer that skips it, since a few answer all the same
_EXPLAINED = 0.5  # of its gaps, which that answer must account for
_MOST_ELSEWHERE = 0.4  # of the other rows may lack it, or else it is simply seldom answered
_LOOKED_AT = 2000  # rows that are screened, which bounds the cost
_MOST_GATES = 1000  # columns, likewise


def skipped_questions(columns: Sequence[AnyColumn]) -> Iterator[tuple[Label, Label]]:
    """Each, with the column whose answer decides that it is not asked."""
    often = [c for c in columns if (gaps := c.gaps).sum() >= max(_LEAST_ROWS, 0.02 * len(gaps))]
    if not often:
        return
    step = math.ceil(len(often[0].gaps) / _LOOKED_AT)
    gates = sorted(columns, key=lambda column: str(column.name))[:_MOST_GATES]
    answers = [_answers(gate) for gate in gates]
    starts = np.cumsum([0, *(own.max() + 1 for own in answers)])
    some = np.array([own[::step] for own in answers])
    places, rows = np.nonzero(some >= 0)
    cells = (np.ones(len(rows)), (starts[places] + some[places, rows], rows))
    having = scipy.sparse.csr_array(cells, (starts[-1], some.shape[1]))
    totals = having.sum(axis=1)
    for column in often:  # a first look at some rows spares most pairs the whole one
        lacking = having @ column.gaps[::step]
        [suspects] = np.nonzero((lacking >= 0.95 * totals) & (totals >= _LEAST_ROWS / 2))
        for place in np.unique(np.searchsorted(starts, suspects, "right") - 1):
            if gates[place] is not column and _decides(answers[place], column.gaps):
                yield column.name, gates[place].name
                break


def _answers(column: AnyColumn) -> Codes:
    """Its labels' codes or, for a measurement, which twentieth of it each row is in."""
    if isinstance(column, Column) and len(column.labels) <= MOST_STATES:
        return column.codes.astype(int)
    if isinstance(column, Column) and not has_only_numbers(column):
        return np.full(len(column.codes), -1)
    values = as_measurements(column).values
    cuts = np.nanquantile(values, np.linspace(0, 1, MOST_STATES + 1)[1:-1], method="lower")
    return np.where(np.isnan(values), -1, np.searchsorted(np.unique(cuts), values))


def _decides(answers: Codes, gaps: Codes) -> bool:
    answers, gaps = answers[known := answers >= 0], gaps[known]
    totals = np.bincount(answers)
    closed = (np.bincount(answers, gaps) >= _NEARLY_ALL * totals)[answers]
    if closed.sum() < max(_LEAST_ROWS, _EXPLAINED * gaps.sum()) or closed.all():
        return False
    return bool(gaps[~closed].mean() <= _MOST_ELSEWHERE)
