"""What the user is told of a table while it is read: the gravest first, and like things once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from islands.errors import counted, listed, logger
from islands.tables.columns import Label, Note
from islands.tables.handling import Handling
from islands.tables.table import Table
from islands.tables.variable import GAP_STATE

_SUMMED_FROM = 3  # columns with a like note, which then share a line


class ColumnNote(NamedTuple):
    note: Note
    of_many: str  # what to say of several columns with such a note, after "12 columns"


def notices(about_rows: Iterable[Note], about_columns: Iterable[ColumnNote]) -> tuple[str, ...]:
    """Nothing about rows is left out. A kind of note on columns takes a few lines at most."""
    alike: dict[str, list[Note]] = {}
    for note, of_many in about_columns:
        alike.setdefault(of_many, []).append(note)
    lines = list(map(str, about_rows))
    for of_many, notes in alike.items():
        if len(columns := dict.fromkeys(note.column for note in notes)) < _SUMMED_FROM:
            lines += map(str, notes[: 2 * _SUMMED_FROM])
        else:
            which = f"{len(columns):,} columns ({listed(columns, 4)})"
            lines.append(f"{which} {of_many} `inspect` shows each.")
    return tuple(lines)


def about_gaps(handling: Handling) -> Iterator[str]:
    if handling.gaps:
        action = {
            "em": "are filled by structural EM",
            "state": f"count as the state {GAP_STATE!r}",
            "drop": "go, with those rows",
        }[handling.missing]
        rows = f"{handling.rows:,} sampled" if handling.sampled_from else f"{handling.rows:,}"
        yield (
            f"{handling.gaps:,} gaps in {handling.rows_with_gaps:,} of {rows} rows {action}. "
            "`missing=` changes that."
        )
    if handling.empty:
        yield f"Left out {counted(handling.empty, 'row')} with no value in any column used."


def texts_by_column(notes: Iterable[Note]) -> dict[Label, list[str]]:
    texts: dict[Label, list[str]] = {}
    for column, text in notes:
        if column is not None:
            texts.setdefault(column, []).append(text)
    return texts


def log_notices(table: Table) -> Table:
    for line in table.notices:
        logger.warning("%s", line)
    return table
