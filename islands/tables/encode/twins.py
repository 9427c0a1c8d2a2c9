"""Columns that are one variable between them: a group of 0/1 columns, or copies of one column."""

import math
import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import combinations

import numpy as np

from islands.errors import InputError
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import to_number
from islands.tables.cells.sheet import AnyColumn, as_measurements
from islands.tables.columns import Codes, Column, Floats, Label, folded

_LEAST_PARTS = 3  # of a variable whose columns share no stem. Two may just be opposites
_LEAST_ROWS = 30  # in which an identity must hold, for it to be no chance
_FIRST_ROWS = 300  # that are screened for copies, which bounds the cost
_AT_ONCE = 1000  # columns, which bounds the memory
_STEM = re.compile(r"(.+)[\W_]+[^\W_]*")  # of arm_low, or of arm=low
_SAME_UNITS = 0.08  # of a slope from 1. Yards and metres, the closest pair, differ by 9%
_SCALES: tuple[Callable[[Floats], Floats], ...] = np.log, np.log1p, np.square
_LEAST_VALUES = 10  # on a curve. Fewer may lie on one by design, as the codes of doses do
_TOP_ROWS, _MOST_ALIKE = 5, 10  # with more columns that are highest in the same rows, it is a trend
_UNSEEN, _MOST_ROUNDING = 0.001, 0.05  # standard deviations
NONE_OF_THEM = "(none)"


def one_hot_groups(
    columns: Sequence[AnyColumn], taken: Container[Label]
) -> Iterator[tuple[Label, list[Column]]]:
    """Each with its name. Every row has a 1 in just one of its columns."""
    pairs = (c for c in columns if isinstance(c, Column) and len(c.labels) == 2 and not c.declared)
    binary = list(filter(is_zero_or_one, pairs))
    by_stem: dict[str, list[Column]] = {}
    for column in binary if binary and len(binary[0].codes) >= _LEAST_ROWS else ():
        stem = _STEM.fullmatch(str(column.name))
        by_stem.setdefault(stem[1] if stem else "", []).append(column)
    for name, group in by_stem.items():
        if len(group) < 2 or (hits := np.sum([_has_one(c) for c in group], axis=0)).max() > 1:
            continue
        is_whole = hits[~np.any([column.gaps for column in group], axis=0)].all()
        if is_whole and len(group) >= _LEAST_PARTS - bool(name):
            group.sort(key=lambda column: str(column.name))
            is_a_name = name and name not in taken and name.lower() not in ("is", "has", "was")
            yield name if is_a_name else "/".join(str(column.name) for column in group), group


def as_one(name: Label, group: Sequence[Column]) -> Column:
    """Its labels are the columns' names. A row with no 1 and a gap is a gap."""
    codes = np.where(np.any([column.gaps for column in group], axis=0), -1, len(group))
    for place, column in enumerate(group):
        if (twice := _has_one(column) & (codes >= 0) & (codes < place)).any():
            raise InputError(f"Data row {twice.argmax() + 1} has a 1 in two parts of {name!r}.")
        codes[_has_one(column)] = place
    labels = [*(column.name for column in group), NONE_OF_THEM]
    return Column(name, labels[: max(codes.max() + 1, len(group))], codes, declared=True)


def copies_among(
    columns: Sequence[Measurements], needed: Container[str]
) -> Iterator[tuple[Label, Label, float, float]]:
    """A column to keep, its copy, and a and b such that the first is a + b times the second."""
    if len(columns) < 2 or len(columns[0].values) < _LEAST_ROWS:
        return
    columns = sorted(columns, key=lambda c: (str(c.name) not in needed, c.gaps.sum(), str(c.name)))
    first = np.ma.masked_invalid([column.values[:_FIRST_ROWS] for column in columns])
    first = (first - first.mean(axis=1, keepdims=True)) / first.std(axis=1, keepdims=True)
    rows, copied = (first.filled(0) / math.sqrt(first.shape[1])).astype(np.float32), set[int]()
    seen = (rows**2).sum(axis=1)  # the share of each that is no gap
    for start in range(0, len(rows), _AT_ONCE):
        sizes, least = rows[start : start + _AT_ONCE] @ rows[start:].T, 0.98 * seen[start:]
        np.fill_diagonal(np.abs(sizes, out=sizes), 0)
        floors = (least[:_AT_ONCE, None] + least.min() - 0.98).clip(0.29)
        suspects = np.flatnonzero(sizes.max(axis=1, keepdims=True) > floors)
        places, others = np.nonzero(sizes[suspects] > floors[suspects])
        ones = suspects[places]
        alike = sizes[ones, others] > least[ones] + least[others] - 0.98
        for one, other in (start + np.column_stack([ones, others])[alike]).tolist():
            is_open = one < other and copied.isdisjoint((one, other))
            if (
                is_open
                and str(columns[other].name) not in needed
                and (line := _line(columns[one].values, columns[other].values))
            ):
                copied.add(other)
                yield columns[one].name, columns[other].name, *line


