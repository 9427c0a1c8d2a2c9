"""A table in one text file or in several, read a batch of rows at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import pyarrow as pa

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.tables.columns import Note, plain
from islands.tables.limits import MAX_TEXT_BYTES
from islands.tables.read.batches import Batches
from islands.tables.read.decoding import DAMAGED, about_encoding, decoded_blocks
from islands.tables.read.parts import Parts, partition_of
from islands.tables.read.pieces import Piece, TextPiece
from islands.tables.read.text import TextRows
from islands.tables.read.text_layout import TextLayout, layout_of, without_skipped_rows


class TextBatches(Batches):
    def __init__(self, parts: Parts, settings: FileSettings, verbatim: bool = False) -> None:
        """The rows of `skip_rows` are left out of each part."""
        super().__init__(parts.source)
        self._parts, self._settings, self._verbatim = parts, settings, verbatim

    def has_more_rows_than(self, count: int) -> bool:
        """Most files are short, which their line breaks show at less cost."""
        lines = size = 0
        with suppress(*DAMAGED):  # reading it whole will say what is wrong
            for name in self._parts.names:
                with self._parts.open(name, self._settings.sheet) as stream:
                    while lines <= count and size <= MAX_TEXT_BYTES:
                        if not (text := stream.read(1 << 20)):
                            break
                        lines, size = lines + text.count(b"\n"), size + len(text)
        return lines > count and self.rows > count

    @cached_property
    def _layout(self) -> TextLayout:
        """That of the largest part, which shows the most."""
        name = max(self._parts.names, key=self._parts.sizes.__getitem__)
        with closing(self._blocks(name, [])) as blocks:
            return self._layout_of(name, next(blocks, b""))

    def _layout_of(self, name: str, start: bytes) -> TextLayout:
        layout = layout_of(start, self._parts.source_of(name), self._settings)
        return layout._replace(from_r=layout.from_r and not self._verbatim)

    def _blocks(self, name: str, notes: list[Note]) -> Generator[bytes, None, None]:
        with closing(self._decoded(name, notes)) as blocks:
            if any(self._settings.skip_rows):  # they are numbered through the whole part
                yield without_skipped_rows(b"".join(blocks), self._settings)
            else:
                yield from blocks

    def _decoded(self, name: str, notes: list[Note]) -> Generator[bytes, None, None]:
        stream, given = self._parts.open(name, self._settings.sheet), self._settings.encoding
        for block, found in decoded_blocks(stream, given, Path(name)):
            notes += about_encoding(found, given)
            yield block

    def _pieces(self) -> Iterator[Piece]:
        for name in self._parts.names:
            notes: list[Note] = []
            blocks = self._blocks(name, notes)
            if not (start := next(blocks, b"")).strip():
                continue
            source, layout = self._parts.source_of(name), self._layout
            if not layout.is_that_of(start):
                layout = self._layout_of(name, start)
            if (layout.names, layout.separator) != (self._layout.names, self._layout.separator):
                raise InputError(f"{source} has another header or separator than the other parts.")
            rows = TextRows(source, layout, chain([start], blocks))
            for batch in rows.batches():
                yield self._piece(name, batch.columns, [*rows.notes, *notes])
            yield self._piece(name, self._no_rows(), [*rows.notes, *notes])
        yield self._piece(name, self._no_rows(), [])

    def _no_rows(self) -> list[pa.Array]:
        return [pa.array([], pa.string()) for _ in self._layout.names]

    def _piece(self, name: str, columns: list[pa.Array], notes: list[Note]) -> Piece:
        header = list(self._layout.names)
        for key, cell in partition_of(name).items():
            if plain(key) not in header:
                header.append(plain(key))
                columns = [*columns, pa.repeat(cell, len(columns[0]))]
        table = pa.table(columns, [str(place) for place in range(len(header))])
        return TextPiece(self.source, table, header, self._layout.separator, tuple(notes))
