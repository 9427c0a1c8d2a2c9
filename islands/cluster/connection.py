"""This process's one connection to Ray, shared by all its clients."""

import logging
import os
import secrets
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray import get_runtime_context
from ray.exceptions import AuthenticationError

from islands.cluster import ray_internals
from islands.cluster.addresses import resolve
from islands.cluster.loopback import loopback_environment
from islands.cluster.warm import NAMESPACE
from islands.cores import usable_cpus
from islands.errors import ClusterError, logger
from islands.runs.signals import keeping_sigterm_handler
from islands.storage.retries import retried

_ATTEMPTS = 4


class _Connection:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._address: str | None = None
        self._undo = ExitStack()  # stays empty if the user connected: then Ray is theirs to close

    @contextmanager
    def use(self, address: str | None) -> Iterator[None]:
        with self._lock:
            if not ray.is_initialized():
                self._undo.close()
                self._open(resolve(address))
            elif address not in (None, "auto", self._address, get_runtime_context().gcs_address):
                raise ClusterError(
                    f"This process is already connected to a Ray, so it cannot use {address!r}. "
                    "Leave the address unset, or close the other connection."
                )
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._address = None
                    self._undo.close()

    def _open(self, address: str) -> None:
        with ExitStack() as undo:
            if address == "local":
                _start_private_ray(undo)
            else:
                undo.callback(ray.shutdown)
                _init(address)
            self._address, self._undo = address, undo.pop_all()


connected = _Connection().use


def _start_private_ray(undo: ExitStack) -> None:
    # TMPDIR can be too long for Ray's socket paths. Windows has neither those nor /tmp.
    parent = None if sys.platform == "win32" else "/tmp"
    scratch = Path(undo.enter_context(tempfile.TemporaryDirectory("", "isl", parent, True)))
    environment = loopback_environment(scratch)
    undo.enter_context(ray_internals.constant("ENABLE_RAY_CLUSTER", False))
    ray_internals.forget_token()
    undo.callback(ray_internals.forget_token)
    undo.enter_context(_environment({"RAY_AUTH_TOKEN": secrets.token_hex(32)}))
    undo.callback(ray.shutdown)
    with _environment(environment):
        _init("local", include_dashboard=False, num_cpus=usable_cpus())
    if (address := ray.util.get_node_ip_address()) != "127.0.0.1":
        logger.warning("The private Ray listens at %s too. Only its token protects it.", address)


def _init(address: str, **options: Any) -> None:
    if not address.startswith("ray://"):  # where Ray sets this itself, and cannot be sent it
        options["job_config"] = ray_internals.config_without_working_folder()
    try:
        # Otherwise, under `uv run`, Ray uploads the working folder and builds a new environment.
        with (
            ray_internals.constant("RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
            keeping_sigterm_handler(),
        ):
            quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
            join = partial(ray.init, address, namespace=NAMESPACE, **quiet | options)
            retried(join, _is_worth_another_try, _ATTEMPTS)
    except AuthenticationError:
        raise ClusterError(
            f"The Ray at {address} needs its token, and ours is missing or wrong. Copy the head's "
            "~/.ray/auth_token here, or set RAY_AUTH_TOKEN."
        ) from None
    except (ConnectionError, RuntimeError) as error:
        raise ClusterError(
            f"Cannot join the Ray at {address}: {' '.join(str(error).split())}"
        ) from None


def _is_worth_another_try(error: Exception) -> bool:
    """The head forks a server for each ray:// client, which now and then dies of a race in gRPC."""
    if aborted := isinstance(error, ConnectionAbortedError):
        logger.info("Ray's server for this client did not start.")
        ray.shutdown()
    return aborted


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.pop(name) for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