def rescalings_among(
    columns: Sequence[Measurements], needed: Container[str]
) -> Iterator[tuple[Label, Label]]:
    """A column to keep, and one that says the same on another scale, such as its logarithm.

    The two would share each of their arcs, so that none of those would look sure.
    """
    by_top: dict[bytes, list[Measurements]] = {}
    for column in columns:  # a rising scale keeps the order of the rows
        top = np.argsort(-column.values[:_FIRST_ROWS], kind="stable")[:_TOP_ROWS]
        by_top.setdefault(top.tobytes(), []).append(column)

    def precedence(column: Measurements) -> tuple[bool, int, int, str]:
        name = str(column.name)  # that of the original is the shorter, as with wage and lwage
        return name not in needed, int(column.gaps.sum()), len(name), name

    copied = set[Label]()
    for alike in (each for each in by_top.values() if 1 < len(each) <= _MOST_ALIKE):
        for kept, copy in combinations(sorted(alike, key=precedence), 2):
            if str(copy.name) in needed or not copied.isdisjoint((kept.name, copy.name)):
                continue
            one, other = kept.values[~copy.gaps], copy.values[~copy.gaps]
            if not np.isnan(one).any() and (_is_rescaled(one, other) or _is_rescaled(other, one)):
                copied.add(copy.name)
                yield kept.name, copy.name


def filled_from(column: AnyColumn, copy: AnyColumn, offset: float, slope: float) -> AnyColumn:
    """With the values that only its copy has."""
    if not (column.gaps & ~copy.gaps).any():
        return column
    own = as_measurements(column).values
    digits = -math.floor(math.log10(_last_digit(own[~column.gaps])))
    values = np.where(
        column.gaps, (offset + slope * as_measurements(copy).values).round(digits), own
    )
    if isinstance(column, Measurements):
        return column._replace(values=values)
    return Column.of(column.name, values)


def truth_of(label: Label) -> float | None:
    return {"true": 1, "false": 0}.get(folded(label), to_number(label))


def is_zero_or_one(column: Column) -> bool:
    return {*map(truth_of, column.labels)} <= {0, 1}


def _has_one(column: Column) -> Codes:
    return np.array([*map(truth_of, column.labels), False], bool)[column.codes]


def _line(kept: Floats, copy: Floats) -> tuple[float, float] | None:
    """If every row lies on it, or the two have other units and rounding explains the rest.

    In the same units, a difference in the last digit is a difference, as from before to after.
    """
    both = np.isfinite(kept) & np.isfinite(copy)
    kept, copy = kept[both], copy[both]
    if len(kept) < _LEAST_ROWS or not copy.std():
        return None
    slope = float(np.cov(kept, copy)[0, 1] / copy.var(ddof=1))
    offset = float(kept.mean() - slope * copy.mean())
    room = 0.7 * (_last_digit(kept) + abs(slope) * _last_digit(copy))
    off = abs(kept - offset - slope * copy).max()
    if off < 1e-9 * kept.std():  # as with an answer that was turned around
        return float(f"{offset + 1:.12g}") - 1, float(f"{slope:.12g}")
    has_other_units = not math.isclose(abs(slope), 1, rel_tol=_SAME_UNITS)
    return (offset, slope) if has_other_units and off <= room < 0.3 * kept.std() else None


def _is_rescaled(original: Floats, copy: Floats) -> bool:
    """Whether, but for rounding, every row of the copy is a line in a scale of the original."""
    if len(copy) < _LEAST_ROWS or original.min() < 0 or len(np.unique(copy)) < _LEAST_VALUES:
        return False
    room = min(_last_digit(copy), _MOST_ROUNDING * copy.std()) * 0.7 + _UNSEEN * copy.std()
    for scale in _SCALES:
        with np.errstate(all="ignore"):  # the logarithm of 0 leaves no number, and so no identity
            scaled = scale(original)
            line = np.cov(copy, scaled)[0, 1] / scaled.var(ddof=1) * (scaled - scaled.mean())
            if abs(copy - copy.mean() - line).max() <= room:
                return True
    return False


def _last_digit(values: Floats) -> float:
    exact = (d for d in range(8) if np.allclose(values.round(d), values, rtol=1e-13, atol=0))
    return max(10.0 ** -next(exact, 99), 1e-9 * float(values.std()))
