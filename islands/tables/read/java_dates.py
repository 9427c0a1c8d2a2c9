"""Dates in a pattern of Java's SimpleDateFormat, which is how ARFF declares them.

strptime is no stand-in: it lacks Java's hours from 1 to 24, and takes milliseconds for a fraction.
"""

import re
from datetime import datetime, timedelta

from islands.errors import InputError

# In English, whatever the locale.
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_PIECE = re.compile(r"'(?:[^']|'')+'(?!')|''|([a-zA-Z])\1*|.", re.DOTALL)
_OFFSET = r"[-+]\d\d?(?::?\d\d)?"
_ZONE = rf"[a-z]{{1,5}}(?:{_OFFSET})?|{_OFFSET}"
_WORDS = {"G": "AD", "E": "[a-z]+", "a": "[ap]m", "z": _ZONE, "Z": _ZONE, "X": f"Z|{_OFFSET}"}
_NUMBERS = "yMLdDuHkKhmsS"
_OF_DAY, _OF_CLOCK = "yMLdD", "HkKhmsS"
_HOURS = {"H": (0, 23), "k": (1, 24), "K": (0, 11), "h": (1, 12)}  # the first and the last
_HOURS_EAST = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2}
_HOURS_EAST |= {"MET": 1, "MEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "HST": -10}
_HOURS_EAST |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6}
_HOURS_EAST |= {"PST": -8, "PDT": -7}
# Java starts its century 80 years before today. Ours is fixed, so that a file keeps its meaning.
_FIRST_YEAR = 1950


class DatePattern:
    def __init__(self, pattern: str) -> None:
        pieces = [piece[0] for piece in _PIECE.finditer(pattern)]
        self._fields = [piece for piece in pieces if _is_field(piece)]
        letters = {field[0] for field in self._fields}
        unread = letters - {*_NUMBERS, *_WORDS}
        if letters.isdisjoint("dD"):
            unread |= letters & {"E", "u"}  # a weekday tells no date
        if unread:
            raise InputError(
                f"The date pattern {pattern} has the letter {min(unread)}, which is not supported "
                "there. Write the dates by year, month and day, or declare a string."
            )
        self._has_day = not letters.isdisjoint(_OF_DAY)
        self._has_clock = not letters.isdisjoint(_OF_CLOCK)
        parts = map(_expression, pieces, [*pieces[1:], ""])
        self._expression = re.compile("".join(parts), re.IGNORECASE)

    def in_iso(self, text: str) -> str:
        """As in 2024-12-31 23:59:00, in UTC if it has a zone. A ValueError if it does not fit."""
        if not (found := self._expression.fullmatch(text)):
            raise ValueError(text)
        values = {}
        for field, value in zip(self._fields, found.groups(), strict=True):
            if field in ("y", "yy") and len(value) == 2:
                value = str(_FIRST_YEAR + (int(value) - _FIRST_YEAR) % 100)
            values[field[0]] = value.lower()
        moment = _day(values) + _time_of_day(values) - _offset(values)
        precision = "milliseconds" if moment.microsecond else "seconds"
        if not self._has_day:
            return moment.time().isoformat(precision)
        return moment.isoformat(" ", precision) if self._has_clock else moment.date().isoformat()


def _is_field(piece: str) -> bool:
    return piece.isascii() and piece.isalpha()


def _is_number(piece: str) -> bool:
    names_a_month = piece[:3] in ("MMM", "LLL")
    return _is_field(piece) and piece[0] in _NUMBERS and not names_a_month


def _expression(piece: str, following: str) -> str:
    if _is_number(piece):
        # The count of letters matters only where nothing else parts two numbers.
        return rf"(\d{{{len(piece)}}})" if _is_number(following) else r" *(\d+)"
    if _is_field(piece):
        return f"({_WORDS.get(piece[0], '[a-z]+')})"
    if piece == "''":
        return "'"
    return re.escape(piece[1:-1].replace("''", "'") if len(piece) > 1 else piece)


def _place_among(names: str, word: str) -> int:
    """Counted from 1, of a name in full or of its first three letters."""
    for place, name in enumerate(names.split(), 1):
        if word in (name, name[:3]):
            return place
    raise ValueError(word)


def _day(values: dict[str, str]) -> datetime:
    year, month = int(values.get("y", 1970)), values.get("M", values.get("L", "1"))
    if "D" in values and "d" not in values:
        day = datetime(year, 1, 1) + timedelta(days=int(values["D"]) - 1)
    else:
        number = int(month) if month.isdigit() else _place_among(_MONTHS, month)
        day = datetime(year, number, int(values.get("d", 1)))
    if day.year != year:
        raise ValueError(values["D"])
    if "E" in values:
        _place_among(_WEEKDAYS, values["E"])
    return day


def _number(values: dict[str, str], letter: str, first: int, last: int) -> int:
    number = int(values.get(letter, first))
    if not first <= number <= last:
        raise ValueError(number)
    return number


def _time_of_day(values: dict[str, str]) -> timedelta:
    letter = next((letter for letter in _HOURS if letter in values), "K")
    hour = _number(values, letter, *_HOURS[letter])
    if letter in "Hk":
        hour %= 24
    else:
        hour = hour % 12 + (12 if values.get("a") == "pm" else 0)
    return timedelta(
        hours=hour,
        minutes=_number(values, "m", 0, 59),
        seconds=_number(values, "s", 0, 59),
        milliseconds=_milliseconds(values.get("S", "0")),
    )


def _milliseconds(digits: str) -> float:
    """Java counts them, so 5 is 0.005 s. Only other programs write more than three digits."""
    return int(digits) if len(digits) <= 3 else 1000 * float(f"0.{digits}")


def _offset(values: dict[str, str]) -> timedelta:
    zone = next((values[letter] for letter in "XZz" if letter in values), "UTC").upper()
    found = re.fullmatch(r"([A-Z]*)(?:([-+])(\d\d?):?(\d\d)?)?", zone)
    assert found
    name, sign, hours, minutes = found.groups()
    if name and name not in _HOURS_EAST:
        raise InputError(f"The time zone {name} is not known. Write it as an offset, as in +0530.")
    shift = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return timedelta(hours=_HOURS_EAST.get(name, 0)) + (-shift if sign == "-" else shift)
