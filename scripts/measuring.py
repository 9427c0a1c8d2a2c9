"""What the benchmarks share."""

import argparse
import csv
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from islands.result import Result

ALARM = Path(__file__).parents[1] / "examples/alarm.csv"
COMMAND = str(Path(sys.executable).with_name("islands"))
# A child's peak memory starts at its parent's, so a small process stands between.
_PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

Rows = Iterator[tuple[str, str]]  # what was measured, and the result


class Measured(NamedTuple):
    result: Result
    seconds: float  # of the whole command
    peak_mib: float
    notices: str


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Confine this thread, and what it starts, to `count` cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def learn_command(data: Path, *flags: str, **environment: str) -> Measured:
    """Time `islands learn`: in process and for the best score, unless `flags` differ."""
    with tempfile.TemporaryDirectory() as out:
        command = [
            COMMAND,
            "learn",
            str(data),
            "--address=none",
            "--aim=score",
            *flags,
            "--out",
            out,
        ]
        began = time.perf_counter()
        ended = subprocess.run(
            [sys.executable, "-S", "-c", _PRINT_PEAK, *command],
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - began
        if ended.returncode:
            sys.exit(ended.stderr)
        return Measured(Result.load(out), seconds, int(ended.stdout) / 1024, ended.stderr)


def seconds_to_reach(result: Result, score: float) -> float:
    return next((row.seconds for row in result.history if row.best_score >= score), math.inf)


def read_reference(folder: Path, names: list[str] | None) -> dict[str, dict[str, str]]:
    """The rows of the folder's reference.tsv, by table, narrowest first."""
    with (folder / "reference.tsv").open() as file:
        rows = sorted(csv.DictReader(file, delimiter="\t"), key=lambda row: int(row["variables"]))
    return {row["table"]: row for row in rows if not names or row["table"] in names}


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """In Markdown, a row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def run_parts(description: str | None, *parts: Callable[[Path], Rows]) -> None:
    """The command line of a benchmark whose parts each take the folder of tables."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of benchmark tables")
    parser.add_argument("--parts", nargs="+", choices=by_name, default=by_name)
    given = parser.parse_args()
    rows = (row for name in given.parts for row in by_name[name](given.data))
    print_table(["Measure", "Result"], rows)


@contextmanager
def saved(frame: pd.DataFrame) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False, float_format="%.7g")
        yield path
