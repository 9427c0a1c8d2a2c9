"""A user's whole table as a frame, to be given back with some of its cells changed."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from islands.settings.tables import FileSettings
from islands.tables.columns import Column, Label
from islands.tables.decimal_mark import find_notation
from islands.tables.extra_rows import drop_extra_rows
from islands.tables.sheet import EVERY_COLUMN
from islands.tables.sources import Data, read_sheet
from islands.tables.variable import Variable

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def as_frame(data: Data, settings: FileSettings, variables: Iterable[Variable]) -> "pd.DataFrame":
    """A copy. The cells of a text file stay text, except those of variables that take numbers."""
    import pandas as pd

    if isinstance(data, pd.DataFrame) and not (settings.transpose or settings.skip_rows):
        return data.copy()
    numeric = {str(v.name): v for v in variables if v.numeric and not v.time}
    sheet = read_sheet(data, settings, EVERY_COLUMN._replace(as_codes=lambda n: str(n) in numeric))
    sheet = drop_extra_rows(sheet, settings)
    notation, about_marks = find_notation(sheet, settings, ())
    for note in (*sheet.notes, *about_marks):
        logger.warning("%s", note)
    columns = []
    for column in sheet.columns:
        assert isinstance(column, Column)
        if variable := numeric.get(str(column.name)):
            column = variable.in_numbers(column, notation)
        columns.append(pd.Series(column.cells(None), name=column.name).infer_objects())
    return pd.concat(columns, axis=1)


def with_gaps_filled(
    column: "pd.Series[Any]", gaps: NDArray[np.bool_], values: Sequence[Label]
) -> "pd.Series[Any]":
    import pandas as pd

    cells = column.to_numpy(object, copy=True)
    cells[gaps] = values
    filled = pd.Series(cells).infer_objects()
    if not isinstance(kind := column.dtype, pd.CategoricalDtype):
        return filled
    categories = list(dict.fromkeys([*kind.categories, *values]))
    return filled.astype(pd.CategoricalDtype(categories, kind.ordered))
