"""A user's table with its gaps filled. All else comes out as it went in, row for row."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from islands.networks.blend import Blend
from islands.networks.completion import completed
from islands.networks.posteriors import warn_unless_exact
from islands.settings.questions import AskSettings
from islands.slow import pd
from islands.tables import Column, Label, Variable, plain
from islands.tables.cells.amounts import split_unit
from islands.tables.cells.decimal_mark import find_notation
from islands.tables.cells.numbers import marks_of
from islands.tables.cells.sheet import EVERY_COLUMN, Sheet, Wanted
from islands.tables.matching import read_for
from islands.tables.notices import log_notices
from islands.tables.read.sources import Data, read_sheet, typed_frame
from islands.tables.writing import escape, is_parquet, write_frame


class _Change(NamedTuple):
    variable: Variable
    gaps: NDArray[np.bool_]
    values: list[Label]


class Filled:
    def __init__(self, model: Blend, data: Data, draw: bool, asked: AskSettings) -> None:
        self._asked = asked
        self._rows = read_for(model.variables, data, asked)
        codes = log_notices(self._rows.table).codes
        self._frame, self._sheet = self._as_given(data, model.variables)
        places = {
            model.names.index(name, "the table"): place
            for place, name in enumerate(self._frame.columns)
            if name in model.names and str(plain(name)) not in asked.special.values()
        }
        model.caution(places)
        filled, exact = completed(model, codes, sorted(places), asked.seed, draw)
        self._frame.attrs["exact"] = warn_unless_exact(exact, "The filling")
        self._changes = {}
        for index, place in places.items():
            variable, gaps = model.variables[index], self._rows.gaps[index]
            self._changes[place] = _Change(variable, gaps, variable.decode(filled[index, gaps]))

    def frame(self) -> "pd.DataFrame":
        """In a file without types, the variables' cells become their labels and numbers."""
        frame = self._frame.copy()
        for place, (variable, gaps, values) in self._changes.items():
            cells = self._as_read(variable) if self._sheet else frame.iloc[:, place]
            frame.isetitem(place, (_with_values(cells, gaps, values) if values else cells).array)
        return frame

    def write(self, path: str | os.PathLike[str]) -> None:
        """From text to text, every cell that is not filled is copied letter for letter."""
        if not (self._sheet and self._sheet.separator) or is_parquet(path):
            write_frame(self.frame(), path)
            return
        frame = self._frame.copy()
        for place, (variable, gaps, values) in self._changes.items():
            mark = self._mark(self._sheet, place) if variable.numeric and values else "."
            texts = [
                str(v).replace(".", mark) if isinstance(v, float) else str(escape(v))
                for v in values
            ]
            frame.isetitem(place, _with_values(frame.iloc[:, place], gaps, texts).array)
        write_frame(frame, path, as_read_with=self._sheet.separator)

    def _as_given(
        self, data: Data, variables: Sequence[Variable]
    ) -> "tuple[pd.DataFrame, Sheet | None]":
        """With the sheet that it was made from, unless it has types of its own."""
        asked, sheet = self._asked, None
        if (frame := None if asked.transpose else typed_frame(data)) is not None:
            frame = frame[~np.isin(np.arange(len(frame)) + 2, asked.skip_rows)]
        else:
            numeric = {str(variable.name) for variable in variables if variable.numeric}
            wanted = Wanted(
                EVERY_COLUMN.choose, as_codes=lambda n: str(n) in numeric, verbatim=True
            )
            sheet = read_sheet(data, asked, wanted)
            columns = [column for column in sheet.columns if isinstance(column, Column)]
            frame = pd.concat([_series(column) for column in columns], axis=1)
        if skipped := self._rows.skipped:
            frame = frame.drop(index=skipped).reset_index(drop=True)
        return frame, sheet

    def _as_read(self, variable: Variable) -> "pd.Series[Any]":
        [column] = (c for c in self._rows.sheet.columns if str(c.name) == str(variable.name))
        if not isinstance(column, Column):
            return pd.Series(column.values)
        if variable.numeric and not variable.time:
            column = variable.in_numbers(column, self._rows.notation)
        return _series(column)

    def _mark(self, sheet: Sheet, place: int) -> str:
        """The column's own decimal mark or, if it shows none, the table's."""
        cells = self._frame.iloc[:, place].dropna().unique()
        own = marks_of([parts[0] for cell in cells if (parts := split_unit(cell.strip()))])
        if len(own) == 1:
            return own[0]
        return self._rows.notation.mark or find_notation(sheet, self._asked, ())[0].mark or "."


def _series(column: Column) -> "pd.Series[Any]":
    """Whole numbers beside a gap stay objects, since as floats they would change."""
    series = pd.Series(column.cells(None), name=column.name, dtype=object)
    whole = column.gaps.any() and any(isinstance(label, int) for label in column.labels)
    return series if whole else series.infer_objects()


def _with_values(
    column: "pd.Series[Any]", gaps: NDArray[np.bool_], values: Sequence[Label]
) -> "pd.Series[Any]":
    cells = column.to_numpy(object, copy=True)
    cells[gaps] = values
    filled = pd.Series(cells).infer_objects()
    if not isinstance(kind := column.dtype, pd.CategoricalDtype):
        return filled
    categories = list(dict.fromkeys([*kind.categories, *values]))
    return filled.astype(pd.CategoricalDtype(categories, kind.ordered))
