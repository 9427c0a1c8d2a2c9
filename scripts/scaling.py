"""How the default search scales: with cores, variables, rows and time."""

import tempfile
from pathlib import Path

import pandas as pd

import islands
from islands.evolution.memetic.island import generation_work
from islands.preparation.prepare import prepared_table
from islands.search.scored_tables import scored_table
from islands.settings.methods import make_settings
from scripts.measuring import (
    ALARM,
    Measured,
    Rows,
    cores,
    learn_command,
    run_parts,
    seconds_to_reach,
)
from scripts.synthetic import random_network_sample


def _learn_from_csv(frame: pd.DataFrame, *flags: str) -> Measured:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        return learn_command(Path(file.name), *flags)


def two_cores(folder: Path) -> Rows:
    """The seed fixes the search, so one core and two pass through the same scores."""
    for where, address in (("in process", "none"), ("on Ray", "local")):
        runs = []
        for count in (1, 2):
            with cores(count):
                runs.append(
                    learn_command(
                        folder / "bbc.csv.gz", "--generations=600", f"--address={address}"
                    ).result
                )
        one, two = (seconds_to_reach(run, runs[0].score) for run in runs)
        measure = f"bbc: time to the same score {where}, one core and two"
        yield measure, f"{one:.1f} s and {two:.1f} s: {one / two:.2f} times sooner"


def default_stop(folder: Path) -> Rows:
    for table in (ALARM, folder / "bbc.csv.gz"):
        result = learn_command(table).result
        yield f"{table.name}, no options", f"{result.score:,.0f} in {result.search_seconds:.1f} s"


def wide(_folder: Path) -> Rows:
    frame, arcs = random_network_sample(2000, 5000)
    run = _learn_from_csv(frame, "--time-limit=60")
    seconds = seconds_to_reach(run.result, islands.score(frame, arcs))
    yield "2,000 variables: passes the generating network", f"{seconds:.1f} s"
    ended = f"{run.result.search_seconds:.2f} s, {run.peak_mib:,.0f} MiB"
    yield "The same: a 60 s limit ends at, and peak memory", ended


def widest(_folder: Path) -> Rows:
    frame, arcs = random_network_sample(10_000, 5000)
    run = _learn_from_csv(frame, "--time-limit=120")
    beside = f"{run.seconds - run.result.search_seconds:.0f} s, {run.peak_mib:,.0f} MiB"
    seconds = seconds_to_reach(run.result, islands.score(frame, arcs))
    yield "10,000 variables: passes the generating network", f"{seconds:.1f} s"
    yield (
        "The same: time outside the search, and memory",
        beside,
    )


def long(_folder: Path) -> Rows:
    for rows in (10_000, 100_000, 1_000_000):
        run = _learn_from_csv(frame := islands.load("alarm").sample(rows))
        lead = run.result.score - islands.score(frame, "alarm")
        measure = f"{rows:,} rows of ALARM, the whole command"
        yield (
            measure,
            f"{run.seconds:.1f} s, {run.peak_mib:,.0f} MiB, {lead:+,.0f} on the true network",
        )


def work(folder: Path) -> Rows:
    """The search counts its work, and never times it. This shows how the count follows time."""
    for name in ("alarm_2000", "plants", "link_5000", "bbc"):
        data, settings = folder / f"{name}.csv.gz", make_settings({"aim": "score", "islands": 1})
        result = islands.learn(data, aim="score", islands=1, time_limit=5, address="none")
        units = result.generations * generation_work(scored_table(prepared_table(data), settings))
        yield f"{name}: a unit of work takes", f"{1e9 * result.search_seconds / units:.2f} ns"


def memory(folder: Path) -> Rows:
    floor = learn_command(folder / "bbc.csv.gz", "--memory-mb=1", "--time-limit=5").peak_mib
    peak = learn_command(folder / "bbc.csv.gz", "--memory-mb=128", "--time-limit=600").peak_mib
    measure = "bbc: ten minutes with `--memory-mb 128`, peak memory"
    yield measure, f"{peak:,.0f} MiB: {peak - floor:,.0f} above a run with a bound of 1"


if __name__ == "__main__":
    run_parts(__doc__, two_cores, default_stop, wide, widest, long, work, memory)
