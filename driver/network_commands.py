"""The commands that put questions to a fitted network, or to an ensemble."""

import math
from pathlib import Path
from typing import Any

import click

import islands
from driver import flags
from driver.display import print_figures, print_json, printable
from islands.errors import InputError

network = flags.path("network")
out = click.option(
    "--out",
    metavar="FILE",
    required=True,
    help="Write the rows to this .csv, .tsv, .csv.gz or .parquet file.",
)
seed = click.option("--seed", metavar="N", default="0", help="The seed of the random draws. [0]")
do = click.option(
    "--do",
    multiple=True,
    metavar="A=a",
    help="Force variable A to the state or number a, cutting it off from its parents. Repeatable.",
)


@click.command()
@network
@click.option("--rows", metavar="N", required=True, help="How many rows to draw.")
@seed
@do
@out
def sample(network: str, rows: Any, seed: Any, do: tuple[str, ...], out: str) -> None:
    """Draw random rows from a network.

    NETWORK is a file, a result folder, or one of asia, insurance and alarm.
    """
    from islands.tables.writing import write_frame

    model = islands.load(network)
    write_frame(model.do(assignments(do, model.variables)).sample(rows, seed), out)


@click.command()
@network
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="X",
    help="A variable to ask about. Repeatable. [every variable]",
)
@click.option(
    "--evidence",
    multiple=True,
    metavar="A=a",
    help="Variable A was seen to have the state or number a. Repeatable.",
)
@do
@flags.level
@seed
@flags.as_json
def query(
    network: str,
    targets: tuple[str, ...],
    evidence: tuple[str, ...],
    do: tuple[str, ...],
    level: Any,
    seed: Any,
    as_json: bool,
) -> None:
    """Print each state's probability, given the evidence.

    A continuous variable gets its mean, its standard deviation (sd) and quantiles instead. If
    NETWORK is the bootstrap.json of a result, each figure has an interval.
    """
    model = islands.load(network)
    observed, forced = (assignments(texts, model.variables) for texts in (evidence, do))
    posteriors = model.do(forced).marginals(targets or None, observed, level=level, seed=seed)
    if as_json:
        sampled = [name for name, posterior in posteriors.items() if not posterior.exact]
        answers = {
            name: {str(s): p for s, p in posterior.items()}
            for name, posterior in posteriors.items()
        }
        intervals = {
            name: {str(s): ends for s, ends in posterior.intervals.items()}
            for name, posterior in posteriors.items()
            if posterior.intervals
        }
        besides = {"approximate": sampled, "intervals": intervals}
        print_json({key: value for key, value in besides.items() if value} | answers)
        return
    for name, posterior in posteriors.items():
        click.echo(printable(name) + ("" if posterior.exact else " (approximate)"))
        continuous = "sd" in posterior and name in model.continuous
        form = f".{_digits(posterior)}g" if continuous else ".4f"
        for state, figure in posterior.items():
            text = format(figure, form)
            if posterior.intervals:
                text += " ({} to {})".format(*(format(x, form) for x in posterior.intervals[state]))
            click.echo(f"  {state:6}  {text}" if continuous else f"  {text}  {printable(state)}")


@click.command(cls=flags.WithSettings, call="predict")
@network
@flags.path("data")
@click.option("--target", metavar="X", required=True, help="The variable to predict.")
@out
def predict(network: str, data: str, target: str, out: str, **given: Any) -> None:
    """Predict a variable for each row of a table.

    The output has the likeliest state, and the probability of every state. For a continuous
    variable, it has the mean, the standard deviation and quantiles.
    """
    from islands.tables.columns import Names
    from islands.tables.writing import write_frame

    if Path(out).resolve() == Path(data).resolve():
        raise InputError(f"--out would replace the data, {data}. Choose another file.")
    model = islands.load(network)
    if target in Names(model.continuous):
        table = model.predict_summary(data, target, **given)
        table = table.rename(columns=lambda key: target if key == "mean" else f"{key}({target})")
    else:
        chances = model.predict_proba(data, target, **given)
        table = chances.rename(columns=lambda state: f"P({target}={state})")
        table.insert(0, target, chances.idxmax(axis=1))
    write_frame(table, out)


@click.command(cls=flags.WithSettings, call="predict")
@network
@flags.path("data")
@click.option(
    "--target",
    metavar="X",
    help="Also judge predictions of this variable, by their accuracy and by the information "
    "reward: the sum over the rows of 1 + log2 of the probability given to the true state. "
    "A continuous one is judged by its root mean squared error and mean absolute error.",
)
@flags.as_json
def evaluate(network: str, data: str, target: str | None, as_json: bool, **given: Any) -> None:
    """Print a table's log-likelihood under a network (natural log)."""
    print_figures(islands.load(network).evaluate(data, target, **given), as_json)


@click.command()
@network
@flags.path("file")
def convert(network: str, file: str) -> None:
    """Write a network in another format.

    The extension of FILE picks it: .json, .bif, .xmlbif, .net, .dot or .graphml.
    """
    islands.load(network).save(file)


def _digits(posterior: dict[Any, float]) -> int:
    """Enough to show the spread, however far from 0 the mean is."""
    ratio = abs(posterior["mean"]) / posterior["sd"] if posterior["sd"] else 1e9
    return 4 + int(math.log10(max(ratio, 1)))


def assignments(texts: tuple[str, ...], variables: list[Any]) -> dict[str, str]:
    """Names and states may hold `=` themselves, as in age=<=40."""
    known, values = set(map(str, variables)), dict[str, str]()
    for text in texts:
        splits = [(text[:i].strip(), text[i + 1 :]) for i, sign in enumerate(text) if sign == "="]
        if not splits:
            raise InputError(f"Write {text!r} as VARIABLE=STATE.")
        name, value = next((split for split in splits if split[0] in known), splits[0])
        if values.setdefault(name, value) != value:
            raise InputError(f"{name!r} is given both {values[name]!r} and {value!r}.")
    return values


COMMANDS = (sample, query, predict, evaluate, convert)
