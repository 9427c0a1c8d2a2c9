from unittest.mock import Mock

import pytest

import islands
from islands.cluster import connection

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
