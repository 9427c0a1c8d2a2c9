"""A graph in a table: a list of arcs, or an adjacency matrix."""

import re
from typing import Any

import numpy as np

from islands.errors import InputError, listed, logger
from islands.graphs.named import NamedGraph, with_marks
from islands.settings.tables import FileSettings
from islands.tables import Column, Label
from islands.tables.cells.numbers import to_number
from islands.tables.cells.sheet import EVERY_COLUMN
from islands.tables.read.sources import Data, read_sheet

_ENDS = ("from", "to"), ("source", "target"), ("parent", "child"), ("cause", "effect")
_UNDIRECTED, _OTHER_EDGES = {"undirected", "--", "---"}, {"<-", "<--"}
_MARKS = {"->": "-->", "<-": "<--", "directed": "-->", "bidirected": "<->"}
_MARKS |= {"@->": "o->", "<-@": "<-o", "@-@": "o-o", "@--": "o--", "--@": "--o"}  # dagitty's
_HIDDEN = {"<->", "o->", "<-o", "o-o", "o--", "--o"}
_TRUTHS = {"true": 1, "false": 0}


def graph_in_table(data: Data) -> NamedGraph:
    sheet = read_sheet(data, FileSettings(), EVERY_COLUMN)
    columns = [column for column in sheet.columns if isinstance(column, Column)]
    columns = [column for column in columns if column.name != "" or column.labels]
    used = np.any([~column.gaps for column in columns], axis=0)
    by_name = {str(column.name).lower(): column.take(used) for column in columns}
    for ends in _ENDS:
        if by_name.keys() >= {*ends} and not _is_matrix(columns, used):
            parents, children = (by_name.pop(end).cells().tolist() for end in ends)
            return _listed(parents, children, by_name, sheet.source)
    if not _is_matrix(columns, used):
        raise InputError(
            f"{sheet.source} must start with the header from,to or source,target, or be a square "
            "matrix of numbers under the variables' names."
        )
    return _matrix(columns, used, getattr(data, "index", None), sheet.source)


def _values(column: Column) -> Any:
    """NaN for a label that is no number and no truth value."""
    return np.array([*map(_value, column.labels), 0], float)[column.codes]


def _value(label: Label) -> float:
    readings = _TRUTHS.get(str(label).lower()), to_number(label), to_number(label, ",")
    return next((number for number in readings if number is not None), np.nan)


def _mark(label: Label) -> str:
    return _MARKS.get(str(label).lower(), str(label))


def _listed(
    starts: list[Label], ends: list[Label], others: dict[str, Column], source: str
) -> NamedGraph:
    pairs = [(str(start), str(end)) for start, end in zip(starts, ends, strict=True)]
    for heading, column in others.items():
        if heading == "mark" or not _HIDDEN.isdisjoint(map(_mark, column.labels)):
            marks = map(_mark, column.cells())
            edges = [(a, mark, b) for (a, b), mark in zip(pairs, marks, strict=True) if a or b]
            if odd := {mark for _, mark, _ in edges if not re.fullmatch("[-<o]-[->o]", mark)}:
                raise InputError(f"{source} has the mark {min(odd)!r}, which no edge can have.")
            return with_marks(edges, is_pag=True)
    kept = np.array([pair != ("", "") for pair in pairs], bool)
    both_ways = np.zeros(len(pairs), bool)
    if "weight" in others:
        kept &= (_values(others["weight"]) != 0) | others["weight"].gaps
    for kinds in (column.cells() for column in others.values()):  # under whatever heading
        both_ways |= np.array([str(kind).lower() in _UNDIRECTED for kind in kinds], bool)
        if other := set(kinds) & _OTHER_EDGES:
            raise InputError(f"{source} has an edge {min(other)!r}. Only -> and --- can be read.")
    if others.keys() >= {"strength", "direction"}:
        strengths, directions = (_values(others[name]) for name in ("strength", "direction"))
        kept &= (strengths > 0.5) & (directions >= 0.5)
        both_ways |= directions == 0.5
        logger.warning(
            "%s lists strengths, so only the arcs above 0.5 count, each in its more usual "
            "direction. For another threshold, keep only the rows that you want, and only "
            "the columns from and to.",
            source,
        )
    elif "strength" in others:  # such as p-values, or gains in a score
        logger.warning("Every row of %s counts as an arc, whatever its strength.", source)
    arcs = [pair for pair, keep in zip(pairs, kept, strict=True) if keep]
    arcs += [pair[::-1] for pair, keep in zip(pairs, kept & both_ways, strict=True) if keep]
    return NamedGraph(list(dict.fromkeys(arcs)))


def _is_matrix(columns: list[Column], used: Any) -> bool:
    """A first column may name the rows. Two arcs between numbered variables are still a list."""
    size = int(used.sum())
    if size < 3 and {str(column.name).lower() for column in columns[-2:]} in map(set, _ENDS):
        return False
    square = size > 0 and len(columns) in (size, size + 1)
    return square and all(np.isfinite(_values(column)).all() for column in columns[-size:])


def _matrix(columns: list[Column], used: Any, index: Any, source: str) -> NamedGraph:
    size = int(used.sum())
    names = rows = [str(column.name) for column in columns[-size:]]
    if len(columns) > size:
        rows = list(map(str, columns[0].take(used).cells()))
    elif index is not None and not callable(index):
        rows = list(map(str, index[used]))
    if set(rows) != set(names):
        if rows not in ([*map(str, range(size))], [*map(str, range(1, size + 1))], [""] * size):
            odd = sorted(set(rows) ^ set(names))
            raise InputError(f"The rows and columns of {source} differ in name: {listed(odd, 4)}.")
        rows = names  # they are only numbered
    cells = np.array([_values(column)[used] for column in columns[-size:]]).T
    cells = cells[[*map({name: place for place, name in enumerate(rows)}.__getitem__, names)]]
    if ((cells != 0) == (cells.T != 0)).all() and {*np.unique(cells)} in ({-1, 0, 1}, {-1, 0}):
        joined, how = cells == -1, "marks the tail of each arc with -1, in the row of its parent"
        sure = not ((cells == 1) & (cells.T == 1)).any()
    else:
        joined, how = cells != 0, "has each parent in a row, and each child in a column"
        sure = bool((cells[joined & joined.T] == 1).all())
    if not sure or joined.diagonal().any():
        raise InputError(
            f"{source} is not the matrix of a graph. Write 1 in a parent's row and its child's "
            "column, 1 both ways for an edge without a direction, and 0 elsewhere."
        )
    logger.warning("%s is read as a matrix that %s.", source, how)
    return NamedGraph([(names[a], names[b]) for a, b in np.argwhere(joined).tolist()], names)
