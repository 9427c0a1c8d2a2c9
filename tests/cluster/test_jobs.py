"""Detached jobs, as other processes see them."""

import json
import shutil
from pathlib import Path

import pytest
import ray

import islands
from tests.cluster.support import assert_nothing_left, run_on, submit_endless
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
    hog = ray.util.placement_group([{"CPU": 2}])
    ray.get(hog.ready())
    job = submit_endless(client, "ga-hn")
    waiting = wait_for(lambda: "Waiting for CPUs" in (now := job.progress()).message and now)
    assert waiting.state == "pending"
    ray.util.remove_placement_group(hog)
    run_on(job)
    job.cancel()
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
