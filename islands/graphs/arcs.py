"""Arcs by name: the `from,to` file, and checking them against a table's variables."""

import graphlib
import os
from collections.abc import Iterable, Sequence

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.tables.columns import Column, Label, Names
from islands.tables.sheet import Wanted
from islands.tables.sources import read_sheet

Arc = tuple[int, int]  # a parent and a child, by their indices
NamedArc = tuple[Label, Label]  # the same by their names, as we return it
ArcPairs = Iterable[Sequence[object]]  # pairs of names, as a user may give them


def read_arcs(path: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """From a table with the columns `from` and `to`."""

    def choose(names: Sequence[Label]) -> list[int]:
        header = [str(name).lower() for name in names]
        if "from" not in header or "to" not in header:
            raise InputError(f"{path} must start with the header from,to.")
        return [header.index("from"), header.index("to")]

    ends = (
        [[*column.labels, ""][code] for code in column.codes.tolist()]
        for column in read_sheet(path, FileSettings(), Wanted(choose)).columns
        if isinstance(column, Column)
    )
    return [(str(a), str(b)) for a, b in zip(*ends, strict=True) if (a, b) != ("", "")]


def parents_by_child(arcs: Iterable[Arc]) -> dict[int, list[int]]:
    parents: dict[int, list[int]] = {}
    for parent, child in sorted(arcs):
        parents.setdefault(child, []).append(parent)
    return parents


def refuse_cycle(names: Names, arcs: Iterable[Arc], what: str) -> None:
    try:
        graphlib.TopologicalSorter(parents_by_child(arcs)).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][1:]
        first = cycle.index(min(cycle))
        path = names.path([*cycle[first:], *cycle[: first + 1]])
        raise InputError(f"{what} form a cycle: {path}.") from None
