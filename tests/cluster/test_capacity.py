import pytest
import yaml

import islands
from islands.cluster import capacity
from tests.support import ROOT


def node_type(cpus, **limits):
    return {"resources": {"CPU": cpus}, **limits}


@pytest.mark.parametrize(
    ("max_workers", "expected"),
    [(0, 4), (1, 4 + 16), (3, 4 + 2 * 16 + 2), (10, 4 + 2 * 16 + 8 * 2)],
)
def test_the_largest_cluster_takes_the_largest_nodes_first(max_workers, expected):
    kinds = {"head": node_type(4), "small": node_type(2), "large": node_type(16, max_workers=2)}
    config = {"available_node_types": kinds, "head_node_type": "head", "max_workers": max_workers}
    assert capacity.most_cpus(config) == expected


def test_hosts_that_declare_no_cpus_promise_none():
    assert capacity.most_cpus(yaml.safe_load((ROOT / "deploy/hosts.yaml").read_text())) == 0


@pytest.mark.parametrize(("free", "to_come", "expected"), [(2, 4, 6), (2, 500, 64), (100, 50, 100)])
def test_auto_takes_all_that_is_free_but_adds_only_so_much(monkeypatch, free, to_come, expected):
    monkeypatch.setattr(capacity, "whole_free_cpus", lambda: free)
    monkeypatch.setattr(capacity, "cpus_to_come", lambda: to_come)
    assert capacity.cpus_within_reach() == expected


def test_free_cpus_are_counted_without_rays_private_call(monkeypatch):
    monkeypatch.delattr("ray._private.state.available_resources_per_node")
    monkeypatch.setattr("ray.available_resources", lambda: {"CPU": 2.5})
    assert capacity.whole_free_cpus() == 2


@pytest.mark.parametrize("text", ["soon", "-1", "nan"])
def test_a_bad_number_in_the_environment_is_named(monkeypatch, text):
    monkeypatch.setenv("ISLANDS_NODE_WAIT", text)
    with pytest.raises(islands.ClusterError, match="ISLANDS_NODE_WAIT must be a number"):
        capacity.node_wait()
