"""Choose where a run goes, without importing Ray, which takes a second."""

import os
import re
import socket
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from islands.errors import ClusterError, logger

HOW_TO_START = "Start one with `ray start --head`, or name one with `address=` or RAY_ADDRESS."
STATUS = "status.json"  # the file that makes a run folder a job's
_DASHBOARD = ("http://", "https://")
_JOB_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


def is_job_id(text: str) -> bool:
    return bool(_JOB_ID.fullmatch(text))


def names_a_job(text: str) -> bool:
    """Whether `islands resume` is given a job on Ray, and not a folder that is named like one."""
    return is_job_id(text) and (not Path(text).exists() or Path(text, STATUS).exists())


def already_connected() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


def choose_ray(address: str | None) -> str | None:
    """The Ray for a search that could also run in process, or None for in process."""
    if address == "none":
        return None
    if already_connected():
        return address or "auto"
    named = os.environ.get("RAY_ADDRESS", "")
    if address or (named and not named.startswith(_DASHBOARD)):
        return resolve(address)
    try:
        return resolve("auto") if named or _address_file().exists() else None
    except ClusterError as error:
        logger.warning("%s", error)
        return None


def resolve(address: str | None) -> str:
    """`local`, or an address that answers. Ray itself waits minutes on a dead one."""
    if address in (None, "auto"):
        address = os.environ.get("RAY_ADDRESS") or "auto"
    if address.startswith(_DASHBOARD):
        raise ClusterError(
            f"{address} is a dashboard, which serves only `ray job`. To use its cluster, set "
            "`address=` or RAY_ADDRESS to HOST:6379, or from outside it to ray://HOST:10001. "
            "`ray job` can take the dashboard from RAY_API_SERVER_ADDRESS instead."
        )
    if address == "local":
        return address
    if address == "none" or (address == "auto" and not _address_file().exists()):
        raise ClusterError(f"Jobs need a running Ray. {HOW_TO_START}")
    if address == "auto":
        address = _address_file().read_text("utf-8").strip()
        if not _answers(address):
            raise ClusterError(
                f"No Ray answers at {address}: the address file {_address_file()} is stale. "
                "Delete it, or run `ray start --head` again."
            )
    elif not _answers(address):
        raise ClusterError(f"No Ray answers at {address}. {HOW_TO_START}")
    return address


def _answers(address: str) -> bool:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port) or parts.scheme not in ("", "ray"):
        raise ClusterError(
            f"{address!r} is not a Ray address. Use HOST:PORT, ray://HOST:PORT, local or none."
        )
    try:
        socket.create_connection((host, port), timeout=3).close()
    except OSError:
        return False
    return True


def _address_file() -> Path:
    """Where `ray start` leaves its address. A test holds this to Ray's own rule."""
    usual = {"linux": os.environ.get("TMPDIR", "/tmp"), "darwin": "/tmp"}.get(sys.platform)
    folder = os.environ.get("RAY_TMPDIR", usual or tempfile.gettempdir())
    return Path(folder, "ray", "ray_current_cluster")
