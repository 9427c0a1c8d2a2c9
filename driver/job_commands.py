"""The commands for detached jobs on Ray."""

import json
import time
from dataclasses import asdict
from typing import Any

import click

import islands
from driver import flags
from driver.display import print_json, print_result, status_line
from islands.errors import InputError
from islands.search.status_line import describe
from islands.settings.as_flags import with_flags

address = flags.option("--address ADDRESS", "The address of the Ray cluster. [a running one]")
job_id = click.argument("job_id", metavar="JOB")


def detached_client(address: str | None, store: str | None = None) -> "islands.Client":
    if address == "local":
        raise InputError(
            "A private Ray ends with this command, and its jobs with it. "
            "Run `ray start --head` first, or use `islands learn --address local`."
        )
    return islands.Client(address, store)


@click.command(cls=flags.WithSettings)
@flags.path("data")
@flags.config
@address
@flags.option("--store DIR|URI", "Keep the job here. [a folder on the head node]")
@flags.as_json
def submit(data: str, address: str | None, store: str | None, as_json: bool, **given: Any) -> None:
    """Start a job on Ray, and print its id. The job outlives this command."""
    with detached_client(address, store) as client:
        job = client.submit(data, **given)
        job.progress()  # wait until the job has started, before disconnecting
    click.echo(json.dumps({"job": job.id}) if as_json else job.id)


@click.command()
@address
@flags.as_json
def jobs(address: str | None, as_json: bool) -> None:
    """List the jobs that the cluster has kept, running or ended."""
    with islands.Client(address) as client:
        listed = {job.id: job.progress() for job in client.jobs()}
    if as_json:
        print_json([{"job": id_} | asdict(progress) for id_, progress in listed.items()])
        return
    for id_, progress in listed.items():
        details = describe(progress) if progress.best_score is not None else ""
        if progress.state == "failed":
            details = with_flags(progress.message)
        click.echo(f"{id_}  {progress.state:9}  {details}".rstrip())


@click.command()
@job_id
@flags.option("--watch", "Follow the job until it ends.")
@address
@flags.as_json
def status(job_id: str, watch: bool, address: str | None, as_json: bool) -> None:
    """Show how far a job has got."""
    with islands.Client(address) as client:
        job = client.job(job_id)
        progress = _watch(job) if watch else job.progress()
    if as_json:
        click.echo(json.dumps({"job": job_id} | asdict(progress)))
        return
    click.echo(progress.state + ("" if progress.best_score is None else f": {describe(progress)}"))
    if progress.message:
        click.echo(with_flags(progress.message))
    for number, island in enumerate(progress.islands):
        best, diversity = island.best_score, island.diversity
        click.echo(f"island {number}: best {best:,.2f}, diversity {diversity:.2f}")


@click.command()
@job_id
@address
def cancel(job_id: str, address: str | None) -> None:
    """Stop a job. It keeps its best network, and can be resumed."""
    with islands.Client(address) as client:
        job = client.job(job_id)
        job.cancel()
        click.echo(_watch(job).state)


@click.command()
@job_id
@flags.option("--out DIR", "Copy the job's files here. [print the arcs]")
@flags.option("--now", "Take the best network so far, without waiting.")
@flags.overwrite
@address
@flags.as_json
def result(
    job_id: str, out: str | None, now: bool, overwrite: bool, address: str | None, as_json: bool
) -> None:
    """Wait for a job, and fetch its network."""
    with islands.Client(address) as client:
        job = client.job(job_id)
        if not now:
            _watch(job)
        found = job.best() if now else job.result()
        if found is None:
            raise InputError(f"Job {job_id} has no network yet.")
        if out is not None:
            found = job.download(out, overwrite=overwrite)
    print_result(found, out, as_json)


@click.command()
@job_id
@address
def delete(job_id: str, address: str | None) -> None:
    """Delete a job that has ended, with its stored table and result."""
    with islands.Client(address) as client:
        client.job(job_id).delete()


def _watch(job: "islands.Job") -> "islands.Progress":
    """Ctrl-C ends the watching, not the job."""
    message = ""
    with status_line() as line:
        while not (progress := job.progress()).done:
            if progress.message not in ("", message):
                click.echo(with_flags(progress.message), err=True)
            message = progress.message
            line.follow(progress)
            time.sleep(0.2)
    return progress


COMMANDS = (submit, jobs, status, cancel, result, delete)
