"""Rows that depend on each other: false arcs, dynamic networks beside PCMCI+, and forecasts."""

import json
import logging
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import islands
from scripts.measuring import Rows, learn_command, run_parts, saved
from scripts.synthetic_series import UNRELATED, alike_sample, dynamic_sample

_SETTINGS = (10, 1000, 0.6), (30, 1000, 0.95), (30, 200, 0.8), (100, 1000, 0.6)
_SEEDS, _AHEAD = 5, 5
_PLAIN = "--aim=structure", "--time=t"
_COMPARED = "{:.0f} links; errors {:.1f} / {:.1f}; call {:.2f} / {:.1f} s; whole {:.1f} / {:.1f} s"
_PCMCI = """
import json, sys, time, pandas
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI
frame = pandas.read_csv(sys.argv[1]).drop(columns="t")
frame = frame.replace({"c": "-1", "a": "0", "b": "1"}).astype(float)
began = time.perf_counter()
found = PCMCI(DataFrame(frame.to_numpy()), ParCorr()).run_pcmciplus(tau_max=2, pc_alpha=0.01)
print(json.dumps([found["graph"].tolist(), time.perf_counter() - began]))
"""


def alike(_data: Path) -> Rows:
    """With no flags, on five unrelated columns, and then with two real arcs among them."""
    true = {frozenset(("v0", "v1")), frozenset(("v1", "v2"))}
    for kind in UNRELATED:
        false = sum(len(_learn(alike_sample(kind, seed)).arcs) for seed in range(30))
        linked = (_learn(alike_sample(kind, seed, 0.5)).arcs for seed in range(10))
        found = sum(len(true.intersection(map(frozenset, arcs))) for arcs in linked)
        yield kind, f"{false} false arcs in 30 tables; finds {found} of 20 real ones"


