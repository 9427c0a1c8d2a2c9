"""How many CPUs a cluster has, and how many it can grow to."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import ray
import yaml

from islands.cluster.head import HEAD
from islands.errors import ClusterError

_MOST_UNASKED = 64  # nodes cost money, so only an explicit number of islands gets more CPUs
_NODE_WAIT_SECONDS = 600


def all_cpus() -> float:
    return ray.cluster_resources().get("CPU", 0.0)


def free_cpus() -> float:
    return ray.available_resources().get("CPU", 0.0)


def whole_free_cpus() -> int:
    """Halves that are free on two nodes do not make a CPU."""
    try:
        from ray._private.state import available_resources_per_node

        return sum(int(node.get("CPU", 0)) for node in available_resources_per_node().values())
    except (ImportError, AttributeError, TypeError):  # it is private, so Ray may change it
        return int(free_cpus())


def nodes_with_cpus() -> list[str]:
    return [node["NodeID"] for node in ray.nodes() if node["Alive"] and "CPU" in node["Resources"]]


def head_has_cpus() -> bool:
    return any(node["Alive"] and {HEAD, "CPU"} <= node["Resources"].keys() for node in ray.nodes())


def node_wait() -> float:
    """The seconds for which nodes are waited for."""
    return _number_in_environment("ISLANDS_NODE_WAIT", _NODE_WAIT_SECONDS)


def cpus_within_reach() -> int:
    """Those that are free, and those that it is reasonable to add. Call this on the head."""
    free = whole_free_cpus()
    return max(free, min(free + cpus_to_come(), _MOST_UNASKED))


def cpus_to_come() -> int:
    """The CPUs that an autoscaler may still add. Call this on the head."""
    most = _number_in_environment("ISLANDS_MAX_CPUS", most_cpus(_autoscaling_config()))
    return max(int(most - all_cpus()), 0)


def most_cpus(config: dict[str, Any]) -> float:
    """The CPUs of the largest cluster that an autoscaler's configuration allows."""
    kinds, head = config.get("available_node_types", {}), config.get("head_node_type")
    cpus = {name: kind.get("resources", {}).get("CPU", 0) for name, kind in kinds.items()}
    total, room = cpus.get(head, 0), config.get("max_workers", 0)
    for name in sorted(cpus, key=cpus.__getitem__, reverse=True):
        count = min(kinds[name].get("max_workers", 0 if name == head else room), room)
        total, room = total + count * cpus[name], room - count
    return total


def _autoscaling_config() -> dict[str, Any]:
    """The file that this cluster's autoscaler was started with, or nothing.

    Ray has no call for this, so it is read from the autoscaler's command line.
    """
    session = ray.get_runtime_context().get_session_name()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, yaml.YAMLError):  # it has ended, or its file is being edited
            words = os.fsdecode((process / "cmdline").read_bytes()).split("\0")
            flags = dict(word.split("=", 1) for word in words if "=" in word)
            if session in flags.get("--logs-dir", "") and "--autoscaling-config" in flags:
                file = process / "cwd" / Path(flags["--autoscaling-config"]).expanduser()
                return yaml.safe_load(file.read_bytes()) or {}
    return {}


def _number_in_environment(name: str, default: float) -> float:
    text = os.environ.get(name)
    with suppress(ValueError):
        if 0 <= (number := float(text or default)) < math.inf:
            return number
    raise ClusterError(f"{name} must be a number, 0 or more, and not {text!r}.")
