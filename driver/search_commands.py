"""The commands that work with or without Ray: learn, resume and validate."""

import json
import re
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import islands
from driver import flags
from driver.display import print_json, print_result, status_line
from driver.job_commands import detached_client
from islands.cluster.addresses import names_a_job
from islands.errors import SaveError


@click.command(cls=flags.WithSettings)
@flags.path("data")
@flags.config
@flags.address
@flags.option("--out DIR", "Write the result and the checkpoints here. [a new folder in runs/]")
@flags.overwrite
@flags.as_json
def learn(data: str, out: str | None, as_json: bool, **arguments: Any) -> int:
    """Learn a network from a CSV, Excel, Parquet, SPSS, Stata, SAS or ARFF file."""
    folder = _new_run_folder(data) if out is None else out
    return _run(partial(islands.learn, data, out=folder, **arguments), folder, as_json)


@click.command(cls=flags.WithSettings, only=("generations", "time_limit", "patience"))
@flags.path("run", "DIR|JOB")
@flags.data
@flags.address
@flags.as_json
def resume(run: str, address: str | None, as_json: bool, **given: Any) -> int:
    """Continue a run from its last checkpoint.

    Any limit given here replaces all of the run's own, and counts from the run's first start.
    Given a job's id instead of a folder, the command returns at once and the job continues on Ray.
    """
    if names_a_job(run):
        with detached_client(address) as client:
            client.job(run).resume(**given)
        click.echo(json.dumps({"job": run}) if as_json else run)
        return 0
    return _run(partial(islands.resume, run, address=address, **given), run, as_json)


@click.command(cls=flags.WithSettings)
@flags.path("data")
@flags.option("--methods M,M", "The methods to compare. [that of --method]")
@flags.option("--scores S,S", "The scores to compare. [that of --score]")
@flags.option(
    "--folds K", "Split the rows into this many parts, and test on each in turn. [5]", default="5"
)
@flags.config
@flags.address
@flags.as_json
def validate(
    data: str, methods: str | None, scores: str | None, as_json: bool, **given: Any
) -> None:
    """Compare methods and scores by cross-validation.

    Each learns on all but one part of the rows, and is judged by the log-likelihood of that part.
    """
    chosen = ((names or "").replace(",", " ").split() for names in (methods, scores))
    rows = islands.cross_validate(data, *chosen, **given)  # type: ignore[arg-type]
    if as_json:
        print_json([row._asdict() for row in rows])
        return
    click.echo("method     score      log-likelihood per row       arcs")
    for method, score, mean, error, arcs, _ in rows:
        click.echo(f"{method:10} {score:10} {mean:12.4f} ± {error:<9.4f} {arcs:8.1f}")


def _run(search: Callable[..., "islands.Result"], folder: str, as_json: bool) -> int:
    try:
        with status_line() as line:
            result = search(on_progress=line.follow)
    except SaveError as error:
        if error.result:  # it could not be saved, so print it rather than lose it
            print_result(error.result, None, as_json)
        raise
    print_result(result, folder, as_json)
    return 130 if result.stop_reason == "interrupted" else 0


def _new_run_folder(data: str) -> str:
    file = data.partition("?")[0] if "://" in data else data  # without a URI's options
    name = re.sub(r'[<>:"\\|?*]', "_", Path(file).name.partition(".")[0])  # Windows forbids these
    return str(Path("runs", f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"))


COMMANDS = (learn, resume, validate)
