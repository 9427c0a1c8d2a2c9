"""How close `--hidden-causes` comes to the true PAG, beside andrey-core's GFCI."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import islands
from islands.graphs.distances import compare_pags
from islands.graphs.named import NamedGraph, with_marks
from islands.networks.given_graphs import graph_in
from islands.tables import Names
from scripts.measuring import Rows, learn_command, run_parts, saved
from scripts.synthetic import confounded_sample

Case = tuple[pd.DataFrame, NamedGraph]
_SEEDS = range(100, 112)  # the search was tuned on others


def _gfci(frame: pd.DataFrame) -> NamedGraph:
    import andrey

    marks = andrey.gfci(frame.to_numpy(), lambda_value=2, alpha=0.01).structure.to_numpy()
    ends = ((a, b) for a, b in np.argwhere(marks) if a < b)
    edges = [(a, f"{' -<o'[marks[a, b]]}-{' ->o'[marks[b, a]]}", b) for a, b in ends]
    return with_marks([(frame.columns[a], m, frame.columns[b]) for a, m, b in edges], is_pag=True)


def _hidden_pairs(graph: Any, names: Names) -> set[tuple[int, int]]:
    pag = graph_in(graph, hidden=True).confounding(names).pag
    return {(a, b) for a, mark, b in pag.written() if mark == "<->"}


def compared(cases: Iterable[Case], with_peer: bool = True) -> str:
    """Wrong ends as a mean, and the edges with two arrows in all: right, found and true."""
    wrong, found, right, true, edges, count = (
        Counter[str](),
        Counter[str](),
        Counter[str](),
        0,
        0,
        0,
    )
    for frame, truth in cases:
        result, names = islands.learn(frame, hidden_causes=True, address="none"), Names(frame)
        graphs = {"ours": result.pag, "our DAG": NamedGraph(result.arcs, result.variables)}
        hidden = _hidden_pairs(truth, names)
        for name, graph in (graphs | ({"GFCI": _gfci(frame)} if with_peer else {})).items():
            own = _hidden_pairs(graph, names)
            wrong[name] += compare_pags(graph_in(graph, hidden=True), truth).wrong_ends
            found[name], right[name] = found[name] + len(own), right[name] + len(own & hidden)
        true, edges, count = true + len(hidden), edges + len(result.pag.edges), count + 1
    ends = ", ".join(f"{name} {total / count:.1f}" for name, total in wrong.items())
    f1 = {name: 2 * right[name] / max(found[name] + true, 1) for name in wrong if name != "our DAG"}
    arrows = ", ".join(f"{name} {right[name]} of {found[name]} (F1 {f1[name]:.2f})" for name in f1)
    return f"wrong ends: {ends}; right <->: {arrows}; {true} true; we have {edges} edges"


def linear(_data: Path) -> Rows:
    for measured, hidden, seeds in (20, 4, _SEEDS), (20, 0, _SEEDS), (100, 20, _SEEDS[:2]):
        for rows in 1000, 10_000:
            cases = (confounded_sample(measured, hidden, rows, seed) for seed in seeds)
            yield (
                f"{measured} measured, {hidden} hidden, {rows:,} rows",
                compared(cases, hidden > 0),
            )


def speed(_data: Path) -> Rows:
    for measured in 20, 100, 1000:
        with saved(confounded_sample(measured, measured // 5, 1000, 100)[0]) as table:
            seconds = learn_command(table, "--aim=structure", "--hidden-causes").seconds
        yield f"The whole command on {measured:,} variables", f"{seconds:.1f} s"


if __name__ == "__main__":
    run_parts(__doc__, linear, speed)
