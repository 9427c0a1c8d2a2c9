"""How a text file is laid out, as its first lines show: its separator, preamble and header."""

import csv
import io
import re
from collections import Counter
from itertools import islice, tee
from typing import NamedTuple

from islands.settings.tables import FileSettings
from islands.tables.columns import Label, Note, plain
from islands.tables.read.header import Header, find_header
from islands.tables.read.margins import (
    LAST_ROWS,
    MARKS,
    about_preamble,
    rows_above,
    without_footnotes,
)
from islands.tables.writing import unescape

_SPACING = re.compile(rb'(?P<quoted>"[^"\n]*")|^[ \t]+|[ \t]+(?=\r|$)|(?P<between>[ \t]+)', re.M)
_SEPARATORS = [",", ";", "\t", "|", " "]
_FIRST_BYTES = 1 << 22
_MOST_ABOVE = 2000  # lines above the header
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 60, 400  # of each line, to find the separator


class TextLayout(NamedTuple):
    separator: str
    names: list[Label]
    head: list[bytes]  # the lines above the first row
    has_preamble: bool
    aligned: bool  # whether runs of spaces part the cells
    from_r: bool  # R quotes every label, and leaves NA bare where it means a gap
    notes: list[Note]

    def is_that_of(self, start: bytes) -> bool:
        """Whether a file that starts so has the same lines above its first row."""
        return bool(self.head) and _split_off(start, len(self.head))[0] == self.head

    def below_head(self, start: bytes) -> bytes:
        return _split_off(start, len(self.head))[1]

    def spaced(self, lines: bytes) -> bytes:
        """With one separator between cells."""
        return _SPACING.sub(_one_space, lines) if self.aligned else lines

    def without_ending(self, lines: bytes) -> tuple[bytes, list[Note]]:
        """The last lines of the file, less footnotes and the mark that may close a preamble."""
        before, _, closing = lines.rstrip().rpartition(b"\n") if self.has_preamble else (b"",) * 3
        is_mark = closing.decode(errors="ignore").startswith(MARKS)
        if is_mark and self.separator.encode() not in closing:
            lines = before
        return without_footnotes(lines, self.separator, len(self.names))


def layout_of(start: bytes, source: str, settings: FileSettings) -> TextLayout:
    rest, above = _without_preamble(start[:_FIRST_BYTES], settings)
    lines = _first_lines(rest)
    separator = settings.separator or _separator(lines)
    if aligned := _is_aligned(lines, separator):
        lines, separator = [_SPACING.sub(_one_space, x.encode()).decode() for x in lines], " "
    header, skipped = _header(lines, separator, source, settings)
    quotes_labels = any('"' in line for line in lines[skipped:])
    from_r = lines[max(skipped - 1, 0)].startswith('"') and quotes_labels
    notes = [*about_preamble(above), *header.notes]
    if separator == " " and not settings.separator:
        notes.append(Note(None, "Cells are split at spaces. `separator=` changes that."))
    head = _split_off(start[:_FIRST_BYTES], skipped)[0]
    return TextLayout(separator, header.names, head, bool(above), aligned, from_r, notes)


def without_skipped_rows(content: bytes, settings: FileSettings) -> bytes:
    """A row may span several lines, if it has line breaks in quotes.

    They become empty lines, so that the others keep their numbers. With one column they go, since
    an empty line is then a row.
    """
    if not any(settings.skip_rows):
        return content
    separator = settings.separator or _separator(_first_lines(content))
    source, kept = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), []
    lines, own_lines = tee(source)
    reader, done = csv.reader(lines, delimiter=separator), 0
    blank, numbers = "\n" if separator.encode() in content else "", set(settings.skip_rows)
    for number, _ in enumerate(islice(reader, max(numbers)), 1):
        text, done = "".join(islice(own_lines, reader.line_num - done)), reader.line_num
        kept.append(blank if number in numbers else text)
    return ("".join(kept) + source.read()).encode()


