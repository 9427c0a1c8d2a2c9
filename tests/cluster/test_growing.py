"""A head with no CPUs, and an autoscaler that may add three of Ray's fake nodes, of two CPUs each.

The cluster only grows, so the tests that need it small come first.
"""

import json
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import ray
from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID

import islands
from islands.cluster import capacity, placement, warm
from islands.cluster.host import RayHost
from islands.cluster.worker_search import HostedSearch
from islands.deadlines import Deadline, in_a_hurry
from tests.cluster.support import (
    actor_processes,
    all_cpus_taken,
    assert_nothing_left,
    finish_in_process,
    free_port,
    run_on,
    started_head,
    warm_actors,
)
from tests.support import ALARM, blanked, outcome, wait_for

pytestmark = pytest.mark.ray

NODE_TYPES = {
    "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
    "worker": {"resources": {"CPU": 2, "object_store_memory": 10**8}, "node_config": {}},
}


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    port, file = free_port(), tmp_path_factory.mktemp("autoscaler") / "cluster.yaml"
    provider = {
        "type": "external",  # Ray's wheel lacks the defaults that "fake_multinode" would load
        "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
        "gcs_address": f"127.0.0.1:{port}",
        "use_node_id_as_ip": True,
        "disable_node_updaters": True,
        "disable_launch_config_check": True,
        "launch_multiple": True,
    }
    config = {
        "cluster_name": "growing",
        "provider": provider,
        "max_workers": 3,
        "idle_timeout_minutes": 60,
        "available_node_types": NODE_TYPES,
        "head_node_type": "ray.head.default",
        "file_mounts": {},
        "cluster_synced_files": [],
    }
    for commands in (
        "initialization",
        "setup",
        "head_setup",
        "worker_setup",
        "head_start_ray",
        "worker_start_ray",
    ):
        config[f"{commands}_commands"] = []
    file.write_text(json.dumps(config))
    with started_head(
        "--num-cpus=0",
        f"--autoscaling-config={file}",
        port=port,
        RAY_FAKE_CLUSTER="1",
        RAY_enable_autoscaler_v2="1",
        RAY_CLOUD_INSTANCE_ID=FAKE_HEAD_NODE_ID,
        RAY_OVERRIDE_NODE_ID_FOR_TESTING=FAKE_HEAD_NODE_ID,
        AUTOSCALER_UPDATE_INTERVAL_S="1",
    ) as started:
        yield started


@contextmanager
def no_nodes_coming(head):
    children = head["process"].children()
    [autoscaler] = [child for child in children if "v2/monitor.py" in " ".join(child.cmdline())]
    autoscaler.suspend()
    try:
        yield
    finally:
        autoscaler.resume()


def raylet_of(kind):
    [process] = wait_for(lambda: actor_processes(kind))
    return process.ppid()


def cpus_in_use():
    return capacity.all_cpus() - capacity.free_cpus()


def test_a_wait_for_the_first_node_says_why_and_ends(client, head, monkeypatch):
    with no_nodes_coming(head):
        job = client.submit(ALARM, islands="auto")
        wait_for(lambda: "to grow: the search asks for 6 CPUs" in job.progress().message)
        job.cancel()
        with pytest.raises(islands.JobFailedError, match="stopped before its search began"):
            job.result()

        monkeypatch.setenv("ISLANDS_NODE_WAIT", "1")
        with pytest.raises(islands.ClusterError, match="no node with any joined in 1 s"):
            placement.reserve("job", 2, print, threading.Event())
        placement.release("job")
        with pytest.raises(islands.ClusterError, match="no node with any joined in 1 s"):
            islands.cross_validate(ALARM, "mwst", folds=2)


