"""A table that is read a piece at a time, and so may be larger than memory, or far away."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.cores import usable_cpus
from islands.tables.cells.sheet import Choose
from islands.tables.columns import Codes, plain
from islands.tables.limits import MAX_ROWS, check_cells, check_limit
from islands.tables.read.arrow_files import open_dataset
from islands.tables.read.decoding import readably
from islands.tables.read.parts import Parts
from islands.tables.read.pieces import ArrowPiece, FramePiece, Piece

T = TypeVar("T")
Work = Callable[[Piece, int], T]  # on a piece, and the number of its first row

_CELLS_AT_ONCE = 1 << 21
_RUN = 101  # rows that a sample takes together, so that it shows whether neighbours are alike


class Sample(NamedTuple):
    """One run of rows, drawn with a fixed seed, from each `spacing` runs."""

    spacing: int
    drawn: Any  # int64[groups of runs]

    @classmethod
    def of(cls, rows: int, wanted: int) -> "Sample":
        spacing = max(-(-rows // max(wanted, 1)), 1)
        return cls(spacing, np.random.RandomState(0).randint(spacing, size=rows // _RUN + 1))

    def has(self, rows: Codes) -> NDArray[np.bool_]:
        """For each of these numbers of rows."""
        groups, places = np.divmod(rows // _RUN, self.spacing)
        return np.asarray(places == self.drawn[groups])

    def rows_among(self, total: int) -> Codes:
        """The numbers of those that it has."""
        groups = np.arange(total // (_RUN * self.spacing) + 1)
        runs = groups * self.spacing + self.drawn[groups]
        rows = (_RUN * runs[:, None] + np.arange(_RUN)).ravel()
        return rows[rows < total]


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

    def gathered(self) -> Piece:
        pieces, rows = [], 0
        for piece in self.map(lambda piece, _: piece):
            check_cells(rows := rows + len(piece), self._held_columns(piece), self.source)
            pieces.append(piece)
        return pieces[0].followed_by(pieces[1:])

    def head(self, rows: int) -> Piece:
        pieces: list[Piece] = []
        for piece in self.map(
            lambda piece, first: piece.only(np.arange(len(piece)) < rows - first)
        ):
            pieces.append(piece)
            if sum(map(len, pieces)) >= rows:
                break
        return pieces[0].followed_by(pieces[1:])

    def map(self, work: Work[T]) -> Iterator[T]:
        """In order, on all the cores, and with few pieces in memory at once."""
        first, under_way, cores = 0, deque[Future[T]](), usable_cpus()
        with readably(self.source), ThreadPoolExecutor(cores, "batch") as threads:
            for piece in self._pieces():
                under_way.append(threads.submit(work, piece, first))
                first += len(piece)
                if len(under_way) > cores:
                    yield under_way.popleft().result()
            yield from (each.result() for each in under_way)

    def _held_columns(self, piece: Piece) -> int:
        return len(piece.names)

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
    def __init__(self, parts: Parts, choose: Choose) -> None:
        """Any column that is not chosen is left blank."""
        super().__init__(parts.source)
        with readably(self.source):
            self.dataset, names = open_dataset(parts)
            self.rows = self.dataset.count_rows()
        used = [names[place] for place in choose([plain(name) for name in names])]
        self.scan = Scan(self.source, names, used)

    def _held_columns(self, piece: Piece) -> int:
        return len(self.scan.used)

    def _pieces(self) -> Iterator[Piece]:
        return self.scan.pieces(self.dataset)


class Scan(NamedTuple):
    """How one of Arrow's datasets is read, or some of its fragments are."""

    source: str
    names: Sequence[str]
    used: list[str]

    @property
    def rows_at_once(self) -> int:
        return _rows_at_once(len(self.used))

    def pieces(self, dataset: Any) -> Iterator[Piece]:
        scanner = dataset.scanner(
            self.used, batch_size=self.rows_at_once, batch_readahead=1, fragment_readahead=1
        )
        yield self._piece(scanner.projected_schema.empty_table())
        yield from map(self._piece, scanner.to_batches())

    def _piece(self, batch: Any) -> Piece:
        read = dict(zip(self.used, batch.columns, strict=True))
        columns = [read.get(name, pa.nulls(len(batch))) for name in self.names]
        return ArrowPiece(self.source, pa.table(columns, self.names))


def _rows_at_once(columns: int) -> int:
    return max(_CELLS_AT_ONCE // max(columns, 1), 1000)
