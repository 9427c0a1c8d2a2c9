"""Section 4 of Kim, Yoo and Cho, on ASIA."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

import islands
from driver.experiments.running import Key, Measures, beside, markdown_table
from islands.drawing.charts import draw_dendrogram
from islands.evolution.species import cluster
from islands.networks.model import Model
from islands.preparation.prepare import prepared_table
from islands.runs.building import make_result
from islands.runs.plan import Run
from islands.runs.tasks import Task
from islands.search.findings import Findings
from islands.settings.methods import make_settings

DISEASES = ["tub", "lung", "bronc", "either"]
_TRAINING, _TEST, _LARGE = 900, 100, 20_000
_PAPER_BITS = 90
# From Kim et al.: the accuracy for `either`, and the information reward of their Table 2.
_PUBLISHED = {
    "Generating network": ("98%", "-2.08"),
    "Plain GA": ("98%", "-3.14 ± 0.18"),
    "Best speciated network": ("", "-3.02 ± 0.22"),
    "Ensemble, Bayesian rule": ("99%", "0.86 ± 0.24"),
    "Ensemble, mixture": ("", ""),
}


class AsiaExperiment:
    def __init__(self, name: str, samples: int | None, seed: int) -> None:
        self.name, self.seed, self._samples = name, seed, samples or 10
        self._network = islands.load(name)

    def keys(self) -> list[Key]:
        return [(sample, sharing) for sample in range(self._samples) for sharing in (False, True)]

    def task(self, key: Key) -> Task:
        settings = make_settings(
            {"method": "speciated", "seed": self._seed(key[0]), "sharing": key[1], "smoothing": 1}
        )
        return Task(key, prepared_table(self._rows(key[0])[:_TRAINING]), settings)

    def measure(self, key: Key, found: Findings) -> Measures:
        task, rows = self.task(key), self._rows(key[0])
        result = make_result(Run(task.table, task.settings), found, "")
        assert result.ensemble
        models = {"Generating network": self._network, "Plain GA": result.network}
        if key[1]:
            models = dict.fromkeys(list(_PUBLISHED)[3:], result.ensemble)
            models |= {"Best speciated network": result.network}
        ranked = sorted(found.population, key=lambda find: -find.score)
        species = cluster(ranked, len(task.table.names), None, _PAPER_BITS)
        rules: Any = {name: "bayes" if "rule" in name else "mixture" for name in models}
        figures = {name: _judge(model, rows, rules[name]) for name, model in models.items()}
        merges = species.merges.tolist()
        return {"models": figures, "merges": merges, "clusters": len(species.chosen)}

    def files(self, measured: dict[Key, Measures]) -> dict[str, str]:
        return {
            "report.md": "\n".join(self._report(measured)),
            "dendrogram-plain.svg": draw_dendrogram(measured[0, False]["merges"]),
            "dendrogram-speciated.svg": draw_dendrogram(measured[0, True]["merges"]),
        }

    def _seed(self, sample: int) -> int:
        return int(np.random.SeedSequence([self.seed, sample]).generate_state(1)[0])

    def _rows(self, sample: int) -> pd.DataFrame:
        return self._network.sample(_TRAINING + _TEST + _LARGE, self._seed(sample))

    def _report(self, measured: dict[Key, Measures]) -> Iterator[str]:
        def row(name: str, test: str) -> list[str]:
            runs = (run["models"] for run in measured.values() if name in run["models"])
            figures = np.array([models[name][test] for models in runs])
            *accuracies, reward = figures.mean(axis=0)
            cells = [f"{accuracy:.1%}" for accuracy in accuracies]
            cells.append(f"{reward:.2f} ± {figures[:, -1].std():.2f}")
            theirs = ["", "", "", *(_PUBLISHED[name] if test == "small" else ("", ""))]
            return [name, *map(beside, cells, theirs)]

        yield f"# ASIA: means of {self._samples} seeds, with the paper's figures in brackets\n"
        yield "Accuracy is with all four diseases hidden. The information reward is for `bronc`,"
        yield "with `dysp` hidden too, per 100 rows.\n"
        for test, count in (("small", _TEST), ("large", _LARGE)):
            yield f"## On {count:,} test rows"
            header = ["", *(f"`{name}`" for name in DISEASES), "Reward"]
            yield from markdown_table(header, (row(name, test) for name in _PUBLISHED))
        yield "## The last population"
        rows = []
        for name, sharing in (("Plain GA", False), ("Speciated", True)):
            own = [measures for key, measures in measured.items() if key[1] == sharing]
            heights = np.array([measures["merges"] for measures in own])[:, :, 2]
            clusters = np.mean([measures["clusters"] for measures in own])
            distinct, last = (heights > 0).sum(axis=1).mean() + 1, heights.max(axis=1).mean()
            rows.append(
                [name, f"{distinct:.1f}", f"{last:.0f}", f"{clusters:.1f}" + " (5)" * sharing]
            )
        header = ["", "Distinct networks", "Last merge, in bits", f"Clusters at {_PAPER_BITS} bits"]
        yield from markdown_table(header, rows)
        yield "![The plain GA](dendrogram-plain.svg)\n"
        yield "![With fitness sharing](dendrogram-speciated.svg)\n"


def _judge(
    model: Model, rows: pd.DataFrame, rule: Literal["mixture", "bayes"]
) -> dict[str, list[float]]:
    """On each test set: the accuracy for each disease, and then the reward."""
    tests = {"small": rows[_TRAINING : _TRAINING + _TEST], "large": rows[_TRAINING + _TEST :]}
    figures: dict[str, list[float]] = {name: [] for name in tests}
    each_alone = [(name, list(DISEASES)) for name in DISEASES]
    for target, hidden in (*each_alone, ("bronc", [*DISEASES, "dysp"])):
        blanks: dict[str, Any] = dict.fromkeys(set(hidden) - {target})
        if rule == "bayes" and isinstance(model, islands.Ensemble):
            model = model.with_rule(rows[:_TRAINING], target, hidden)
        for name, test in tests.items():
            found = model.evaluate(test.assign(**blanks), target, rule=rule)
            reward = found["information_reward"] * _TEST / len(test)
            figures[name].append(reward if "dysp" in hidden else found["accuracy"])
    return figures
