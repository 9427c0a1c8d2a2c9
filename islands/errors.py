"""The errors that the library raises on purpose."""

import difflib
import itertools
from collections.abc import Iterable
from typing import Any


class IslandsError(Exception):
    """The base of them all. The message names the cause and, where there is one, the fix."""


class InputError(IslandsError, ValueError):
    """A table, file or setting that cannot be used."""


class ClusterError(IslandsError, RuntimeError):
    """Ray cannot be reached or used."""


class JobFailedError(ClusterError):
    """A job on Ray ended without finishing."""


class SaveError(IslandsError, OSError):
    """A file could not be written. If a search had ended by then, `result` is its result."""

    result: Any = None


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence to follow the complaint about a mistyped name."""
    by_case = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(wrong.casefold(), by_case, n=1):
        return f"Did you mean {by_case[close[0]]!r}?"
    return f"Choose from {listed(by_case.values())}."


def listed(items: Iterable[object], most: int = 15) -> str:
    """Quoted, so that a user's text cannot pass for ours or act on a terminal."""
    shown = [repr(item) for item in itertools.islice(items, most + 1)]
    return ", ".join(shown[:most]) + (" and others" if shown[most:] else "")
