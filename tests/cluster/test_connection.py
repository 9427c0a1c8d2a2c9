from unittest.mock import Mock

import pytest
from ray._private.utils import get_ray_address_file

import islands
from islands.cluster import addresses, connection, ray_internals

ADDRESS = "ray://127.0.0.1:10001"
ABORTED = ConnectionAbortedError("Starting Ray client server failed.")


def test_a_ray_client_server_that_dies_on_starting_is_asked_for_again(monkeypatch):
    monkeypatch.setattr("ray.init", init := Mock(side_effect=[ABORTED, None]))
    connection._init(ADDRESS)
    assert init.call_count == 2


def test_one_that_always_dies_is_reported(monkeypatch):
    monkeypatch.setattr("ray.init", Mock(side_effect=ABORTED))
    with pytest.raises(islands.ClusterError, match="Starting Ray client server failed"):
        connection._init(ADDRESS)


def test_the_dashboards_address_stops_jobs_but_not_learning(monkeypatch, caplog):
    monkeypatch.setenv("RAY_ADDRESS", "http://127.0.0.1:8265")
    assert addresses.choose_ray(None) is None
    assert "HOST:6379" in caplog.text
    with pytest.raises(islands.ClusterError, match="HOST:6379"):
        islands.Client()


@pytest.mark.parametrize("platform", ["linux", "darwin", "freebsd14"])
@pytest.mark.parametrize("variables", [(), ("TMPDIR",), ("TMPDIR", "RAY_TMPDIR")])
def test_a_running_ray_is_looked_for_where_ray_looks(monkeypatch, platform, variables):
    monkeypatch.delenv("RAY_TMPDIR")
    monkeypatch.setattr("tempfile.tempdir", "/the/systems")
    for name in variables:
        monkeypatch.setenv(name, f"/{name}")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("sys.platform", platform)
        ours, theirs = addresses._address_file(), get_ray_address_file(None)
    assert str(ours) == theirs


def test_renamed_internals_of_ray_are_done_without(monkeypatch):
    monkeypatch.delattr("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV")
    monkeypatch.delattr("ray._raylet.AuthenticationTokenLoader")
    monkeypatch.setattr(ray_internals, "JobConfig", lambda: "plain")
    monkeypatch.setattr("ray.init", init := Mock())
    ray_internals.forget_token()
    connection._init("127.0.0.1:1")
    assert init.call_args.kwargs["job_config"] == "plain"
