"""Some rows of a table, as they are stored: a frame, Arrow's columns, or lines of text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.slow import pd


@dataclass(frozen=True)
class Piece(ABC):
    source: str  # for messages
    content: Any

    def __len__(self) -> int:
        return len(self.content)

    @abstractmethod
    def only(self, kept: NDArray[np.bool_]) -> Self: ...

    @abstractmethod
    def followed_by(self, others: Sequence[Self]) -> Self: ...


class FramePiece(Piece):
    def only(self, kept: NDArray[np.bool_]) -> Self:
        return replace(self, content=self.content[kept])

    def followed_by(self, others: Sequence[Self]) -> Self:
        return replace(self, content=pd.concat([each.content for each in (self, *others)]))


class ArrowPiece(Piece):
    def only(self, kept: NDArray[np.bool_]) -> Self:
        return replace(self, content=self.content.take(np.flatnonzero(kept)))

    def followed_by(self, others: Sequence[Self]) -> Self:
        tables = [each.content for each in (self, *others)]
        return replace(self, content=pa.concat_tables(tables, promote_options="permissive"))


@dataclass(frozen=True)
class TextPiece(Piece):
    head: bytes  # the lines above the first row
    separator: str

    def __len__(self) -> int:
        return len(self._ends)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        starts, changes = np.append(0, self._ends), np.diff(kept, prepend=False, append=False)
        runs = starts[changes].reshape(-1, 2).tolist()
        return replace(self, content=b"".join(self.content[start:end] for start, end in runs))

    def followed_by(self, others: Sequence[Self]) -> Self:
        return replace(self, content=b"".join(each.content for each in (self, *others)))

    @cached_property
    def _ends(self) -> NDArray[Any]:
        return ends_of_rows(self.content)


def ends_of_rows(text: bytes) -> NDArray[Any]:
    """The place after each line break that is outside quotes."""
    letters = np.frombuffer(text, np.uint8)
    breaks = np.flatnonzero(letters == ord("\n"))
    if b'"' in text:
        breaks = breaks[np.searchsorted(np.flatnonzero(letters == ord('"')), breaks) % 2 == 0]
    return breaks + 1
