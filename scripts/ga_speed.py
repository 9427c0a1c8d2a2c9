"""The speed of the GA of Brouard et al. on ALARM, and the cost of starting the command."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from statistics import median

from islands.settings.search import DEFAULT_METHOD
from scripts.measuring import ALARM, COMMAND, cores, learn_command, print_table


def help_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([COMMAND, "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


def measure(on_ray: bool) -> Iterator[tuple[str, str]]:
    yield "`islands --help`", f"{median(help_seconds() for _ in range(5)):.2f} s"
    for method in dict.fromkeys(["ga", DEFAULT_METHOD]):
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (
                learn_command(ALARM, f"--method={method}", NUMBA_CACHE_DIR=cache) for _ in range(4)
            )
        assert ["Compiling" in run.notices for run in (first, *later)] == [
            True,
            False,
            False,
            False,
        ]
        yield f"`islands learn --method {method}`, first run", f"{first.seconds:.1f} s"
        yield "The same, later runs", f"{median(run.seconds for run in later):.1f} s"
    with cores(1):
        runs = [learn_command(ALARM, "--method=ga-hn").result for _ in range(3)]
    yield "GA-HN's search on one core", f"{median(run.search_seconds for run in runs):.2f} s"
    if on_ray:
        actors = learn_command(ALARM, "--method=ga-hn", "--address=local")
        assert actors.result.arcs == runs[0].arcs
        search = actors.result.search_seconds
        yield (
            "GA-HN as 30 actors, same network",
            f"{actors.seconds:.0f} s, {search:.1f} s of it search",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ray", action="store_true", help="also run 30 actors on a private Ray")
    print_table(["Measure", "Time"], measure(parser.parse_args().ray))
