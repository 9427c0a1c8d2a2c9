"""Detached jobs, as other processes see them."""

import json
import logging
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import islands
from tests.cluster.support import all_cpus_taken, assert_nothing_left, run_on, submit_endless
from tests.support import ALARM, islands_command, outcome, wait_for

pytestmark = pytest.mark.ray


@pytest.fixture
def command(head):
    def run(*arguments, **environment):
        return islands_command(*arguments, env=head["env"] | environment)

    return run


def test_the_life_of_a_job_through_the_commands(client, command):
    shutil.copy(ALARM, "mine.csv")
    submitted = command(
        "submit", "mine.csv", "--islands=2", "--time-limit=250", "--store", Path.cwd()
    )
    job_id = submitted.stdout.strip()
    Path("mine.csv").unlink()  # the cluster never needs the client's files
    run_on(client.job(job_id))
    status = json.loads(command("status", job_id, "--json").stdout)
    assert (status["state"], len(status["islands"])) == ("running", 2)
    assert 0 < status["seconds_left"] < 250
    assert client.job(job_id).best().score >= status["best_score"]
    assert "Cancel it before you delete it" in command("delete", job_id).stderr

    assert command("cancel", job_id).stdout == "cancelled\n"
    assert_nothing_left()
    assert f"{job_id}  cancelled" in command("jobs").stdout
    assert Path(job_id, "result.json").exists()
    generations = client.job(job_id).result().generations + 30
    command("resume", job_id, f"--generations={generations}")
    assert command("status", job_id, "--watch").stdout.startswith("finished")
    command("result", job_id, "--out=out")
    straight = islands.learn(ALARM, islands=2, generations=generations, address="none")
    assert outcome(islands.Result.load("out")) == outcome(straight)

    client.job(job_id).delete()
    assert not Path(job_id).exists()
    assert "There is no job" in command("status", job_id).stderr


def test_jobs_share_a_cluster_and_a_store_may_be_a_uri(head):
    with islands.Client(head["address"], store=Path.cwd().as_uri()) as client:
        jobs = [client.submit(ALARM, method="ga-hn", islands=2, generations=40) for _ in range(3)]
        assert len({job.result().score for job in jobs}) == 1
        assert all(Path(job.id, "arcs.csv").exists() for job in jobs)
        assert_nothing_left()


def test_a_job_that_cannot_be_scheduled_says_why_and_starts_once_it_can(client):
    with all_cpus_taken():
        job = submit_endless(client, "ga-hn")
        waiting = wait_for(lambda: "Waiting for CPUs" in (now := job.progress()).message and now)
        assert waiting.state == "pending"
    run_on(job)
    job.cancel()
    assert_nothing_left()


def test_queued_resamples_say_why_and_their_clock_stands_still(client):
    with all_cpus_taken():
        job = client.submit(ALARM, method="mwst", bootstrap=3, time_limit=250)
        waiting = wait_for(lambda: "Waiting for CPUs" in (now := job.progress()).message and now)
        later = job.progress()
        assert (later.seconds, later.seconds_left) == (waiting.seconds, waiting.seconds_left)
    assert job.result().confidence.resamples == 3
    assert job.progress().seconds > waiting.seconds
    assert not job.progress().message


def test_queued_folds_say_why(client, caplog):
    caplog.set_level(logging.INFO, "islands")
    with ThreadPoolExecutor(1) as thread, all_cpus_taken():
        validating = thread.submit(islands.cross_validate, ALARM, "mwst", folds=2)
        wait_for(lambda: "Waiting for CPUs: each search needs 1, and 0 of" in caplog.text)
    assert validating.result() == islands.cross_validate(ALARM, "mwst", folds=2, address="none")


def test_a_ray_client_address_serves_jobs_learn_and_validate(client, head, command):
    def remotely(*arguments):
        done = command(*arguments, "--address", head["ray://"])
        assert done.returncode == 0, done.stderr
        return done.stdout

    job_id = remotely("submit", ALARM, "--islands=auto", "--time-limit=1000000").strip()
    run_on(client.job(job_id))
    status = json.loads(remotely("status", job_id, "--json"))
    assert (status["state"], len(status["islands"])) == ("running", 2)
    assert remotely("cancel", job_id) == "cancelled\n"
    remotely("result", job_id, "--out=job")
    assert islands.Result.load("job") == client.job(job_id).result()

    assert "ran on Ray" in remotely("learn", ALARM, "--islands=2", "--generations=20", "--out=run")
    here = islands.learn(ALARM, islands=2, generations=20, address="none")
    assert outcome(islands.Result.load("run")) == outcome(here)
    validate = "validate", ALARM, "--method=mwst", "--folds=2"
    assert remotely(*validate) == command(*validate, "--address=none").stdout
    assert_nothing_left()


def test_a_program_stays_connected_to_a_ray_client_address(client, head):
    program = f"""
import islands, pytest
address, table, options = {head["ray://"]!r}, {str(ALARM)!r}, dict(islands=2, generations=10)
with islands.Client(address) as client:
    job = client.submit(table, **options)
    assert job.result().arcs == islands.learn(table, address=address, **options).arcs
    job.resume(generations=20)
    assert job.result().generations == 20
    job.delete()
with islands.Client(address) as client, pytest.raises(islands.InputError):
    client.job(job.id)
"""
    subprocess.run([sys.executable, "-c", program], env=head["env"], check=True)
    assert_nothing_left()


def test_a_wrong_token_is_named(command):
    refused = command("jobs", RAY_AUTH_TOKEN="0" * 64)
    assert refused.returncode == 2
    assert "needs its token" in refused.stderr.splitlines()[-1]


def test_another_version_on_the_cluster_is_named(client, head, monkeypatch):
    monkeypatch.setattr(islands, "__version__", "99.0")
    with pytest.raises(islands.ClusterError, match=r"this is bn-islands 99\.0"):
        islands.Client(head["address"])


def test_a_stale_address_file_stops_jobs_but_not_learning(command):
    Path("ray").mkdir()
    Path("ray/ray_current_cluster").write_text("127.0.0.1:1")
    assert "is stale" in command("jobs", RAY_TMPDIR=".").stderr
    learned = command("learn", ALARM, "--generations=1", RAY_TMPDIR=".")
    assert "is stale" in learned.stderr
    assert "ran in process" in learned.stdout
