"""Find the header among the first rows of a text file or a worksheet."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from islands.errors import InputError
from islands.tables.cells.numbers import to_number
from islands.tables.columns import Label, Note, quoting
from islands.tables.read.margins import filled
from islands.tables.read.matrices import refuse_triangle
from islands.tables.read.two_rows import are_names, names_in_two_rows


class Header(NamedTuple):
    body: int  # the place of the first row below it
    names: list[Label]  # "" for a column that has none
    notes: list[Note]


def find_header(rows: Sequence[Sequence[Label]], source: str, absent: bool = False) -> Header:
    """Rows above the header, such as a title, have far fewer cells than the table."""
    used = {index: row for index, row in enumerate(rows) if filled(row)}
    if not used:
        raise InputError(f"{source} is empty.")
    refuse_triangle(list(map(filled, used.values())), source)
    width = _usual_width(Counter(map(len, used.values())))
    body = [row for row in used.values() if len(row) == width]
    first = next(iter(used))
    if absent:  # a case with many gaps must not be taken for a title
        index = next(i for i, row in used.items() if len(row) == width)
        return Header(index, [f"V{n + 1}" for n in range(width)], _skipped(used, index))
    index = next((i for i, row in used.items() if not _is_title(row, body)), first)
    index = first if index == max(used) else index  # the last row is no header
    if filled(used.get(index - 1, ())) > 1 and len(rows[index - 1]) == width:
        index -= _is_a_case(rows[index], body)  # so that was no title, but lacks some names
    index = _after_a_blank(rows, index)
    names = list(rows[index])
    if len(names) == width - 1 and len(body) > 1:  # after row names, or before a last separator
        names.insert(0 if _has_row_names(body) else width, "")
    for top in (index - 1, index) if len(rows[index]) == width else ():
        if top in used and top + 1 in used and (both := names_in_two_rows(rows, top, top < index)):
            note = Note(None, "The header has two rows, so the names are made from both.")
            index_row = top + 2 in used and filled(rows[top + 2][1:]) == 0  # as pandas writes
            both[0] = rows[top + 2][0] if index_row else both[0]
            return Header(top + 2 + index_row, both, [*_skipped(used, top), note])
    return Header(index + 1, names, _skipped(used, index))


def _is_a_case(row: Sequence[Label], body: list[Sequence[Label]]) -> bool:
    recurring = (
        cells.count(cell) > 2 for cell, *cells in zip(row, *body, strict=False) if cell != ""
    )
    return 2 * sum(recurring) > len(row)


def _after_a_blank(rows: Sequence[Sequence[Label]], index: int) -> int:
    """The header, if what seemed one is only a preamble as wide as the table."""
    blanks = (place for place in range(index + 1, len(rows) - 3) if not filled(rows[place]))
    for start in (place + 1 for place in blanks if filled(rows[place + 1])):
        names, *below = takewhile(filled, rows[start:])
        if {*names} == {*rows[index]}:  # the header again, so what is above it are cases
            break
        if len(below) > start - index and {*map(len, below)} == {len(names)} == {filled(names)}:
            heads = list(zip(names, zip(*below, strict=True), strict=True))
            has_numbers = any(None not in map(to_number, cells) for _, cells in heads)
            return start if are_names(heads) and (has_numbers or start - index > 2) else index
    return index


def _usual_width(rows_of: Counter[int]) -> int:
    """The commonest length of a row. Of two as common, a header may be one short of its rows."""
    one_longer, longest = min(rows_of) + 1, max(rows_of)
    width = max(rows_of, key=lambda n: (rows_of[n], n == one_longer and n > 2, -n))
    mostly_title = width == 1 and longest > 1 and rows_of[longest] > 1
    return longest if mostly_title else width


def _skipped(used: dict[int, Sequence[Label]], index: int) -> list[Note]:
    skipped = [" ".join(str(cell) for cell in used[i] if cell != "") for i in used if i < index]
    return [Note(None, quoting("Skipped a line above the header.", [x[:80]])) for x in skipped]


def _is_title(row: Sequence[Label], body: list[Sequence[Label]]) -> bool:
    width = len(body[0])
    if len(row) == width - 1 and len(row) > 1:
        short_header = _has_row_names(body) or all(cells[-1] == "" for cells in body)
        return not short_header or _starts_with_names(body)
    if len(row) == width == 2 and row[0] == "":  # one variable, after R's row names
        return False
    return len(row) < width or 2 * filled(row) <= max(map(filled, body))


def _has_row_names(body: list[Sequence[Label]]) -> bool:
    """Whether the first column is row names, which R's write.table leaves out of the header."""
    return len({row[0] for row in body}) == len(body) and any(row[-1] != "" for row in body)


def _starts_with_names(body: list[Sequence[Label]]) -> bool:
    """Whether the first row looks like a header: all words, and none recurs in its column."""
    return all(
        first != "" and to_number(first) is None and first not in rest
        for first, *rest in zip(*body, strict=True)
    )
