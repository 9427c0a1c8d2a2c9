import pytest

import islands
from tests.cluster.support import started_head


@pytest.fixture(scope="module")
def head():
    with started_head("--num-cpus=2") as started:
        yield started


@pytest.fixture(scope="module")
def client(head):
    with islands.Client(head["address"]) as connected:
        yield connected
