"""The files of a result folder."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from islands.errors import InputError
from islands.graphs.arcs import NamedArc
from islands.networks.formats import native
from islands.networks.loading import read_native
from islands.networks.network import Network
from islands.networks.pag import Pag, pag_as_csv
from islands.result.contents import (
    FORMAT_VERSION,
    ArcStrength,
    Confidence,
    Contents,
    Cpdag,
    ListedOptimum,
    Tally,
)
from islands.result.repeating import OPENING, SETTINGS_FILE, repeat_file
from islands.search.progress import HistoryRow
from islands.storage.folder import Folder
from islands.storage.migrations import network_of_result
from islands.storage.outputs import Kind
from islands.storage.replacement import Replacement, read_files, replace_files, unfinished_plan
from islands.storage.versions import format_versioned, parse_versioned
from islands.tables import Label, Note
from islands.tables.handling import handling_from
from islands.tables.writing import IN_A_RESULT, format_rows

SUMMARY, REPORT = "result.json", "report.html"
RESULT_FILES = (
    *(SUMMARY, REPORT, "arcs.csv", "network.json", "optima.json", "history.csv", "trace.csv"),
    *("ensemble.json", "strengths.csv", "consensus.csv", "consensus.json", "bootstrap.json"),
    *("tallies.json", "resamples.json", "pag.csv", SETTINGS_FILE),
)
_OPENINGS = {
    ".json": re.compile(rb'\{\s*"format_version"'),
    ".toml": re.compile(re.escape(OPENING.encode())),
    ".csv": IN_A_RESULT,
    ".html": re.compile(rb"(?s).*bn-islands"),
}
A_REPORT = Kind("a report", _OPENINGS[".html"].match)
_ENSEMBLES = "ensemble", "bootstrap"
Files = Mapping[str, bytes]


def write_result_files(folder: Folder, files: Files, besides: Replacement | None = None) -> None:
    """Replace any result in the folder, as one change together with `besides`.

    `result.json` goes first and comes last, so while it is there, so are all its fellows.
    """
    deletions, moves = besides or Replacement([], {})
    in_order = {name: files[name] for name in reversed(RESULT_FILES) if name in files}
    replace_files(folder, in_order, Replacement([*RESULT_FILES, *deletions], moves))


def refuse_other_files(folder: Folder) -> None:
    """A result replaces every file that has one of its names, so none may be the user's own."""
    present = [name for name in folder.names() if name in RESULT_FILES]
    for name in () if not present or unfinished_plan(folder) else present:
        content = folder.read(name)
        if content and not (SUMMARY in present and _OPENINGS[Path(name).suffix].match(content)):
            raise InputError(
                f"{name} in {folder} is no part of a result, and one would replace it. "
                "Choose another folder, or move that file away."
            )


def read_result_files(folder: Folder) -> dict[str, bytes] | None:
    files = read_files(folder, RESULT_FILES)
    return files if SUMMARY in files else None


def read_summary(files: Files) -> dict[str, Any]:
    return parse_versioned(files[SUMMARY], SUMMARY, FORMAT_VERSION)


def format_files(result: Contents) -> dict[str, bytes]:
    """Every file but the report, by name."""
    optima = [optimum._asdict() for optimum in result.optima]
    texts = {
        SUMMARY: format_versioned(result.summary(), FORMAT_VERSION, indent=2),
        "arcs.csv": format_rows(("from", "to"), result.arcs),
        SETTINGS_FILE: repeat_file(result),
        "network.json": native.write(result.network.to_dict()),
        "optima.json": format_versioned({"optima": optima}, FORMAT_VERSION),
        "history.csv": format_rows(HistoryRow._fields, result.history),
        "trace.csv": format_rows(HistoryRow._fields, result.trace),
    }
    if result.tallies:
        tallies = [tally._asdict() for tally in result.tallies]
        texts["tallies.json"] = format_versioned({"tallies": tallies}, FORMAT_VERSION)
    if result.resampled_arcs:
        texts["resamples.json"] = _resamples_as_json(result.resampled_arcs)
    if result.pag:
        texts["pag.csv"] = pag_as_csv(result.pag)
    for name in _ENSEMBLES:
        if ensemble := getattr(result, name):
            texts[f"{name}.json"] = native.write(ensemble.to_dict())
    if sure := result.confidence:
        texts["strengths.csv"] = _strengths_as_csv(sure)
        texts["consensus.csv"] = format_rows(("from", "to"), sure.consensus.arcs)
        texts["consensus.json"] = native.write(sure.consensus.to_dict())
    return {name: text.encode() for name, text in texts.items()}


