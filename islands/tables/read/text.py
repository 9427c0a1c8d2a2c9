"""CSV and its kin. Every cell is read as text, so that `None`, `NA` and `007` stay labels."""

import csv
import io
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, tee
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.tables.cells.measurements import parse_measurements
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Column, Label, Note, plain
from islands.tables.read.decoding import decode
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
_LABELS = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES = 1 << 22
_MOST_ABOVE = 2000  # lines above the header
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 60, 400  # of each line, to find the separator


def read_text(
    path: Path, settings: FileSettings, wanted: Wanted, fetched: bytes | None = None
) -> Sheet:
    content, encoding = decode(path, settings.encoding, fetched, settings.sheet)
    if any(settings.skip_rows):
        separator = settings.separator or _separator(_first_lines(content))
        content = _without_rows(content, separator, set(settings.skip_rows))
    content, above = _without_preamble(content, settings)
    separator = settings.separator or _separator(_first_lines(content))
    if _is_aligned(_first_lines(content), separator):
        content, separator = _SPACING.sub(_one_space, content), " "
    lines = _first_lines(content)
    header, skipped = _header(lines, separator, str(path), settings)
    chosen = wanted.choose(header.names)
    content, below = without_footnotes(content, separator, len(header.names))
    # R quotes every label, and leaves NA bare where it means a gap.
    quotes_labels = any('"' in line for line in lines[skipped:])
    from_r = lines[max(skipped - 1, 0)].startswith('"') and quotes_labels and not wanted.verbatim
    kinds = {i: pa.string() if wanted.as_numbers(header.names[i]) else _LABELS for i in chosen}
    cells = _parse(content, path, separator, skipped, len(header.names), kinds, from_r)
    notes = [*about_preamble(above), *header.notes, *below]
    if not encoding.startswith(("utf", "ascii")) and not settings.encoding:
        notes.append(Note(None, f"Read as {encoding}. If accents look wrong, give `encoding=`."))
    if separator == " " and not settings.separator:
        notes.append(Note(None, "Cells are split at spaces. `separator=` changes that."))
    if from_r and any(column.null_count for column in cells):
        notes.append(Note(None, "NA without quotes is a gap, as R writes it."))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:  # parsing numbers releases the GIL
        each = threads.map if pa.string() in kinds.values() else map
        names = [header.names[i] for i in chosen]
        columns = list(each(partial(_column, verbatim=wanted.verbatim), names, cells))
    if separator == "\t" and b'"' in content:
        notes += _swallowed_rows(columns)
    return Sheet(columns, str(path), notes, separator)


def head_of(start: bytes, source: str, settings: FileSettings) -> tuple[bytes, str]:
    """The lines above the first row, and the separator, from the `start` of a file."""
    lines = _first_lines(_without_preamble(start, settings)[0])
    separator = settings.separator or _separator(lines)
    skipped = _header(lines, separator, source, settings)[1]
    return b"".join(start[:_BLOCK_BYTES].splitlines(keepends=True)[:skipped]), separator


