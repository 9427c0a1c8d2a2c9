"""Tables that are laid out otherwise: without a header, or with the variables in rows."""

import re

import numpy as np

from islands.errors import InputError, listed
from islands.tables.cells.numbers import is_gap_among_numbers, is_number, to_number
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Column, Label, Note
from islands.tables.read.stacking import doubts_about_stacking

_EXAMPLES = 200  # values or columns that are looked at, which bounds the cost
_LEAST_CASES = 3  # for their names to show a pattern
_OF_CASES = re.compile("sample|patient|subject|case|person|participant|respondent|obs|^row")
_OF_VARIABLES = re.compile(r"([vxyqfc]|var.*|item|feat.*|col.*|gene|attr.*|pc|dim)[\W_]*")


def transposed(sheet: Sheet, wanted: Wanted) -> Sheet:
    """The old header becomes a variable if it has repeats. Otherwise it only names the cases."""
    first, *cases = sheet.columns
    names = _cells(first).tolist()
    if not cases or any(isinstance(name, float) for name in names):
        raise InputError(
            f"To be transposed, {sheet.source} needs the variables' names in its first column, and "
            f"cases in the others. That column holds {listed(names, 3)}."
        )
    rows, header = list(np.column_stack(list(map(_cells, cases)))), [case.name for case in cases]
    if len(set(header)) < len(header):
        names, rows = [first.name or "group", *names], [header, *rows]
    return sheet._replace(columns=[Column.of(names[i], rows[i]) for i in wanted.choose(names)])


def doubts_about_layout(sheet: Sheet) -> list[Note]:
    doubts = []
    if _names_look_like_a_case(sheet.columns):
        names = listed([column.name for column in sheet.columns], 4)
        doubts.append(
            f"The column names ({names}) look like values. If the header is missing, give "
            "`no_header=True`."
        )
    if _looks_transposed(sheet.columns):
        names = listed([column.name for column in sheet.columns[1:]], 2)
        doubts.append(
            f"The table may be transposed: its rows have names, and its columns ({names}) "
            "look like cases. If each row is a variable, give `transpose=True`."
        )
    return [*(Note(None, text) for text in doubts), *doubts_about_stacking(sheet)]


def _cells(column: AnyColumn) -> np.ndarray:
    assert isinstance(column, Column)
    return column.cells()


def _numbers(column: AnyColumn) -> list[float]:
    """Some of its values, if they are all numbers."""
    if not isinstance(column, Column):
        return [x for x in column.values[:_EXAMPLES].tolist() if x == x]  # not NaN
    labels = [label for label in column.labels[:_EXAMPLES] if not is_gap_among_numbers(label)]
    return list(map(_value, labels)) if all(map(is_number, labels)) else []


def _value(label: Label) -> float:
    number = to_number(label)
    return float(to_number(label, ",") or 0 if number is None else number)


def _names_look_like_a_case(columns: list[AnyColumn]) -> bool:
    numbers = [_value(column.name) for column in columns if is_number(column.name)]
    typed = not any(isinstance(column.name, str | float) for column in columns)  # as by an array
    if typed or (len(numbers) > 1 and set(np.diff(numbers)) == {1} and numbers[0] in (0, 1)):
        return False  # the columns are numbered

    def is_value(column: AnyColumn) -> bool:
        if is_number(name := column.name) and (values := _numbers(column)):
            spread = max(values) - min(values)
            return min(values) - spread <= _value(name) <= max(values) + spread
        return isinstance(column, Column) and isinstance(name, str) and name in column.labels

    return 2 * sum(map(is_value, columns)) > len(columns)


def _looks_transposed(columns: list[AnyColumn]) -> bool:
    """Rows have names, and columns are measurements on one scale, with serial names."""
    if len(columns) <= _LEAST_CASES or not isinstance(first := columns[0], Column):
        return False
    named = len(first.labels) > max(0.9 * len(first.codes), _LEAST_CASES) and not _numbers(first)
    if not named or any(_OF_CASES.search(str(x).lower()) for x in (first.name, first.labels[0])):
        return False
    samples = [_numbers(column) for column in columns[1:_EXAMPLES]]
    if min(map(len, samples)) < min(len(first.labels), _EXAMPLES) / 4:
        return False
    middles, spreads = np.array([(np.median(each), np.std(each)) for each in samples]).T
    if not np.std(middles) < np.median(spreads) / 2:
        return False
    names = [str(column.name).lower() for column in columns[1:]]
    stem = re.split(r"\d", names[0])[0]
    serial = all(re.search(r"\d", name) for name in names)
    return serial and not _OF_VARIABLES.fullmatch(stem)
