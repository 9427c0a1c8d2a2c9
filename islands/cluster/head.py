"""Calls to the head node, where the job store is and coordinators run."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import ray
from ray.exceptions import RayActorError, RayTaskError

import islands
from islands.cluster import warm
from islands.errors import ClusterError, IslandsError
from islands.storage.retries import retried

HEAD = "node:__internal_head__"  # a resource that Ray gives to the head alone
ON_HEAD: dict[str, Any] = {"num_cpus": 0, "resources": {HEAD: 0.001}}
_CALLS_AT_ONCE = 64
_GREETING_SECONDS = 60
T = TypeVar("T")


class ClerkActor(warm.WarmActor):
    """Calls functions for any number of clients at once, so nobody ever holds it."""

    def __init__(self, idle_seconds: float) -> None:
        self._calls: list[object] = []
        super().__init__(idle_seconds, None)

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        self._calls.append(function)
        try:
            return function(*arguments)
        finally:
            self._calls.pop()
            self._idle_since = time.monotonic()

    def _has_waited_too_long(self) -> bool:
        return not self._calls and super()._has_waited_too_long()


_Clerk: Any = ray.remote(max_concurrency=_CALLS_AT_ONCE, **ON_HEAD)(ClerkActor)  # type: ignore[call-overload]


def on_head(function: Callable[..., T], *arguments: object) -> T:
    """Call a function where the store is."""
    try:
        return answer(greet_head().call.remote(function, *arguments))
    except RayActorError as error:
        if isinstance(error, RayTaskError):
            raise
        raise ClusterError("The head's process for this request died. Try again.") from None


def greet_head() -> Any:
    """The clerk, who will now stay for some minutes. It fails if the head has another version."""
    check_connected()
    name, deadline = f"clerk-{warm.family_of()}", time.monotonic() + _GREETING_SECONDS

    def greet() -> Any:
        if (clerk := warm.named(name)) is None:
            _check_same_version()
            clerk = warm.start(_Clerk, name, get_if_exists=True)
        if not ray.get(clerk.claim.remote(None)):
            raise RayActorError(error_msg="The clerk is ending.")
        return clerk

    def go_on(error: Exception) -> bool:
        return isinstance(error, RayActorError) and time.monotonic() < deadline

    return retried(greet, go_on, pause=0.05)


def check_connected() -> None:
    """Or Ray would start a cluster of its own at the next call."""
    if not ray.is_initialized():
        raise ClusterError("The client is closed. Open another, and find a job by `job(id)`.")


def answer(reference: Any) -> Any:
    """Wait for a remote call, and raise its errors as our own."""
    try:
        return ray.get(reference)
    except RayTaskError as error:
        if isinstance(error.cause, IslandsError):
            raise error.cause from None
        raise


def _check_same_version() -> None:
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
