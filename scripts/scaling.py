"""How the default search scales: with cores, variables, rows and time."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import islands
from scripts.measuring import ALARM, cores, learn_command, print_table, seconds_to_reach
from scripts.synthetic import alarm_sample, random_network_sample

Rows = Iterator[tuple[str, str]]


def two_cores(data: Path, _scratch: Path) -> Rows:
    """The seed fixes the search, so one core and two pass through the same scores."""
    for where, address in (("in process", "none"), ("on Ray", "local")):
        runs = []
        for count in (1, 2):
            with cores(count):
                runs.append(learn_command(data, "--generations=200", f"--address={address}").result)
        one, two = (seconds_to_reach(run, runs[0].score) for run in runs)
        measure = f"{data.name}: time to the same score {where}, one core and two"
        yield measure, f"{one:.1f} s and {two:.1f} s: {one / two:.2f} times sooner"


def default_stop(data: Path, _scratch: Path) -> Rows:
    for table in (ALARM, data):
        result = learn_command(table).result
        yield f"{table.name}, no options", f"{result.score:,.0f} in {result.search_seconds:.1f} s"


def wide(_data: Path, scratch: Path) -> Rows:
    frame, arcs = random_network_sample(2000, 5000)
    frame.to_csv(scratch / "wide.csv", index=False)
    run = learn_command(scratch / "wide.csv", "--time-limit=60")
    seconds = seconds_to_reach(run.result, islands.score(frame, arcs))
    yield "2,000 variables: passes the generating network", f"{seconds:.1f} s"
    ended = f"{run.result.search_seconds:.2f} s, {run.peak_mib:,.0f} MiB"
    yield "The same: a 60 s limit ends at, and peak memory", ended


def long(_data: Path, scratch: Path) -> Rows:
    for rows in (10_000, 100_000, 1_000_000):
        frame, arcs = alarm_sample(rows)
        frame.to_csv(scratch / "long.csv", index=False)
        run = learn_command(scratch / "long.csv")
        lead = run.result.score - islands.score(frame, arcs)
        measure = f"{rows:,} rows of ALARM, the whole command"
        yield (
            measure,
            f"{run.seconds:.1f} s, {run.peak_mib:,.0f} MiB, {lead:+,.0f} on the true network",
        )


def memory(data: Path, _scratch: Path) -> Rows:
    floor = learn_command(data, "--memory-mb=1", "--time-limit=5").peak_mib
    peak = learn_command(data, "--memory-mb=128", "--time-limit=600").peak_mib
    measure = f"{data.name}: ten minutes with `--memory-mb 128`, peak memory"
    yield measure, f"{peak:,.0f} MiB: {peak - floor:,.0f} above a run with a bound of 1"


PARTS = {part.__name__: part for part in (two_cores, default_stop, wide, long, memory)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a wide one, such as bbc")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measured = (row for part in given.parts for row in PARTS[part](given.table, Path(folder)))
        print_table(["Measure", "Result"], measured)
