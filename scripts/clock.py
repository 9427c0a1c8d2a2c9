"""Whole commands with their defaults, by the clock on the wall: narrow, real, wide and tall."""

import compileall
import io
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

import islands
from scripts.measuring import (
    COMMAND,
    Measured,
    Rows,
    learn_command,
    run_parts,
    saved,
    seconds_to_reach,
)
from scripts.synthetic import linear_sample, published_network

_TABLES = "plants", "baudio", "dna", "andes_5000", "pigs_5000", "link_5000"
_MANY_STATES, _ROWS = ("munin1", "pathfinder"), 5000
_REPEATS, _SLOW, _LONG_SEARCH = 3, 10, "--time-limit=40"
_RELEASE = "2fc361b"
_PEER = """
import sys, pandas as pd, pybnesian
pd.set_option("future.infer_string", False)  # it takes only plain strings
table = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
table = table.loc[:, table.nunique() > 1].astype("category")
network = pybnesian.hc(table, pybnesian.DiscreteBNType(), score="bic", operators=["arcs"])
network.fit(table)
pd.DataFrame(network.arcs(), columns=["from", "to"]).to_csv(sys.argv[2], index=False)
"""


def _seconds(*command: object, folder: Path | None = None) -> float:
    """The median of a few runs, or else one slow run."""
    times: list[float] = []
    while len(times) < _REPEATS and not (times and times[0] > _SLOW):
        began = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True, cwd=folder)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def _plain(data: Path) -> Measured:
    runs = [learn_command(data, "--aim=structure", "--bootstrap=0")]
    while len(runs) < _REPEATS and runs[0].seconds < _SLOW:
        runs.append(learn_command(data, "--aim=structure", "--bootstrap=0"))
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def _against_pybnesian(table: Path, truth: object) -> tuple[float, float, str]:
    """How many times sooner we are without resamples and with them, and the figures."""
    with tempfile.TemporaryDirectory() as folder:
        theirs = _seconds(sys.executable, "-c", _PEER, table, arcs := Path(folder, "arcs.csv"))
        ours, seconds, *_ = _plain(table)
        whole = learn_command(table, "--aim=structure").seconds
        lead = ours.score - islands.score(table, arcs, aim="structure")
        text = f"{seconds:.1f} s ({whole:.1f} s) against {theirs:.1f} s; score {lead:+,.0f}"
        if truth:
            errors = (islands.compare(graph, truth).cpdag_distance for graph in (ours.arcs, arcs))
            text += "; errors {}, pybnesian {}".format(*errors)
    return theirs / seconds, theirs / whole, text


def peers(data: Path) -> Rows:
    ratios = []
    for name in ("alarm_2000", *_TABLES, *_MANY_STATES):
        if name in _MANY_STATES:
            with saved((network := published_network(name)).sample(_ROWS)) as table:
                *own, text = _against_pybnesian(table, network.arcs)
        else:
            truth = data / f"generating/{name}.csv"
            *own, text = _against_pybnesian(data / f"{name}.csv.gz", truth.exists() and truth)
        ratios.append(own)
        yield name, text
    means = map(statistics.geometric_mean, zip(*ratios[1:], strict=True))
    yield "Times sooner, without alarm_2000", "{:.2f} ({:.2f} with resamples)".format(*means)


def settled(_data: Path) -> Rows:
    """Errors of the plain command, of the vote of its resamples, and of a long search."""
    in_all = np.zeros(3, int)
    for name in "andes", "link", "munin1", "pathfinder", "munin3":
        network, errors, seconds = published_network(name), [], []
        for seed in range(_REPEATS):
            with saved(network.sample(_ROWS, seed=seed)) as table:
                plain = learn_command(table, "--aim=structure")
                long = learn_command(table, "--aim=structure", "--bootstrap=0", _LONG_SEARCH)
            graphs = plain.result, plain.result.confidence.consensus, long.result
            errors.append([islands.compare(g.arcs, network.arcs).cpdag_distance for g in graphs])
            seconds.append(plain.seconds)
        in_all += (own := np.sum(errors, axis=0))
        yield name, "{}, vote {}, long search {}".format(*own) + f"; {np.median(seconds):.0f} s"
    yield "In all", "{}, vote {}, long search {}".format(*in_all)


