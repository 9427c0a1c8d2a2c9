"""Percentages and sums of money, which are numbers with a unit."""

import re

from islands.tables.cells.numbers import MOST_STATES, as_numbers, is_number, marks_of, unclear_mark
from islands.tables.columns import Column, Label

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+\u2212]?)\s*(?P<before>{_CURRENCY})?\s*(?P<number>[-+\u2212(]?[\d.,][\d.,'\s]*?)"
    rf"\)?\s*(?P<after>{_CURRENCY}|[%‰])?"
)
_WITH_POINTS = ("$", "US$", "USD", "£", "GBP", "¥", "₹")  # a comma in these parts thousands


def split_unit(label: Label) -> tuple[Label, str] | None:
    """The number as it is written, and its unit or "". None if the label is no amount."""
    if not isinstance(label, str) or is_number(label):
        return label, ""
    owed = label.startswith("(") and label.endswith(")")  # as accountants write a negative amount
    found = _AMOUNT.fullmatch(label[1:-1] if owed else label)
    if not found or bool(found["before"]) == bool(found["after"]):
        return None
    number = "-" * owed + found["sign"] + found["number"].replace("(", "-")
    return (number, found["before"] or found["after"]) if is_number(number) else None


def as_amounts(column: Column, mark: str | None) -> tuple[Column, str] | None:
    """The column as numbers, and their unit. None unless all are amounts with one unit, or none."""
    parts = [part for label in column.labels if (part := split_unit(label))]
    units = {unit for _, unit in parts} - {""}
    if len(parts) < len(column.labels) or len(units) > 1:
        return None
    unit, bare = "".join(units), column.relabelled(number for number, _ in parts)
    if unit == "%" and any(re.match(r"0?[.,]\d", str(x)) for x, own in parts if not own):
        return None  # 0.3 among percentages may mean 30%
    marked = next((x for x in map(str, bare.labels) if "," in x or "." in x), "")
    if unit not in ("", "%", "‰") and marked and len(marks_of(bare.labels)) > 1:
        if "," in marked and unit in _WITH_POINTS:
            mark = "."
        elif not mark and len(bare.labels) > MOST_STATES:  # money seldom has three decimals
            raise unclear_mark(column.name, marked)
    numbers = as_numbers(bare, mark, measured=True)
    return numbers and (numbers, unit)
