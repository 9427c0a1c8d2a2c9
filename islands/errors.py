"""The errors that the library raises on purpose, and the logger of its notices."""

import difflib
import itertools
import logging
from collections.abc import Iterable
from typing import Any

logger = logging.getLogger("islands")


class IslandsError(Exception):
    """The base class of the errors that this library raises on purpose.

    The message names the cause and, where there is one, the fix.
    """


class InputError(IslandsError, ValueError):
    """A table, file, setting or argument cannot be used. This is also a `ValueError`."""


class ClusterError(IslandsError, RuntimeError):
    """Ray cannot be reached, or cannot do what was asked. This is also a `RuntimeError`."""


class JobFailedError(ClusterError):
    """A job on Ray failed, or was stopped before it had a network. This is a `ClusterError`."""


class StorageError(IslandsError, OSError):
    """A disk or an object store failed. This is also an `OSError`.

    Attributes
    ----------
    may_pass : bool
        Whether the store is reached over a network, so that the same call may work later.
    """

    may_pass = False


class ReadError(StorageError, InputError):
    """A stored file or folder could not be read. This is a `StorageError` and an `InputError`.

    Attributes
    ----------
    may_pass : bool
        As for `StorageError`.
    """


class SaveError(StorageError):
    """A file could not be written or deleted, as when the disk is full. This is a `StorageError`.

    Attributes
    ----------
    result : Result or None
        If `learn` or `resume` had ended its search before the write failed, this is its result,
        which you can save elsewhere. Otherwise it is None.
    may_pass : bool
        As for `StorageError`.
    """

    result: Any = None


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the choice closest to a mistyped name, or lists them."""
    by_case = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(wrong.casefold(), by_case, n=1):
        return f"Did you mean {by_case[close[0]]!r}?"
    return f"Choose from {listed(by_case.values())}."


def counted(count: int, one: str) -> str:
    return f"{count:,} {one}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 15) -> str:
    """Join the first `most` items for a message.

    Each is quoted and escaped, so that a user's text cannot be mistaken for part of the message or
    send control characters to a terminal.
    """
    shown = [repr(item) for item in itertools.islice(items, most + 1)]
    return ", ".join(shown[:most]) + (" and others" if shown[most:] else "")
