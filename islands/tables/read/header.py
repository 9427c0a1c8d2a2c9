"""Find the header among the first rows of a text file or a worksheet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from islands.errors import InputError
from islands.tables.cells.numbers import to_number
from islands.tables.columns import Label, Note
from islands.tables.read.matrices import refuse_triangle


class Header(NamedTuple):
    body: int  # the place of the first row below it
    names: list[Label]  # "" for a column that has none
    notes: list[Note]


def find_header(rows: Sequence[Sequence[Label]], source: str, absent: bool = False) -> Header:
    """Rows above the header, such as a title, have far fewer cells than the table."""
    used = {index: row for index, row in enumerate(rows) if _filled(row)}
    if not used:
        raise InputError(f"{source} is empty.")
    refuse_triangle(list(map(_filled, used.values())), source)
    width = _usual_width(Counter(map(len, used.values())))
    body = [row for row in used.values() if len(row) == width]
    first = next(iter(used))
    if absent:  # a case with many gaps must not be taken for a title
        index = next(i for i, row in used.items() if len(row) == width)
        return Header(index, [f"V{n + 1}" for n in range(width)], _skipped(used, index))
    index = next((i for i, row in used.items() if not _is_title(row, body)), first)
    index = first if index == max(used) else index  # the last row is no header
    names = list(rows[index])
    if len(names) == width - 1 and len(body) > 1:  # after row names, or before a last separator
        names.insert(0 if _has_row_names(body) else width, "")
    for top in (index - 1, index) if len(rows[index]) == width else ():
        if top in used and top + 1 in used and (both := _in_two_rows(rows, top, top < index)):
            note = Note(None, "The header has two rows, so the names are made from both.")
            return Header(top + 2, both, [*_skipped(used, top), note])
    return Header(index + 1, names, _skipped(used, index))


def _in_two_rows(rows: Sequence[Sequence[Label]], top: int, lower_is_header: bool) -> list[Label]:
    """The names, if one row leaves some columns without their own, and the two together do not."""
    upper, lower = rows[top], rows[top + 1]
    below = [row for row in rows[top + 2 :] if len(row) == len(lower)]
    if len(upper) != len(lower) or not below or not _filled(upper[1:]):
        return []
    columns = {i: cells for i, cells in enumerate(zip(*below, strict=True)) if _filled(cells)}
    own = [(lower if lower_is_header else upper)[place] for place in columns]
    is_corner = lower_is_header and upper[0] != ""  # and not the blank above a column of row names
    if len(set(own)) == len(own) and "" not in own[not is_corner :]:
        return []
    words = [(lower[place], cells) for place, cells in columns.items() if lower[place] != ""]
    if not (lower_is_header or _are_names(words)):
        return []
    groups: Iterable[Label] = accumulate(upper, lambda group, cell: group if cell == "" else cell)
    names: list[Label] = [
        " ".join(str(cell) for cell in dict.fromkeys((group, name)) if cell != "")
        if (above, name) != ("", "")
        else ""
        for group, above, name in zip(groups, upper, lower, strict=True)
    ]
    return names if len({names[place] for place in columns}) == len(columns) else []


def _are_names(heads: Sequence[tuple[Label, Sequence[Label]]]) -> bool:
    """Words, each unlike the cells below it. Those must not all be free text, or any row would."""
    unlike = all(to_number(head) is None and head not in cells for head, cells in heads)
    telling = (len({*cells}) < len(cells) or to_number(cells[0]) is not None for _, cells in heads)
    return unlike and any(telling)


def _usual_width(rows_of: Counter[int]) -> int:
    """The commonest length of a row. Of two as common, a header may be one short of its rows."""
    one_longer, longest = min(rows_of) + 1, max(rows_of)
    width = max(rows_of, key=lambda n: (rows_of[n], n == one_longer and n > 2, -n))
    mostly_title = width == 1 and longest > 1 and rows_of[longest] > 1
    return longest if mostly_title else width


def _skipped(used: dict[int, Sequence[Label]], index: int) -> list[Note]:
    skipped = [" ".join(str(cell) for cell in used[i] if cell != "") for i in used if i < index]
    return [Note(None, f"Skipped a line above the header: {line[:80]!r}.") for line in skipped]


def _filled(row: Sequence[Label]) -> int:
    return sum(cell != "" for cell in row)


def _is_title(row: Sequence[Label], body: list[Sequence[Label]]) -> bool:
    width = len(body[0])
    if len(row) == width - 1 and len(row) > 1:
        short_header = _has_row_names(body) or all(cells[-1] == "" for cells in body)
        return not short_header or _starts_with_names(body)
    if len(row) == width == 2 and row[0] == "":  # one variable, after R's row names
        return False
    return len(row) < width or 2 * _filled(row) <= max(map(_filled, body))


def _has_row_names(body: list[Sequence[Label]]) -> bool:
    """Whether the first column is row names, which R's write.table leaves out of the header."""
    return len({row[0] for row in body}) == len(body) and any(row[-1] != "" for row in body)


def _starts_with_names(body: list[Sequence[Label]]) -> bool:
    """Whether the first row looks like a header: all words, and none recurs in its column."""
    return all(
        first != "" and to_number(first) is None and first not in rest
        for first, *rest in zip(*body, strict=True)
    )
