"""Which labels are numbers, with either decimal mark."""

import re
from collections.abc import Sequence

from islands.errors import InputError
from islands.tables.columns import Column, Label

MOST_STATES = 20  # a numeric column with more distinct values is a measurement
_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?")
GAP_WORDS = frozenset(("na", "n/a", "<na>", "nan", "null", *"?.-*", *_SPREADSHEET_ERRORS))
_CODE = re.compile(r"9+[678]?(\.9+)?|7{2,}|8{2,}|[78]|-[1-9]|-(9+[678]?|7+|8+)(\.9+)?")
# A whole number with a leading zero, such as 007, is a code.
_PATTERNS = {
    mark: re.compile(
        rf"[-+\u2212]?((0|[1-9]\d{{0,99}}|[1-9]\d{{0,2}}([{group} '\xa0\u202f]\d{{3}}){{1,9}})"
        rf"([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|[-+]?[iI]nf",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_TO_PYTHON = {
    mark: str.maketrans(f"{mark}\u2212", ".-", f"{group} '\xa0\u202f")
    for mark, group in (".,", ",.")
}


def is_usual_code(number: float) -> bool:
    """Whether surveys often write it for no answer, as they do 999 and -9."""
    return bool(_CODE.fullmatch(f"{number:.15g}"))


def is_gap_among_numbers(label: Label) -> bool:
    return isinstance(label, str) and label.casefold() in GAP_WORDS


def to_number(label: Label, mark: str = ".") -> float | None:
    if not isinstance(label, str):
        return label
    if not _PATTERNS[mark].fullmatch(label):
        return None
    text = label.translate(_TO_PYTHON[mark])
    if text.isdigit():
        return int(text)
    return int(number) if (number := float(text)).is_integer() and abs(number) < 2**53 else number


def is_number(label: Label) -> bool:
    """With either decimal mark."""
    return not isinstance(label, str) or any(each.fullmatch(label) for each in _PATTERNS.values())


def as_numbers(column: Column, mark: str | None, measured: bool | None = None) -> Column | None:
    """The column with its labels turned into numbers, or None if they are not all numbers.

    Labels such as 1,2 may be several answers to one question. So commas are taken for decimal marks
    only in a `measured` column, which unless set is one with many labels, or if the table has them.
    """
    if column.labels and not any(isinstance(label, str) for label in column.labels):
        return column
    marks = marks_of(column.labels)
    numeric = column.without(is_gap_among_numbers) if marks else column
    if not marks or not numeric.labels:
        return None
    many = len(numeric.labels) > MOST_STATES
    listing = marks == [","] and not (many if measured is None else measured)
    if mark not in marks:
        mark = marks[0]
        if listing:
            return None
        if len(marks) > 1 and (doubtful := in_doubt(numeric.labels)):
            if not many:
                return None  # as labels, they mean the same either way
            raise unclear_mark(column.name, doubtful)
    numbers = numeric.relabelled(_parsed(label, mark) for label in numeric.labels)
    return None if listing and len(numbers.labels) < len(numeric.labels) else numbers


def unclear_mark(name: Label, label: Label) -> InputError:
    return InputError(
        f"In column {name!r}, {label!r} could have a decimal mark or a thousands mark. "
        'Give `decimal="."` or `decimal=","`.'
    )


def _parsed(label: Label, mark: str) -> Label:
    return label if (number := to_number(label, mark)) is None else number


def marks_of(labels: Sequence[Label]) -> list[str]:
    """The decimal marks under which every label is a number or a gap."""

    def fit(pattern: re.Pattern[str]) -> bool:
        texts = (label for label in labels if isinstance(label, str))
        return all(pattern.fullmatch(text) or is_gap_among_numbers(text) for text in texts)

    return [mark for mark, pattern in _PATTERNS.items() if fit(pattern)]


def in_doubt(labels: Sequence[Label]) -> str | None:
    """A label whose value depends on the decimal mark, such as 1,200, or 1.200 beside 950."""
    texts, hundreds = [label for label in labels if isinstance(label, str)], has_hundreds(labels)
    return next((text for text in texts if "," in text or ("." in text and hundreds)), None)


def has_hundreds(labels: Sequence[Label]) -> bool:
    return any(isinstance(x, str) and len(x) == 3 and x.isdigit() for x in labels)
