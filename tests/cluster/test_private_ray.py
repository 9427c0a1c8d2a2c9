import ipaddress
import os
import subprocess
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
