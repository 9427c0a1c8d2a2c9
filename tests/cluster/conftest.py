import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import islands
from tests.support import wait_for


@pytest.fixture(scope="module")
def head():
    """A real `ray start --head`. Yields the environment in which a command finds it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="isl", dir="/tmp") as scratch:
        environment = os.environ | {"RAY_TMPDIR": scratch}
        command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block"]
        flags = [f"--port={port}", "--num-cpus=2", "--include-dashboard=false"]
        process = psutil.Popen(command + flags, env=environment, stdout=subprocess.DEVNULL)
        try:
            wait_for(Path(scratch, "ray/ray_current_cluster").exists)
            yield {"address": f"127.0.0.1:{port}", "env": environment, "process": process}
        finally:
            family = [*process.children(recursive=True), process]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()


@pytest.fixture(scope="module")
def client(head):
    with islands.Client(head["address"]) as connected:
        yield connected
