"""Section 5 of Brouard, Delaplace and Cardot (2008), on INSURANCE or ALARM."""

import itertools
import tomllib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import mannwhitneyu

import islands
from driver.experiments.running import Key, Record, markdown_table
from islands.config import Scoring, make_settings
from islands.drawing.charts import draw_scores
from islands.evolution.findings import Findings
from islands.given import Rescorer
from islands.learning.places import Task
from islands.tables.columns import Names
from islands.tables.reading import read_table
from islands.tables.table import Table
from islands.tables.writing import format_rows

SIZES = (250, 500, 1000, 2000)
GAS = ("ga", "ga-sn", "ga-hn", "ga-am")
THEIRS = (*GAS, "gs", "ges", "k2-t", "k2-r", "mwst")
METHODS = (*THEIRS, "pc", "memetic")
_DIFFERENCES = ("distance", "added", "reversed", "missing")
_MEASURES = (
    "bic",
    "gap",
    *_DIFFERENCES,
    "cpdag_distance",
    "best_generation",
    "repair_rate",
    "seconds",
)
_CURVE = range(0, 1001, 10)  # generations
Records = dict[Key, Record]


class ChapterExperiment:
    def __init__(self, name: str, samples: int | None, seed: int) -> None:
        self.name, self.seed, self._samples = name, seed, samples or 30
        self._published = tomllib.loads(
            Path(__file__).with_name("published.toml").read_text("utf-8")
        )[name]
        self._network = islands.load(name)
        self._table = lru_cache(8)(self._draw)
        self._large = self._draw(self._published["rows"], 0)
        self._rescorer = Rescorer(self._large, Scoring())
        assert isinstance(self._network, islands.Network)
        self._arcs = self._network.arcs
        self._true = self._rescorer.score(Names(self._large.names).arcs(self._arcs, name))
        self._empty = self._rescorer.score([])

    def keys(self) -> list[Key]:
        return [
            (m, size, sample) for sample in range(self._samples) for size in SIZES for m in METHODS
        ]

    def task(self, key: Key) -> Task:
        method, size, sample = key
        return Task(
            key,
            self._table(size, sample),
            make_settings({"method": method, "seed": self._seed(size, sample)}),
        )

    def measure(self, key: Key, found: Findings) -> Record:
        bic = self._rescorer.score(found.best.arcs.tolist())
        record = islands.compare(self._large.named(found.best.arcs), self._arcs)._asdict() | {
            "bic": bic,
            "gap": (self._true - bic) / (self._true - self._empty),
            "best_generation": found.best.generation,
            "repair_rate": found.repair_rate,
            "seconds": found.seconds,
        }
        if key[0] in GAS and key[1] == SIZES[-1]:
            record["curve"] = [
                max(r.best_score for r in found.history if r.generation <= g) for g in _CURVE
            ]
        return record

    def files(self, records: Records) -> dict[str, str]:
        curves = {
            m: self._values(records, m, SIZES[-1], "curve").mean(axis=0).tolist() for m in GAS
        }
        means = (
            (m, size, *(self._values(records, m, size, name).mean().item() for name in _MEASURES))
            for m, size in itertools.product(METHODS, SIZES)
        )
        return {
            "report.md": "\n".join(self._report(records)),
            "means.csv": format_rows(("method", "rows", *_MEASURES), means),
            "fig6.csv": format_rows(
                ("generation", *GAS), zip(_CURVE, *curves.values(), strict=True)
            ),
            "fig6.svg": draw_scores(
                {m: list(zip(_CURVE, c, strict=True)) for m, c in curves.items()}, "generation"
            ),
        }

    def _seed(self, size: int, sample: int) -> int:
        return int(np.random.SeedSequence([self.seed, size, sample]).generate_state(1)[0])

    def _draw(self, size: int, sample: int) -> Table:
        return read_table(self._network.sample(size, self._seed(size, sample)))

    def _values(self, records: Records, method: str, size: int, name: str) -> Any:
        return np.array([records[method, size, sample][name] for sample in range(self._samples)])

    def _report(self, records: Records) -> Iterator[str]:
        published = self._published

        def table(
            title: str,
            methods: tuple[str, ...],
            ours: Callable[..., str],
            theirs: Callable[..., Any],
        ) -> Iterator[str]:
            def cell(method: str, place: int) -> str:
                own = ours(lambda name, m=method: self._values(records, m, SIZES[place], name))
                return f"{own} ({other})" if (other := theirs(method, place)) else own

            yield f"## {title}"
            rows = (
                [f"`{method}`", *(cell(method, i) for i in range(len(SIZES)))] for method in methods
            )
            yield from markdown_table(["Rows", *SIZES], rows)

        def lookup(section: str) -> Callable[[str, int], Any]:
            return lambda method, place: published.get(section, {}).get(method, [None] * 4)[place]

        def bic(values: Callable[..., Any]) -> str:
            own, best = (
                values("bic") / 10,
                max((values("bic", m) / 10 for m in THEIRS), key=np.mean),
            )
            mark = "†" if own.mean() < best.mean() else "*"
            return f"{own.mean():,.0f} ± {_deviation(own):,.0f}{mark * int(mannwhitneyu(own, best).pvalue < 0.05)}"

        def their_gap(method: str, place: int) -> str:
            text, true, empty = lookup("bic")(method, place), published["true"], published["empty"]
            return (
                text and f"{(true - float(text.split()[0].replace(',', ''))) / (true - empty):.1%}"
            )

        def mean(name: str, shape: str) -> Callable[..., str]:
            return lambda values: format(values(name).mean(), shape)

        yield f"# {self.name.upper()}: means of {self._samples} samples, with the chapter's figures in brackets\n"
        yield (
            f"BIC is on a separate sample of {published['rows']:,} rows, divided by 10. The generating network "
            f"scores {self._true / 10:,.0f} ({published['true']:,}), and the empty one {self._empty / 10:,.0f} "
            f"({published['empty']:,}). † is worse, and * better, than the best of the chapter's nine methods, "
            "by Mann-Whitney's test at 5%.\n"
        )
        yield from table("BIC", METHODS, bic, lookup("bic"))
        yield from table(
            "The share of the gap left, from the empty network to the generating one",
            METHODS,
            mean("gap", ".1%"),
            their_gap,
        )
        yield from table(
            "Structural differences: D, added, reversed, missing",
            METHODS,
            lambda values: ", ".join(f"{values(name).mean():.1f}" for name in _DIFFERENCES),
            lookup("differences"),
        )
        yield from table("CPDAG distance", METHODS, mean("cpdag_distance", ".1f"), lookup("none"))
        yield from table(
            "Generations to the best network",
            GAS,
            mean("best_generation", ".0f"),
            lookup("generations"),
        )
        yield from table(
            "Offspring repaired", GAS, mean("repair_rate", ".0%"), lambda *_: published["repaired"]
        )
        yield from table("Seconds, on one core", METHODS, mean("seconds", ".3f"), lookup("seconds"))
        yield "## Fig. 6\n\nThe best training score by generation, at 2,000 rows. The chapter gives no values for its own.\n"
        yield "![Fig. 6](fig6.svg)\n"


def _deviation(values: Any) -> float:
    return values.std(ddof=1) if len(values) > 1 else 0.0
