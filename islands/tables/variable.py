"""A variable: its states, and how any table's cells map to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.stats.ranks import Curve
from islands.tables.cells.amounts import (
    as_amounts,
    is_word,
    split_limit,
    split_unit,
    strays_among_amounts,
)
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import as_numbers, is_gap_among_numbers, is_number, to_number
from islands.tables.cells.quantities import strays_among_times
from islands.tables.cells.sheet import AnyColumn, without_labels
from islands.tables.cells.times import as_times, is_time, past_midnight, same_moment, written
from islands.tables.clock import Clock
from islands.tables.columns import Codes, Column, Floats, Label, folded, narrowed
from islands.tables.limits import MAX_STATES

GAP = 65_535  # the code of a missing value, which is above that of any state
GAP_STATE = "(missing)"
RARE_STATE = "(rare)"
_UNKNOWN = -1
_INSTANT = 1e-10  # days or hours
_UNSAID = Notation()


def gaps_in(codes: NDArray[Any]) -> NDArray[np.bool_]:
    """Where any variable is continuous, all cells are floats, and a gap is NaN instead of GAP."""
    return np.isnan(codes) if codes.dtype == float else codes == GAP


def gap_for(codes: NDArray[Any]) -> float:
    return np.nan if codes.dtype == float else GAP


def with_gaps(codes: Codes, variables: Iterable[int]) -> Codes:
    """A copy in which these variables are not observed."""
    codes = codes.copy()
    codes[list(variables)] = gap_for(codes)
    return codes


def unobserved(variables: Sequence["Variable"], rows: int) -> NDArray[Any]:
    """[variables, rows] of gaps, for `put` to write in."""
    if any(variable.measured for variable in variables):
        return np.full((len(variables), rows), np.nan)
    return np.full((len(variables), rows), GAP, np.uint16)


def put(codes: NDArray[Any], index: int, encoded: NDArray[Any]) -> None:
    """Write what one variable's `encode` has returned."""
    codes[index] = encoded
    if encoded.dtype != codes.dtype:
        codes[index, gaps_in(encoded)] = np.nan


