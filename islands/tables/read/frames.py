"""Tables whose columns have types of their own: frames, arrays and Arrow's files."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from islands.errors import InputError
from islands.slow import pd
from islands.tables.cells.measurements import Measurements, clearly_measured
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Column, Label, plain
from islands.tables.limits import check_cells
from islands.tables.read.arrow_files import open_dataset
from islands.tables.read.parts import Parts

_EXACT = {"integer_object_nulls": True}  # as floats, large integers beside a gap would be rounded
_SINGLE_DIGITS = 7


def arrow_frame(parts: Parts, wanted: Wanted) -> "pd.DataFrame":
    dataset, names = open_dataset(parts, wanted.verbatim)
    chosen = [names[place] for place in wanted.choose([plain(name) for name in names])]
    check_cells(dataset.count_rows(), len(chosen), parts.source)
    frame: pd.DataFrame = dataset.to_table(columns=chosen).to_pandas(ignore_metadata=True, **_EXACT)
    return frame


def as_frame(data: Any, names_first: bool) -> "pd.DataFrame":
    """With `names_first`, whatever names its rows is its first column."""
    if is_array := isinstance(data, np.ndarray) and data.ndim == 2 - bool(data.dtype.names):
        data = pd.DataFrame(data)
    elif isinstance(data, pa.Table):
        data = data.to_pandas(**_EXACT)
    elif hasattr(data, "to_pandas"):  # Polars
        data = data.to_pandas()
    if not isinstance(data, pd.DataFrame):
        hint = " Make a DataFrame of it." if isinstance(data, Mapping | list) else ""
        raise InputError(
            f"The data must be a DataFrame, a 2-D array or a path; got {type(data).__name__}.{hint}"
        )
    if names_first and (is_array or not pd.api.types.is_integer_dtype(data.index)):
        return data.reset_index(allow_duplicates=True)
    return data


def from_frame(data: "pd.DataFrame", source: str, wanted: Wanted) -> Sheet:
    def column(name: Label, values: "pd.Series[Any]") -> AnyColumn:
        values = values if wanted.verbatim else _as_written(values)
        if wanted.is_measured(name) and values.dtype.kind in "iuf":
            return Measurements(name, values.to_numpy(float, na_value=np.nan))
        if wanted.as_numbers(name) and pd.api.types.is_float_dtype(values):
            numbers = values.to_numpy(float, na_value=np.nan)
            if clearly_measured(numbers):
                return Measurements(name, numbers)
        declared = isinstance(values.dtype, pd.CategoricalDtype)
        try:
            codes, labels = (
                (values.cat.codes, values.cat.categories) if declared else pd.factorize(values)
            )
        except (TypeError, NotImplementedError):
            raise InputError(f"Column {name!r} of {source} holds lists, not labels.") from None
        ordered = declared and bool(values.cat.ordered)
        return Column(name, [], np.asarray(codes), declared, ordered).relabelled(map(plain, labels))

    names = [plain(name) for name in data.columns]
    chosen = wanted.choose(names)
    check_cells(len(data), len(chosen), source)
    columns = [values for _, values in data.items()]
    return Sheet([column(names[i], columns[i]) for i in chosen], source, [])


def _as_written(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A duration is its seconds, and the 0.1 of a column of 32 bits is 0.1."""
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    if values.dtype.kind != "f" or getattr(values.dtype, "itemsize", 8) != 4:
        return values
    numbers = values.to_numpy(float, na_value=np.nan)
    with np.errstate(all="ignore"):
        scale = 10 ** (_SINGLE_DIGITS - 1 - np.floor(np.log10(abs(numbers))))
        rounded = np.rint(numbers * scale) / scale
    return pd.Series(np.where(rounded.astype(np.float32) == numbers, rounded, numbers))
