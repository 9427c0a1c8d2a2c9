"""Arcs by name: the `from,to` file, and checking them against a table's variables."""

import csv
import graphlib
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from islands.errors import InputError, suggestion

NamedArcs = Iterable[Sequence[object]]
Arc = tuple[int, int]

# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"(?![-+]?[\d.]+\Z)'*[-+=@]")


def format_arcs(arcs: NamedArcs) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["from", "to"])
    for arc in arcs:
        writer.writerow([f"'{name}" if _FORMULA.match(str(name)) else name for name in arc])
    return text.getvalue()


def read_arcs(source: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """From a CSV file with columns `from` and `to`, or from a result folder."""
    path = Path(source, "arcs.csv") if Path(source).is_dir() else Path(source)
    try:
        text = path.read_text("utf-8-sig").lstrip()
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    header = [cell.strip().lower() for cell in rows[0]] if rows else []
    if "from" not in header or "to" not in header:
        raise InputError(f"{path} must start with the header from,to.")
    arcs = []
    for number, row in enumerate(rows[1:], 2):
        if not "".join(row).strip():
            continue
        if len(row) != len(header):
            raise InputError(
                f"Row {number} of {path} has {len(row)} cells, but the header has {len(header)}."
            )
        arcs.append((_unescape(row[header.index("from")]), _unescape(row[header.index("to")])))
    return arcs


def _unescape(cell: str) -> str:
    name = cell.strip()
    return name[1:] if name.startswith("'") and _FORMULA.match(name[1:]) else name


def parents_by_child(arcs: Iterable[Arc]) -> dict[int, list[int]]:
    parents: dict[int, list[int]] = {}
    for parent, child in sorted(arcs):
        parents.setdefault(child, []).append(parent)
    return parents


class Variables:
    """Turns names into indices and back. Names match as text, so 2 and "2" are one name."""

    def __init__(self, names: Iterable[object]) -> None:
        self.names = [str(name) for name in names]
        self._indices = {name: index for index, name in enumerate(self.names)}

    def index(self, name: object, where: str) -> int:
        if str(name) not in self._indices:
            hint = suggestion(str(name), self.names)
            raise InputError(f"The table has no column {str(name)!r}, named in {where}. {hint}")
        return self._indices[str(name)]

    def arcs(self, arcs: NamedArcs, where: str) -> set[Arc]:
        return {(self.index(parent, where), self.index(child, where)) for parent, child in arcs}

    def path(self, variables: Iterable[int]) -> str:
        return " -> ".join(repr(self.names[variable]) for variable in variables)

    def refuse_cycle(self, arcs: Iterable[Arc], what: str) -> None:
        try:
            graphlib.TopologicalSorter(parents_by_child(arcs)).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1][1:]
            first = cycle.index(min(cycle))
            path = self.path([*cycle[first:], *cycle[: first + 1]])
            raise InputError(f"{what} form a cycle: {path}.") from None
