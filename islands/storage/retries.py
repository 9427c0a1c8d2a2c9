"""The one way to try something again."""

from collections.abc import Callable
from typing import Any, TypeVar

import tenacity

from islands.errors import StorageError

T = TypeVar("T")
_OUTAGE_PAUSE = 2  # seconds


def retried(
    action: Callable[[], T], go_on: Callable[[Any], object], tries: int = 0, pause: float = 0
) -> T:
    """Repeat `action` after each error that `go_on` accepts, up to any number of `tries`."""
    stop = tenacity.stop_after_attempt(tries) if tries else tenacity.stop_never
    again = tenacity.retry_if_exception(lambda error: bool(go_on(error)))
    wait = tenacity.wait_fixed(pause)
    return tenacity.Retrying(stop=stop, wait=wait, retry=again, reraise=True)(action)


def through_outage(action: Callable[[], T], go_on: Callable[[StorageError], bool]) -> T:
    """Repeat `action` while storage fails, for as long as `go_on` says so of each failure."""
    return retried(action, lambda e: isinstance(e, StorageError) and go_on(e), pause=_OUTAGE_PAUSE)
