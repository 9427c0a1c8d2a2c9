"""The default search beside other learners: the score after a time limit, and how soon it comes."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import islands
from scripts.measuring import cores, learn_command, print_table, read_reference, seconds_to_reach
from scripts.peers import installed_peers, run_peer

RACES = ("plants", "baudio", "dna", "andes_5000", "pigs_5000")
_PGMPY_MOST_VARIABLES = 40


class Finish(NamedTuple):
    score: float
    seconds: float


def run_peers(data: Path, peers: list[str], most_seconds: float) -> dict[str, Finish]:
    """A peer that runs out of time leaves `peers`, since the tables only get wider."""
    finishes = {}
    for peer in list(peers):
        if run := run_peer(peer, data, most_seconds):
            finishes[peer] = Finish(islands.score(data, run.arcs), run.seconds)
        else:
            peers.remove(peer)
    return finishes


def compare_scores(
    options: argparse.Namespace, finishes: dict[str, dict[str, Finish]]
) -> Iterator[list[str]]:
    peers = installed_peers()
    columns = list(peers)
    for name, known in read_reference(options.folder, options.tables).items():
        data = options.folder / f"{name}.csv.gz"
        if int(known["variables"]) > _PGMPY_MOST_VARIABLES and "pgmpy" in peers:
            peers.remove("pgmpy")
        found = islands.learn(data, aim="score", time_limit=options.time_limit, address="none")
        ours = islands.score(data, found.arcs)
        finishes[name] = theirs = run_peers(data, peers, options.peer_limit)
        earlier = [float(known[column]) for column in ("best_peer_bic", "best_known")]
        yield [
            f"{name} ({known['variables']})",
            f"{ours:,.2f}" + ("*" if known["proven"] else ""),
            *(
                f"{theirs[p].score - ours:+,.0f} ({theirs[p].seconds:.2g} s)" if p in theirs else ""
                for p in columns
            ),
            *(f"{round(score - ours, 1) + 0:+,.1f}" for score in earlier),
        ]


def race(
    options: argparse.Namespace, finishes: dict[str, dict[str, Finish]]
) -> Iterator[list[str]]:
    from matplotlib.figure import Figure

    names = [name for name in RACES if "pybnesian" in finishes.get(name, {})]
    figure, ratios = Figure(figsize=(3 * len(names), 3), layout="constrained"), []
    for place, name in enumerate(names, 1):
        data, rival = options.folder / f"{name}.csv.gz", finishes[name]["pybnesian"]
        with cores(1):
            runs = [learn_command(data, f"--seed={seed}").result for seed in range(3)]
        seconds = median(seconds_to_reach(run, rival.score) for run in runs)
        ratios.append(rival.seconds / seconds)
        plot(figure.add_subplot(1, len(names), place, title=name), runs, finishes[name])
        yield [name, f"{rival.seconds:.2f} s", f"{seconds:.2f} s", f"{ratios[-1]:.0f}"]
    if ratios:
        yield ["Geometric mean", "", "", f"{geometric_mean(ratios):.0f}"]
        figure.axes[0].set_ylabel("BIC below the best shown")
        figure.axes[0].legend(frameon=False)
        figure.savefig(options.plot, dpi=90)


def plot(axes, runs: list[islands.Result], peers: dict[str, Finish]) -> None:
    best = max(finish.score for finish in (*runs, *peers.values()))
    for run in runs:
        curve = zip(*((row.seconds, best - row.best_score) for row in run.history), strict=True)
        label = None if run.seed else "bn-islands"
        axes.step(*curve, where="post", color="black", linewidth=1, label=label)
    for peer, finish in peers.items():
        axes.plot(finish.seconds, best - finish.score, "o", label=peer)
    axes.set(xscale="log", xlabel="seconds on one core", xlim=(0.01, 100))
    axes.set_yscale("symlog", linthresh=10)
    axes.set_ylim(1e5, -3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="with reference.tsv, and NAME.csv.gz for each row"
    )
    parser.add_argument("--tables", nargs="+", help="only these")
    parser.add_argument("--time-limit", type=float, default=20)
    parser.add_argument("--peer-limit", type=float, default=60, help="seconds")
    parser.add_argument("--plot", default="score-against-time.png")
    arguments, peer_finishes = parser.parse_args(), {}
    header = [
        "Table (variables)",
        "bn-islands",
        *installed_peers(),
        "Best peer known",
        "Best known",
    ]
    print_table(header, compare_scores(arguments, peer_finishes))
    header = ["Table", "pybnesian ends", "bn-islands passes it", "Times sooner"]
    print_table(header, race(arguments, peer_finishes))
