"""A cluster of two nodes, on this machine, loses its worker."""

import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

import islands
from tests.cluster.support import (
    actor_processes,
    assert_nothing_left,
    finish_in_process,
    run_on,
    submit_endless,
)
from tests.support import ISLAND_METHODS, is_alive, wait_for

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module")
def cluster():
    before = set(psutil.Process().children(recursive=True))
    nodes = Cluster(
        initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False}
    )
    try:
        yield nodes
    finally:
        started = set(psutil.Process().children(recursive=True)) - before
        nodes.shutdown()
    wait_for(lambda: not any(map(is_alive, started)))


@pytest.mark.parametrize("method", ISLAND_METHODS)
def test_a_lost_nodes_island_moves_to_the_node_that_is_left(cluster, method):
    worker = cluster.add_node(num_cpus=1)
    with islands.Client(cluster.address) as client:
        wait_for(lambda: ray.available_resources().get("CPU") == 2)
        job = submit_endless(client, method, checkpoint_every=1)
        run_on(job)
        assert len({process.ppid() for process in actor_processes("Island")}) == 2
        cluster.remove_node(worker, allow_graceful=False)
        wait_for(lambda: job.progress().restarts)
        finish_in_process(job)
        assert_nothing_left()
