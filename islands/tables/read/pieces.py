"""Some rows of a table, as they are stored: a frame, Arrow's columns, or columns of text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from islands.slow import pd
from islands.tables.cells.sheet import EVERY_COLUMN, Sheet, Wanted
from islands.tables.columns import Label, Note, plain
from islands.tables.limits import check_cells
from islands.tables.read.frames import as_frame, from_frame
from islands.tables.read.text import text_columns


@dataclass(frozen=True)
class Piece(ABC):
    source: str  # for messages
    content: Any

    def __len__(self) -> int:
        return len(self.content)

    @property
    @abstractmethod
    def names(self) -> list[Label]: ...

    @abstractmethod
    def sheet(self, wanted: Wanted) -> Sheet: ...

    @abstractmethod
    def has_only_numbers(self, place: int) -> bool:
        """Whether that much is plain of a column without making a sheet of it."""

    @abstractmethod
    def only(self, kept: NDArray[np.bool_]) -> Self: ...

    @abstractmethod
    def followed_by(self, others: Sequence[Self]) -> Self: ...


class FramePiece(Piece):
    @property
    def names(self) -> list[Label]:
        return [plain(name) for name in self.content.columns]

    def sheet(self, wanted: Wanted) -> Sheet:
        return from_frame(self.content, self.source, wanted)

    def has_only_numbers(self, place: int) -> bool:
        return self.content.dtypes.iloc[place].kind in "iufmM"

    def only(self, kept: NDArray[np.bool_]) -> Self:
        return replace(self, content=self.content[kept])

    def followed_by(self, others: Sequence[Self]) -> Self:
        return replace(self, content=pd.concat([each.content for each in (self, *others)]))


class ArrowPiece(Piece):
    @property
    def names(self) -> list[Label]:
        return [plain(name) for name in self.content.column_names]

    def sheet(self, wanted: Wanted) -> Sheet:
        chosen = self.content.select(wanted.choose(self.names)).replace_schema_metadata()
        frame = as_frame(chosen, names_first=False)
        return from_frame(frame, self.source, wanted._replace(choose=EVERY_COLUMN.choose))

    def has_only_numbers(self, place: int) -> bool:
        kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_temporal
        return any(is_kind(self.content.schema.field(place).type) for is_kind in kinds)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        return replace(self, content=self.content.take(np.flatnonzero(kept)))

    def followed_by(self, others: Sequence[Self]) -> Self:
        tables = [each.content for each in (self, *others)]
        return replace(self, content=pa.concat_tables(tables, promote_options="permissive"))


@dataclass(frozen=True)
class TextPiece(ArrowPiece):
    """Its columns are only numbered, since a header may repeat a name or leave one out."""

    header: list[Label]
    separator: str
    notes: tuple[Note, ...] = ()

    @property
    def names(self) -> list[Label]:
        return self.header

    def sheet(self, wanted: Wanted) -> Sheet:
        chosen = wanted.choose(self.header)
        check_cells(len(self), len(chosen), self.source)
        names, cells = [self.header[i] for i in chosen], [self.content[i] for i in chosen]
        columns = text_columns(names, cells, wanted)
        return Sheet(columns, self.source, list(self.notes), self.separator)

    def has_only_numbers(self, place: int) -> bool:
        import pyarrow.compute as pc  # slow to import

        cells = self.content[place]
        try:
            cells.filter(pc.invert(pc.is_in(cells, pa.array(["", "NA"])))).cast(pa.float64())
        except pa.ArrowInvalid:
            return False
        return not pc.any(pc.match_substring_regex(cells, r"^0\d")).as_py()  # 007 is a code

    def followed_by(self, others: Sequence[Self]) -> Self:
        notes = dict.fromkeys(note for each in (self, *others) for note in each.notes)
        return replace(super().followed_by(others), notes=tuple(notes))
