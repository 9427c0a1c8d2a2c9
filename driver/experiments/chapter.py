"""Section 5 of Brouard, Delaplace and Cardot (2008), on INSURANCE or ALARM."""

import tomllib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

import islands
from driver.experiments.chapter_report import CURVE, GAS, METHODS, SIZES, ChapterReport
from driver.experiments.running import Key, Measures
from islands.graphs.arcs import Arc
from islands.preparation.prepare import prepared_table
from islands.runs.tasks import Task
from islands.search.findings import Findings
from islands.search.scored_tables import network_score, scored_table
from islands.settings.methods import make_settings
from islands.settings.search import ScoreSettings
from islands.tables import Names, Table


class ChapterExperiment:
    def __init__(self, name: str, samples: int | None, seed: int) -> None:
        self.name, self.seed, self._samples = name, seed, samples or 30
        published = Path(__file__).with_name("published.toml").read_text("utf-8")
        self._published = tomllib.loads(published)[name]
        self._network = islands.load(name)
        self._table = lru_cache(8)(self._draw)
        self._large = self._draw(self._published["rows"], 0)
        self._scored = scored_table(self._large, ScoreSettings())
        assert isinstance(self._network, islands.Network)
        self._arcs = self._network.arcs
        self._true = self._bic(Names(self._large.names).arcs(self._arcs, name))
        self._empty = self._bic([])

    def keys(self) -> list[Key]:
        return [(m, size, n) for n in range(self._samples) for size in SIZES for m in METHODS]

    def task(self, key: Key) -> Task:
        method, size, sample = key
        settings = make_settings({"method": method, "seed": self._seed(size, sample)})
        return Task(key, self._table(size, sample), settings)

    def measure(self, key: Key, found: Findings) -> Measures:
        bic = self._bic(found.best.arcs.tolist())
        measures = islands.compare(self._large.named(found.best.arcs), self._arcs)._asdict() | {
            "bic": bic,
            "gap": (self._true - bic) / (self._true - self._empty),
            "best_generation": found.best.generation,
            "repair_rate": found.repair_rate,
            "seconds": found.seconds,
        }
        if key[0] in GAS and key[1] == SIZES[-1]:
            measures["curve"] = [
                max(r.best_score for r in found.history if r.generation <= g) for g in CURVE
            ]
        return measures

    def files(self, measured: dict[Key, Measures]) -> dict[str, str]:
        return ChapterReport(measured, self._published).files(self.name, self._true, self._empty)

    def _bic(self, arcs: Iterable[Arc]) -> float:
        return network_score(self._scored, self._large.names, arcs)

    def _seed(self, size: int, sample: int) -> int:
        return int(np.random.SeedSequence([self.seed, size, sample]).generate_state(1)[0])

    def _draw(self, size: int, sample: int) -> Table:
        return prepared_table(self._network.sample(size, self._seed(size, sample)))
