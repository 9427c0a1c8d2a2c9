"""CSV and its kin. Every cell is read as text, so that `None`, `NA` and `007` stay labels.

Arrow finds the rows, with the same options whether it reads a file whole or in batches.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.tables.cells.measurements import parse_measurements
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Column, Label, Note, plain
from islands.tables.read.decoding import about_encoding, decode
from islands.tables.read.text_layout import TextLayout, layout_of, without_skipped_rows
from islands.tables.writing import unescape

_LABELS = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES = 1 << 22  # that Arrow parses at once, and so the longest that a row can be
_ENDING_BYTES = 1 << 14  # enough to hold any footnotes
_SURELY_ROWS = 3  # line breaks in one cell, if its lines are as wide as the table's


def read_text(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    content, encoding = decode(path, settings.encoding, None, settings.sheet)
    content = without_skipped_rows(content, settings)
    layout = layout_of(content, str(path), settings)
    layout = layout._replace(from_r=layout.from_r and not wanted.verbatim)
    chosen = wanted.choose(layout.names)
    kinds = {i: pa.string() if wanted.as_numbers(layout.names[i]) else _LABELS for i in chosen}
    rows = TextRows(str(path), layout, [content])
    cells = rows.whole(kinds)
    columns = text_columns([layout.names[i] for i in chosen], cells, wanted)
    notes = [*rows.notes, *about_encoding(encoding, settings.encoding)]
    return Sheet(columns, str(path), notes, layout.separator)


class TextRows:
    """The rows of one file, which can be read once. Its `notes` are complete after that."""

    def __init__(self, source: str, layout: TextLayout, blocks: Iterable[bytes]) -> None:
        """Each of the `blocks` has whole lines in UTF-8."""
        self.notes = list(layout.notes)
        self._source, self._layout, self._blocks = source, layout, blocks
        self._width = len(layout.names)
        self._ragged: list[pyarrow.csv.InvalidRow] = []
        self._ends_with_quote = False

    def whole(self, kinds: dict[int, pa.DataType]) -> list[pa.ChunkedArray]:
        """The columns at these places, as these types."""
        content = b"".join(self._lines())
        with_last = {self._width - 1: pa.string()} | kinds  # where an open quote would show

        def read(careful: bool) -> pa.Table:
            return pyarrow.csv.read_csv(
                pa.BufferReader(content), *self._options(with_last, careful)
            )

        try:
            try:
                table = read(careful=len(content) <= _BLOCK_BYTES)
            except pa.ArrowInvalid:
                table = read(careful=True)
        except pa.ArrowInvalid as error:
            raise self._fault(error, content) from None
        self._look_over(table)
        self._refuse_open_quote(table, table.num_rows)
        return [table[str(place)] for place in kinds]

    def batches(self) -> Iterator[pa.Table]:
        """Every column, as text."""
        options = self._options(dict.fromkeys(range(self._width), pa.string()), careful=True)
        rows, last = 0, None
        try:
            with pyarrow.csv.open_csv(_Stream(self._lines()), *options) as reader:
                for batch in filter(len, reader):
                    rows, last = rows + len(batch), pa.table(batch)
                    self._look_over(last)
                    yield last
        except pa.ArrowInvalid as error:
            raise self._fault(error) from None
        if last is not None:
            self._refuse_open_quote(last, rows)

    def _lines(self) -> Iterator[bytes]:
        """The rows, under an empty line, since Arrow refuses a file that has no line at all."""
        layout, blocks = self._layout, iter(self._blocks)
        held = b"\n" + layout.spaced(layout.below_head(next(blocks)))
        for block in map(layout.spaced, blocks):
            if len(block) < _ENDING_BYTES:
                held += block
            else:
                yield held
                held = block
        held, notes = layout.without_ending(held)
        self.notes += notes
        held = held.rstrip(b"\r\n")  # with one column, an empty line would be a row
        self._ends_with_quote = held.endswith(b'\n"')
        yield held + b"\n"

    def _options(self, kinds: dict[int, pa.DataType], careful: bool) -> tuple[Any, Any, Any]:
        """Only a `careful` reader, on one thread, knows the number of a ragged row."""
        names = [str(place) for place in range(self._width)]
        reading = pyarrow.csv.ReadOptions(
            skip_rows=1, column_names=names, use_threads=not careful, block_size=_BLOCK_BYTES
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self._layout.separator,
            newlines_in_values=True,
            ignore_empty_lines=self._width > 1,
            invalid_row_handler=self._on_ragged if careful else None,
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types={names[place]: kind for place, kind in kinds.items()},
            include_columns=[names[place] for place in kinds],
            null_values=["NA"],
            strings_can_be_null=self._layout.from_r,
            quoted_strings_can_be_null=False,
        )
        return reading, parsing, converting

    def _on_ragged(self, row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(self._layout.separator, "").strip():
            return "skip"
        self._ragged.append(row)
        return "error"

    def _fault(self, error: pa.ArrowInvalid, content: bytes = b"") -> Exception:
        """Arrow counts no empty lines, so the `content` makes a row's number exact."""
        if "straddl" in str(error):
            return InputError(
                f"{self._source} has a row of over {_BLOCK_BYTES >> 20} MiB, or a quote that never "
                "closes."
            )
        if not self._ragged:
            return error
        row = self._ragged[0]
        found = re.search(rb"(?m)^%s\r?$" % re.escape(row.text.encode()), content)
        above = content[: found.start() if found else 0].splitlines()[1:]
        empty = above.count(b"") if self._width > 1 else 0
        return InputError(
            f"Row {len(self._layout.head) + row.number - 1 + empty} of {self._source} has "
            f"{row.actual_columns} cells, but the header has {self._width}: {row.text[:60]!r}. "
            "Mend it, give `skip_rows=`, or give `separator=` if that is not "
            f"{self._layout.separator!r}."
        )

    def _refuse_open_quote(self, last: pa.Table, rows: int) -> None:
        """It would have taken in the last line break of the file."""
        cells = last[str(self._width - 1)]
        if len(cells) and (cells[-1].as_py() or "").endswith("\n") and not self._ends_with_quote:
            raise InputError(
                f"Row {len(self._layout.head) + rows} of {self._source} opens a quote that never "
                "closes."
            )

    def _look_over(self, table: pa.Table) -> None:
        """Note R's gaps, and any rows that two stray quotes have made into one cell."""
        for place, cells in zip(map(int, table.column_names), table.columns, strict=True):
            if cells.null_count:
                self._note(Note(None, "NA without quotes is a gap, as R writes it."))
            for cell in _cells_of_several_lines(cells) if self._width > 1 else ():
                self._doubt_quotes(self._layout.names[place], cell)

    def _doubt_quotes(self, name: Label, cell: str) -> None:
        widths = [line.count(self._layout.separator) + 1 for line in cell.split("\n")]
        first, *between, last = widths
        if first + last - 1 != self._width or any(width != self._width for width in between):
            return
        fault = "a quote makes one cell of several rows"
        if len(widths) > _SURELY_ROWS:
            raise InputError(
                f"In column {name!r} of {self._source}, {fault} ({len(widths):,}), which begins "
                f"{cell[:40]!r}. Remove that quote."
            )
        self._note(Note(name, f"{fault}. If it is a stray, remove it."))

    def _note(self, note: Note) -> None:
        if note not in self.notes:
            self.notes.append(note)


