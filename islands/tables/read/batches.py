"""A table that is read a piece at a time, and so may be larger than memory, or far away."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from islands.cores import usable_cpus
from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.tables.limits import MAX_ROWS, MAX_TEXT_BYTES, check_limit
from islands.tables.read.decoding import DAMAGED, opened, without_codec
from islands.tables.read.pieces import ArrowPiece, FramePiece, Piece, TextPiece, ends_of_rows
from islands.tables.read.text import head_of

T = TypeVar("T")
Work = Callable[[Piece, int], T]  # on a piece, and the number of its first row
Opener = Callable[[], Any]  # of a file's bytes

_CELLS_AT_ONCE, _BYTES_AT_ONCE, _LONGEST_ROW = 1 << 21, 1 << 23, 1 << 26
_RUN = 101  # rows that a sample takes together, so that it shows whether neighbours are alike


class Sample(NamedTuple):
    """One run of rows, drawn with a fixed seed, from each `spacing` runs."""

    spacing: int
    drawn: Any  # int64[groups of runs]

    @classmethod
    def of(cls, rows: int, wanted: int) -> "Sample":
        spacing = max(-(-rows // max(wanted, 1)), 1)
        return cls(spacing, np.random.RandomState(0).randint(spacing, size=rows // _RUN + 1))

    def part(self, piece: Piece, first: int) -> Piece:
        if self.spacing == 1:
            return piece
        groups, places = np.divmod((first + np.arange(len(piece))) // _RUN, self.spacing)
        return piece.only(places == self.drawn[groups])


class Batches:
    """A subclass gives its `_pieces`, or else has a `map` of its own."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def rows(self) -> int:
        total = 0
        for count in self.map(lambda piece, _: len(piece)):
            check_limit(total := total + count, MAX_ROWS, "rows", self.source, "Take a sample.")
        return total

    def has_more_rows_than(self, count: int) -> bool:
        return self.rows > count

    def gathered(self, sample: Sample | None = None) -> Piece:
        first, *others = self.map(sample.part if sample else lambda piece, _: piece)
        return first.followed_by(others)

    def map(self, work: Work[T]) -> Iterator[T]:
        """In order, on all the cores, and with few pieces in memory at once."""
        first, under_way, cores = 0, deque[Future[T]](), usable_cpus()
        try:
            with ThreadPoolExecutor(cores, "batch") as threads:
                for piece in self._pieces():
                    under_way.append(threads.submit(work, piece, first))
                    first += len(piece)
                    if len(under_way) > cores:
                        yield under_way.popleft().result()
                yield from (each.result() for each in under_way)
        except DAMAGED as error:
            raise unreadable(self.source, error) from None

    def _pieces(self) -> Iterator[Piece]:
        """At least one."""
        raise NotImplementedError


class FrameBatches(Batches):
    def __init__(self, frame: Any) -> None:
        super().__init__("the frame")
        self._frame, self.rows = frame, len(frame)

    def _pieces(self) -> Iterator[Piece]:
        step = _rows_at_once(self._frame.shape[1])
        for first in range(0, self.rows + 1, step):
            yield FramePiece(self.source, self._frame.iloc[first : first + step])


class ArrowBatches(Batches):
    def __init__(
        self, source: str, dataset: Any, names: Sequence[str], used: Sequence[str]
    ) -> None:
        """Of the dataset's columns with these `names`, any that is not `used` is left blank."""
        super().__init__(source)
        self._dataset, self._names, self._used = dataset, names, list(used)
        self.rows = dataset.count_rows()

    def _pieces(self) -> Iterator[Piece]:
        options = {"batch_size": _rows_at_once(len(self._used)), "batch_readahead": 1}
        scanner = self._dataset.scanner(self._used, fragment_readahead=1, **options)
        yield self._piece(scanner.projected_schema.empty_table())
        yield from map(self._piece, scanner.to_batches())

    def _piece(self, batch: Any) -> Piece:
        read = dict(zip(self._used, batch.columns, strict=True))
        columns = [read.get(name, pa.nulls(len(batch))) for name in self._names]
        return ArrowPiece(self.source, pa.table(columns, self._names))


class NotInLinesError(InputError):
    """The text cannot be cut into rows before it is decoded and parsed."""


class TextBatches(Batches):
    def __init__(self, source: str, files: dict[str, Opener], settings: FileSettings) -> None:
        super().__init__(source)
        self._files, self._settings = files, settings

    @classmethod
    def of_file(cls, path: Path, settings: FileSettings) -> "TextBatches":
        return cls(str(path), {path.name: partial(opened, path, None, settings.sheet)}, settings)

    def has_more_rows_than(self, count: int) -> bool:
        """Most files are short, which their line breaks show at less cost."""
        lines = size = 0
        with suppress(NotInLinesError, *DAMAGED):  # reading it whole will say what is wrong
            for open_it in self._files.values():
                with open_it() as stream:
                    while lines <= count and size <= MAX_TEXT_BYTES:
                        if not (text := stream.read(1 << 20)):
                            break
                        lines, size = lines + text.count(b"\n"), size + len(text)
            return lines > count and self.rows > count
        return False

    def _pieces(self) -> Iterator[Piece]:
        source, first = str(without_codec(Path(self.source))), None
        for name, open_it in self._files.items():
            with open_it() as stream:
                text = stream.read(_BYTES_AT_ONCE)
                if b"\0" in text:
                    raise NotInLinesError(f"{name} must be text in UTF-8, to be read in parts.")
                head, separator = head_of(text, name, self._settings)
                first, text = head if first is None else first, text[len(head) :]
                if head.split() != first.split():
                    raise InputError(f"{name} in {self.source} has another header than the first.")
                while more := stream.read(_BYTES_AT_ONCE):
                    if len(ends := ends_of_rows(text)):
                        yield TextPiece(source, text[: ends[-1]], first, separator)
                        text = text[ends[-1] :]
                    if len(text := text + more) > _LONGEST_ROW:
                        raise NotInLinesError(f"{name} has a row that never ends.")
                yield TextPiece(source, text + b"\n" * (text[-1:] not in b"\n"), first, separator)


def unreadable(source: object, error: Exception) -> InputError:
    return InputError(f"Cannot read {source}: {f'{error} '.splitlines()[0].strip()}")


def _rows_at_once(columns: int) -> int:
    return max(_CELLS_AT_ONCE // max(columns, 1), 1000)
