"""What the actors that work for a job share: their start, a check of their version, and deaths."""

from collections import Counter
from typing import Any

import ray
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError
from ray.util.placement_group import PlacementGroup
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

import islands
from islands.errors import ClusterError

MAX_DEATHS = 3  # of one actor between two checkpoints
DEATHS = (RayActorError, ObjectLostError, OutOfMemoryError)


class Actor:
    def whereabouts(self) -> tuple[str, str]:
        """The node's address, and the version of the product there."""
        return ray.util.get_node_ip_address(), islands.__version__


class Deaths:
    def __init__(self) -> None:
        self.in_all, self.lately = 0, Counter[str]()

    def count(self, who: str, error: Exception) -> None:
        self.in_all, self.lately[who] = self.in_all + 1, self.lately[who] + 1
        if self.lately[who] > MAX_DEATHS:
            cause = " ".join(str(error).split())
            raise ClusterError(f"{who} died {self.lately[who]} times. Last: {cause}")


def start_in(group: PlacementGroup, kind: Any) -> list[Any]:
    """An actor in each bundle of a reservation."""
    places = (PlacementGroupSchedulingStrategy(group, i) for i in range(group.bundle_count))
    cpus = group.bundle_specs[0]["CPU"]
    return [kind.options(num_cpus=cpus, scheduling_strategy=place).remote() for place in places]


def check_version_on(node: str, version: str) -> None:
    if version != islands.__version__:
        raise ClusterError(
            f"The node {node} has bn-islands {version}, and the head has {islands.__version__}. "
            "Install the same version on every node."
        )
