"""The command that runs the papers' experiments."""

import click

from driver import flags


@click.command()
@click.argument("network", type=click.Choice(["insurance", "alarm", "asia"]))
@click.option(
    "--samples", type=click.IntRange(1, 1000), metavar="N", help="Of each size. [30; 10 for asia]"
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", help="[0]")
@click.option(
    "--out", metavar="DIR", required=True, help="Run again with the same one to continue."
)
@flags.address
def reproduce(network: str, samples: int | None, seed: int, out: str, address: str | None) -> None:
    """Run a paper's experiment, and write our figures beside its own."""
    from driver.experiments.asia import AsiaExperiment
    from driver.experiments.chapter import ChapterExperiment
    from driver.experiments.running import run_experiment

    experiment = (AsiaExperiment if network == "asia" else ChapterExperiment)(
        network, samples, seed
    )
    click.echo(run_experiment(experiment, out, address))


COMMANDS = (reproduce,)