def _split_off(content: bytes, count: int) -> tuple[list[bytes], bytes]:
    """Its first lines without their breaks, and the rest."""
    lines = content[:_FIRST_BYTES].splitlines(keepends=True)[:count]
    return [line.rstrip(b"\r\n") for line in lines], content[sum(map(len, lines)) :]


def _header(
    lines: list[str], separator: str, source: str, settings: FileSettings
) -> tuple[Header, int]:
    """With the number of lines above the first row."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows = [([plain(unescape(cell)) for cell in row], reader.line_num) for row in reader]
    header = find_header([cells for cells, _ in rows], source, settings.no_header)
    return header, rows[header.body - 1][1] if header.body else 0


def _first_lines(content: bytes, count: int = _SAMPLE_LINES) -> list[str]:
    """Empty ones at the start do not count."""
    start = content[:_FIRST_BYTES].decode(errors="ignore")
    return list(islice(io.StringIO(start, ""), len(start) - len(start.lstrip("\n")) + count))


def _without_preamble(content: bytes, settings: FileSettings) -> tuple[bytes, int]:
    """With its number of lines, which become empty so that the others keep their numbers."""
    lines = _first_lines(content, _MOST_ABOVE)
    last = [line for line in lines if line.strip() and not line.startswith(MARKS)][-LAST_ROWS:]
    if not last or 0 in settings.skip_rows or _is_like_a_row(lines[0], last[len(last) // 2]):
        return content, 0
    separator = settings.separator or _separator(last)
    if _is_aligned(last, separator):
        lines = [_SPACING.sub(_one_space, line.encode()).decode() for line in lines]
        separator = " "
    reader = csv.reader(lines, delimiter=separator)
    rows = [(row, reader.line_num) for row in reader]
    if not (above := rows_above([row for row, _ in rows])):
        return content, 0
    count = rows[above - (not settings.no_header)][1]
    return b"\n" * count + _split_off(content, count)[1], count


def _is_like_a_row(line: str, row: str) -> bool:
    """A quick look, which spares most files the search for a preamble."""
    alike = any(line.count(each) == row.count(each) > 0 for each in _SEPARATORS[:-1])
    return alike and not line.startswith(MARKS) and line.rstrip("\r\n")[-1] not in _SEPARATORS


def _is_aligned(lines: list[str], separator: str) -> bool:
    """Whether runs of spaces part the cells, so that the columns line up."""
    lines = [line.rstrip("\r\n") for line in lines if line.strip()]
    if separator != " " and 2 * sum(separator in line for line in lines) > len(lines):
        return False
    if not any("  " in line or line.startswith(" ") for line in lines):
        return False
    single, runs = (
        Counter(map(len, csv.reader(some, delimiter=" "))).most_common(1)[0]
        for some in (lines, [_SPACING.sub(_one_space, line.encode()).decode() for line in lines])
    )
    return runs[0] > 1 and runs[1] >= max(single[1], 0.8 * len(lines) - 2)


def _one_space(found: re.Match[bytes]) -> bytes:
    return found["quoted"] or (b" " if found["between"] else b"")


def _separator(lines: list[str]) -> str:
    sample = "\n".join(line.strip("\r\n ")[:_SAMPLE_CHARACTERS] for line in lines if line.strip())
    names = sample.partition("\n")[0]
    spaces_are_text = " " not in names and all("," in line for line in sample.split("\n"))
    if not any(other in sample for other in _SEPARATORS[1 : -1 if spaces_are_text else None]):
        return ","
    import clevercsv  # slow to import and to run

    dialect = clevercsv.Detector().detect(sample, _SEPARATORS, method="consistency")
    found = (dialect and dialect.delimiter) or ","
    for other in _SEPARATORS if found == " " else ():  # the spaces may be those of dates
        if len(counts := {line.count(other) for line in sample.split("\n")}) == 1 and any(counts):
            return other
    return found