def _header(
    lines: list[str], separator: str, source: str, settings: FileSettings
) -> tuple[Header, int]:
    """With the number of lines above the first row."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows = [([plain(unescape(cell)) for cell in row], reader.line_num) for row in reader]
    header = find_header([cells for cells, _ in rows], source, settings.no_header)
    return header, rows[header.body - 1][1] if header.body else 0


def _swallowed_rows(columns: list[AnyColumn]) -> list[Note]:
    """Programs that write tabs often quote nothing, so a quote may be meant as text."""
    labels = ((c.name, str(label)) for c in columns if isinstance(c, Column) for label in c.labels)
    odd = ((name, label) for name, label in labels if "\t" in label and "\n" in label)
    doubt = "a quote makes one cell of several rows ({}). If it is a stray, remove it."
    return [Note(name, doubt.format(label.count("\n") + 1)) for name, label in islice(odd, 1)]


def _first_lines(content: bytes, count: int = _SAMPLE_LINES) -> list[str]:
    """Empty ones at the start do not count."""
    start = content[:_BLOCK_BYTES].decode(errors="ignore")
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
    rest = content[sum(map(len, content[:_BLOCK_BYTES].splitlines(keepends=True)[:count])) :]
    before, _, closing = rest.rstrip().rpartition(b"\n")
    is_closed = (
        closing.decode(errors="ignore").startswith(MARKS) and separator.encode() not in closing
    )
    return b"\n" * count + (before if is_closed else rest), count


def _is_like_a_row(line: str, row: str) -> bool:
    """A quick look, which spares most files the search for a preamble."""
    alike = any(line.count(each) == row.count(each) > 0 for each in _SEPARATORS[:-1])
    return alike and not line.startswith(MARKS) and line.rstrip("\r\n")[-1] not in _SEPARATORS


def _without_rows(content: bytes, separator: str, numbers: set[int]) -> bytes:
    """A row may span several lines, if it has line breaks in quotes.

    They become empty lines, so that the others keep their numbers. With one column they go, since
    an empty line is then a row.
    """
    source, kept = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), []
    lines, own_lines = tee(source)
    reader, done = csv.reader(lines, delimiter=separator), 0
    blank = "\n" if separator.encode() in content else ""
    for number, _ in enumerate(islice(reader, max(numbers)), 1):
        text, done = "".join(islice(own_lines, reader.line_num - done)), reader.line_num
        kept.append(blank if number in numbers else text)
    return ("".join(kept) + source.read()).encode()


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


def _parse(
    content: bytes,
    path: Path,
    separator: str,
    skipped: int,
    width: int,
    kinds: dict[int, pa.DataType],  # of the columns to read
    from_r: bool,
) -> list[pa.ChunkedArray]:
    ragged = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(index) for index in range(width)]
    if width == 1:  # an empty line is then a row with a gap, unless it comes after the last
        content = content.rstrip(b"\r\n") + b"\n"
    padded = content + b"\n\n" if b'"' in content else content  # shows a quote that is left open

    def read(careful: bool) -> pa.Table:
        """Only on one thread does the reader know the number of a ragged row."""
        reading = pyarrow.csv.ReadOptions(skip_rows=skipped, column_names=names)
        reading.use_threads, reading.block_size = not careful, _BLOCK_BYTES
        parsing = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True)
        parsing.ignore_empty_lines = width > 1
        parsing.invalid_row_handler = on_ragged if careful else None
        converting = pyarrow.csv.ConvertOptions(
            column_types={names[index]: kind for index, kind in kinds.items()},
            include_columns=[names[index] for index in kinds],
            null_values=["NA"],
            strings_can_be_null=from_r,
            quoted_strings_can_be_null=False,
        )
        return pyarrow.csv.read_csv(pa.BufferReader(padded), reading, parsing, converting)

    try:
        try:
            table = read(careful=len(content) <= _BLOCK_BYTES)
        except pa.ArrowInvalid:
            table = read(careful=True)
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        found = re.search(rb"(?m)^%s\r?$" % re.escape(row.text.encode()), content)
        empty = content[: found.start() if found else 0].splitlines()[skipped:].count(b"")
        raise InputError(
            f"Row {row.number + empty * (width > 1)} of {path} has {row.actual_columns} cells, "
            f"but the header has {width}: {row.text[:60]!r}. Mend it, give `skip_rows=`, or give "
            f"`separator=` if that is not {separator!r}."
        ) from None
    if table.num_rows and (table.columns[-1][-1].as_py() or "").endswith("\n\n"):
        raise InputError(
            f"Row {table.num_rows + skipped} of {path} opens a quote that never closes."
        )
    return (table[:-2] if width == 1 and padded is not content else table).columns


def _column(name: Label, cells: pa.ChunkedArray, verbatim: bool) -> AnyColumn:
    if cells.type != _LABELS:
        if measurements := parse_measurements(name, cells):
            return measurements
        cells = cells.dictionary_encode()
    merged = cells.unify_dictionaries().combine_chunks()
    labels = merged.dictionary.to_pylist()
    indices = merged.indices.fill_null(-1) if merged.null_count else merged.indices
    codes = np.from_dlpack(indices) if len(indices) else np.empty(0, int)
    return Column(name, labels, codes).relabelled(labels if verbatim else map(_tidy, labels))


def _tidy(cell: str) -> Label:
    """Strip spaces, and the quotes that the parser takes for text when a space comes first."""
    if cell.startswith(" ") and len(inner := cell.strip()) > 1 and inner[0] == inner[-1] == '"':
        cell = inner[1:-1].replace('""', '"')
    return plain(unescape(cell))
