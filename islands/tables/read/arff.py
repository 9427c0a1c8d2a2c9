"""Weka's ARFF. scipy's reader refuses valid files that have text, accents or quoted names."""

import re
from pathlib import Path

import numpy as np

from islands.errors import InputError
from islands.settings.tables import FileSettings
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.columns import Column, Label, Note, plain
from islands.tables.limits import check_cells
from islands.tables.read.decoding import decode
from islands.tables.read.java_dates import DatePattern

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*(\d*\.?\d+(?:[eE][-+]?\d+)?|\d+\.)\s*\}\s*(?:%.*)?$")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_CELL = re.compile(rf"%.*|{_QUOTED}|[^\s,%{{}}]+")


def read_arff(path: Path, settings: FileSettings, wanted: Wanted) -> Sheet:
    text = decode(path, settings.encoding, member=settings.sheet)[0].decode()
    lines = enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1)
    names: list[Label] = []
    states: list[list[Label] | None] = []
    dates: dict[int, str] = {}  # their formats
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.fullmatch(line):
            names.append(_label(found[1]))
            listed = found[2].startswith("{")
            cells = _cells(_WEIGHT.sub("", found[2]))  # an attribute's weight means nothing here
            states.append([*map(_label, cells)] if listed else None)
            if not listed and cells and cells[0].lower() == "relational":
                raise InputError(
                    f"In {path}, {names[-1]!r} is relational: each of its cells is a table, which "
                    "is not modelled. Flatten it, with a row for each of its instances."
                )
            if not listed and len(cells) > 1 and cells[0].lower() == "date":
                dates[len(names) - 1] = str(_label(cells[1]))
    else:
        raise InputError(f"{path} has no line @data, so it is not ARFF.")
    chosen, body = wanted.choose(names), [(n, line) for n, line in lines if line[:1] not in "%"]
    check_cells(len(body), len(names), str(path))
    zeros = [repr(own[0]) if own else "0" for own in states]  # what a sparse row leaves out
    rows = [_row(_WEIGHT.sub("", line), zeros, f"Line {n} of {path}") for n, line in body]
    weights = [float(found[1]) if (found := _WEIGHT.search(line)) else 1 for _, line in body]
    columns: list[AnyColumn] = []
    for index in chosen:
        own, cells = states[index], [row[index] for row in rows]
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        labels = [*(own or ()), *map(_label, codes)]
        places = np.array([codes[cell] for cell in cells], int) + len(own or ())
        column = Column(names[index], [], places, own is not None).relabelled(labels)
        if own and len(column.labels) > len(set(own)):
            label = column.labels[len(set(own))]
            raise InputError(f"{path} does not declare the state {label!r} of {names[index]!r}.")
        columns.append(_as_dates(column, dates[index], path) if index in dates else column)
    if not set(weights) - {1}:
        return Sheet(columns, str(path), [])
    note = Note(None, "The rows count in proportion to the weights that the file gives them.")
    return Sheet(columns, str(path), [note], weights=np.array(weights, float))


def _as_dates(column: Column, form: str, path: Path) -> Column:
    """From a format of Java's to the one that cannot be misread."""
    pattern, texts = DatePattern(form), []
    for label in column.labels:
        try:
            texts.append(pattern.in_iso(str(label)))
        except InputError:
            raise
        except (ValueError, OverflowError):
            raise InputError(
                f"{label!r}, in {column.name!r} of {path}, is no date of the form {form}."
            ) from None
    return column.relabelled(texts)


def _cells(line: str) -> list[str]:
    return [cell for cell in _CELL.findall(line) if cell[0] != "%"]


def _row(line: str, zeros: list[str], where: str) -> list[str]:
    cells = _cells(line)
    if not line.startswith("{"):
        if len(cells) != len(zeros):
            raise InputError(f"{where} has {len(cells)} cells, for {len(zeros)} attributes.")
        return cells
    row = zeros.copy()
    try:
        for place, cell in zip(cells[::2], cells[1::2], strict=True):
            row[int(place)] = cell
    except (ValueError, IndexError):
        raise InputError(f"{where} is not a list of attributes' numbers with values.") from None
    return row


def _label(cell: str) -> Label:
    if cell[0] in "'\"":
        return plain(re.sub(r"\\(.)", lambda x: _ESCAPES.get(x[1], x[1]), cell[1:-1]))
    return "" if cell == "?" else plain(cell)
