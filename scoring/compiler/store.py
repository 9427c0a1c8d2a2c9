"""Compiled functions on disk, with a file for each function and its types.

A file's name says all that its contents depend on, and it appears whole or not at all. So any
number of processes may compile at once, and a file may be sent to another machine.
"""

import hashlib
import sys
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

from scoring.sources import sources_digest

in_use: dict[str, bytes] = {}  # the files of the kernels that this process has loaded, by name


def name_for(function: Callable[..., Any], types: Any, codegen: Any) -> str:
    source = function.__module__, function.__qualname__, function.__code__.co_firstlineno
    compiler = numba.__version__, sys.version_info[:2], numba.config.BOUNDSCHECK
    facts = source, sources_digest(source[0]), tuple(types), compiler, codegen.magic_tuple()
    return f"{function.__name__}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}.code"


@cache
def folder() -> Path | None:
    """Where numba would keep its own, if it finds a place that it may write in."""
    with suppress(RuntimeError):
        return Path(FunctionCache(name_for).cache_path)
    return None


def read(name: str) -> bytes | None:
    """None too for a file that is damaged, as a loss of power may leave it."""
    if name not in in_use and (place := folder()):
        with suppress(OSError):
            checked = (place / name).read_bytes()
            contents = checked[len(_checksum(b"")) :]
            return contents if checked.startswith(_checksum(contents)) else None
    return in_use.get(name)


def write(files: Mapping[str, bytes]) -> None:
    """On a full disk they are compiled again next time."""
    if not (place := folder()):
        return
    for name, contents in files.items():
        draft = place / uuid.uuid4().hex
        try:
            draft.write_bytes(_checksum(contents) + contents)
            draft.replace(place / name)
        except OSError:
            draft.unlink(missing_ok=True)


def _checksum(contents: bytes) -> bytes:
    return hashlib.sha256(contents).digest()
