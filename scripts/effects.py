"""Effects on simulated and real studies, and the errors of `check`. DATA has a folder `real`."""

import logging
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

import islands
from scripts.measuring import Rows, run_parts
from scripts.synthetic import (
    SHAPES,
    STUDIES,
    Sample,
    known_effects,
    published_network,
    shaped_sample,
    simulated_study,
)

_REPEATS = 200
_REAL = {
    "nhefs": ("qsmk", "wt82_71"),
    "nsw": ("treat", "re78"),
    "lalonde": ("treat", "re78"),
}


def simulated(_data: Path) -> Rows:
    """Given tiers. The width is a multiple of that of least squares on the true confounders."""
    for name in STUDIES:
        for rows in 200, 5000:
            found, widths = [], []
            for seed in range(_REPEATS):
                frame, tiers, truth = simulated_study(name, rows, seed)
                result = _learn(frame, tiers=tiers, method="mwst")
                found.append(islands.effect(result, "x", 0, 1, "y")[:3])
                design = np.column_stack([frame[["x", "a", "b", "c"]], np.ones(rows)])
                squares = np.linalg.lstsq(design, frame.y)[1][0] / (rows - 5)
                widths.append(2 * 1.645 * np.sqrt(squares * np.linalg.inv(design.T @ design)[0, 0]))
            effects, lows, highs = np.transpose(found)
            yield (
                f"{name}, {rows:,} rows",
                f"{effects.mean():.3f} ± {scipy.stats.sem(effects):.3f} for {truth:.3f}; "
                f"covers {np.mean((lows <= truth) & (truth <= highs)):.0%}; "
                f"width {np.mean(highs - lows) / np.mean(widths):.2f}",
            )


def without_tiers(_data: Path) -> Rows:
    """On 20 networks. The width is the median multiple of that with the true order as tiers."""
    for variables, rows in product((10, 40), (300, 3000)):
        found = []
        for seed in range(20):
            frame, questions = known_effects(variables, rows, seed)
            results = _learn(frame), _learn(frame, tiers=[[name] for name in frame])
            for cause, target, truth in questions:
                own, told = (islands.effect(each, cause, 0, 1, target) for each in results)
                found.append(
                    (own.identified, own.low <= truth <= own.high, _width(own) / _width(told))
                )
        identified, covers, widths = np.transpose(found)
        yield (
            f"{variables} variables, {rows:,} rows",
            f"covers {covers.mean():.0%} of {len(found)}, and "
            f"{np.average(covers, weights=identified):.0%} of the {identified.sum():.0f} that are "
            f"identified; width {np.median(widths):.1f}",
        )


def _width(found: Any) -> float:
    return float(found.high - found.low)


def real(data: Path) -> Rows:
    def measured(frame: pd.DataFrame, cause: str, target: str) -> Any:
        tiers = [list(frame.columns.drop([cause, target])), [cause], [target]]
        return islands.effect(_learn(frame, tiers=tiers), cause, *sorted({*frame[cause]}), target)

    for name, question in _REAL.items():
        found = measured(pd.read_csv(data / f"real/{name}.csv.gz"), *question)
        yield name, f"{found.effect:.4g} ({found.low:.4g} to {found.high:.4g}); {found.overlap}"
    frame = pd.read_csv(data / "real/nhefs.csv.gz")
    some = [measured(frame.sample(200, random_state=s), *_REAL["nhefs"]).effect for s in range(40)]
    yield "nhefs, the mean of 40 samples of 200 rows", f"{np.mean(some):.2f}"


def checks(_data: Path) -> Rows:
    """With the true graph, and with one of its arcs taken out."""
    for rows in 500, 5000:
        for shape in SHAPES:
            samples = [shaped_sample(shape, 12, rows, seed) for seed in range(20)]
            yield f"{shape}, {rows:,} rows", _checked(samples)
        for name in "child", "insurance", "alarm", "hailfinder":
            network = published_network(name)
            frames = (network.sample(rows, seed).astype(str) for seed in range(20))
            yield f"{name}, {rows:,} rows", _checked([Sample(f, network.arcs) for f in frames])


def _checked(samples: list[Sample]) -> str:
    alarms = named = 0
    for place, (frame, arcs) in enumerate(samples):
        alarms += bool(islands.check(arcs, data=frame).rejected)
        gone = arcs[place % len(arcs)]
        rejected = islands.check([arc for arc in arcs if arc != gone], data=frame).rejected
        named += {*gone} in [{*each[:2]} for each in rejected]
    return f"{alarms} false alarms in {len(samples)}; names {named}"


def _learn(frame: pd.DataFrame, **settings: Any) -> islands.Result:
    return islands.learn(frame, address="none", progress=False, **settings)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, simulated, without_tiers, real, checks)
