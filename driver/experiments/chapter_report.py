"""Tables 2 to 7 and Fig. 6 of Brouard et al., with our figures beside theirs."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.stats import mannwhitneyu

from driver.experiments.running import Key, Measures, beside, markdown_table
from islands.drawing.charts import draw_scores
from islands.tables.writing import format_rows

SIZES = (250, 500, 1000, 2000)
GAS = ("ga", "ga-sn", "ga-hn", "ga-am")
THEIRS = (*GAS, "gs", "ges", "k2-t", "k2-r", "mwst")
METHODS = (*THEIRS, "pc", "memetic")
CURVE = range(0, 1001, 10)  # generations
_DIFFERENCES = ("distance", "added", "reversed", "missing")
_OF_THE_SEARCH = "best_generation", "repair_rate", "seconds"
_MEASURES = "bic", "gap", *_DIFFERENCES, "cpdag_distance", *_OF_THE_SEARCH
_INTRODUCTION = """\
# {name}: means of {samples} samples, with the figures of Brouard et al. in brackets

BIC is on a separate sample of {rows:,} rows, divided by 10. The generating network scores
{our_true:,.0f} ({true:,}), and the empty one {our_empty:,.0f} ({empty:,}).
† is worse, and * better, than the best of the paper's nine methods, by Mann-Whitney's test at 5%.
"""
_FIGURE = """\
## Fig. 6

The best training score by generation, at 2,000 rows. We have no values for the paper's curves.

![Fig. 6](fig6.svg)
"""
Cell = Callable[[str, int], Any]  # from a method and a number of rows


class ChapterReport:
    def __init__(self, measured: dict[Key, Measures], published: dict[str, Any]) -> None:
        self._measured, self._published = measured, published
        self._samples = len(measured) // len(SIZES) // len(METHODS)

    def files(self, name: str, true: float, empty: float) -> dict[str, str]:
        """`true` and `empty` are our scores of the generating network and of the empty one."""
        own: dict[str, Any] = {"name": name.upper(), "samples": self._samples}
        own |= {"our_true": true / 10, "our_empty": empty / 10}
        curves = {m: self._values(m, SIZES[-1], "curve").mean(axis=0).tolist() for m in GAS}
        lines = {method: list(zip(CURVE, curve, strict=True)) for method, curve in curves.items()}
        means = (
            (method, size, *(self._values(method, size, each).mean().item() for each in _MEASURES))
            for method, size in itertools.product(METHODS, SIZES)
        )
        opening = _INTRODUCTION.format(**own, **self._published)
        points = zip(CURVE, *curves.values(), strict=True)
        return {
            "report.md": "\n".join([opening, *self._tables(), _FIGURE]),
            "means.csv": format_rows(("method", "rows", *_MEASURES), means),
            "fig6.csv": format_rows(("generation", *GAS), points),
            "fig6.svg": draw_scores(lines, "generation"),
        }

    def _tables(self) -> Iterator[str]:
        means, theirs = self._means, self._theirs
        gap = "The gap left, from the empty network to the true one"
        differences, generations = means(".1f", *_DIFFERENCES), means(".0f", "best_generation")
        repaired = self._published["repaired"]
        tables: list[tuple[str, tuple[str, ...], Cell, Cell]] = [
            ("BIC", METHODS, self._bic, theirs("bic")),
            (gap, METHODS, means(".1%", "gap"), self._their_gap),
            ("D, added, reversed, missing", METHODS, differences, theirs("differences")),
            ("CPDAG distance", METHODS, means(".1f", "cpdag_distance"), lambda *_: None),
            ("Generations to the best network", GAS, generations, theirs("generations")),
            ("Offspring repaired", GAS, means(".0%", "repair_rate"), lambda *_: repaired),
            ("Seconds, on one core", METHODS, means(".3f", "seconds"), theirs("seconds")),
        ]
        for title, methods, ours, published in tables:
            yield f"## {title}"
            rows = (
                [f"`{m}`", *(beside(ours(m, n), published(m, n)) for n in SIZES)] for m in methods
            )
            yield from markdown_table(["Rows", *SIZES], rows)

    def _values(self, method: str, size: int, name: str) -> Any:
        return np.array([self._measured[method, size, i][name] for i in range(self._samples)])

    def _means(self, shape: str, *names: str) -> Cell:
        return lambda m, n: ", ".join(format(self._values(m, n, x).mean(), shape) for x in names)

    def _theirs(self, section: str) -> Cell:
        table = self._published.get(section, {})
        return lambda method, size: table[method][SIZES.index(size)] if method in table else None

    def _bic(self, method: str, size: int) -> str:
        own = self._values(method, size, "bic") / 10
        best = max((self._values(other, size, "bic") / 10 for other in THEIRS), key=np.mean)
        mark = "†" if own.mean() < best.mean() else "*"
        differs = mannwhitneyu(own, best).pvalue < 0.05
        return f"{own.mean():,.0f} ± {own.std(ddof=len(own) > 1):,.0f}{mark if differs else ''}"

    def _their_gap(self, method: str, size: int) -> str | None:
        text = self._theirs("bic")(method, size)
        true, empty = self._published["true"], self._published["empty"]
        return text and f"{(true - float(text.split()[0].replace(',', ''))) / (true - empty):.1%}"
