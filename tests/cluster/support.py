"""Disturbed runs have no budget of their own, so that no machine ends them before the fault."""

import ray

from tests.support import ALARM, actor_processes, assert_as_if_undisturbed, wait_for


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


def assert_nothing_left():
    def all_cpus_are_free():
        return ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"]

    wait_for(lambda: not actor_processes() and all_cpus_are_free())
