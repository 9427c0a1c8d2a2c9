"""Other structure learners, each run by BIC in a process of its own, on one core."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from scripts.measuring import cores

Arcs = list[tuple[str, str]]
Search = Callable[[], Arcs]
_START_UP_SECONDS = 15
_BNLEARN = """
library(bnlearn)
table <- read.csv(commandArgs(TRUE)[1], colClasses = "factor", na.strings = "", check.names = FALSE)
table <- table[sapply(table, nlevels) > 1]
seconds <- system.time(network <- hc(table, score = "bic"))[["elapsed"]]
pairs <- sprintf('["%s", "%s"]', arcs(network)[, 1], arcs(network)[, 2])
cat(sprintf("[[%s], %f]\\n", paste(pairs, collapse = ", "), seconds))
"""


class PeerRun(NamedTuple):
    arcs: Arcs
    seconds: float  # of the search alone


def _pybnesian(frame: pd.DataFrame) -> Search:
    import pybnesian

    options = {"bn_type": pybnesian.DiscreteBNType(), "score": "bic", "operators": ["arcs"]}
    return lambda: pybnesian.hc(frame, **options).arcs()


def _pyagrum(frame: pd.DataFrame) -> Search:
    import pyagrum

    learner = pyagrum.BNLearner(frame, [], False)
    learner.useGreedyHillClimbing().useScoreBIC().useNoPrior().setNumberOfThreads(1)
    name = learner.nameFromId
    return lambda: [(name(parent), name(child)) for parent, child in learner.learnDAG().arcs()]


def _pgmpy(frame: pd.DataFrame) -> Search:
    from pgmpy.causal_discovery import HillClimbSearch

    learner = HillClimbSearch(scoring_method="bic-d", return_type="dag", show_progress=False)
    return lambda: list(learner.fit(frame).causal_graph_.edges())


def _pgmpy_ges(frame: pd.DataFrame) -> Search:
    from pgmpy.causal_discovery import GES

    return lambda: list(GES("bic-d", return_type="dag").fit(frame).causal_graph_.edges())


_CLIMBERS = {"pybnesian": _pybnesian, "pyAgrum": _pyagrum, "pgmpy": _pgmpy}
_IN_PYTHON = _CLIMBERS | {"pgmpy's GES": _pgmpy_ges}


def installed_peers() -> list[str]:
    has_bnlearn = shutil.which("Rscript") and not (
        subprocess.run(["Rscript", "-e", "library(bnlearn)"], capture_output=True).returncode
    )
    return [*_CLIMBERS, *(["bnlearn"] if has_bnlearn else [])]


def run_peer(peer: str, data: Path, most_seconds: float) -> PeerRun | None:
    """Run one other learner on a table. Returns None if it takes over `most_seconds`."""
    program = ["Rscript", "-e", _BNLEARN]
    if peer in _IN_PYTHON:
        program = [sys.executable, "-m", "scripts.peers", peer]
    try:
        with cores(1):
            output = subprocess.check_output(
                [*program, data], timeout=most_seconds + _START_UP_SECONDS
            )
    except subprocess.TimeoutExpired:
        return None
    return PeerRun(*json.loads(output.splitlines()[-1]))


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[2], dtype=object, keep_default_na=False)
    search = _IN_PYTHON[sys.argv[1]](table.loc[:, table.nunique() > 1].astype("category"))
    began = time.perf_counter()
    print(json.dumps([search(), time.perf_counter() - began]))