@dataclass(frozen=True)
class Variable:
    name: Label
    states: tuple[Label, ...]  # none if it is continuous
    cuts: tuple[float, ...] = ()  # the upper bound of each bin but the last, if it is binned
    gap_labels: tuple[str, ...] = ()
    gap_is_state: bool = False  # if so, it is the last state
    ignore_case: bool = False
    pooled: bool = False  # whether RARE_STATE stands for every label that is no state
    has_strays: bool = False  # whether any word among its numbers is a gap, as some rare ones were
    continuous: bool = False
    knots: tuple[float, ...] = ()  # of its rank transform: all the values, and then their scores
    latent: bool = False  # the hidden cluster of a member of an ensemble, which is no column
    time: str = ""  # "dates" if its numbers are days, and "times" if they are hours of the day
    unit: str = ""  # if a word followed its numbers, such as kg
    span: tuple[float, ...] = ()  # round numbers around its values, if it is continuous
    # The rest is decided by `numbers="auto"`.
    shape: str = ""  # "ordered", "measurement", "count" or "proportion"
    curves: int = 0  # the columns that a search adds, to look for curves in it
    blur: float = 0.0  # the share of it that its columns miss, through ties, ranks or curves
    straight: bool = False  # whether the user has ruled curves out, of the fit too
    unranked: bool = False  # whether a search takes it in its own units, though it has knots
    logged: bool = False  # whether its knots are those of a logarithm, which a search takes too
    whole: bool = False  # whether its values are whole numbers
    piled: bool = False  # whether many of them lie at a bound, or it is a count
    piles: tuple[float, ...] = ()  # those bounds. They were not kept before format 4
    bounds: tuple[float | None, ...] = ()  # the least and the most that it can be, if it has either
    mid_ranked: bool = False  # whether a search takes its plain ranks, and not their normal scores
    day_starts: float = 0.0  # for times of day: earlier hours are those after the next midnight
    parts: tuple[Label, ...] = ()  # the columns of 0 and 1 that stand for its first states
    copies: tuple[tuple[Label, float, float], ...] = ()  # a column, and it is a + b times that one
    # The rest is for rows that depend on each other. A role is "fixed" (within each subject),
    # "past", "mean" (of a subject's earlier rows) or "clock" (the number of the step).
    role: str = ""
    drift: float = 0.0  # what a fixed one gains with each step in every subject, as an age does
    series: str = ""  # in a dynamic network: the column that it is a step of, or the mean of
    lag: int = 0
    leans_on: tuple[str, ...] = ()  # parents that its fit has, whatever the arcs
    rhythms: tuple[int, ...] = ()  # those of the clock that it follows, besides a straight trend
    times: tuple[Any, ...] = ()  # of the clock: the fields of its `Clock`
    placed: tuple[Any, ...] = ()  # of the first lag: the subject and time columns, and a `Calendar`

    @classmethod
    def binned(cls, name: Label, cuts: Sequence[float], time: str = "") -> Self:
        cuts = tuple(float(f"{cut:.15g}") for cut in cuts)
        if time:  # so that a moment that equals a cut is not parted from it by rounding
            by_text = {written(cut, time): cut + _INSTANT * (cut % 1 > 0) for cut in cuts}
            cuts = tuple(by_text.values())
        bounds = [written(cut, time) if time else f"{cut:.15g}" for cut in cuts]
        inner = (f"({low}, {high}]" for low, high in pairwise(bounds))
        return cls(name, (f"<={bounds[0]}", *inner, f">{bounds[-1]}"), cuts, time=time)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Other keys are passed over."""
        own: dict[str, Any] = {f.name: values[f.name] for f in fields(cls) if f.name in values}
        return cls(**{key: _frozen(value) for key, value in own.items()})

    def to_dict(self) -> dict[str, Any]:
        optional = (field.name for field in fields(self)[2:])
        chosen = {key: value for key in optional if (value := getattr(self, key))}
        return {"name": self.name, "states": self.states} | chosen

    def check(self) -> None:
        """For one that a file describes."""
        name, states, knots = self.name, self.states, self.knots
        if self.continuous and states:
            raise InputError(f"{name!r} is continuous, so it cannot have states.")
        if not (self.continuous or 0 < len(set(map(str, states))) == len(states) <= MAX_STATES):
            raise InputError(f"{name!r} needs 1 to {MAX_STATES:,} states, all different.")
        if knots and (len(knots) < 4 or not (np.diff(np.reshape(knots, (2, -1))) > 0).all()):
            raise InputError(
                f"The knots of {name!r} must be ascending values, and then their scores."
            )

    @cached_property
    def curve(self) -> Curve | None:
        return Curve(*np.reshape(self.knots, (2, -1))) if self.knots else None

    @cached_property
    def clock(self) -> Clock:
        return Clock(*self.times)

    @property
    def leaned_on(self) -> bool:
        """Whether it is there only for the fit, and gets no arcs."""
        return self.role in ("mean", "clock")

    @property
    def is_given(self) -> bool:
        """Whether it is known before a step is taken, so that a search finds it no parents."""
        return self.role == "past" or self.leaned_on

    @property
    def ordered(self) -> bool:
        return self.shape == "ordered"

    @property
    def measured(self) -> bool:
        """Whether it counts as a number, so that its table is `linear`."""
        return self.continuous or self.ordered

    @property
    def ranked(self) -> bool:
        """Whether a search takes it by its ranks."""
        return self.ordered or (bool(self.knots) and not (self.unranked or self.logged))

    @property
    def graded(self) -> bool:
        """Whether it is a scale of numbers, which has both states and a mean."""
        return self.ordered and self.numeric

    @property
    def has_mean(self) -> bool:
        return self.continuous or self.graded

    @cached_property
    def positions(self) -> Floats:
        """Of an ordered variable's states: their numbers, or else 0, 1, 2 and so on."""
        return np.array(self.states if self.numeric else range(len(self.states)), float)

    def nearest(self, numbers: Floats) -> Codes:
        """The states of a scale."""
        rising = self.positions[order := self.positions.argsort()]
        return order[np.searchsorted((rising[1:] + rising[:-1]) / 2, numbers)]

    def as_numbers(self, cells: Any) -> Any:
        return self.positions[np.asarray(cells, np.intp)] if self.ordered else cells

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.bounds or (None, None)
        return -np.inf if low is None else low, np.inf if high is None else high

    @property
    def aliases(self) -> list[Label]:
        """The other columns that stand for it."""
        return [*self.parts, *(name for name, _, _ in self.copies)]

    def with_ranks(self, values: Floats, counts: Codes) -> Self:
        return replace(self, knots=tuple(np.concatenate(Curve.fitted(values, counts)).tolist()))

    def with_logarithm(self, values: Floats) -> Self:
        knots = tuple(np.concatenate(Curve.logarithmic(values)).tolist())
        return replace(self, knots=knots, logged=True, unranked=False, blur=0.0, curves=0)

    def to_normal(self, values: Floats) -> Floats:
        return self.curve.at(values) if self.curve else values

    def to_own(self, values: Floats) -> Floats:
        """From the normal scale, to a value that it can have."""
        return self.possible(self.curve.inverse().at(values) if self.curve else values)

    def possible(self, values: Floats) -> Floats:
        """The nearest that it can have."""
        if self.bounds:
            (low, high), hair = self.limits, 1e-9 * np.ptp(self.span or 0)
            values = np.where(
                values < low + hair, low, np.where(values > high - hair, high, values)
            )
        return values.round() + 0.0 if self.whole else values

    def with_others_placed(self, column: AnyColumn, notation: Notation = _UNSAID) -> AnyColumn:
        """The rare labels that it learned from are not kept, so every unknown one in a table is
        taken as they were. That is not for evidence, in which it is more likely a typing error.
        """
        if not isinstance(column, Column) or not (self.pooled or self.has_strays):
            return column
        column = without_labels(column, self.gap_labels)
        unknown = [label for label in column.labels if self._code(label) == _UNKNOWN]
        if self.pooled:
            others = set(unknown)
            return column.relabelled(RARE_STATE if x in others else x for x in column.labels)
        if not self.time:
            column = column.narrowed()
            strays = strays_among_amounts(list(map(narrowed, unknown)), notation.mark)
        elif any(map(is_time, unknown)):
            strays = strays_among_times(unknown, as_times(column, notation.dates)[0])
        else:
            strays = [label for label in unknown if isinstance(label, str)]
        return column.without(set(strays).__contains__)

    def encode(
        self, column: AnyColumn, notation: Notation = _UNSAID, unknown_as_gap: bool = False
    ) -> NDArray[Any]:
        """Each cell's state or GAP or, if continuous, its number or NaN."""
        codes = self._encode(column, notation, unknown_as_gap)
        return past_midnight(codes, self.day_starts) if self.day_starts else codes

    def _encode(self, column: AnyColumn, notation: Notation, unknown_as_gap: bool) -> NDArray[Any]:
        column = without_labels(column, self.gap_labels)
        if isinstance(column, Measurements) and self.continuous:
            return column.finite()
        if isinstance(column, Measurements):
            column = Column.of(column.name, column.values)
        if self.numeric:
            column = self.in_numbers(column, notation)
            column = column if self.time else without_labels(column, self.gap_labels)
        if self.continuous:
            return self._numbers(column, notation.mark, unknown_as_gap)
        codes = np.array([*map(self._code, column.labels), self._gap])
        if self.cuts or self.graded:
            numbers = np.array([self._measurement(label) for label in [*column.labels, ""]], float)
        if self.graded:  # a number that no row had counts as the nearest state
            least, most = self.positions.min(), self.positions.max()
            near = (least <= numbers) & (numbers <= (2 * most if least == 0 else most))
            codes = np.where(near, self.nearest(numbers), codes)
        if self.cuts:
            codes = np.where(np.isnan(numbers), codes, np.searchsorted(self.cuts, numbers))
        if (unknown := codes == _UNKNOWN).any():
            rows = np.flatnonzero(unknown[column.codes])
            if len(rows) and not unknown_as_gap:
                raise self._unknown(column.labels[column.codes[rows[0]]])
            codes[unknown] = self._gap
        return codes.astype(np.uint16)[column.codes]

    def in_numbers(self, column: Column, notation: Notation) -> Column:
        """With numbers for its labels, if they can be read so."""
        column = column.narrowed()
        if self.time:
            dated = any(map(is_time, column.labels))
            return as_times(column, notation.dates)[0] if dated else column
        if numbers := as_numbers(column, notation.mark, measured=True):
            return numbers
        if all(map(self._may_be_amount, column.labels)) and (
            amounts := as_amounts(column.without(is_gap_among_numbers), notation.mark)
        ):
            return amounts[0]
        return column.relabelled(map(self._bare, column.labels))

    def _may_be_amount(self, label: Label) -> bool:
        """The name of a bin is none, and nor is a number in another unit."""
        unit = parts[1] if (parts := split_unit(label)) else ""
        named = isinstance(label, str) and label in self.states
        return not named and (unit == self.unit or not is_word(unit))

    def _bare(self, label: Label) -> Label:
        exact = self._may_be_amount(label) and not split_limit(label)[0]
        return parts[0] if exact and (parts := split_unit(label)) else label

    def decode(self, codes: NDArray[Any]) -> list[Label]:
        """The labels or numbers of cells that have no gap."""
        values: list[Any] = codes.tolist()
        if self.continuous and self.time:
            return [written(value, self.time) for value in values]
        return values if self.continuous else [self.states[int(code)] for code in values]

    def _numbers(self, column: Column, mark: str | None, unknown_as_gap: bool) -> Floats:
        words = [label for label in column.labels if not is_number(label)]
        for word in words:
            if not (unknown_as_gap or is_gap_among_numbers(word)):
                raise self._unknown(word)
        column = column.without(set(words).__contains__)
        if (numeric := as_numbers(column, mark, True) if column.labels else column) is None:
            raise InputError(
                f"The decimal mark of {self.name!r} is unclear in {listed(column.labels, 3)}. "
                "Write the numbers without thousands marks, or give `decimal=`."
            )
        return Measurements.of(numeric).finite()

    @property
    def _gap(self) -> int:
        return len(self.states) - 1 if self.gap_is_state else GAP

    @cached_property
    def numeric(self) -> bool:
        """Whether its cells are numbers."""
        named = self.states[: len(self.states) - self.gap_is_state]
        return bool(self.cuts) or not any(isinstance(state, str) for state in named)

    @cached_property
    def _codes(self) -> dict[Label, int]:
        loosely = {self._loose(state): code for code, state in enumerate(self.states)}
        return loosely | {str(state): code for code, state in enumerate(self.states)}

    def _code(self, label: Label) -> int:
        if self.cuts and not isinstance(label, str):
            return _UNKNOWN  # numbers are binned afterwards, all at once
        if (code := self._codes.get(str(label), self._codes.get(self._loose(label)))) is not None:
            return code
        return self._gap if self.numeric and is_gap_among_numbers(label) else _UNKNOWN

    def _loose(self, label: Label) -> Label:
        """A form of the label that survives other tools' rewriting: 1, 1.0 and TRUE are alike."""
        if (number := to_number(label := narrowed(label))) is not None:
            return number
        text = folded(label)
        otherwise = text if self.ignore_case else same_moment(str(label))
        return {"true": 1, "false": 0}.get(text, otherwise)

    @staticmethod
    def _measurement(label: Label) -> float:
        return np.nan if (number := to_number(label)) is None else number

    def _unknown(self, label: Label) -> InputError:
        kinds = f"takes {self.time or 'numbers'}, or" if self.cuts else "has the states"
        fault = f"has no state {label!r}; it {kinds} {listed(self.states)}"
        if self.continuous:
            fault = f"is continuous, and {label!r} is not a {self.time[:-1] or 'number'}"
        if self.pooled:
            return InputError(f"{self.name!r} {fault}. For a rare label, give {RARE_STATE!r}.")
        return InputError(
            f"{self.name!r} {fault}. "
            'To take it as a gap, give `na=` (or, for a fitted network, `unknown="gap"`).'
        )


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def to_normal_scale(variables: Sequence[Variable], cells: Floats) -> Floats:
    if not any(variable.curve for variable in variables):
        return cells
    return np.array(list(map(Variable.to_normal, variables, cells)))


def to_own_units(variables: Sequence[Variable], cells: Floats) -> Floats:
    if not any(variable.curve or variable.shape for variable in variables):
        return cells
    return np.array(list(map(Variable.to_own, variables, cells)))