def sorting(data: Path) -> Rows:
    """Each narrow table is sorted by five of its columns in turn, and searched briefly."""
    for path in sorted([*data.glob("*.csv.gz"), *data.glob("continuous/*.csv.gz")]):
        if len((frame := pd.read_csv(path)).columns) <= 60 and ".test" not in path.name:
            usual = _learn(frame.sample(frac=1, random_state=0), generations=20).arcs
            keys = frame.columns[:: len(frame.columns) // 5][:5]
            same = sum(_learn(frame.sort_values(key), generations=20).arcs == usual for key in keys)
            yield path.name, f"{same} of {len(keys)} are as shuffled"


def peer(_data: Path) -> Rows:
    """Times are of the call in a warm Python, and then of the whole command, from the file."""
    others = [(10, 1000, 0.6, kind) for kind in ("curved", "labels")]
    for series, steps, memory, kind in (*((*each, "straight") for each in _SETTINGS), *others):
        figures = []
        for seed in range(_SEEDS):
            frame, arcs = dynamic_sample(series, steps, memory, seed, kind=kind)
            with saved(frame) as path:
                ours, (theirs, call, whole) = learn_command(path, *_PLAIN, "--lags=2"), _pcmci(path)
            _learn(frame[:100], time="t", lags=2, generations=1)  # loads the kernels
            began = time.perf_counter()
            _learn(frame, time="t", lags=2)
            own = time.perf_counter() - began
            links = _pcmci_links(theirs, frame.columns)
            errors = _errors(_links(ours.result), arcs), _errors(links, arcs)
            figures.append((len(arcs), *errors, own, call, ours.seconds, whole))
        yield (
            f"{series} series, {steps:,} steps, memory {memory}, {kind}",
            _COMPARED.format(*np.mean(figures, axis=0)),
        )


def wide(_data: Path) -> Rows:
    frame, arcs = dynamic_sample(1000, 1000)
    with saved(frame) as path:
        result, seconds, peak, _ = learn_command(path, *_PLAIN, "--lags=2")
    errors = f"{_errors(_links(result), arcs)} errors in {len(arcs):,} links"
    yield "1,000 series, 1,000 steps", f"{seconds:.0f} s, {peak:,.0f} MiB, {errors}"


def depths(_data: Path) -> Rows:
    for setting in _SETTINGS[:3]:
        right = 0
        for lags, seed in np.ndindex(4, 10):
            seen = islands.inspect(dynamic_sample(*setting, seed, lags=lags + 1).frame, time="t")
            right += sum(str(name).startswith("v0[t-") for name in seen.kinds) == lags + 1
        yield "depths of 1 to 4; {} series, {:,} steps".format(*setting), f"{right} of 40 are right"


def forecasts(_data: Path) -> Rows:
    """From 20 later steps of each series, beside statsmodels' VAR with its order picked by BIC."""
    from statsmodels.tsa.api import VAR

    for series, steps, memory in (5, 200, 0.8), *_SETTINGS[:2]:
        ours, theirs, inside = [], [], []
        for seed in range(5):
            frame, _ = dynamic_sample(series, steps + 21 * _AHEAD, memory, seed)
            names = list(frame.columns.drop("t"))
            result, values = _learn(frame[:steps], time="t"), frame[names].to_numpy()
            var = VAR(values[:steps]).fit(maxlags=4, ic="bic")
            for end in range(steps, steps + 20 * _AHEAD, _AHEAD):
                found, truth = islands.forecast(result, frame[:end], _AHEAD), values[end:][:_AHEAD]
                low, high = (found[[f"{side}({n})" for n in names]] for side in ("low", "high"))
                inside.append((low.to_numpy() <= truth) & (truth <= high.to_numpy()))
                ours.append(found[names] - truth)
                theirs.append(var.forecast(values[:end], _AHEAD) - truth)
        ratio = np.sqrt(np.square(ours).mean() / np.square(theirs).mean())
        yield (
            f"forecasts of {series} series from {steps:,} steps",
            f"{ratio:.3f} of VAR's error; covers {np.mean(inside):.1%}",
        )


def seasonal(data: Path) -> Rows:
    """The monthly air passengers, whose last 24 months are held out."""
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    frame = pd.read_csv(data / "real/airpass.csv.gz")
    past, later = frame[:-24], frame["value"].to_numpy()[-24:]
    ours = islands.forecast(_learn(past, time="time"), past, 24)["value"].to_numpy()
    model = ExponentialSmoothing(past["value"], "add", seasonal="mul", seasonal_periods=12)
    errors = (np.sqrt(np.mean((own - later) ** 2)) for own in (ours, model.fit().forecast(24)))
    yield "RMSE: ours, and that of Holt-Winters", ", ".join(f"{each:.1f}" for each in errors)


def _learn(frame: pd.DataFrame, **settings: Any) -> islands.Result:
    return islands.learn(frame, address="none", progress=False, **settings)


def _links(result: islands.Result) -> set[Any]:
    """An arc whose direction is open is there both ways, as PCMCI+'s are."""
    edges = result.network.distribution.undirected or ()
    named = [[result.variables[end] for end in edge] for edge in edges]
    return {*result.arcs, *((a, b) for a, b in named), *((b, a) for a, b in named)}


def _pcmci(path: Path) -> tuple[Any, float, float]:
    began = time.perf_counter()
    graph, call = json.loads(subprocess.check_output([sys.executable, "-c", _PCMCI, path]))
    return np.array(graph), call, time.perf_counter() - began


def _pcmci_links(graph: Any, names: Any) -> set[Any]:
    links = np.argwhere((graph != "") & (graph != "<--"))
    return {(names[a] + f"[t-{lag}]" * bool(lag), names[b]) for a, b, lag in links}


def _errors(links: set[Any], arcs: Iterable[Any]) -> int:
    """A pair counts once, if it is added, missed, reversed or left open."""
    return len({frozenset(link) for link in links ^ {*arcs}})


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, alike, sorting, peer, wide, depths, forecasts, seasonal)
