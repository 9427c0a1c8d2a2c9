"""The command that runs the papers' experiments."""

import click

from driver import flags


@click.command()
@click.argument("network", type=click.Choice(["insurance", "alarm", "asia"]))
@flags.option(
    "--samples N",
    "How many training tables to draw, of each size. [30; 10 for asia]",
    type=click.IntRange(1, 1000),
)
@flags.option(
    "--seed N", "The seed of the random draws. [0]", type=click.IntRange(0, 2**31), default=0
)
@flags.option(
    "--out DIR",
    "Write the report here. An interrupted experiment continues if given the same folder.",
    required=True,
)
@flags.address
def reproduce(network: str, samples: int | None, seed: int, out: str, address: str | None) -> None:
    """Repeat a paper's experiment, and compare the figures.

    insurance and alarm compare search methods, as Brouard, Delaplace and Cardot (2008) did. asia
    compares an ensemble with single networks, as Kim, Yoo and Cho did.
    """
    from driver.experiments.asia import AsiaExperiment
    from driver.experiments.chapter import ChapterExperiment
    from driver.experiments.running import run_experiment

    kind = AsiaExperiment if network == "asia" else ChapterExperiment
    experiment = kind(network, samples, seed)
    click.echo(run_experiment(experiment, out, address))


COMMANDS = (reproduce,)