def first_run(data: Path) -> Rows:
    """One after another, from an empty cache."""
    labels, mixed = data / "alarm_2000.csv.gz", data / "real/penguins.csv.gz"
    runs, times = ([labels], [mixed], [mixed, "--hidden-causes"]), []
    for _ in range(_REPEATS):
        with tempfile.TemporaryDirectory() as cache:
            own = (learn_command(*run, "--aim=structure", NUMBA_CACHE_DIR=cache) for run in runs)
            times.append([run.seconds for run in own])
    shown = ", ".join(f"{seconds:.1f} s" for seconds in np.median(times, axis=0))
    yield "Labels, mixed, hidden causes", f"{shown}; in all {np.median(np.sum(times, 1)):.1f} s"


def start(_data: Path) -> Rows:
    yield "Importing numpy and pandas", f"{_seconds(sys.executable, '-c', 'import pandas'):.2f} s"
    for arguments in ["--help"], ["learn", "--help"], ["query", "asia"]:
        yield " ".join(arguments), f"{_seconds(COMMAND, *arguments):.2f} s"


def survey(data: Path) -> Rows:
    table = (data / "continuous/nhanes_adults.csv.gz").resolve()
    with tempfile.TemporaryDirectory() as name:
        folder, root = Path(name), Path(__file__).parents[1]
        packed = subprocess.check_output(["git", "archive", _RELEASE], cwd=root)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder, filter="data")
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        learn = "learn", table, "--address=none", "--overwrite", "--out", folder / "out"
        old = sys.executable, "-c", "from driver.cli import main; main()", *learn
        _seconds(*old, "--numbers=continuous", folder=folder)  # compiles
        yield "Version 0.2", f"{_seconds(*old, '--numbers=continuous', folder=folder):.1f} s"
        yield "learn", f"{_seconds(COMMAND, *learn):.1f} s"
        filled = "--overwrite", "--out", folder / "filled.csv"
        seconds = _seconds(COMMAND, "fill", folder / "out", table, *filled)
        yield "fill", f"{len(pd.read_csv(table)) / seconds:,.0f} rows a second"


def wide(_data: Path) -> Rows:
    frame, arcs = linear_sample(25_000, 4)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(table := Path(folder, "wide.parquet"))
        result, seconds, peak, _ = _plain(table)
    reached = seconds_to_reach(result, islands.score(frame, arcs, aim="structure"))
    errors = islands.compare(result.arcs, arcs).cpdag_distance
    yield (
        "25,000 columns: the command, and its search",
        f"{seconds:.0f} s, {result.search_seconds:.0f} s",
    )
    yield "Of the search, until it passes the generating network", f"{reached:.0f} s"
    yield "Peak memory, and errors", f"{peak:,.0f} MiB, {errors:,} in {len(arcs):,} arcs"


def _tall_parts(millions: int) -> Iterator[pa.Table]:
    """About a third of the columns are labels, and four of the measurements are skewed."""
    frame = linear_sample(20, 3, 20_000, discrete=0.3).frame
    numbers = frame.select_dtypes("number").columns[:4]
    frame[numbers] = 2 ** frame[numbers]
    network = islands.learn(frame, address="none").network
    for seed in range(millions):
        yield pa.Table.from_pandas(network.sample(1_000_000, seed))


def tall(_data: Path) -> Rows:
    for millions in 5, 50:
        with tempfile.TemporaryDirectory() as folder:
            for number, part in enumerate(_tall_parts(millions)):
                pyarrow.parquet.write_table(part, Path(folder, f"{number:03}.parquet"))
            read = "import sys, pyarrow.parquet as p; p.read_table(sys.argv[1])"
            theirs = _seconds(sys.executable, "-c", read, folder)
            result, seconds, peak, _ = _plain(Path(folder))
        ours = f"{seconds:.1f} s, of which {result.search_seconds:.1f} s search; {peak:,.0f} MiB"
        yield f"{millions} million rows", f"{ours}; pyarrow reads them in {theirs:.1f} s"


if __name__ == "__main__":
    for package in "driver", "islands", "scoring":  # as an installer does
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    run_parts(__doc__, peers, settled, first_run, start, survey, wide, tall)
