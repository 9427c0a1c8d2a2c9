"""What a search returns, and the files that hold it."""

import csv
import io
import json
import os
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from islands.errors import InputError
from islands.graphs.arcs import format_arcs
from islands.storage import Folder, parse_versioned
from islands.tables.table import Label

FORMAT_VERSION = 1
RESULT_FILES = ("arcs.csv", "optima.json", "history.csv", "result.json")
Arcs = list[tuple[Label, Label]]


class Cpdag(NamedTuple):
    """An equivalence class: the arcs that all its DAGs share, and the edges that may turn."""

    directed: Arcs
    undirected: Arcs


class ListedOptimum(NamedTuple):
    score: float
    generation: int
    island: int
    arcs: Arcs  # one DAG of the class


class HistoryRow(NamedTuple):
    generation: int
    seconds: float
    best_score: float
    island: int


@dataclass(frozen=True)
class Result:
    method: str
    seed: int
    score: float
    variables: list[Label] = field(repr=False)
    arcs: Arcs = field(repr=False)
    cpdag: Cpdag = field(repr=False)
    generations: int
    best_generation: int = field(repr=False)
    search_seconds: float
    stop_reason: str
    ran_on: str
    config: dict[str, Any] = field(repr=False)
    optima: list[ListedOptimum] = field(repr=False)  # best first
    history: list[HistoryRow] = field(repr=False)  # each improvement, then the end

    def summary(self) -> dict[str, Any]:
        """The content of `result.json`."""
        summary = {part.name: getattr(self, part.name) for part in fields(self)}
        del summary["optima"], summary["history"]
        return {"format_version": FORMAT_VERSION} | summary | {"cpdag": self.cpdag._asdict()}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result's files, replacing any of the same names. `folder` may be a URI."""
        target = Folder(folder)
        for name, content in self.to_files().items():
            target.write(name, content)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        source = Folder(folder)
        return cls.from_files({name: source.read(name) for name in RESULT_FILES})

    def to_files(self) -> dict[str, bytes]:
        """`result.json` comes last, so that a folder that has it is complete."""
        optima = [optimum._asdict() for optimum in self.optima]
        history = io.StringIO()
        csv.writer(history, lineterminator="\n").writerows([HistoryRow._fields, *self.history])
        texts = (
            format_arcs(self.arcs),
            _one_key_a_line({"format_version": FORMAT_VERSION, "optima": optima}),
            history.getvalue(),
            _one_key_a_line(self.summary()),
        )
        return {name: text.encode() for name, text in zip(RESULT_FILES, texts, strict=True)}

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self:
        summary = parse_versioned(files["result.json"], "result.json", FORMAT_VERSION)
        optima = parse_versioned(files["optima.json"], "optima.json", FORMAT_VERSION)
        try:
            _, *history = csv.reader(io.StringIO(files["history.csv"].decode()))
            parts: dict[str, Any] = {
                "arcs": _pairs(summary["arcs"]),
                "cpdag": Cpdag(**{kind: _pairs(arcs) for kind, arcs in summary["cpdag"].items()}),
                "optima": [
                    ListedOptimum(**o | {"arcs": _pairs(o["arcs"])}) for o in optima["optima"]
                ],
                "history": [
                    HistoryRow(int(g), float(t), float(s), int(i)) for g, t, s, i in history
                ],
            }
            return cls(**summary | parts)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The result's files are damaged: {error!r}.") from None


def _pairs(arcs: list[list[Label]]) -> Arcs:
    return [(parent, child) for parent, child in arcs]


def _one_key_a_line(values: dict[str, Any]) -> str:
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in values.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
