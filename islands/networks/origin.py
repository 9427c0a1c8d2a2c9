"""The table that a model came from, and how its rows are found again."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from islands.errors import InputError
from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings
from islands.storage.folder import is_uri, without_secrets
from islands.tables import Table, Variable
from islands.tables.read.batches import Batches
from islands.tables.read.sources import Data, in_parts


@dataclass(frozen=True)
class Origin:
    source: str | None  # the data file
    config: Mapping[str, Any]
    table_sha256: str | None  # which earlier formats of a result lack
    table: Table | None = field(default=None, compare=False, repr=False)  # only ever in memory

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, tuple(self.stored().values())

    def stored(self) -> dict[str, Any]:
        return {"source": self.source, "config": self.config, "table_sha256": self.table_sha256}

    def rows(self, variables: Sequence[Variable], data: "Data | None", **scoring: Any) -> Table:
        """Those of `data`, or else its own. They must be the same table.

        `scoring` says what `prepared_table` is to add up, if the table is tall.
        """
        if data is None and self.table:
            return self.table
        if data is None and not (self.source and _may_exist(self.source)):
            where = f"{self.source} is not there" if self.source else "they were not from a file"
            raise InputError(
                f"A finished run keeps no rows, and {where}. Give the same table as `data=`."
            )
        data = self.source if data is None else data
        assert data is not None
        if (source := source_of(data)) and not _may_exist(source):
            raise InputError(f"There is no file {source}.")
        cause = "Some cell or row differs."
        settings = TableSettings.pick(self.config)
        try:
            for rows, way in self._ways_to_read(data):
                table = prepared_table(rows, settings, variables, only=True, **way, **scoring)
                if self.table_sha256 in (None, table.fingerprint):
                    return table
        except InputError as error:
            cause = str(error)
        raise InputError(
            f"The data in {source or 'the frame'} has changed since the run began, or is another "
            f"table. {cause} Start a new run, or give the run's own table as `data=`."
        )

    def _ways_to_read(self, data: Data) -> Iterator[tuple[Data, dict[str, Any]]]:
        """Today's, and then those of earlier formats."""
        yield data, {}
        parts = in_parts(data)
        earlier = parts.by_letter() if parts else data
        yield earlier, {"as_format_3": True}
        if self.config.get("weights"):
            yield earlier, {"at_effective_size": False}


def source_of(data: "Data | None") -> str | None:
    if isinstance(data, Batches):
        return data.source if is_uri(data.source) else None
    if not isinstance(data, str | os.PathLike):
        return None
    return without_secrets(str(data)) if is_uri(data) else str(Path(data).expanduser().absolute())


def _may_exist(source: str) -> bool:
    return is_uri(source) or Path(source).exists()