class _Stream(io.RawIOBase):
    """Blocks of bytes, as a file for Arrow to read."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._left = blocks, b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        while len(self._left) < size and (block := next(self._blocks, b"")):
            self._left += block
        taken, self._left = self._left[:size], self._left[size:]
        return taken


def _cells_of_several_lines(cells: pa.ChunkedArray) -> Iterator[str]:
    for chunk in cells.chunks:
        texts = chunk.dictionary if cells.type == _LABELS else chunk
        if (letters := texts.buffers()[2]) and b"\n" in letters.to_pybytes():
            yield from (text for text in texts.to_pylist() if text and "\n" in text)


def text_columns(
    names: Sequence[Label], cells: Sequence[pa.ChunkedArray], wanted: Wanted
) -> list[AnyColumn]:
    with ThreadPoolExecutor(pa.cpu_count()) as threads:  # parsing numbers releases the GIL
        each = threads.map if any(column.type != _LABELS for column in cells) else map
        return list(each(partial(_column, wanted=wanted), names, cells))


def _column(name: Label, cells: pa.ChunkedArray, wanted: Wanted) -> AnyColumn:
    if cells.type != _LABELS:
        if wanted.as_numbers(name) and (measurements := parse_measurements(name, cells)):
            return measurements
        cells = cells.dictionary_encode()
    merged = cells.unify_dictionaries().combine_chunks()
    labels = merged.dictionary.to_pylist()
    indices = merged.indices.fill_null(-1) if merged.null_count else merged.indices
    codes = np.from_dlpack(indices) if len(indices) else np.empty(0, int)
    return Column(name, labels, codes).relabelled(labels if wanted.verbatim else map(_tidy, labels))


def _tidy(cell: str) -> Label:
    """Strip spaces, and the quotes that the parser takes for text when a space comes first."""
    if cell.startswith(" ") and len(inner := cell.strip()) > 1 and inner[0] == inner[-1] == '"':
        cell = inner[1:-1].replace('""', '"')
    return plain(unescape(cell))
