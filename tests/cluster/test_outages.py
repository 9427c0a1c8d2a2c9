"""Jobs whose store is away or broken, and jobs that two clients drive at once."""

import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import islands
from islands.cluster import store
from tests.cluster.support import actor_processes, assert_nothing_left, run_on, submit_endless
from tests.support import ALARM, COMMAND, islands_command, outcome, wait_for

pytestmark = pytest.mark.ray


def ended_job(client):
    job = client.submit(ALARM, method="ga", generations=5)
    job.result()
    return job


def at_once(*actions):
    """What each action raised, or None."""
    with ThreadPoolExecutor(len(actions)) as threads:
        return [future.exception() for future in [threads.submit(each) for each in actions]]


def test_a_job_outlasts_s3_outages_at_a_checkpoint_and_at_its_end(client, head, s3):
    with islands.Client(head["address"], store=s3.uri("jobs")) as storing:
        job = storing.submit(ALARM, method="ga", time_limit=1e6, checkpoint_every=0.3)
    wait_for(lambda: job.progress().checkpoints)
    with s3.away():
        wait_for(lambda: "The search goes on" in job.progress().message)
        run_on(job)
    wait_for(lambda: not job.progress().message)
    with s3.away():
        job.cancel()
        result = job.result()
        assert "held in memory" in job.progress().message
        with pytest.raises(islands.SaveError, match="cannot resume yet"):
            job.resume()
    assert_nothing_left()
    assert islands.Result.load(s3.uri(f"jobs/{job.id}")) == job.result() == result
    with s3.away():
        assert "out of reach" in job.progress().message
    job.resume(generations=result.generations + 5)
    straight = islands.learn(ALARM, method="ga", generations=result.generations + 5, address="none")
    assert outcome(job.result()) == outcome(straight)
    job.delete()
    assert store.Folder(s3.uri("jobs")).names() == []


def test_a_broken_job_is_listed_beside_the_others_and_can_be_deleted(client, head):
    with islands.Client(head["address"], store=Path("store").absolute()) as storing:
        removed, garbled, sound = (ended_job(storing) for _ in range(3))
    assert_nothing_left()
    shutil.rmtree(f"store/{removed.id}")
    Path(f"store/{garbled.id}/status.json").write_text('{"format_version": 1}')
    listing = islands_command("jobs", env=head["env"]).stdout
    assert re.search(f"{sound.id} +finished", listing)
    for job in (removed, garbled):
        assert re.search(f"{job.id} +failed +Its folder is broken", listing)
        with pytest.raises(islands.InputError):
            job.resume()
        job.delete()
    assert {removed.id, garbled.id}.isdisjoint(job.id for job in client.jobs())


def test_of_two_clients_that_resume_a_job_one_is_told_so(client):
    job = ended_job(client)
    others = [client.job(job.id) for _ in range(2)]
    errors = at_once(*(lambda each=each: each.resume(time_limit=1e6) for each in others))
    [error] = filter(None, errors)
    assert isinstance(error, islands.InputError)
    assert "has not ended" in str(error)
    run_on(others[0])
    job.cancel()  # through a handle on the first actor
    assert job.result().stop_reason == "cancelled"


@pytest.mark.parametrize("order", [1, -1])
def test_a_job_is_either_resumed_or_deleted(client, order):
    job = ended_job(client)
    actions = [lambda: client.job(job.id).resume(time_limit=1e6), client.job(job.id).delete]
    not_resumed, not_deleted = at_once(*actions[::order])[::order]
    assert isinstance(not_resumed or not_deleted, islands.InputError)
    assert not (not_resumed and not_deleted)
    if not_deleted:
        run_on(job)
        job.cancel()
        job.result()
        job.delete()
    assert job.id not in [each.id for each in client.jobs()]
    assert_nothing_left()


def test_a_resumed_job_never_gets_worse(client):
    job = client.submit(ALARM, method="gs")
    earlier = job.result()
    job.resume(time_limit=1e-6)
    assert job.result() == earlier
    assert job.progress().best_score == earlier.score


def test_an_error_in_the_coordinator_is_not_taken_for_its_death(client):
    job = submit_endless(client, "ga-hn")
    run_on(job)
    with pytest.raises(islands.ClusterError, match="failed: TypeError"):
        job._handle.ask("progress_within", "a while")
    job.cancel()
    assert_nothing_left()


def test_sigterm_ends_a_learn_as_ctrl_c_does(head):
    flags = ["--islands=2", "--time-limit=250", "--checkpoint-every=0.3", "--out=out"]
    command = [COMMAND, "learn", ALARM, *flags]
    with subprocess.Popen(command, env=head["env"], stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: list(Path("out").rglob("checkpoint-*")))
        process.send_signal(signal.SIGTERM)
        told = process.stderr.read()
    assert process.returncode == 130
    assert islands.Result.load("out").stop_reason == "interrupted"
    [place] = re.findall(r"keeps the table in (\S+),", told)
    assert not Path(place).exists()


@pytest.mark.parametrize("out", ["out", None])
def test_a_learn_that_fails_removes_its_table_or_says_where_it_is(client, caplog, out):
    before = store.job_ids()

    def fail(progress):
        if progress.checkpoints:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        islands.learn(ALARM, time_limit=250, checkpoint_every=0.2, out=out, on_progress=fail)
    left = set(store.job_ids()) - set(before)
    assert len(left) == (out is None)  # it then holds the only checkpoints
    assert all(f"`islands delete {job_id}`" in caplog.text for job_id in left)
    wait_for(lambda: not actor_processes())
