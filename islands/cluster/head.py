"""Calls to the head node, where the job store is and coordinators run."""

from collections.abc import Callable
from typing import Any, TypeVar

import ray
from ray.exceptions import RayTaskError

import islands
from islands.errors import ClusterError, IslandsError

HEAD = "node:__internal_head__"  # a resource that Ray gives to the head alone
ON_HEAD: dict[str, Any] = {"num_cpus": 0, "resources": {HEAD: 0.001}}
T = TypeVar("T")


def on_head(function: Callable[..., T], *arguments: object) -> T:
    """Call a function where the store is."""
    return answer(_call.options(**ON_HEAD).remote(function, *arguments))


def answer(reference: Any) -> Any:
    """Wait for a remote call, and raise its errors as our own."""
    try:
        return ray.get(reference)
    except RayTaskError as error:
        if isinstance(error.cause, IslandsError):
            raise error.cause from None
        raise


@ray.remote
def _call(function: Callable[..., T], *arguments: object) -> T:
    return function(*arguments)


def check_same_version() -> None:
    def version_there() -> str:  # nested, so that Ray sends its code and not just its name
        try:
            return f"bn-islands {__import__('islands').__version__}"
        except ImportError:
            return "no bn-islands"

    there = ray.get(ray.remote(version_there).options(**ON_HEAD).remote())
    if there != (here := f"bn-islands {islands.__version__}"):
        raise ClusterError(
            f"The cluster has {there}, and this is {here}. Install the same on both."
        )
