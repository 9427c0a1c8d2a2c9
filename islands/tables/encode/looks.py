"""What a column looks like: a measurement, an identifier, a time stamp or free text."""

import re
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from islands.errors import listed
from islands.tables.cells.amounts import split_unit
from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.quantities import is_quantity
from islands.tables.columns import Column, quoting
from islands.tables.encode.identifiers import words_of

_OF_ROWS = re.compile("row|obs(ervation)?|case|record|serial|index|no|nr|num(ber)?|key|code|x")
_OF_A_QUANTITY = re.compile("age|dose|rank|size|length|depth|(day|week|month|year|hour)s?")
_LEAST_VARIED = 10  # values, in a short table
_FEW_UNITS = 4  # with more different words after its numbers, a column holds codes
_SAMPLE = 2000  # labels


def has_only_numbers(column: Column) -> bool:
    return not any(isinstance(label, str) for label in column.labels)


def is_varied(column: Column, counts: NDArray[Any]) -> bool:
    """Whether it has more values than states would be, or so few rows that they hardly repeat."""
    count = len(column.labels)
    unrepeated = count >= _LEAST_VARIED and _distinct_share(column, counts) > 0.75
    return count > MOST_STATES or unrepeated


def is_serial(column: Column, counts: NDArray[Any]) -> bool:
    whole = [label for label in column.labels if isinstance(label, int)]
    if len(whole) < len(column.labels):
        return False
    # A sample of a tall table is not dense, but its runs of rows still count up.
    dense = max(whole) - min(whole) < 1.2 * len(whole)
    steps = np.diff(np.array([*whole, np.nan], float)[column.codes])
    counts_up = np.sum(steps == 1) > 0.95 * len(whole)
    return bool(dense or counts_up) and _distinct_share(column, counts) > 0.95


def useless_kind(column: Column, counts: NDArray[Any]) -> str | None:
    if len(labels := column.labels) <= MOST_STATES or column.declared:
        return None
    if has_only_numbers(column):
        return "an identifier" if is_serial(column, counts) and _numbers_rows(column) else None
    share = _distinct_share(column, counts)
    if share > 0.3 and sum(str(label).count(" ") for label in labels) >= 3 * len(labels):
        return "free text"
    return "an identifier" if share > 0.8 else None


def _numbers_rows(column: Column) -> bool:
    """Of a serial column. Ages or years may have one row each too."""
    words = words_of(column.name)
    if any(map(_OF_ROWS.fullmatch, words)):
        return True
    is_from_one = min(cast(list[int], column.labels)) in (0, 1)
    return is_from_one and not any(map(_OF_A_QUANTITY.fullmatch, words))


def stamp_kind(column: Column, counts: NDArray[Any]) -> str | None:
    """Of a column of times. One that says only when each row was recorded is a serial number."""
    moments = np.array(column.labels, float)[column.codes[column.codes >= 0]]
    if _distinct_share(column, counts) <= 0.8 or not (moments % 1).any() or len(moments) < 2:
        return None
    rising = (np.diff(moments) >= 0).mean()
    return "a time stamp, in the order of the rows" if abs(rising - 0.5) > 0.4 else None


def with_strays(text: str, column: Column) -> str:
    """A note's text, and what keeps the column from being a measurement, if little does."""
    if len(column.labels) <= MOST_STATES or column.declared:
        return text
    words = [label for label in column.labels[:_SAMPLE] if not is_quantity(label)]
    parts = [] if words else list(map(split_unit, column.labels[:_SAMPLE]))
    if 1 < len(units := sorted({part[1] for part in parts if part})) <= _FEW_UNITS:
        return f"{text} All its cells are measurements, but in different units: {listed(units)}."
    if not words or len(words) > len(column.labels[:_SAMPLE]) / 4:
        return text
    advice = "Its cells are measurements, but for some words, which `na=` would make gaps."
    return quoting(f"{text} {advice}", words)


def _distinct_share(column: Column, counts: NDArray[Any]) -> float:
    return float(len(column.labels) / max(column.frequencies(counts).sum(), 1))
