"""The commands that work with or without Ray: learn, resume and score."""

import json
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import islands
from driver import options
from driver.display import live_progress, print_result
from driver.job_commands import detached_client
from islands.errors import SaveError


@click.command(cls=options.WithSettings)
@click.argument("data")
@options.config
@options.address
@click.option(
    "--out", metavar="DIR", help="For the result and checkpoints. [a new folder in runs/]"
)
@options.overwrite
@options.as_json
def learn(data: str, out: str | None, as_json: bool, **arguments: Any) -> int:
    """Learn a network from a CSV or Parquet file."""
    folder = out or _new_run_folder(data)
    return _run(
        lambda show: islands.learn(data, out=folder, on_progress=show, **arguments), folder, as_json
    )


@click.command(cls=options.WithSettings, settings=("generations", "time_limit", "patience"))
@click.argument("run", metavar="DIR|JOB")
@options.address
@options.as_json
def resume(run: str, address: str | None, as_json: bool, **budget: Any) -> int:
    """Continue a run from its last checkpoint.

    A budget replaces the run's own, and counts from its first start. Given a job's id instead of
    a folder, the job runs on detached.
    """
    from islands.cluster.store import is_job_id

    if is_job_id(run) and not Path(run).exists():
        with detached_client(address) as client:
            client.job(run).resume(**budget)
        click.echo(json.dumps({"job": run}) if as_json else run)
        return 0
    return _run(
        lambda show: islands.resume(run, address=address, on_progress=show, **budget), run, as_json
    )


@click.command(cls=options.WithSettings, settings=("score", "sample_size"))
@click.argument("data")
@click.argument("arcs")
@options.as_json
def score(data: str, arcs: str, as_json: bool, **scoring: Any) -> None:
    """Score a network on a table. ARCS is a from,to file or a result folder."""
    given = {name: value for name, value in scoring.items() if value is not None}
    value = islands.score(data, arcs, **given)
    name = given.get("score", "bic")
    click.echo(json.dumps({"score": value, "name": name}) if as_json else f"{name} {value:.4f}")


def _run(search: Callable[[Any], "islands.Result"], folder: str, as_json: bool) -> int:
    try:
        with live_progress() as show:
            result = search(show)
    except SaveError as error:
        if error.result:  # the disk is full: the terminal is all that is left
            print_result(error.result, None, as_json)
        raise
    print_result(result, folder, as_json)
    return 130 if result.stop_reason == "interrupted" else 0


def _new_run_folder(data: str) -> str:
    name = Path(data).name.partition(".")[0]
    return str(Path("runs", f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"))


COMMANDS = (learn, resume, score)
