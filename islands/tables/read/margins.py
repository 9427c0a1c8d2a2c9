"""The lines around a table: a long preamble, and footnotes. Titles are in `header`."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from islands.errors import counted
from islands.tables.columns import Label, Note

MARKS = "#", "!", "%", "//"  # that begin a comment
LAST_ROWS = 9  # of a sample, which show the table's width
_LONG = 8  # lines of a preamble. A shorter one is left to the search for the header
_FOOTNOTE_BYTES = 1 << 13  # at the end of a file, which are looked at


def rows_above(rows: Sequence[Sequence[Label]]) -> int:
    """How many to pass over. The last row of a preamble stays, since it may be the header."""
    last = [row for row in rows if filled(row) and not _is_marked(row)][-LAST_ROWS:]
    if len(last) < 3:
        return 0
    [(width, _)], most = Counter(map(len, last)).most_common(1), max(map(filled, last))

    def is_apart(row: Sequence[Label], following: Sequence[Label]) -> bool:
        may_be_header = len(following) == width and abs(len(row) - width) < 2
        return (
            _is_marked(row) or 2 * filled(row) <= most or not (len(row) == width or may_be_header)
        )

    above = [row for row, _ in takewhile(lambda pair: is_apart(*pair), pairwise(rows))]
    if sum(2 * filled(row) > max(most, 4) and not _is_marked(row) for row in above) > _LONG / 2:
        return 0  # a table whose later rows are ragged
    if sum(map(_is_marked, above)) < 2 and sum(map(bool, map(filled, above))) < _LONG:
        return 0
    return max(place for place, row in enumerate(above) if filled(row))


def about_preamble(rows: int) -> list[Note]:
    text = f"Skipped {rows:,} lines above the table. `skip_rows=0` keeps them."
    return [Note(None, text)] if rows else []


def without_footnotes(content: bytes, separator: str, width: int) -> tuple[bytes, list[Note]]:
    """A few lines after the last empty one, none of which has as many cells as a row."""
    start = max(len(content) - _FOOTNOTE_BYTES, 0)
    if not (blanks := list(re.finditer(rb"\n\r?\n", content[start:].rstrip()))):
        return content, []
    lines = content[(end := start + blanks[-1].end()) :].decode().strip().splitlines()
    are_short = all(len(row) < width for row in csv.reader(lines, delimiter=separator))
    is_quoted = any(line.count('"') % 2 for line in lines)
    if len(lines) > LAST_ROWS or is_quoted or not are_short:
        return content, []
    return content[:end], [Note(None, f"Skipped {counted(len(lines), 'line')} below the table.")]


def _is_marked(row: Sequence[Label]) -> bool:
    return bool(row) and str(row[0]).startswith(MARKS)


def filled(row: Sequence[Label]) -> int:
    return sum(cell != "" for cell in row)
