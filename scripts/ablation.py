"""What each part of the default search adds: the change in BIC when it is turned off."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import islands
from scripts.measuring import print_table

VARIANTS = {
    "All": {},
    "No migration": {"migration_rate": 0},
    "No crossover": {"crossover_rate": 0},
    "Restarts only": {"migration_rate": 0, "crossover_rate": 0, "restart_rate": 1},
}


def measure(tables: list[Path], seconds: float, seeds: int) -> Iterator[list[str]]:
    for data in tables:
        whole, *others = (
            mean(
                islands.learn(
                    data, aim="score", time_limit=seconds, seed=seed, address="none", **options
                ).score
                for seed in range(seeds)
            )
            for options in VARIANTS.values()
        )
        yield [
            data.name.partition(".")[0],
            f"{whole:,.0f}",
            *(f"{s - whole:+,.0f}" for s in others),
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    print_table(["Table", *VARIANTS], measure(given.tables, given.time_limit, given.seeds))
