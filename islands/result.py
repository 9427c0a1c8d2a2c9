"""What a search returns, and the files that hold it."""

import csv
import io
import os
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from islands.errors import InputError
from islands.networks.ensemble import Ensemble
from islands.networks.formats import native
from islands.networks.network import Network
from islands.progress import HistoryRow
from islands.storage import Folder, format_versioned, parse_versioned
from islands.tables.columns import Label, Note
from islands.tables.writing import format_rows

FORMAT_VERSION = 1
REPORT = "report.html"
RESULT_FILES = (
    *("arcs.csv", "network.json", "optima.json", "history.csv", "trace.csv", "ensemble.json"),
    *("strengths.csv", "consensus.csv", "consensus.json", "result.json"),
)
_IN_OTHER_FILES = ("optima", "history", "trace", "network", "ensemble")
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


class ArcStrength(NamedTuple):
    parent: Label
    child: Label
    strength: float  # the share of the resamples that join the two
    direction: float  # of those, the share that point this way; at least a half


class Confidence(NamedTuple):
    resamples: int
    threshold: float
    strengths: list[ArcStrength]  # strongest first
    dropped: Arcs  # strong enough for the consensus, but at odds with stronger arcs
    consensus: Network


@dataclass(frozen=True)
class Result:
    method: str
    seed: int
    score: float
    variables: list[Label] = field(repr=False)
    rows: int = field(repr=False)
    arcs: Arcs = field(repr=False)
    cpdag: Cpdag = field(repr=False)
    generations: int
    best_generation: int = field(repr=False)
    repair_rate: float = field(repr=False)  # the share of a GA's offspring that had a cycle
    search_seconds: float
    stop_reason: str
    ran_on: str
    data: str | None = field(repr=False)  # the file, if it was one
    config: dict[str, Any] = field(repr=False)
    notes: list[Note] = field(repr=False)  # what was done to the data, and what to look out for
    optima: list[ListedOptimum] = field(repr=False)  # best first
    history: list[HistoryRow] = field(repr=False)  # each improvement, then the end
    trace: list[HistoryRow] = field(repr=False)  # every island's best, now and then
    network: Network = field(repr=False)
    ensemble: Ensemble | None = field(repr=False)
    confidence: Confidence | None = field(repr=False)  # of a bootstrap

    def summary(self) -> dict[str, Any]:
        """The content of `result.json`."""
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in _IN_OTHER_FILES}
        own |= {"cpdag": self.cpdag._asdict(), "notes": [note._asdict() for note in self.notes]}
        if self.confidence:
            own["confidence"] = self.confidence._asdict() | {
                "consensus": self.confidence.consensus.arcs
            }
        return {"format_version": FORMAT_VERSION} | own

    def report(self) -> str:
        """A self-contained HTML page."""
        from islands.drawing.report import render_report

        return render_report(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result's files, in place of any other result's. `folder` may be a URI."""
        target, files = Folder(folder), self.to_files()
        for name in set(RESULT_FILES).intersection(target.names()) - files.keys():
            target.delete(name)
        for name, content in files.items():
            target.write(name, content)
        target.write(REPORT, self.report().encode())

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        if (files := read_result_files(Folder(folder))) is None:
            raise InputError(f"{folder} holds no result.")
        return cls.from_files(files)

    def to_files(self) -> dict[str, bytes]:
        """`result.json` comes last, so that a folder that has it is complete."""
        optima = [optimum._asdict() for optimum in self.optima]
        texts = {
            "arcs.csv": format_rows(("from", "to"), self.arcs),
            "network.json": native.write(self.network),
            "optima.json": format_versioned({"optima": optima}, FORMAT_VERSION),
            "history.csv": format_rows(HistoryRow._fields, self.history),
            "trace.csv": format_rows(HistoryRow._fields, self.trace),
        }
        if self.ensemble:
            texts["ensemble.json"] = native.write(self.ensemble)
        if sure := self.confidence:
            texts["strengths.csv"] = format_rows(
                ("from", "to", "strength", "direction"), sure.strengths
            )
            texts["consensus.csv"] = format_rows(("from", "to"), sure.consensus.arcs)
            texts["consensus.json"] = native.write(sure.consensus)
        texts["result.json"] = format_versioned(self.summary(), FORMAT_VERSION)
        return {name: text.encode() for name, text in texts.items()}

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self:
        try:
            summary = parse_versioned(files["result.json"], "result.json", FORMAT_VERSION)
            optima = parse_versioned(files["optima.json"], "optima.json", FORMAT_VERSION)["optima"]
            parts: dict[str, Any] = {
                "arcs": _pairs(summary["arcs"]),
                "cpdag": Cpdag(**{kind: _pairs(arcs) for kind, arcs in summary["cpdag"].items()}),
                "notes": [Note(**note) for note in summary["notes"]],
                "optima": [ListedOptimum(**o | {"arcs": _pairs(o["arcs"])}) for o in optima],
                "history": _history(files["history.csv"]),
                "trace": _history(files["trace.csv"]),
                "network": native.read(files["network.json"]),
                "ensemble": native.read(files["ensemble.json"])
                if "ensemble.json" in files
                else None,
            }
            if sure := summary["confidence"]:
                sure["strengths"] = [ArcStrength(*row) for row in sure["strengths"]]
                sure |= {
                    "dropped": _pairs(sure["dropped"]),
                    "consensus": native.read(files["consensus.json"]),
                }
                parts["confidence"] = Confidence(**sure)
            return cls(**summary | parts)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The result's files are damaged or incomplete: {error!r}.") from None

    def _repr_html_(self) -> str:
        from islands.drawing.report import render_summary

        return render_summary(self)


def read_result_files(folder: Folder) -> dict[str, bytes] | None:
    present = [name for name in folder.names() if name in RESULT_FILES]
    return {name: folder.read(name) for name in present} if "result.json" in present else None


def _pairs(arcs: list[list[Label]]) -> Arcs:
    return [(parent, child) for parent, child in arcs]


def _history(content: bytes) -> list[HistoryRow]:
    _, *rows = csv.reader(io.StringIO(content.decode()))
    return [HistoryRow(int(g), float(t), float(s), int(i)) for g, t, s, i in rows]
