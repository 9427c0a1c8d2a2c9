"""Numbers that come with a unit, with the signs of a ledger, or as past a limit: <0.02."""

import re
from collections.abc import Sequence

from islands.tables.cells.numbers import (
    MOST_STATES,
    as_numbers,
    is_number,
    marks_of,
    to_number,
    unclear_mark,
)
from islands.tables.columns import Column, Label, plain

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł"
_WORD = r"°?[^\W\d_]{1,8}[²³]?(/[^\W\d_]{1,8}[23]?){0,2}"  # kg, °C, mg/dL
_LIMIT = re.compile(r"([<>≤≥])(=?)\s*(.+)")
_AMOUNT = re.compile(
    rf"(?P<sign>[-+\u2212]?)\s*(?P<before>{_CURRENCY})?\s*(?P<number>[-+\u2212(]?[\d.,][\d.,'\s]*?)"
    rf"\)?\s*(?P<after>{_CURRENCY}|[%‰]|{_WORD})?"
)
_WITH_POINTS = ("$", "US$", "USD", "£", "GBP", "¥", "₹")  # a comma in these parts thousands


def split_limit(label: Label) -> tuple[str, Label]:
    """One of <, >, ≤ and ≥, or "", and the rest."""
    if not (isinstance(label, str) and (found := _LIMIT.fullmatch(label))):
        return "", label
    return {"<=": "≤", ">=": "≥"}.get(found[1] + found[2], found[1]), found[3]


def split_unit(label: Label) -> tuple[Label, str] | None:
    """The number as it is written, and its unit or "". None if the label is no amount."""
    if not isinstance(label := split_limit(label)[1], str) or is_number(label):
        return label, ""
    if owed := label.startswith("(") and label.endswith(")"):  # as accountants write a loss
        label = label[1:-1]
    elif owed := label.endswith("-"):
        label = label[:-1]
    if not (found := _AMOUNT.fullmatch(label)) or (found["before"] and found["after"]):
        return None
    unit = found["before"] or found["after"] or ""
    number = "-" * owed + found["sign"] + found["number"].replace("(", "-")
    return (number, unit) if is_number(number) and (unit or owed) else None


def mark_of_amounts(labels: Sequence[Label], usual: str | None) -> str:
    """The decimal mark under which the most labels are amounts."""
    marks = ",." if usual == "," else ".,"
    return min(marks, key=lambda mark: len(_no_amounts(labels, mark)))


def strays_among_amounts(labels: Sequence[Label], usual_mark: str | None) -> list[Label]:
    return _no_amounts(labels, mark_of_amounts(labels, usual_mark))


def _no_amounts(labels: Sequence[Label], mark: str) -> list[Label]:
    parts = zip(labels, map(split_unit, labels), strict=True)
    return [label for label, part in parts if not part or to_number(part[0], mark) is None]


def is_word(unit: str) -> bool:
    """Unlike a sign for money or a share, it may change what a number means: 5 k, 150 lb."""
    return bool(re.fullmatch(_WORD, unit)) and not re.fullmatch(_CURRENCY, unit)


def as_amounts(column: Column, mark: str | None) -> tuple[Column, str] | None:
    """The column as numbers, and their unit. None unless all are amounts with one unit, or none."""
    parts = [part for label in column.labels if (part := split_unit(label))]
    unit = "".join(units := {unit for _, unit in parts} - {""})
    if len(parts) < len(column.labels) or len(units) > 1:
        return None
    sides = [split_limit(label)[0] for label in column.labels]
    lacking = (
        not (own or side or x in (0, "0")) for (x, own), side in zip(parts, sides, strict=True)
    )
    if is_word(unit) and any(lacking):
        return None
    bare = Column.of(column.name, (number for number, _ in parts))
    if unit == "%" and any(re.match(r"0?[.,]\d", str(x)) for x, own in parts if not own):
        return None  # 0.3 among percentages may mean 30%
    marked = next((x for x in map(str, bare.labels) if "," in x or "." in x), "")
    if re.fullmatch(_CURRENCY, unit) and marked and len(marks_of(bare.labels)) > 1:
        if "," in marked and unit in _WITH_POINTS:
            mark = "."
        elif not mark and len(bare.labels) > MOST_STATES:  # money seldom has three decimals
            raise unclear_mark(column.name, marked)
    if not (numbers := as_numbers(bare, mark, measured=True)):
        return None
    return column.relabelled(map(_past, sides, numbers.cells())), unit


def _past(side: str, limit: float) -> Label:
    """A value on that side of the limit: as is usual, half of one that it is under."""
    if side == "<":
        return plain(limit // 2 if limit > 1 and not limit % 1 else limit - (abs(limit) / 2 or 1))
    return plain(limit + (abs(limit) / 100 if limit % 1 else 1)) if side == ">" else limit
