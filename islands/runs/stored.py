"""A run as its folder describes it, without its rows, and how those are found again."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

from islands.errors import InputError
from islands.networks.origin import Origin, source_of
from islands.runs.plan import Run, scores_all_rows
from islands.settings.methods import make_settings
from islands.settings.tables import TableSettings
from islands.storage.migrations import current_run
from islands.storage.versions import format_versioned, parse_versioned
from islands.tables import Note, Table, Variable
from islands.tables.handling import handling_from
from islands.tables.read.sources import Data

FORMAT_VERSION = 3


class StoredRun(NamedTuple):
    """The content of `resume/settings.json`."""

    source: str | None
    table_sha256: str
    config: dict[str, Any]
    variables: list[dict[str, Any]]
    notes: list[Any]
    reading_seconds: float
    keeps_rows: bool
    given: list[str] | None = None
    without_extremes: bool = False
    handling: dict[str, Any] | None = None

    @classmethod
    def of(cls, run: Run) -> Self:
        table = run.table
        variables = [variable.to_dict() for variable in table.variables]
        described = run.source, table.fingerprint, run.config(), variables, list(table.notes)
        rest = run.reading_seconds, run.keeps_rows, run.given, run.without_extremes
        return cls(*described, *rest, table.handling._asdict())

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        try:
            return cls(**current_run(parse_versioned(content, name, FORMAT_VERSION)))
        except TypeError:
            raise InputError(f"{name} is damaged.") from None

    def to_file(self) -> bytes:
        return format_versioned(self._asdict(), FORMAT_VERSION, indent=2).encode()

    def with_rows(self, table: Table) -> Run:
        settings, reading = make_settings(self.config), TableSettings.pick(self.config)
        run = Run(
            table,
            settings,
            reading,
            self.source,
            given=self.given,
            without_extremes=self.without_extremes,
        )
        return run._replace(reading_seconds=self.reading_seconds, keeps_rows=self.keeps_rows)

    def read_again(self, data: "Data | None") -> Run:
        """With the rows of `data`, or else of the run's own file. They must be the same table."""
        variables = list(map(Variable.from_dict, self.variables))
        origin = Origin(self.source, self.config, self.table_sha256)
        scored = scores_all_rows(make_settings(self.config))
        table = origin.rows(variables, data, scored=scored, without_extremes=self.without_extremes)
        notes = tuple(Note(*note) for note in self.notes)
        table = replace(table, notes=notes, handling=handling_from(self.handling))
        return self.with_rows(table)._replace(source=source_of(data) or self.source)
