"""The plain command on real tables, by trials that need no true graph.

DATA is a folder of CSV files, each a table of separate cases in the order in which it was saved.
"""

import logging
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

import islands
from scripts.measuring import Rows, run_parts

_STRONG = 0.5  # a correlation of ranks
_STANDARD_ERRORS = 4.5  # the size of a planted effect, which a trial should nearly always show

Trial = Callable[[pd.DataFrame, np.random.Generator], dict[str, int]]


def edges_of(result: islands.Result, among: Any = None) -> set[frozenset[Any]]:
    return {frozenset(arc) for arc in result.arcs if among is None or {*arc} <= {*among}}


def untied_pairs(frame: pd.DataFrame, result: islands.Result) -> list[tuple[Any, Any]]:
    """The strongly tied columns that no path of the network joins."""
    names, edges = [name for name in result.variables if name in frame], edges_of(result)
    joined = [[frozenset((a, b)) in edges for b in result.variables] for a in result.variables]
    part = dict(zip(result.variables, connected_components(np.array(joined))[1], strict=True))
    apart = ((a, b) for a, b in combinations(names, 2) if part[a] != part[b])
    return [pair for pair in apart if _tie(frame[[*pair]].dropna()) > _STRONG]


def _tie(pair: pd.DataFrame) -> float:
    """The largest correlation between the ranks of a number, or the labels, of two columns."""
    one, other = (
        cells.rank().to_frame() if cells.dtype.kind in "if" else pd.get_dummies(cells, dtype=float)
        for _, cells in pair.items()
    )
    return float(np.nanmax([other.corrwith(column).abs().max() for _, column in one.items()]))


def graphs(data: Path) -> Rows:
    """Neither the order of the rows nor an unrelated column should change an edge."""
    return _summed(data, _graphs)


def effects(data: Path) -> Rows:
    """A treatment is drawn by lot, and given a known effect on one of the table's measurements."""
    return _summed(data, _effects)


def _graphs(frame: pd.DataFrame, rng: np.random.Generator) -> dict[str, int]:
    shuffled, as_saved = _shuffled(frame), _learn(frame)
    usual = edges_of(_learn(shuffled))
    trait = rng.normal(size=len(frame))
    answers = trait[:, None] + 0.75 * rng.normal(size=(len(frame), 6))
    scales = pd.DataFrame(1 + np.digitize(answers, [-1.5, -0.5, 0.5, 1.5])).add_prefix("item ")

    def changed_by(columns: pd.DataFrame) -> int:
        return len(usual ^ edges_of(_learn(shuffled.join(columns)), frame))

    return {
        "Edges, with the rows shuffled": len(usual),
        "Changed by the saved order": len(usual ^ edges_of(as_saved)),
        "Changed by a column of noise": changed_by(pd.DataFrame({"noise": trait})),
        "Changed by six unrelated scales": changed_by(scales),
        "Strongly tied pairs without a path": len(untied_pairs(frame, as_saved)),
    }


def _effects(frame: pd.DataFrame, rng: np.random.Generator) -> dict[str, int]:
    numbers = [
        name for name, cells in frame.select_dtypes("number").items() if cells.nunique() > 20
    ]
    if not numbers:
        return {}
    frame = _shuffled(frame.dropna(subset=(target := str(rng.choice(numbers)))))
    size = _STANDARD_ERRORS * 2 * frame[target].std() / np.sqrt(len(frame))
    treated = rng.integers(2, size=len(frame))
    result = _learn(frame.assign(treated=treated, **{target: frame[target] + size * treated}))
    try:
        found = islands.effect(result, "treated", 0, 1, target)
    except islands.IslandsError:
        return {"Planted trials": 1, "Refused": 1}
    return {
        "Planted trials": 1,
        "Whose interval holds the effect": found.low is not None
        and found.low <= size <= found.high,
        "Whose interval is above 0": found.low is not None and found.low > 0,
    }


def _summed(data: Path, trial: Trial) -> Rows:
    totals: Counter[str] = Counter()
    for seed, path in enumerate(sorted(data.glob("*.csv*"))):
        counts = trial(pd.read_csv(path), np.random.default_rng(seed))
        totals.update({name: int(count) for name, count in counts.items()})
    return ((name, str(count)) for name, count in totals.items())


def _shuffled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def _learn(frame: pd.DataFrame) -> islands.Result:
    return islands.learn(frame, address="none", progress=False)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, graphs, effects)
