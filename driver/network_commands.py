"""The commands that put questions to a fitted network, or to an ensemble."""

from typing import Any

import click

import islands
from driver import flags
from driver.display import print_figures
from driver.inputs import spare
from driver.query_command import assignments, query
from islands.errors import logger

network = flags.path("network")
out = flags.option(
    "--out FILE", "Write the rows to this .csv, .tsv, .csv.gz or .parquet file.", required=True
)


@click.command()
@network
@flags.option("--rows N", "How many rows to draw.", required=True)
@flags.seed
@flags.do
@out
@flags.overwrite_table
def sample(
    network: str, rows: Any, seed: Any, do: tuple[str, ...], out: str, overwrite: bool
) -> None:
    """Draw random rows from a network.

    NETWORK is a file, a result folder, or one of asia, insurance and alarm.
    """
    from islands.tables.writing import write_frame

    spare(out, network, overwrite=overwrite)
    model = islands.load(network)
    write_frame(model.do(assignments(do, model.variables)).sample(rows, seed), out)


@click.command(cls=flags.WithSettings, call="predict")
@network
@flags.path("data")
@flags.option("--target X", "The variable to predict.", required=True)
@out
@flags.overwrite_table
def predict(network: str, data: str, target: str, out: str, overwrite: bool, **given: Any) -> None:
    """Predict a variable for each row of a table.

    The output has the likeliest state, and the probability of every state. For a continuous
    variable, it has the mean, the standard deviation and quantiles.
    """
    from islands.tables import Names
    from islands.tables.writing import write_frame

    spare(out, network, data, overwrite=overwrite)
    model = islands.load(network)
    if target in Names(model.continuous):
        table = model.predict_summary(data, target, **given)
        table = table.rename(columns=lambda key: target if key == "mean" else f"{key}({target})")
    else:
        chances = model.predict_proba(data, target, **given)
        table = chances.rename(columns=lambda state: f"P({target}={state})")
        table.insert(0, target, chances.idxmax(axis=1))
    write_frame(table, out)


@click.command(cls=flags.WithSettings, call="forecast")
@flags.path("source", "RESULT")
@flags.path("history")
@out
@flags.overwrite_table
def forecast(source: str, history: str, out: str, overwrite: bool, **given: Any) -> None:
    """Predict the next steps of each series, with intervals.

    RESULT was learned with --time or --lags, and HISTORY has the steps so far. The output has a row
    for each subject and step: a number's mean and interval, or a label's chances.
    """
    from islands.tables.writing import write_frame

    spare(out, source, history, overwrite=overwrite)
    write_frame(islands.forecast(source, history, **given), out)
    logger.info("low(x) and high(x) bound a %g%% interval.", 100 * float(given["level"] or 0.9))


@click.command(cls=flags.WithSettings, call="ask")
@network
@flags.path("data")
@flags.option(
    "--draw",
    "Draw each value at random, which keeps the table's spread. Otherwise it is the likeliest "
    "state, or the mean.",
)
@out
@flags.overwrite_table
def fill(network: str, data: str, draw: bool, out: str, overwrite: bool, **given: Any) -> None:
    """Fill a table's gaps, each from the rest of its row."""
    from islands.networks.filled import Filled
    from islands.settings.questions import AskSettings

    spare(out, network, data, overwrite=overwrite)
    Filled(islands.load(network).blend, data, draw, AskSettings.check(given)).write(out)


@click.command(cls=flags.WithSettings, call="predict")
@network
@flags.path("data")
@flags.option(
    "--target X",
    "Also judge predictions of this variable, by their accuracy and by the information "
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
@flags.overwrite_table
def convert(network: str, file: str, overwrite: bool) -> None:
    """Write a network in another format.

    The extension of FILE picks it: .json, .bif, .xmlbif, .net or .xdsl. For the graph alone, it is
    .dot, .graphml, .csv, .matrix.csv, .model.txt (bnlearn's model string) or .tetrad.txt.
    """
    spare(file, network, overwrite=overwrite)
    islands.load(network).save(file)


COMMANDS = (sample, query, predict, forecast, fill, evaluate, convert)
