"""Actors that outlive a job, so that the next one need not start a process and load its kernels.

They belong to no client, reserve no CPUs, and end by themselves after a few idle minutes. Each is
found by its name, whose prefix says whom it may serve.
"""

import gc
import hashlib
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.placement_group import PlacementGroup

import islands
from islands.cores import start_light

NAMESPACE = "bn-islands"
IDLE_SECONDS = 180
_WATCH_SECONDS = 1
_CLAIM_SECONDS = 1  # after which it is quicker to start new actors than to wait for answers
_BEGAN, _OURS = time.time(), ("islands", "scoring")


class WarmActor:
    """It has one `holder` at a time, or none. A subclass says what a holder is."""

    def __init__(self, idle_seconds: float, holder: Any) -> None:
        start_light()
        self._holder, self._idle_since, self._idle_seconds = holder, time.monotonic(), idle_seconds
        self._turn, self._ending = threading.Lock(), False
        self._myself = ray.get_runtime_context().current_actor
        threading.Thread(target=self._watch, daemon=True).start()

    def claim(self, holder: Any) -> bool:
        """False if it is busy or about to end. It ends if an upgrade has replaced its code."""
        with self._turn:
            if self._holder or self._ending:
                return False
            if _is_outdated():
                self._end()
                return False
            self._holder, self._idle_since = holder, time.monotonic()
            self._on_claim()
            return True

    def _on_claim(self) -> None:
        """Runs before the claim is granted."""

    def _is_abandoned(self, holder: Any) -> bool:
        """Whether that has died. Its work is then in no known state, so the actor ends too."""
        return False

    def _has_waited_too_long(self) -> bool:
        return time.monotonic() - self._idle_since > self._idle_seconds

    def _become_idle(self) -> None:
        """Call this once nothing of the holder's is referred to any more."""
        gc.collect()
        with self._turn:
            self._holder, self._idle_since = None, time.monotonic()

    def _end(self) -> None:
        self._ending = True
        ray.kill(self._myself)

    def _watch(self) -> None:
        while not self._ending:
            time.sleep(_WATCH_SECONDS)
            holder = self._holder
            is_abandoned = holder and self._is_abandoned(holder)
            with self._turn:
                is_unwanted = self._has_waited_too_long()
                if holder is self._holder and (is_abandoned if holder else is_unwanted):
                    self._end()


@cache
def spare_what_is_imported() -> None:
    """Call this before the first job's rows come. No collection of garbage need then look at it."""
    gc.freeze()


def is_removed(reservation: str) -> bool:
    """By its id. Ray removes one when the process that made it has ended for good."""
    group = PlacementGroup(ray.PlacementGroupID(bytes.fromhex(reservation)))
    return ray.util.placement_group_table(group).get("state", "REMOVED") == "REMOVED"


def family_of(store: str = "") -> str:
    """Jobs share actors only if they have the same version, Python environment and job store."""
    facts = islands.__version__, dict(ray.get_runtime_context().runtime_env), store
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def start(kind: Any, name: str, *arguments: object, **options: Any) -> Any:
    """A new actor of that `kind`, which takes its idle seconds and then the `arguments`."""
    lasting = {"name": name, "namespace": NAMESPACE, "lifetime": "detached"}
    quiet = {"enable_task_events": False}  # to record each call for the dashboard slows it
    return kind.options(**lasting | quiet | options).remote(IDLE_SECONDS, *arguments)


def new_name(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(6)}"


def names(prefix: str = "") -> list[str]:
    listed = ray.util.list_named_actors(all_namespaces=True)
    own = (each["name"] for each in listed if each["namespace"] == NAMESPACE)
    return sorted(name for name in own if name.startswith(prefix))


def named(name: str) -> Any:
    """None if there is no such actor any more."""
    try:
        return ray.get_actor(name, NAMESPACE)
    except ValueError:
        return None


def claim_some(candidates: list[str], count: int, holder: Any) -> Iterator[Any]:
    """Up to `count` of the actors so named. One that answers too late ends with the `holder`."""
    deadline = time.monotonic() + _CLAIM_SECONDS
    while count and candidates and time.monotonic() < deadline:
        actors, candidates = filter(None, map(named, candidates[:count])), candidates[count:]
        for actor, claim in [(actor, actor.claim.remote(holder)) for actor in actors]:
            try:
                is_ours = ray.get(claim, timeout=max(deadline - time.monotonic(), 0.1))
            except RayError:  # it has just ended, or it is still starting for another job
                is_ours = False
            if is_ours:
                count -= 1
                yield actor


def _is_outdated() -> bool:
    """Whether a file of ours that this process has imported was changed since it began."""
    ours = [m for name, m in sys.modules.copy().items() if name.partition(".")[0] in _OURS]
    try:
        return any(Path(module.__file__ or ".").stat().st_ctime > _BEGAN for module in ours)
    except OSError:
        return True
