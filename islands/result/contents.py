"""What a result holds. Its files and its report are both made from this."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from islands.graphs.arcs import NamedArc
from islands.networks.ensemble import Ensemble
from islands.networks.network import Network
from islands.search.progress import HistoryRow
from islands.tables.columns import Label, Note

FORMAT_VERSION = 1
_IN_OTHER_FILES = ("optima", "history", "trace", "network", "ensemble")


class Cpdag(NamedTuple):
    """An equivalence class: the arcs that all its DAGs share, and the edges that may turn."""

    directed: list[NamedArc]
    undirected: list[NamedArc]


class ListedOptimum(NamedTuple):
    score: float
    generation: int
    island: int
    arcs: list[NamedArc]  # one DAG of the class


class ArcStrength(NamedTuple):
    parent: Label
    child: Label
    strength: float  # the share of the resamples that join the two
    direction: float  # of those, the share that point this way; at least a half


class Confidence(NamedTuple):
    resamples: int
    threshold: float
    strengths: list[ArcStrength]  # strongest first
    dropped: list[NamedArc]  # strong enough for the consensus, but at odds with stronger arcs
    consensus: Network


@dataclass(frozen=True)
class Contents:
    method: str
    seed: int
    score: float
    variables: list[Label] = field(repr=False)
    rows: int = field(repr=False)
    arcs: list[NamedArc] = field(repr=False)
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
