"""The actor that works for a job on a node's CPU. It imports little, as a job may start hundreds.

What it does depends on its guest, which is an island, a whole search or a series of tasks.
"""

from typing import Any

import ray

import islands
from islands.cluster.warm import WarmActor, is_removed, spare_what_is_imported
from islands.errors import ClusterError

URGENT = "urgent"  # such calls have a thread of their own. All others are taken in their order


class WorkerActor(WarmActor):
    """Its holder is the id of a job's reservation of CPUs, and each call names it.

    Ray would silently restart it from nothing, so it is never restarted, and its job replaces it.
    """

    _guest: Any = None

    @ray.method(concurrency_group=URGENT)
    def claim(self, holder: str) -> bool:  # type: ignore[override]
        return super().claim(holder)

    def host(self, holder: str, version: str, kind: Any, kernels: dict[str, bytes]) -> str:
        """Make a guest of this `kind`. Returns the node's address."""
        from scoring.jit import use_compiled

        node = ray.util.get_node_ip_address()
        if version != islands.__version__:
            raise ClusterError(
                f"The node {node} has bn-islands {islands.__version__}, and the head has "
                f"{version}. Install the same version on every node."
            )
        self._check(holder)
        spare_what_is_imported()
        use_compiled(kernels)
        self._guest = kind()
        return node

    def call(self, holder: str, method: str, *arguments: object) -> Any:
        self._check(holder)
        return getattr(self._guest, method)(*arguments)

    @ray.method(concurrency_group=URGENT)
    def interrupt(self, holder: str) -> None:
        if (guest := self._guest) and holder == self._holder:
            guest.interrupt()

    def release(self, holder: str) -> None:
        self._check(holder)
        self._guest = None
        self._become_idle()

    def _check(self, holder: str) -> None:
        if holder != self._holder:
            raise ClusterError("A worker was called by a job that does not hold it.")

    def _is_abandoned(self, holder: str) -> bool:
        return is_removed(holder)