def test_one_population_gets_one_node_and_survives_its_worker(client):
    job = client.submit(ALARM, method="ga", seed=7, time_limit=1e6, checkpoint_every=0.2)
    earlier = wait_for(lambda: (now := job.progress()).checkpoints and now)
    assert (capacity.all_cpus(), cpus_in_use()) == (2, 1)
    assert raylet_of("Search") != raylet_of("Job")
    assert job.best().score >= earlier.best_score

    actor_processes("Search")[0].kill()
    wait_for(lambda: job.progress().restarts == 1)
    run_on(job)
    job.cancel()
    stopped = job.result()
    job.resume()
    resumed = wait_for(lambda: (now := job.progress()).state == "running" and now)
    assert resumed.generation >= stopped.generations
    finish_in_process(job)
    assert_nothing_left()


def test_a_job_starts_on_what_is_free_if_no_more_nodes_come(client, head, monkeypatch):
    monkeypatch.setenv("ISLANDS_NODE_WAIT", "1")
    with no_nodes_coming(head):
        messages = []
        group = placement.reserve("job", 6, messages.append, threading.Event())
        assert "asks for 6 CPUs, and 2 are free" in messages[0]
        assert group.bundle_specs == [{"CPU": 0.16}] * 6
        placement.release("job")
        assert_nothing_left()


def test_the_cluster_grows_to_a_whole_cpu_for_each_island(client):
    job = client.submit(ALARM, method="ga-hn", islands=6, time_limit=1e6)
    run_on(job)
    assert len(job.progress().islands) == cpus_in_use() == 6
    assert len({process.ppid() for process in actor_processes("Island")}) == 3
    assert job.best().arcs  # although the job holds every CPU

    for restarts in (1, 2, 3):  # Ray takes the nodes in turn
        min(actor_processes("Island"), key=lambda process: process.pid).kill()
        wait_for(lambda restarts=restarts: job.progress().restarts == restarts)
        wait_for(lambda: len(actor_processes("Island")) == 6)
        run_on(job)
        assert raylet_of("Job") not in {process.ppid() for process in actor_processes("Island")}
    job.cancel()
    assert job.result().stop_reason == "cancelled"
    assert_nothing_left()


def test_more_islands_than_the_cluster_can_grow_to_share_its_cpus(client):
    group = placement.reserve("job", 12, print, threading.Event())
    assert group.bundle_specs == [{"CPU": 0.25}] * 12
    placement.release("job")
    assert_nothing_left()


@pytest.mark.parametrize(
    "options",
    [{"method": "gs", "bootstrap": 2}, {"islands": 2, "generations": 10, "ensemble": 2}],
    ids=["baseline", "islands"],
)
def test_gaps_are_filled_on_a_worker_as_in_process(client, alarm, options):
    frame, module = blanked(alarm.iloc[:500, :12], 0.05), HostedSearch.__module__
    for name in warm.names("worker"):  # so that only this job's have hosted a search
        ray.kill(warm.named(name))
    there = islands.learn(frame, out="out", **options)
    here = islands.learn(frame, address="none", **options)
    assert any(warm_actors("worker", lambda _: module in sys.modules))
    assert outcome(there) == outcome(here)
    assert (there.network, there.ensemble) == (here.network, here.ensemble)
    assert there.confidence == here.confidence
    assert "on Ray" in Path("out/report.html").read_text()
    assert_nothing_left()


def test_a_result_is_built_on_a_worker_and_never_waits_for_other_jobs(client):
    def whereabouts():
        held = [
            each["name"]
            for each in ray.util.placement_group_table().values()
            if each["state"] == "CREATED"
        ]
        return ray.get_runtime_context().get_node_id(), "job" in held

    host, workers = RayHost("job"), capacity.nodes_with_cpus()
    node, reserved = host.compute(whereabouts, Deadline())
    assert (node in workers, reserved) == (True, True)
    with all_cpus_taken():
        node, reserved = host.compute(whereabouts, Deadline())
    assert (node in workers, reserved) == (True, False)
    assert_nothing_left()


def test_work_on_a_worker_is_hurried_when_its_deadline_moves(client):
    def work():
        while not in_a_hurry():
            time.sleep(0.05)
        return "hurried"

    deadline = Deadline()
    threading.Timer(3, deadline.shorten, [0]).start()
    assert RayHost("job").compute(work, deadline) == "hurried"
