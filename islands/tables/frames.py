"""A user's whole table as a frame, to be given back with some of its cells changed."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from islands.settings.tables import FileSettings
from islands.tables.columns import Column, Label, Names
from islands.tables.numbers import as_numbers
from islands.tables.sheet import Wanted
from islands.tables.sources import Data, read_sheet

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def as_frame(data: Data, settings: FileSettings, numeric: Iterable[Label]) -> "pd.DataFrame":
    """A copy. The cells of a text file stay text, except in the columns that are `numeric`."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return data.copy()
    sheet = read_sheet(data, settings, Wanted(lambda names: list(range(len(names)))))
    for note in sheet.notes:
        logger.warning("%s", note)
    mark, numbers, columns = settings.decimal or sheet.decimal_mark(), Names(numeric), []
    for column in sheet.columns:
        assert isinstance(column, Column)
        if column.name in numbers:
            column = as_numbers(column, mark) or column
        cells = np.array([*column.labels, None], object)[column.codes]
        columns.append(pd.Series(cells, name=column.name).infer_objects())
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
