"""Dates as numbers of days, and times of day as numbers of hours."""

import re
from datetime import timedelta
from itertools import chain

import numpy as np

from islands.dates import EPOCH, days_in
from islands.errors import InputError
from islands.tables.columns import Column, Floats, Label

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_DAY = (
    r"\d{4}-\d\d|\d{1,4}([-/.])\d\d?\1\d{1,4}"
    r"|(?:\d\d?[- ]?)?[A-Za-z]{3,9}[- ]?(?:\d\d?,? )?\d\d(?:\d\d)?"
)
_ZONE = r" ?(?:UTC|GMT)(?:[-+]\d\d?(?::\d\d)?)?"
_TIME = re.compile(rf"(?:{_DAY})(?:[ T:]{_CLOCK}(?:Z|[-+]\d\d:?\d\d|{_ZONE})?)?|{_CLOCK}")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|^[^a-z]", re.IGNORECASE)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
_DAYS = {
    order: [f"{first}{sign}{second}{sign}{year}" for sign in "/.-" for year in ("%Y", "%y")]
    for order, first, second in (("day-first", "%d", "%m"), ("month-first", "%m", "%d"))
}
_CLEAR_DAYS = [
    *("%Y/%m/%d", "%Y.%m.%d", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d%b%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"),
]
_EXAMPLES = 5  # labels, from which the formats to try are found
_EARLY, _LATE = 5 * 365, 95 * 365  # two-digit years are read as 1969 to 2068


def is_time(label: Label) -> bool:
    """By its look alone."""
    return isinstance(label, str) and bool(_TIME.fullmatch(label) and _MONTH.search(label))


def same_moment(label: str) -> str:
    """One spelling for a date that a frame and a file write differently."""
    label = re.sub(r"^(\d{4}-\d\d-\d\d)T(?=\d)", r"\1 ", label)
    return re.sub(r"^(\d{4}-\d\d-\d\d) 00:00(?::00)?$", r"\1", label)


def as_times(column: Column, order: str | None) -> tuple[Column, str]:
    """With numbers for those labels that are times; and whether they are "dates" or "times"."""
    texts = [str(label) for label in column.labels if is_time(label)]
    clock = 2 * sum(bool(re.fullmatch(_CLOCK, text)) for text in texts[:99]) > len(texts[:99])
    if clock:
        values = (days_in(texts, _CLOCKS) % 1 * 86_400).round(3) / 3600
    else:
        values = _days(column.name, list(map(_tidied, texts)), order)
    numbers = {t: x for t, x in zip(texts, values.tolist(), strict=True) if x == x}  # not NaN
    labels = (numbers.get(x, x) if isinstance(x, str) else x for x in column.labels)
    return column.relabelled(labels), "times" if clock else "dates"


def order_of_dates(column: Column) -> str | None:
    """Whether the day or the month comes first, if more of its labels are dates one way."""
    unread = {}
    for order in _DAYS:
        unread[order] = sum(isinstance(label, str) for label in as_times(column, order)[0].labels)
    return min(unread, key=unread.__getitem__) if len(set(unread.values())) > 1 else None


def start_of_day(hours: Floats) -> float:
    """The whole hour at which to cut the clock, so that times such as 23:40 and 00:20 lie together.

    It is midnight, unless another cut more than halves their variance.
    """
    variances = [past_midnight(hours, start).var() for start in range(24)]
    best = np.flatnonzero(np.isclose(variances, min(variances)))
    return float(best[len(best) // 2]) if 2 * min(variances) < variances[0] else 0.0


def past_midnight(hours: Floats, day_starts: float) -> Floats:
    return np.where(hours < day_starts, hours + 24, hours)


def written(number: float, kind: str) -> str:
    """A number of days or hours, as a date or a time."""
    try:
        hours = number * 24 if kind == "dates" else number
        moment = EPOCH + timedelta(milliseconds=round(hours * 3_600_000))
    except OverflowError:
        raise InputError(f"{number:g} is too large to stand for {kind}.") from None
    text = moment.isoformat(" ").removesuffix("000")
    return same_moment(text) if kind == "dates" else text[11:]


def _tidied(text: str) -> str:
    """Without a named zone, so the time is the local one; and without SAS's colon after the day."""
    return re.sub(r"^(\d+[A-Za-z]+\d+):", r"\1 ", re.sub(f"{_ZONE}$", "", text))


def _days(name: Label, texts: list[str], order: str | None) -> Floats:
    """By the format that fits the most. Two that fit as many must agree."""
    iso = any(re.match(r"\d{4}-", text) for text in texts[:_EXAMPLES])
    readings = [(days_in(texts, ["ISO8601"] if iso else []), "")]
    examples = [re.sub(rf" {_CLOCK}$", "", text) for text in texts[:_EXAMPLES]]
    formats = chain(_CLEAR_DAYS, *([_DAYS[order]] if order else _DAYS.values()))
    for day in (each for each in formats if np.isfinite(days_in(examples, [each])).any()):
        readings.append((days_in(texts, [day, *(f"{day} {clock}" for clock in _CLOCKS)]), day))
    most = max(np.isfinite(days).sum() for days, _ in readings)
    (best, day), *others = [each for each in readings if np.isfinite(each[0]).sum() == most]
    for other, _ in others:
        if (differing := np.isfinite(best) & (other != best)).any():
            place = differing.argmax()
            raise InputError(
                f"In column {name!r}, {texts[place]!r} could have the day or the month first. Give "
                '`dates="day-first"` or `dates="month-first"`, or write dates as in 2024-12-31.'
            )
    if "%y" in day and most and np.nanmin(best) < _EARLY and np.nanmax(best) > _LATE:
        raise InputError(f"The years in column {name!r} may be of two centuries. Give four digits.")
    return best
