"""The command that runs the papers' experiments."""

import click

from driver import flags


@click.command()
@click.argument("network", type=click.Choice(["insurance", "alarm", "asia"]))
@click.option(
    "--samples",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="How many training tables to draw, of each size. [30; 10 for asia]",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**31),
    default=0,
    metavar="N",
    help="The seed of the random draws. [0]",
)
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    help="Write the report here. An interrupted experiment continues if given the same folder.",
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

    experiment = (AsiaExperiment if network == "asia" else ChapterExperiment)(
        network, samples, seed
    )
    click.echo(run_experiment(experiment, out, address))


COMMANDS = (reproduce,)
