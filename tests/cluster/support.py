"""Disturbed runs have no budget of their own, so that no machine ends them before the fault."""

import ray

import islands
from islands.cluster.runs import RunFolder
from tests.support import ALARM, actor_processes, outcome, wait_for


def submit_endless(client, method, **options):
    return client.submit(ALARM, method=method, islands=2, seed=7, time_limit=1e6, **options)


def run_on(job):
    """Wait until the search has moved on from where it is now."""
    before = job.progress().generation
    wait_for(lambda: job.progress().generation > before)


def finish_in_process(job):
    run_on(job)
    job.cancel()
    assert job.result().stop_reason == "cancelled"
    job.download("copy")
    assert_as_if_undisturbed("copy")


def assert_as_if_undisturbed(folder):
    """Run the folder's search a little further, and compare it with one that ran straight there."""
    stored = RunFolder(folder)
    run = stored.load_run()
    generations = stored.load_checkpoint(run.key())["coordinator"]["generation"] + 50
    resumed = islands.resume(folder, generations=generations, address="none")
    straight = islands.learn(run.source, address="none", out="straight", **resumed.config)
    assert outcome(resumed) == outcome(straight)
    streams = [
        [island["arrays"]["stream"] for island in each.load_checkpoint(run.key())["islands"]]
        for each in (stored, RunFolder("straight"))
    ]
    assert streams[0] == streams[1]  # every random draw was the same, and not only the outcome


def assert_nothing_left():
    def all_cpus_are_free():
        return ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"]

    wait_for(lambda: not actor_processes() and all_cpus_are_free())
