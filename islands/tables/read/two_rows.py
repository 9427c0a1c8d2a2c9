"""A header of two rows, in which the upper one names groups of columns."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from islands.tables.cells.numbers import to_number
from islands.tables.columns import Label

Row = Sequence[Label]


def names_in_two_rows(rows: Sequence[Row], top: int, lower_is_header: bool) -> list[Label]:
    """There are none unless one row alone leaves a column without a name of its own."""
    upper, lower = rows[top], rows[top + 1]
    below = [row for row in rows[top + 2 :] if len(row) == len(lower)]
    if len(upper) != len(lower) or not below or {*upper[1:]} <= {""}:
        return []
    columns = {i: cells for i, cells in enumerate(zip(*below, strict=True)) if {*cells} != {""}}
    spread: Iterable[Label] = accumulate(upper, lambda group, cell: group if cell == "" else cell)
    groups = list(spread)
    own = [(lower if lower_is_header else upper)[place] for place in columns]
    is_corner = lower_is_header and upper[0] != ""  # and not the blank above a column of row names
    if len(set(own)) == len(own) and "" not in own[not is_corner :]:
        is_header = _is_above_row_names(upper, lower, columns.get(0, ()))
    else:
        heads = [(lower[place], cells) for place, cells in columns.items() if lower[place] != ""]
        is_grid = any(_is_grid(groups[start:], lower[start:]) for start in (0, 1))
        is_header = lower_is_header or are_names(heads) or is_grid
    names: list[Label] = [
        " ".join(str(cell) for cell in dict.fromkeys((group, name)) if cell != "")
        if (above, name) != ("", "")
        else ""
        for group, above, name in zip(groups, upper, lower, strict=True)
    ]
    return names if is_header and len({names[place] for place in columns}) == len(columns) else []


def are_names(heads: Sequence[tuple[Label, Row]]) -> bool:
    """Words, each unlike the cells below it. Those must not all be free text, or any row would."""
    unlike = all(to_number(head) is None and head not in cells for head, cells in heads)
    telling = (len({*cells}) < len(cells) or to_number(cells[0]) is not None for _, cells in heads)
    return unlike and any(telling)


def _is_grid(groups: Row, names: Row) -> bool:
    """Whether several groups each have the same names, such as years."""
    sizes = len(set(groups)), len(set(names))
    return min(sizes) > 1 and sizes[0] * sizes[1] == len(names)


def _is_above_row_names(upper: Row, lower: Row, first: Row) -> bool:
    """Whether a row of numbers lacks the name that every case has."""
    are_named = "" not in first and len(set(first)) == len(first) > 2
    return are_named and upper[0] == lower[0] == "" and None not in map(to_number, lower[1:])
