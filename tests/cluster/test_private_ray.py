import ipaddress
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import islands
from tests.support import ALARM, COMMAND, is_alive, outcome, wait_for

pytestmark = pytest.mark.ray


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def test_a_private_ray_keeps_to_loopback_and_is_gone_afterwards(alarm):
    flags = ["--islands=2", "--generations=40", "--address=local", "--out=out"]
    process = psutil.Popen([COMMAND, "learn", ALARM, *flags], stderr=subprocess.DEVNULL)
    family, addresses, homes = set(), set(), set()
    while process.poll() is None:
        time.sleep(0.2)
        with suppress(psutil.Error, KeyError):
            for member in process.children(recursive=True):
                family.add(member)
                for connection in member.net_connections():
                    addresses |= {connection.laddr, connection.raddr} - {()}
                if member.name() == "raylet":
                    homes.add(member.environ()["HOME"])
    assert process.returncode == 0
    assert addresses
    assert all(map(is_loopback, addresses))
    wait_for(lambda: not any(map(is_alive, family)), seconds=30)
    [home] = homes
    assert home != os.environ["HOME"]
    assert not Path(home).exists()
    result = islands.Result.load("out")
    assert result.ran_on == "ray"
    assert outcome(result) == outcome(islands.learn(alarm, islands=2, generations=40))


def test_small_jobs_print_nothing():
    program = """if True:
        import islands
        rows = islands.load("asia").sample(200)
        with islands.Client("local") as client:
            for limit in None, None, None, 3:
                many = 10_000 if limit else 3
                client.submit(rows, method="gs", bootstrap=many, time_limit=limit).result()
    """
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


def test_a_containers_quota_bounds_the_cpus_of_a_private_ray_and_of_a_process():
    """The quota is a file, which a mount namespace of its own lets it write."""
    if subprocess.run("unshare --mount true", shell=True).returncode:
        pytest.skip("It needs the right to make a mount namespace.")
    program = """if True:
        import islands, ray
        rows = islands.load("asia").sample(50)
        print(islands.learn(rows, islands="auto", generations=1, address="none").config["islands"])
        with islands.Client("local"):
            print(ray.cluster_resources()["CPU"])
    """
    quota = "mount -t tmpfs none /sys/fs/cgroup && echo 100000 100000 >/sys/fs/cgroup/cpu.max"
    command = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        f'{quota} && "$0" -c "$1"',
        sys.executable,
        program,
    ]
    assert subprocess.check_output(command, text=True).split() == ["1", "1.0"]


def test_a_job_keeps_its_client_connected_until_that_is_closed():
    program = """if True:
        import gc, sys, pytest, ray, islands
        job = islands.Client("local").submit(sys.argv[1], method="mwst")
        gc.collect()
        assert job.result().arcs
        (client := job._client).close()
        for call in job.progress, job.delete, client.jobs:
            with pytest.raises(islands.ClusterError, match="The client is closed"):
                call()
        assert not ray.is_initialized()
    """
    subprocess.run([sys.executable, "-c", program, ALARM], check=True)