def _strengths_as_csv(sure: Confidence) -> str:
    header = "from", "to", "strength", "direction"
    if not sure.verdicts:
        return format_rows(header, sure.strengths)
    rows = ((*own, verdict) for own, verdict in zip(sure.strengths, sure.verdicts, strict=True))
    return format_rows((*header, "verdict"), rows)


def _resamples_as_json(resamples: list[list[NamedArc]]) -> str:
    """Each arc is named once, and a resample lists the places of its own."""
    places: dict[NamedArc, int] = {}
    own = [[places.setdefault(arc, len(places)) for arc in arcs] for arcs in resamples]
    return format_versioned({"arcs": list(places), "resamples": own}, FORMAT_VERSION)


def parse_files(files: Files) -> dict[str, Any]:
    """The fields of `Contents`, by name. Damage raises a KeyError, TypeError or ValueError."""
    summary = read_summary(files)
    optima = parse_versioned(files["optima.json"], "optima.json", FORMAT_VERSION)["optima"]
    parts: dict[str, Any] = {
        "arcs": _pairs(summary["arcs"]),
        "cpdag": Cpdag(**{kind: _pairs(arcs) for kind, arcs in summary["cpdag"].items()}),
        "notes": [Note(**note) for note in summary["notes"]],
        "optima": [ListedOptimum(**o | {"arcs": _pairs(o["arcs"])}) for o in optima],
        "history": _history(files["history.csv"]),
        "trace": _history(files["trace.csv"]),
        "network": _network(files["network.json"], summary, summary["cpdag"]["undirected"]),
    }
    for name in _ENSEMBLES:
        parts[name] = read_native(files[f"{name}.json"]) if f"{name}.json" in files else None
    if "tallies.json" in files:
        stored = parse_versioned(files["tallies.json"], "tallies.json", FORMAT_VERSION)
        parts["tallies"] = [Tally(**tally) for tally in stored["tallies"]]
    if "resamples.json" in files:
        stored = parse_versioned(files["resamples.json"], "resamples.json", FORMAT_VERSION)
        arcs = dict(enumerate(_pairs(stored["arcs"])))
        parts["resampled_arcs"] = [[arcs[place] for place in own] for own in stored["resamples"]]
    if handling := summary.get("handling"):
        parts["handling"] = handling_from(handling)
    if pag := summary.get("pag"):
        parts["pag"] = Pag(**pag)
    if sure := summary["confidence"]:
        sure["strengths"] = [ArcStrength(*row) for row in sure["strengths"]]
        sure["dropped"] = _pairs(sure["dropped"])
        sure["consensus"] = _network(files["consensus.json"], summary)
        parts["confidence"] = Confidence(**sure)
    return summary | parts


def _network(content: bytes, summary: dict[str, Any], undirected: Any = None) -> Network:
    strengths = (summary["confidence"] or {}).get("strengths")
    fields = network_of_result(native.read(content), undirected, strengths)
    return Network(native.distribution_in(fields))


def _pairs(arcs: list[list[Label]]) -> list[NamedArc]:
    return [(parent, child) for parent, child in arcs]


def _history(content: bytes) -> list[HistoryRow]:
    _, *rows = csv.reader(io.StringIO(content.decode()))
    return [HistoryRow(int(g), float(t), float(s), int(i)) for g, t, s, i in rows]
