"""Time as a series has it: the steps between its moments, and the trends and waves along them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from islands.stats.curves import harmonics, hinge
from islands.tables.cells.times import written
from islands.tables.columns import Codes, Floats, Label, plain

HINGES = 7  # at which a trend may turn, evenly spread
_ROUNDING = 0.02  # of a step, as in 2024.083 for a month
_NEAR, _LEAST_MONTH, _LATE_DAY = 0.25, 27, 25  # a share of a step; days; a day of the month


class Calendar(NamedTuple):
    """How the moments of a column of times become whole steps."""

    kind: str = ""  # as `Variable.time`
    unit: str = ""  # "months" or "weekdays", if it is not that of the moments themselves
    origin: float = 0.0  # the first moment
    stride: float = 1.0  # the units in a step
    even: bool = True  # if not, each row is one step after the one before, however long it took
    # Where a day and a beep make the time, a moment counts steps from day 0.
    first_beep: int = 0
    steps_in_a_day: int = 0

    @classmethod
    def of(cls, moments: Floats, subjects: Codes, kind: str) -> Self:
        """The rows are in order of subject and time."""
        same, origin = np.diff(subjects) == 0, float(moments.min())
        if not same.any():
            return cls(kind, "", origin)
        usual, unit = np.quantile(np.diff(moments)[same], 0.3, method="lower"), ""
        if kind == "dates" and not (moments % 1).any():
            days = _day_of_month(moments)
            if usual >= _LEAST_MONTH and (not np.diff(days)[same].any() or days.min() >= _LATE_DAY):
                unit = "months"
            elif usual == 1 and np.ptp(moments) > 7 and np.is_busday(_days(moments)).all():
                unit = "weekdays"
        gaps = np.diff(cls(kind, unit)._ticks(moments))[same]
        single = abs(gaps / np.quantile(gaps, 0.3, method="lower") - 1) <= _NEAR
        middle = np.quantile(gaps[single], 0.5, method="lower")  # not where the clocks change
        strides = gaps / (stride := gaps[abs(gaps / middle - 1) <= _ROUNDING].mean())
        whole = (abs(strides - strides.round()) <= _NEAR) & (strides > _NEAR)
        even = bool(whole.mean() > 0.8 and single.mean() > (0.25 if len({*gaps}) > 6 else 0.45))
        return cls(kind, unit, origin, float(f"{stride if even else np.median(gaps):.9g}"), even)

    def fields(self) -> tuple[Any, ...]:
        """As a network stores them: without the last two, unless it has beeps."""
        return tuple(self if self.steps_in_a_day else self[:-2])

    def steps(self, moments: Floats, subjects: Codes) -> Codes:
        """Counted from the origin, for rows in order of subject and time."""
        exact = (self._ticks(moments) - self._ticks(np.array([self.origin]))) / self.stride
        gaps = np.diff(exact, prepend=0).round().clip(1) if self.even else np.ones(len(exact))
        firsts = np.searchsorted(subjects, subjects)
        return (exact[firsts].round() + gaps.cumsum() - gaps.cumsum()[firsts]).astype(np.int64)

    def after(self, moments: Floats, steps: int) -> list[Label]:
        """Each moment so many steps later, as it is written."""
        later, days = moments + (ticks := steps * self.stride), _days(moments * bool(self.unit))
        if self.unit == "weekdays":
            later = np.busday_offset(days, round(ticks), "backward").astype(float)
        elif self.unit == "months":
            month = days.astype("M8[M]") + round(ticks)
            first, last = (month.astype("M8[D]"), (month + 1).astype("M8[D]") - 1)
            kept = np.minimum(first + (_day_of_month(moments) - 1), last)
            later = np.where(_day_of_month(moments + 1) == 1, last, kept).astype(float)
        if self.kind:
            return [written(moment, self.kind) for moment in later.tolist()]
        return [plain(float(f"{moment:.12g}")) for moment in later.tolist()]

    def days_and_beeps(self, moments: Floats) -> tuple[list[Label], Codes]:
        days, beeps = np.divmod(moments.astype(np.int64), self.steps_in_a_day)
        shown = [written(day, self.kind) if self.kind else day for day in days.tolist()]
        return shown, beeps + self.first_beep

    def _ticks(self, moments: Floats) -> Floats:
        if self.unit == "months":
            return _days(moments).astype("M8[M]").astype(float)
        if self.unit == "weekdays":
            return np.busday_count(np.datetime64(0, "D"), _days(moments)).astype(float)
        return moments


class Clock(NamedTuple):
    """The rhythms that series may follow. Each is a function of the step, and has a number.

    0 is the straight trend. The next `HINGES` let it turn, and then come a sine and a cosine for
    each of the `periods`.
    """

    last: int  # the last step of the table
    periods: Sequence[float] = ()

    def rhythm(self, number: int, steps: Any) -> Any:
        if number <= HINGES:
            return hinge(steps, number * self.last / (HINGES + 1)) if number else 1.0 * steps
        wave, is_cosine = divmod(number - HINGES - 1, 2)
        return harmonics(steps, [self.periods[wave]])[is_cosine]

    def name(self, number: int) -> str:
        if number <= HINGES:
            return f"steps after {number * self.last / (HINGES + 1):g}"
        wave, is_cosine = divmod(number - HINGES - 1, 2)
        return f"{'cosine' if is_cosine else 'sine'} of period {self.periods[wave]:g}"


def _days(moments: Floats) -> Codes:
    return np.floor(moments).astype(np.int64).astype("M8[D]")


def _day_of_month(moments: Floats) -> Codes:
    days = _days(moments)
    return (days - days.astype("M8[M]")).astype(np.int64) + 1
