"""Whatever dies in mid-search, the run ends as an undisturbed one does."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import islands
from islands.cluster.job_handle import MAX_RESTARTS
from islands.cluster.workers import MAX_DEATHS
from tests.cluster.support import (
    actor_processes,
    assert_nothing_left,
    every_search,
    finish_in_process,
    run_on,
    submit_endless,
)
from tests.support import (
    ALARM,
    COMMAND,
    ISLAND_METHODS,
    assert_as_if_undisturbed,
    wait_for,
)

pytestmark = pytest.mark.ray


@every_search
def test_a_dead_island_is_restored_and_replayed(client, search):
    job = submit_endless(client, **search, checkpoint_every=0.5)
    wait_for(lambda: job.progress().checkpoints)
    run_on(job)
    actor_processes("Island")[0].kill()
    wait_for(lambda: job.progress().restarts == 1)
    finish_in_process(job)
    assert_nothing_left()


@every_search
def test_a_dead_coordinator_comes_back_from_its_checkpoint(client, search):
    job = submit_endless(client, **search, checkpoint_every=0.2)
    earlier = wait_for(lambda: (now := job.progress()).checkpoints > 2 and now)
    wait_for(lambda: job.progress().checkpoints > earlier.checkpoints)
    actor_processes("Job")[0].kill()
    back = wait_for(lambda: (now := job.progress()).restarts and now.best_score and now)
    assert back.generation >= earlier.generation
    finish_in_process(job)
    assert_nothing_left()


@pytest.mark.parametrize("method", ISLAND_METHODS)
def test_a_job_outlives_its_client(client, head, method):
    program = (
        "import sys, islands; from tests.cluster.support import submit_endless;"
        f"job = submit_endless(islands.Client(), {method!r});"
        "print(job.id, flush=True); job.result()"
    )
    environment = head["env"] | {"PYTHONPATH": str(ALARM.parents[1])}
    with subprocess.Popen(
        [sys.executable, "-c", program], env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        job = client.job(process.stdout.readline().strip())
        run_on(job)
        process.kill()
    actor_processes("Island")[0].kill()  # its replacement needs the table, with no client to ask
    wait_for(lambda: job.progress().restarts == 1)
    finish_in_process(job)
    assert_nothing_left()


def test_a_killed_learn_frees_its_actors_and_resumes_from_its_own_folder(client, head):
    flags = ["--islands=2", "--time-limit=250", "--checkpoint-every=0.2", "--out=out"]
    with subprocess.Popen([COMMAND, "learn", ALARM, *flags], env=head["env"]) as process:
        wait_for(lambda: any(Path("out/resume").glob("checkpoint-*")))
        process.kill()
    assert_nothing_left()
    assert_as_if_undisturbed("out")


def test_retries_are_bounded_and_the_failed_job_keeps_its_best(client, head):
    job = submit_endless(client, "ga-hn", checkpoint_every=1e6)
    run_on(job)
    survivor = actor_processes("Island")[0]

    def kill_the_other():
        for process in set(actor_processes("Island")) - {survivor}:
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue
        return job.progress().done

    wait_for(kill_the_other)
    with pytest.raises(islands.JobFailedError, match=f"died {MAX_DEATHS + 1} times"):
        job.result()
    assert job.best().score == job.progress().best_score
    status = subprocess.check_output([COMMAND, "status", job.id, "--json"], env=head["env"])
    assert json.loads(status)["state"] == "failed"
    assert_nothing_left()


def test_a_coordinator_that_keeps_dying_is_given_up_and_its_job_can_be_resumed(client):
    job = submit_endless(client, "ga-hn", checkpoint_every=0.2)
    wait_for(lambda: job.progress().checkpoints)
    for death in range(MAX_RESTARTS + 1):
        wait_for(lambda death=death: job.progress().restarts == death)
        assert not job.progress().done
        [coordinator] = actor_processes("Job")
        coordinator.kill()
    with pytest.raises(islands.JobFailedError, match=f"died more than {MAX_RESTARTS} times"):
        job.result()
    assert_nothing_left()
    job.resume()
    finish_in_process(job)
